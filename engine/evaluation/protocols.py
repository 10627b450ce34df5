"""The RFCR paper's fixed protocol and EAR's multi-round one."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Indices
from engine.conversation import Kind, Move, Opening
from engine.data import Heard, history_of
from engine.evaluation.metrics import Estimate, Outcomes, estimate, list_metrics, session_metrics
from engine.evaluation.simulator import SimulatedUser
from engine.graph import Graph
from engine.model import Model
from engine.settings import Settings
from engine.strategy import Strategy

MULTI_ROUND_ACTIONS = 14  # the user's opening is the first of 15 turns
BATCH_CELLS = 2_000_000  # conversations × items in one batch
FEWEST_IN_A_BATCH, BATCH_BYTES = 8, 200_000_000  # so that those in a large catalogue can still share their work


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
        outcomes: Outcomes = defaultdict(list)
        done = 0
        for batch, users, pairs in self._batches(strategy, model, settings, batch_size):
            for metrics in self._multi_round(batch, users) if multi_round else self._fixed(batch, users, pairs):
                for name, value in metrics.items():
                    outcomes[name].append(value)
            on_progress(done := done + len(pairs))
        return dict(outcomes)

    def logs(self, strategy: type[Strategy], model: Model, settings: Settings, lists: int = 3) -> Heard:
        """What these conversations would teach, if each user gave up after so many lists. Only successes teach."""
        said: list[tuple[int, int, bool]] = []
        for batch, users, _ in self._batches(strategy, model, settings):
            for row, ending in converse(batch, users, partial(_found_or_gave_up, lists, Counter())).items():
                if (target := users[row].target) in ending.items:
                    for move, chosen in batch.transcripts[row]:
                        said += [(target, attribute, attribute in (chosen or ())) for attribute in move.attributes]
        items, attributes, yeses = np.array(said, np.int64).reshape(-1, 3).T
        return Heard(items, attributes, yeses > 0)

    def summarise(self, outcomes: Outcomes) -> dict[str, Estimate]:
        return {name: estimate(values, self.pairs[:, 0]) for name, values in outcomes.items()}

    def _batches(
        self, strategy: type[Strategy], model: Model, settings: Settings, size: int | None = None
    ) -> Iterator[tuple[Strategy, list[SimulatedUser], list[list[int]]]]:
        items, truth = model.graph.item_count, self.truth or model.graph
        size = size or max(
            1, BATCH_CELLS // items, min(FEWEST_IN_A_BATCH, BATCH_BYTES // (items * strategy.bytes_per_item))
        )
        for start in range(0, len(self.pairs), size):
            pairs = self.pairs[start : start + size].tolist()
            openings = {user: self._opening(user) for user, _ in pairs}
            users = [SimulatedUser(truth, target, (self.seed, user, target), self.noise) for user, target in pairs]
            yield strategy(model, settings, [openings[user] for user, _ in pairs]), users, pairs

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


def _found_or_gave_up(most: int, lists: Counter[SimulatedUser], user: SimulatedUser, move: Move) -> bool:
    lists[user] += move.kind == Kind.LIST
    return user.target in move.items or lists[user] >= most
