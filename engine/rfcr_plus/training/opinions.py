"""Fits the chance of a yes for each item, and how answerable each question is."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Indices, sparse
from engine.data import Tally
from engine.rfcr_plus.opinions import Opinions
from engine.training.run import Run

ANSWERS_PRESUMED = 20  # so a question must go unanswered many times before it is avoided
LEAST_ANSWERABILITY = 0.2  # no crowd of visitors can have a question dropped for good


def train_opinions(run: Run) -> Opinions:
    graph, heard = run.train.graph, run.train.heard
    pairs, places, counts = np.unique(
        np.column_stack([heard.items, heard.attributes]), axis=0, return_inverse=True, return_counts=True
    )
    yeses: Indices = np.bincount(places, heard.yeses, len(pairs)).astype(np.int64)
    answerability = np.ones(graph.attribute_count, np.float32)
    answerability[heard.attribute_questions.subjects] = _answerability(heard.attribute_questions)
    return replace(
        Opinions.absent(),
        answers=sparse(pairs[:, 0], pairs[:, 1], graph.links.shape, counts),
        yeses=yeses,
        attribute_answerability=answerability,
        limit_facets=heard.limit_questions.subjects.astype(np.int64),
        limit_answerability=_answerability(heard.limit_questions),
    )


def _answerability(tally: Tally) -> Floats:
    shares: Floats = np.maximum(1 - tally.unanswered / (tally.asked + ANSWERS_PRESUMED), LEAST_ANSWERABILITY)
    return shares.astype(np.float32)
