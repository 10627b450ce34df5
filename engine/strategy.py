"""The one interface through which pages, the API and the simulator hold conversations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from engine.arrays import Floats, Indices, Mask, entropy, top
from engine.conversation import LIST_LENGTH, Exchange, Kind, Move, Opening, Ranking, Snapshot, Stage, Style
from engine.errors import EngineError
from engine.evidence import Evidence, LimitEvidence
from engine.model import Model
from engine.part import Part
from engine.replies import evidence_of
from engine.settings import Settings
from engine.variety import varied_top

# Whoever types a product's name wants its variants, so only an item with this share of the best chance displaces one.
LIKELY_ENOUGH = 0.03


class Strategy(ABC):
    """A batch of conversations, each known by its row. Serving is a batch of one.

    The state depends only on the openings and on the exchanges passed to `take`, so replaying stored exchanges
    rebuilds it anywhere. A method implements `questions` and `scores`, and usually `learn`.
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[type[Part], ...]]
    styles: ClassVar[tuple[Style, ...]] = (Style.YES_NO,)
    varies_lists: ClassVar[bool] = False  # so that variants of one product don't fill them; no paper's method does
    bytes_per_item: ClassVar[int] = 120  # roughly, of the memory that one conversation takes

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        self.check_style(settings.style)
        self.model, self.graph, self.settings, self.openings = model, model.graph, settings, openings
        self.transcripts: list[list[Exchange]] = [[] for _ in openings]
        self.evidence: list[list[Evidence]] = [[] for _ in openings]  # what those exchanges were read as
        self._rankings: dict[int, Ranking] = {}
        self._unasked: Mask = np.tile(self.graph.askable, (len(openings), 1))
        # Whether an item may be listed at all is kept apart from how well it fits.
        self._eligible: Mask = np.tile(self.graph.on_offer, (len(openings), 1))
        self._violations: Floats = np.zeros(self._eligible.shape, np.float32)  # the weight of what it goes against
        self._fitting: Mask = np.ones(self._eligible.shape, bool)  # it goes against nothing that was spoken
        for row, opening in enumerate(openings):
            self._eligible[row, opening.history.items] = False
            self._eligible[row, list(opening.excluded)] = False

    @classmethod
    def check_style(cls, style: Style) -> None:
        if style not in cls.styles:
            what = "only yes/no questions" if len(cls.styles) == 1 else "only yes/no questions or choice screens"
            raise EngineError(f"The {cls.name} strategy asks {what}. Use rfcr-plus for the {style} style.")

    # Holding a conversation

    def next_moves(self, rows: Sequence[int]) -> list[Move]:
        """Asks or recommends, in each of these conversations. It changes nothing."""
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
        """Takes in the reply to a move."""
        self.transcripts[row].append(exchange)
        self._changed(row)
        self._unasked[row, list(exchange.move.attributes)] = False
        if exchange.chosen is None and len(exchange.move.attributes) > 1:  # no preference for any of that facet
            self._unasked[row, self.graph.facets == self.graph.facets[exchange.move.attributes[0]]] = False
        self.leave_out(row, exchange.move.items)
        for evidence in evidence_of(exchange, self.graph):
            self.evidence[row].append(evidence)
            self._close_questions(row, evidence)
            violators = evidence.violators(self.graph)
            if self.is_decisive(evidence):
                self._violations[row] += violators if evidence.weight == 1 else np.float32(evidence.weight) * violators
            if evidence.spoken:
                self._fitting[row] &= ~violators
            if evidence.must:
                self._eligible[row] &= ~violators
            self.learn(row, exchange.move, evidence, violators)

    def leave_out(self, row: int, items: tuple[int, ...]) -> None:
        if items:
            self._eligible[row, list(items)] = False
            self._changed(row)

    def rank(self, row: int, count: int = LIST_LENGTH) -> Ranking:
        """The best items that may be listed, best first."""
        if count == LIST_LENGTH and row in self._rankings:
            return self._rankings[row]
        scores = self.scores(row)
        items = self._listed(row, scores, count)
        if count == LIST_LENGTH:
            self._rankings[row] = Ranking(items, scores[items])
        return Ranking(items, scores[items])

    def best_fitting_among(self, row: int, items: Indices, count: int) -> Ranking:
        """The best of these items that may be listed and fit everything that was said."""
        scores = self.scores(row)
        best = items[top(np.where((self._eligible[row] & self._fitting[row])[items], scores[items], -np.inf), count)]
        return Ranking(best, scores[best])

    def actions_left(self, row: int) -> float:
        if self.settings.action_limit is None:
            return np.inf
        return self.settings.action_limit - len(self.transcripts[row]) + self.count(row, Stage.OPENING)

    def questions_left(self, row: int) -> float:
        """How many more questions may be asked before a list is due."""
        since_list = 0
        for move, _ in self.transcripts[row]:
            since_list = 0 if move.kind == Kind.LIST else since_list + move.is_question
        return min(self.settings.questions - since_list, self.actions_left(row) - 1)

    def count(self, row: int, stage: Stage) -> int:
        """How many of the conversation's moves were of this stage."""
        return sum(move.stage == stage for move, _ in self.transcripts[row])

    # Explaining it

    def places(self, row: int, items: Indices) -> list[int | None]:
        """Each item's rank, from 1, or None if it may not be listed. Ties go to the lower row, as in a list."""
        if self._must_vary:
            places = np.zeros(self.graph.item_count, np.int64)
            listed = self._listed(row, self.scores(row), self.graph.item_count)
            places[listed] = np.arange(1, len(listed) + 1)
            return [place or None for place in places[items].tolist()]
        scores = np.where(self._eligible[row], self.scores(row), -np.inf)
        return [
            int(1 + np.count_nonzero(scores[:item] >= scores[item]) + np.count_nonzero(scores[item:] > scores[item]))
            if self._eligible[row, item]
            else None
            for item in items
        ]

    def eligible_count(self, row: int) -> int:
        """How many items may still be listed."""
        return int(np.count_nonzero(self._eligible[row]))

    def reasons(self, row: int, items: Indices) -> list[Indices]:
        """For each item, those of the person's own that led to it, where the strategy can tell."""
        return [np.empty(0, np.int64) for _ in items]

    def snapshot(self, row: int) -> Snapshot:
        chances, leaders = self.chances(row), self.rank(row).items
        candidates = int(np.count_nonzero(self._fitting[row] & self._eligible[row]))
        return Snapshot(
            leaders,
            chances=None if chances is None else chances[leaders],
            entropy=float(np.log2(max(candidates, 1))) if chances is None else entropy(chances),
            candidates=candidates,
            fitting=int(np.count_nonzero(self._fitting[row] & self.graph.on_offer)),
            rankings=self.partial_rankings(row),
        )

    # What a method provides

    @abstractmethod
    def questions(self, rows: Sequence[int]) -> Sequence[Move | None]:
        """The next question in each conversation, or None to recommend."""

    @abstractmethod
    def scores(self, row: int) -> Floats:
        """A score for every item, by which lists are ranked. Higher is better."""

    def question_about(self, row: int, facet: int) -> Move | None:
        """The best question about this facet, if the method can be told what to ask and anything is left to."""
        return None

    def chances(self, row: int) -> Floats | None:
        """The probability that each item is the one wanted, if that is what the method ranks by."""
        return None

    def is_decisive(self, evidence: Evidence) -> bool:
        """Whether an item that goes against it no longer counts among those that fit best."""
        return True

    def learn(self, row: int, move: Move, evidence: Evidence, violators: Mask) -> None:  # noqa: B027
        """Called for each piece of evidence in a reply."""

    def partial_rankings(self, row: int) -> dict[str, Indices]:
        """The leaders of any rankings from which the method makes its own, by name."""
        return {}

    # What methods may use

    def _best(self, row: int, scores: Floats, count: int = LIST_LENGTH) -> Indices:
        return top(self._only_eligible(row, scores.copy()), count)

    def _only_eligible(self, row: int, scores: Floats) -> Floats:
        """Gives every other item minus infinity, in place."""
        scores[~self._eligible[row]] = -np.inf
        return scores

    @property
    def _must_vary(self) -> bool:
        return self.varies_lists and self.graph.has_families

    def _listed(self, row: int, scores: Floats, count: int) -> Indices:
        """The items that fit best change places only with each other, so variety never costs a list one of them."""
        items = self._best(row, scores, count)
        if self._must_vary:
            fits = self._best_fitting([row])[0] & self._fitting[row]
            fits &= scores >= LIKELY_ENOUGH * scores.max(where=fits, initial=0)
            places = np.flatnonzero(fits[items])
            items[places] = varied_top(np.where(fits, scores, -np.inf), self.graph.families, len(places))
        return items

    def _best_fitting(self, rows: Sequence[int]) -> Mask:
        """In each conversation, the items that may be listed and go against the least."""
        best = np.empty((len(rows), self.graph.item_count), bool)
        for its_best, row in zip(best, rows, strict=True):
            eligible, violations = self._eligible[row], self._violations[row]
            its_best[:] = eligible & (violations == 0)
            if not its_best.any():
                its_best[:] = eligible & (violations == violations[eligible].min(initial=np.inf))
        return best

    def _may_list_early(self, row: int) -> bool:
        """Before the first list of an ordinary conversation, the questions come first."""
        return self.settings.action_limit is not None or self.count(row, Stage.LIST) > 0

    def _random(self, row: int) -> np.random.Generator:
        """It is the same at the same turn of the same conversation, wherever that is replayed."""
        said = [attribute for _, chosen in self.transcripts[row] for attribute in chosen or ()]
        return np.random.default_rng([self.openings[row].seed, len(self.transcripts[row]), *said])

    def _changed(self, row: int) -> None:
        """Forgets what was worked out from the row's state."""
        self._rankings.pop(row, None)

    def _close_questions(self, row: int, evidence: Evidence) -> None:
        if isinstance(evidence, LimitEvidence) and evidence.wanted:
            self._unasked[row, self.graph.facets == evidence.facet] = False
        for attribute in evidence.attributes:
            self._unasked[row, attribute] = False
            if evidence.wanted and self.graph.variants[attribute]:
                # A second size, from a later question, would be demanded as well as the first.
                self._unasked[row, self.graph.facets == self.graph.facets[attribute]] = False
