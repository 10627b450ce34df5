"""`rfcr`: Algorithm 1 of the paper. docs/engine.md says how its unclear points are read."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from engine.arrays import Floats, Indices, Mask, normalised, padded
from engine.conversation import Move, Opening, Stage
from engine.evidence import Evidence
from engine.model import Model
from engine.part import Part
from engine.questions import best_question
from engine.rfcr.completion import completed_ratings, dirichlet_prior
from engine.rfcr.online import OnlineFactors
from engine.rfcr.qmf import Qmf
from engine.settings import Settings
from engine.strategy import Strategy


class Rfcr(Strategy):
    name = "rfcr"
    needs: ClassVar[tuple[type[Part], ...]] = (Qmf,)

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        super().__init__(model, settings, openings)
        self.qmf, item_count = model[Qmf], self.graph.item_count
        self.local = [OnlineFactors(self.qmf, opening, item_count) for opening in openings]
        self.global_ = [OnlineFactors(self.qmf, opening, item_count) for opening in openings]
        self.paths = [self.graph.path_counts(opening.history.items) for opening in openings]
        self.alphas = [dirichlet_prior(self.initial_ranking(row)) for row in range(len(openings))]
        self.candidates: Mask = np.tile(self.graph.on_offer, (len(openings), 1))  # C of Eq. 9

    def initial_ranking(self, row: int) -> Floats:
        return completed_ratings(self.qmf, self.openings[row], self.graph.item_count)

    def planned_local_questions(self, row: int) -> int:
        if self.settings.local_questions is not None:
            return self.settings.local_questions
        return int(0.75 * self.settings.questions + 0.5)

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        return [self._question(row) for row in rows]

    def _question(self, row: int) -> Move | None:
        local_turn = self.count(row, Stage.LQS) < self.planned_local_questions(row) and not self.count(row, Stage.GQS)
        return (self.local_question(row) if local_turn else None) or self.global_question(row)

    def local_question(self, row: int) -> Move | None:
        """The unasked attribute with most paths from the user."""
        paths = self.paths[row]
        worth = np.where(self._unasked[row] & (paths > 0), paths, -np.inf)
        return best_question(worth, Stage.LQS, "It had the most paths from the user among the unasked attributes.")

    def global_question(self, row: int) -> Move | None:
        """Eq. 9, with the imbalance turned into a worth: 1 for an even split of the candidates, 0 for none."""
        preference = normalised(self.belief(row) * self.candidates[row])
        evenness = 1 - np.abs(2 * self.graph.totals(preference) - preference.sum())
        worth = np.where(self._unasked[row], evenness, -np.inf)
        return best_question(worth, Stage.GQS, "It split the candidates’ preference most evenly; 1 is in half.")

    def learn(self, row: int, move: Move, evidence: Evidence, violators: Mask) -> None:
        if move.stage == Stage.LQS:
            self.local[row].update(~violators)
        else:
            self.global_[row].update(~violators)
            self.candidates[row] &= ~violators

    def belief(self, row: int) -> Floats:
        """Eq. 8. It chooses the global questions, but lists are ranked by Eq. 10, so these are not their chances."""
        return normalised(self.alphas[row] + self.global_[row].feedback)

    def scores(self, row: int) -> Floats:
        """Eq. 10, with λ from the turns that each sub-session really had."""
        local_turns = self.count(row, Stage.LQS)
        turns = local_turns + self.count(row, Stage.GQS) + self.count(row, Stage.OPENING)
        share = local_turns / turns if turns else 0.0
        sessions = [(share, self.local[row]), (1 - share, self.global_[row])]
        user = np.sum([weight * session.user for weight, session in sessions], axis=0)
        if not user.any():
            # The paper has nothing for a stranger who has told nothing yet.
            return padded(self.qmf.rating_counts, self.graph.item_count)
        scores: Floats = np.sum([weight * session.items_times(user) for weight, session in sessions if weight], axis=0)
        return scores

    def partial_rankings(self, row: int) -> dict[str, Indices]:
        sessions = {"local": self.local[row], "global": self.global_[row]}
        return {name: self._best(row, session.items_times(session.user)) for name, session in sessions.items()}
