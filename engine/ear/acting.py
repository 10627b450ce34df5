"""Strategies in which a learned policy decides between asking and recommending."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np

from engine.arrays import Floats, Indices, Mask, binary_entropy, normalised
from engine.conversation import Kind, Move, Opening, Stage, Style
from engine.ear.estimation import Estimating
from engine.ear.policies import Policy
from engine.model import Model
from engine.questions import best_question
from engine.settings import Settings

HISTORY_SLOTS = 15
POLICY_REASON = "The learned policy valued asking it above every other action."


@dataclass(frozen=True)
class Situation:
    """What a policy sees and may do, in some rows of a batch. The last action is to recommend."""

    rows: Sequence[int]
    states: Floats
    allowed: Mask
    entropies: Floats  # of each way of asking
    candidates: Indices  # how many are left


class Acting(Estimating):
    """The second of `needs` is its policy."""

    history_codes: ClassVar[tuple[int, int, int]] = (1, 0, -1)  # yes, no, rejected list

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        super().__init__(model, settings, openings)
        self.policy = model[self.policy_for(settings.style)]
        self.known = len(self.policy.facets)  # attributes that the policy has actions for
        self.explorer: Callable[[Situation, Floats], Indices] | None = None  # chooses the actions during training

    @classmethod
    def policy_for(cls, style: Style) -> type[Policy]:
        return cast(type[Policy], cls.needs[1])

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        situation = self.situation(rows)
        values = np.where(situation.allowed, self.policy.values(situation.states), -np.inf)
        actions = self.explorer(situation, values) if self.explorer else values.argmax(axis=1)
        recommend = values.shape[1] - 1
        return [
            None if action == recommend else self.ask(row, int(action), row_values[:-1])
            for row, action, row_values in zip(rows, actions, values, strict=True)
        ]

    def situation(self, rows: Sequence[int]) -> Situation:
        entropies, askable = self.ways_to_ask(rows)
        may_list = [self._may_list_early(row) or not ways.any() for row, ways in zip(rows, askable, strict=True)]
        states = np.hstack(self.state(rows, entropies), dtype=np.float32)
        return Situation(rows, states, np.column_stack([askable, may_list]), entropies, self.candidate_counts(rows))

    def ways_to_ask(self, rows: Sequence[int]) -> tuple[Floats, Mask]:
        """The entropy of each, and whether it is open. By default there is one for each attribute."""
        return self.attribute_entropies(rows)[:, : self.known], self._unasked[rows, : self.known]

    def ask(self, row: int, action: int, values: Floats) -> Move | None:
        best = best_question(values, Stage.POLICY, POLICY_REASON)
        return Move(
            Kind.YES_NO, Stage.POLICY, (action,), contenders=best.contenders if best else (), reason=POLICY_REASON
        )

    @abstractmethod
    def state(self, rows: Sequence[int], entropies: Floats) -> list[Floats]:
        """Its parts, each with a row for each conversation."""

    def attribute_entropies(self, rows: Sequence[int]) -> Floats:
        """Among the candidates; 0 once asked."""
        shares = self.graph.totals(normalised(self.candidates[rows].astype(np.float32)))
        entropies: Floats = binary_entropy(shares) * self._unasked[rows]
        return entropies

    def history(self, rows: Sequence[int]) -> Floats:
        yes, no, rejected = self.history_codes
        slots = np.zeros((len(rows), HISTORY_SLOTS), np.float32)
        for codes, row in zip(slots, rows, strict=True):
            for slot, (move, chosen) in enumerate(self.transcripts[row][-HISTORY_SLOTS:]):
                codes[slot] = rejected if move.kind == Kind.LIST else yes if chosen else no
        return slots

    def candidate_counts(self, rows: Sequence[int]) -> Indices:
        return np.array([np.count_nonzero(self.candidates[row]) for row in rows])
