"""EAR's estimation and reflection stages, which its successors share."""

from collections.abc import Sequence
from typing import ClassVar, cast

import numpy as np
from scipy.special import expit

from engine.arrays import Floats, Mask
from engine.conversation import Exchange, Move, Opening
from engine.ear.embeddings import AttributeEmbeddings, EarFm
from engine.evidence import Evidence
from engine.model import Model
from engine.settings import Settings
from engine.strategy import Strategy

REFLECTION_PASSES, REFLECTION_RATE, REFLECTION_L2 = 4, 0.001, 0.001
REFLECTION_POSITIVES = 100  # the loss is a sum, so a longer history would take steps that are too large


class Estimating(Strategy):
    """Scores by u·v + Σ v·a over the accepted attributes. As published, a yes filters the candidates and a no does not.

    The first of `needs` holds its vectors.
    """

    reflects: ClassVar[bool] = False

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        super().__init__(model, settings, openings)
        self.vectors = cast(AttributeEmbeddings, model[self.needs[0]])
        self.candidates: Mask = self._eligible.copy()
        self.accepted: list[list[int]] = [[] for _ in openings]
        self.refused: list[list[int]] = [[] for _ in openings]
        self.users = np.array([self.vectors.user_vector(opening) for opening in openings])

    def take(self, row: int, exchange: Exchange) -> None:
        super().take(row, exchange)
        if self.reflects and exchange.move.items:
            self._reflect(row, exchange.move.items)

    def leave_out(self, row: int, items: tuple[int, ...]) -> None:
        super().leave_out(row, items)
        self.candidates[row, list(items)] = False

    def learn(self, row: int, move: Move, evidence: Evidence, violators: Mask) -> None:
        (self.accepted if evidence.wanted else self.refused)[row].extend(evidence.attributes)
        if evidence.wanted:
            self.candidates[row] &= ~violators

    def preference(self, row: int) -> Floats:
        """Its products with item and attribute vectors are their scores."""
        preference: Floats = self.users[row] + self.vectors.attribute_vectors(self.accepted[row]).sum(axis=0)
        return preference

    def item_scores(self, row: int) -> Floats:
        return self.vectors.item_scores(self.preference(row), self.graph.item_count)

    def scores(self, row: int) -> Floats:
        """Other items follow the candidates, so that a list is never short."""
        scores = self.item_scores(row)
        return np.where(self.candidates[row], scores, scores - np.ptp(scores) - 20)

    def _reflect(self, row: int, rejected: tuple[int, ...]) -> None:
        """BPR of the person's own items against the rejected ones, on copies of their vectors."""
        items, liked = self.vectors.items, self.openings[row].history.positive_items
        good, bad = (
            items[liked[liked < len(items)][:REFLECTION_POSITIVES]],
            items[[i for i in rejected if i < len(items)]],
        )
        for _ in range(REFLECTION_PASSES):
            preference = self.preference(row)
            errors = expit((bad @ preference)[None, :] - (good @ preference)[:, None])
            up, down = errors.sum(axis=1), errors.sum(axis=0)
            # The user and each accepted attribute get the same gradient, and only their sum is ever used.
            pull = (1 + len(self.accepted[row])) * (up @ good - down @ bad)
            self.users[row] += REFLECTION_RATE * (pull - REFLECTION_L2 * preference)
            good += REFLECTION_RATE * (np.outer(up, preference) - REFLECTION_L2 * good)
            bad -= REFLECTION_RATE * (np.outer(down, preference) + REFLECTION_L2 * bad)


class AbsGreedy(Estimating):
    name = "abs-greedy"
    needs = (EarFm,)
    reflects = True

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        return [None] * len(rows)
