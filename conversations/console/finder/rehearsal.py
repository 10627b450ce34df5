"""Finds the likeliest questions by letting a few imagined visitors answer them. No conversation is stored."""

import time
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from conversations.catalog.models import OwnQuestion
from conversations.catalog.presenting import FacetLabel
from conversations.dialogue import asking, own_answers
from conversations.dialogue.events import Answered, Asked, Option
from conversations.dialogue.models import Conversation
from conversations.dialogue.replay import ROW, Replay
from conversations.dialogue.transcript import Transcript
from conversations.serving.served import ServedModel
from conversations.training import versions
from conversations.training.conversation_settings import settings_of, style_for
from engine.evidence import LimitEvidence
from engine.numbers import Bounds

VISITORS = 20
SECONDS = 1  # after which no further visitor begins, so that a large catalogue has fewer


class Likely(NamedTuple):
    """One of the owner's questions, or all those about one facet."""

    subject: OwnQuestion | FacetLabel
    example: Asked  # its commonest form
    visitors: int  # who were asked it

    @property
    def is_own(self) -> bool:
        return isinstance(self.subject, OwnQuestion)


class Rehearsal(NamedTuple):
    questions: list[Likely]  # the common and early ones first
    visitors: int
    takes_own_questions: bool


def rehearse(served: ServedModel) -> Rehearsal:
    """Each visitor is a newcomer who wants one item, drawn by the model's own chances, and answers truthfully."""
    deadline, random = time.monotonic() + SECONDS, np.random.default_rng(0)
    opening = _newcomer(served, 0).follow(served, Transcript())
    chances = opening.strategy.chances(ROW)
    weights = served.graph.on_offer * (1.0 if chances is None else chances.astype(float))
    wanted = random.choice(len(weights), VISITORS, p=weights / weights.sum()).tolist() if weights.any() else []
    visits: list[list[Asked]] = []
    while len(visits) < len(wanted) and (not visits or time.monotonic() < deadline):
        visits.append(_questions_for(wanted[len(visits)], served, len(visits), random))
    return Rehearsal(_likeliest(visits, served), len(visits), asking.takes_own_questions(opening))


def _newcomer(served: ServedModel, seed: int) -> Replay:
    strategy = versions.default_strategy(served.catalog, served.version)
    settings = settings_of(served.catalog, style=style_for(served.catalog, strategy))
    return Replay(Conversation(strategy=strategy, settings=asdict(settings), seed=seed))


def _questions_for(item: int, served: ServedModel, seed: int, random: np.random.Generator) -> list[Asked]:
    """Those before the first list."""
    replay, transcript, questions = _newcomer(served, seed), Transcript(), list[Asked]()
    while asked := asking.next_question(replay.follow(served, transcript), transcript, len(questions) + 1):
        questions.append(asked)
        transcript.add(asked)
        chosen = [option.id for option in asked.options if _fits(item, option, asked, served)]
        if transcript.turn.single and chosen:
            chosen = [chosen[random.integers(len(chosen))]]
        transcript.add(Answered(asked.turn, chosen))
    return questions


def _fits(item: int, option: Option, asked: Asked, served: ServedModel) -> bool:
    if asked.own_question:
        return bool(own_answers.fitting(option.means, served)[item])
    if asked.number_facet:
        bounds = Bounds.of(option.at_least, option.at_most)
        limit = LimitEvidence(facet=asked.number_facet, bounds=(bounds,), of_span=asked.of_span)
        return not limit.violators(served.graph)[item]
    return served.attribute_rows[option.id] in served.graph.attributes_of(item)


def _likeliest(visits: list[list[Asked]], served: ServedModel) -> list[Likely]:
    own = {question.pk: question for question in served.own_questions}

    def subject_of(asked: Asked) -> OwnQuestion | FacetLabel:
        if asked.own_question:
            return own[asked.own_question]
        return served.facets[asked.number_facet or served.graph.facets[served.attribute_rows[asked.options[0].id]]]

    firsts = defaultdict(list)  # by subject, the first question about it in each visit
    for questions in visits:
        for subject, asked in {subject_of(asked): asked for asked in reversed(questions)}.items():
            firsts[subject].append(asked)
    found, never = [], 1 + max(map(len, visits), default=0)  # the turn that counts for a visitor who wasn't asked
    for subject, questions in sorted(firsts.items(), key=lambda pair: sum(asked.turn - never for asked in pair[1])):
        texts = Counter(asked.text for asked in questions)
        found.append(Likely(subject, max(questions, key=lambda asked: texts[asked.text]), len(questions)))
    return found
