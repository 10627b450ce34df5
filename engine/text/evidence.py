"""Evidence from what a person types: words, refused words, and items that they name."""

from dataclasses import dataclass

import numpy as np

from engine.answering import AnswerModel
from engine.arrays import Floats, Mask
from engine.evidence import Evidence
from engine.graph import Graph
from engine.text.words import stems_in

MEANING_WEIGHT, KEYWORD_WEIGHT = 1.5, 0.5
NEAR_IN_MEANING = 0.3  # as a cosine


@dataclass(frozen=True, kw_only=True)
class WordsEvidence(Evidence):
    """The wanted item is what these words describe. As a must, it has to mention each of the `stems`."""

    text: str
    stems: tuple[str, ...]  # of its telling words

    def violators(self, graph: Graph) -> Mask:
        violating = np.zeros(graph.item_count, bool)
        for stem in self.stems if self.must else ():
            violating |= ~graph.texts.mentioning([stem])
        return violating

    def finds_anything(self, graph: Graph) -> bool:
        """Whether some item has one of the words, or comes near to their meaning."""
        texts = graph.texts
        if any(map(texts.count_with, self.stems)) or not texts.encoder:
            return any(map(texts.count_with, self.stems))
        return bool(texts.cosines(texts.encoder.request_vector(self.text)).max(initial=0) >= NEAR_IN_MEANING)

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        texts = answers.graph.texts
        scores = KEYWORD_WEIGHT * texts.keyword_scores(self.stems)
        return (
            scores + MEANING_WEIGHT * _standardised(texts.cosines(texts.encoder.request_vector(self.text)))
            if texts.encoder
            else scores
        )


@dataclass(frozen=True, kw_only=True)
class RefusalEvidence(Evidence):
    """The wanted item has none of the attributes, and its title and description have none of the phrases."""

    text: str  # what was refused
    phrases: tuple[str, ...]  # that, and what it covers: "cashew" for "nuts"
    wanted: bool = False

    def violators(self, graph: Graph) -> Mask:
        violating = np.zeros(graph.item_count, bool)
        for phrase in self.phrases:
            violating |= np.all([graph.texts.mentioning([stem]) for stem in stems_in(phrase)], axis=0)
        for attribute in self.attributes:
            violating[graph.bound_to(attribute)] = True
        return violating

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        log_likelihood: Floats = np.float32(self.weight) * answers.log_odds_of_a_slip * violators
        return log_likelihood


@dataclass(frozen=True, kw_only=True)
class LikenessEvidence(Evidence):
    """The wanted item is like these or, if they are not `wanted`, unlike them. It is never one of them."""

    items: tuple[int, ...]
    spoken: bool = False
    must: bool = True

    def violators(self, graph: Graph) -> Mask:
        violating = np.zeros(graph.item_count, bool)
        violating[list(self.items)] = True
        return violating

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        graph, items = answers.graph, np.array(self.items)
        likeness = _standardised(graph.profiles @ graph.profiles[items].sum(axis=0))
        likeness += _standardised(graph.texts.cosines(graph.texts.vectors_of(items).sum(axis=0)))
        return likeness if self.wanted else -np.maximum(likeness, 0)


def _standardised(values: Floats) -> Floats:
    standardised: Floats = (values - values.mean()) / max(float(values.std()), 1e-9)
    return standardised
