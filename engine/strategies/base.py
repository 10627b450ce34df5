"""The one interface through which pages, the API and the simulator hold conversations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from engine.arrays import Floats, Indices, Mask, entropy, top
from engine.claims import Claim, claims_of
from engine.conversation import LIST_LENGTH, Exchange, Kind, Move, Opening, Ranking, Settings, Snapshot, Stage
from engine.errors import EngineError
from engine.model import Model
from engine.parts.base import Part


class Strategy(ABC):
    """A batch of conversations, each known by its row. Serving is a batch of one.

    The state depends only on the openings and on the exchanges passed to `take`, so replaying stored exchanges
    rebuilds it anywhere.
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[type[Part], ...]]
    styles: ClassVar[tuple[Kind, ...]] = (Kind.YES_NO,)

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        self.check_style(settings.style)
        self.model, self.graph, self.settings, self.openings = model, model.graph, settings, openings
        self.transcripts: list[list[Exchange]] = [[] for _ in openings]
        self._rankings: dict[int, Ranking] = {}
        self.unasked: Mask = np.tile(self.graph.askable, (len(openings), 1))
        # The weight of the claims that each item misses; infinite for one that may not be recommended.
        offer = np.where(self.graph.on_offer, np.float32(0), np.float32(np.inf))
        self.misses: Floats = np.tile(offer, (len(openings), 1))
        self.fitting: Mask = np.ones(self.misses.shape, bool)  # misses nothing that the person has said
        for row, opening in enumerate(openings):
            self.misses[row, opening.history.items] = np.inf
            self.misses[row, list(opening.excluded)] = np.inf

    @classmethod
    def check_style(cls, style: Kind) -> None:
        if style not in cls.styles:
            raise EngineError(f"The {cls.name} strategy asks only yes/no questions. Use rfcr-plus for choice screens.")

    def next_moves(self, rows: Sequence[int]) -> list[Move]:
        """Asks or recommends, in each of these conversations. Changes nothing."""
        # In a simulation, one user's conversations are the same until their answers part.
        first_alike: dict[object, int] = {}
        leaders = [first_alike.setdefault((id(self.openings[row]), *self.transcripts[row]), row) for row in rows]
        asking = [row for row in first_alike.values() if self.questions_left(row) > 0]
        questions = dict(zip(asking, self.questions(asking), strict=True)) if asking else {}
        moves = {row: questions.get(row) or self.list_move(row) for row in first_alike.values()}
        return [moves[leader] for leader in leaders]

    def list_move(self, row: int) -> Move:
        return Move(Kind.LIST, Stage.LIST, items=tuple(self.rank(row).items.tolist()))

    def take(self, row: int, exchange: Exchange) -> None:
        self.transcripts[row].append(exchange)
        self._changed(row)
        self.unasked[row, list(exchange.move.attributes)] = False
        for attribute in exchange.chosen or ():
            if self.graph.variants[attribute]:
                # A second size, from a later question, would be demanded as well as the first.
                self.unasked[row, self.graph.facets == self.graph.facets[attribute]] = False
        self.leave_out(row, exchange.move.items)
        for claim in claims_of(exchange, self.graph):
            missed = claim.missed_by(self.graph)
            self.misses[row] += missed if claim.weight == 1 else np.float32(claim.weight) * missed
            if claim.spoken:
                self.fitting[row] &= ~missed
            self.learn(row, exchange.move, claim, missed)

    def leave_out(self, row: int, items: tuple[int, ...]) -> None:
        if items:
            self.misses[row, list(items)] = np.inf
            self._changed(row)

    def rank(self, row: int, count: int = LIST_LENGTH) -> Ranking:
        if count == LIST_LENGTH and row in self._rankings:
            return self._rankings[row]
        scores = self.scores(row)
        items = self.best(row, scores, count)
        if count == LIST_LENGTH:
            self._rankings[row] = Ranking(items, scores[items])
        return Ranking(items, scores[items])

    def snapshot(self, row: int) -> Snapshot:
        belief, leaders = self.belief(row), self.rank(row).items
        candidates = np.count_nonzero(self.fitting[row] & (self.misses[row] < np.inf))
        fitting = np.count_nonzero(self.fitting[row] & self.graph.on_offer)
        return Snapshot(
            leaders, belief[leaders], entropy(belief), int(candidates), int(fitting), self.partial_rankings(row)
        )

    def best(self, row: int, scores: Floats, count: int = LIST_LENGTH) -> Indices:
        """The highest scoring items that may be recommended."""
        return top(np.where(self.misses[row] < np.inf, scores, -np.inf), count)

    def count(self, row: int, stage: Stage) -> int:
        return sum(move.stage == stage for move, _ in self.transcripts[row])

    def actions_left(self, row: int) -> float:
        if self.settings.action_limit is None:
            return np.inf
        return self.settings.action_limit - len(self.transcripts[row]) + self.count(row, Stage.OPENING)

    def may_list_early(self, row: int) -> bool:
        """Before the first list of an ordinary conversation, the questions come first."""
        return self.settings.action_limit is not None or self.count(row, Stage.LIST) > 0

    def random(self, row: int) -> np.random.Generator:
        """The same at the same turn of the same conversation, wherever it is replayed."""
        said = [attribute for _, chosen in self.transcripts[row] for attribute in chosen or ()]
        return np.random.default_rng([self.openings[row].seed, len(self.transcripts[row]), *said])

    def _changed(self, row: int) -> None:
        """Forgets what was worked out from the row's state."""
        self._rankings.pop(row, None)

    def questions_left(self, row: int) -> float:
        """Before a list is due."""
        since_list = 0
        for move, _ in self.transcripts[row]:
            since_list = 0 if move.kind == Kind.LIST else since_list + move.is_question
        return min(self.settings.questions - since_list, self.actions_left(row) - 1)

    @abstractmethod
    def questions(self, rows: Sequence[int]) -> Sequence[Move | None]:
        """The next question in each conversation, or None to recommend."""

    @abstractmethod
    def scores(self, row: int) -> Floats:
        """Over all items; higher is better."""

    @abstractmethod
    def belief(self, row: int) -> Floats:
        """The probability that each item is the one wanted."""

    def learn(self, row: int, move: Move, claim: Claim, missed: Mask) -> None:  # noqa: B027
        """Called for each claim in a reply, for strategies that keep more than the count of misses."""

    def reasons(self, row: int, items: Indices) -> list[Indices]:
        """For each item, those of the person's own that led to it, where the strategy can tell."""
        return [np.empty(0, np.int64) for _ in items]

    def partial_rankings(self, row: int) -> dict[str, Indices]:
        return {}
