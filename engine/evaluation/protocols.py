"""The RFCR paper's fixed protocol and EAR's multi-round one."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from scipy.sparse import csr_array

from engine.arrays import Indices
from engine.conversation import Kind, Move, Opening
from engine.data import history_of
from engine.evaluation.metrics import Estimate, Outcomes, estimate, list_metrics, session_metrics
from engine.evaluation.simulator import SimulatedUser
from engine.graph import Graph
from engine.model import Model
from engine.settings import Settings
from engine.strategy import Strategy

MULTI_ROUND_ACTIONS = 14  # the user's opening is the first of 15 turns
BATCH_CELLS = 2_000_000  # conversations × items in one batch


class Protocol(StrEnum):
    FIXED = "fixed"
    MULTI_ROUND = "multi-round"


@dataclass(frozen=True)
class Simulation:
    """Conversations with simulated users who look for their held-out items."""

    train: csr_array
    held_out: csr_array
    pairs: Indices
    protocol: Protocol = Protocol.FIXED
    noise: float = 0.0  # the share of answers that are wrong
    seed: int = 0
    trained_users: float = math.inf  # rows of `train` past this many are newcomers to the model
    truth: Graph | None = None  # what the users answer from, if not the catalogue's own attributes

    def run(
        self,
        strategy: type[Strategy],
        model: Model,
        settings: Settings,
        on_progress: Callable[[int], object] = lambda done: None,
        batch_size: int | None = None,
    ) -> Outcomes:
        multi_round = self.protocol == Protocol.MULTI_ROUND
        if multi_round:
            settings = replace(settings, questions=MULTI_ROUND_ACTIONS, action_limit=MULTI_ROUND_ACTIONS)
        batch_size = batch_size or max(1, BATCH_CELLS // model.graph.item_count)
        outcomes: Outcomes = defaultdict(list)
        for start in range(0, len(self.pairs), batch_size):
            pairs = self.pairs[start : start + batch_size].tolist()
            openings = {user: self._opening(user) for user, _ in pairs}
            batch = strategy(model, settings, [openings[user] for user, _ in pairs])
            truth = self.truth or model.graph
            users = [SimulatedUser(truth, target, (self.seed, user, target), self.noise) for user, target in pairs]
            for metrics in self._multi_round(batch, users) if multi_round else self._fixed(batch, users, pairs):
                for name, value in metrics.items():
                    outcomes[name].append(value)
            on_progress(start + len(pairs))
        return dict(outcomes)

    def summarise(self, outcomes: Outcomes) -> dict[str, Estimate]:
        return {name: estimate(values, self.pairs[:, 0]) for name, values in outcomes.items()}

    def _opening(self, user: int) -> Opening:
        return Opening(history_of(self.train, user), user if user < self.trained_users else None, self.seed + user)

    def _fixed(self, batch: Strategy, users: list[SimulatedUser], pairs: list[list[int]]) -> Iterator[dict[str, float]]:
        lists = converse(batch, users, ends=lambda user, move: move.kind == Kind.LIST)
        for row, (user, target) in enumerate(pairs):
            yield list_metrics(lists[row].items, target, history_of(self.held_out, user).positive_items)

    def _multi_round(self, batch: Strategy, users: list[SimulatedUser]) -> Iterator[dict[str, float]]:
        for row, user in enumerate(users):
            batch.take(row, user.opening())
        successes = converse(batch, users, ends=lambda user, move: user.target in move.items)
        for row, transcript in enumerate(batch.transcripts):
            # The transcript has the opening but not the accepted list, so its length is that list's number.
            yield session_metrics(len(transcript) if row in successes else None)


def converse(
    batch: Strategy, users: list[SimulatedUser], ends: Callable[[SimulatedUser, Move], bool]
) -> dict[int, Move]:
    """Plays each conversation until a move ends it or its actions run out. Returns the ending moves by row."""
    endings: dict[int, Move] = {}
    while rows := [row for row in range(len(users)) if row not in endings and batch.actions_left(row) > 0]:
        for row, move in zip(rows, batch.next_moves(rows), strict=True):
            if ends(users[row], move):
                endings[row] = move
            else:
                batch.take(row, users[row].reply(move))
    return endings
