"""Evidence from what a person types: words, refused words, and items that they name.

Each says which items it rules out. How well the others fit is not the sum of the parts, since "a comedy", "something
funny" and "like Airplane!" say much the same. That is weighed once, for the whole request: see requests.py.
"""

from dataclasses import dataclass

import numpy as np

from engine.answering import AnswerModel
from engine.arrays import Floats, Mask
from engine.evidence import AttributeEvidence, Evidence
from engine.graph import Graph
from engine.text.words import stems_in

NEAR_IN_MEANING = 0.3  # as a cosine
MENTION_COST = 1.0  # in logits. It is small, since a text that mentions sugar may say that there is little of it.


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
        return np.zeros(len(violators), np.float32)


@dataclass(frozen=True, kw_only=True)
class RefusalEvidence(Evidence):
    """The wanted item has none of the attributes, and its title and description have none of the phrases."""

    text: str  # what was refused
    phrases: tuple[str, ...]  # that, and what it covers: "cashew" for "nuts"
    wanted: bool = False

    def violators(self, graph: Graph) -> Mask:
        phrases = [stems for phrase in self.phrases if (stems := stems_in(phrase))]
        violating = graph.texts.mentioning(stems[0] for stems in phrases if len(stems) == 1) | self._having(graph)
        for stems in phrases:
            if len(stems) > 1 and all(map(graph.texts.count_with, stems)):
                violating |= np.all([graph.texts.mentioning([stem]) for stem in stems], axis=0)
        return violating

    def log_likelihood(self, answers: AnswerModel, violators: Mask) -> Floats:
        by_attributes = answers.log_chances(self.attributes, False, self.weight, self._having(answers.graph))
        return np.minimum(by_attributes, np.float32(-MENTION_COST) * violators)

    def _having(self, graph: Graph) -> Mask:
        return AttributeEvidence(attributes=self.attributes, wanted=False).violators(graph)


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
        return np.zeros(len(violators), np.float32)
