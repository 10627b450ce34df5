"""One conversation in the engine, spoken to in the database's terms."""

from collections.abc import Iterable, Sequence

import numpy as np

from conversations.dialogue import wishes
from conversations.dialogue.events import Asked, Belief, Title
from conversations.dialogue.models import Conversation
from conversations.dialogue.transcript import Transcript, Turn
from conversations.serving.served import ServedModel
from conversations.training.conversation_settings import settings_from
from engine.arrays import Indices, Mask
from engine.conversation import Exchange, Kind, Move, Opening, Stage
from engine.data import History
from engine.evidence import Evidence, LimitEvidence
from engine.numbers import Bounds
from engine.registry import strategy_named
from engine.replies import evidence_of
from engine.strategy import Strategy

ROW = 0  # a strategy holds a batch of conversations, and this one is alone in its batch
OPTION_IDS = 2_000_000_000  # an option that is no attribute is known by its place in its turn, counted from here


class Replay:
    """Rebuilt from the stored questions and replies, never by choosing them again."""

    served: ServedModel
    strategy: Strategy

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._basis: object = None
        self._taken: list[tuple[int, list[int] | None]] = []

    def follow(self, served: ServedModel, transcript: Transcript) -> "Replay":
        """Brings the engine to where the transcript stands. It starts over unless only answers have been added."""
        likings, answered = transcript.likings, transcript.answered
        basis = served, likings, list(transcript.excluded), transcript.standing_wishes
        replies = [(turn.number, turn.chosen) for turn in answered]
        if basis != self._basis or replies[: len(self._taken)] != self._taken:
            self.served, self._basis, self._taken = served, None, []
            self.strategy = self._opened(likings, transcript)
        for turn in answered[len(self._taken) :]:
            self.strategy.take(ROW, self._exchange_of(turn))
        self._basis, self._taken = basis, replies
        return self

    def belief(self) -> Belief:
        snapshot = self.strategy.snapshot(ROW)
        return Belief(
            leaders=self._titles(snapshot.leaders),
            chances=None if snapshot.chances is None else snapshot.chances.astype(float).round(6).tolist(),
            entropy=round(snapshot.entropy, 3),
            candidates=snapshot.candidates,
            fitting=snapshot.fitting,
            rankings=[(name, self._titles(items)) for name, items in snapshot.rankings.items()],
        )

    def best(self, count: int) -> dict[int, float]:
        """The scores of the best items that may be listed, best first."""
        rows, scores = self.strategy.rank(ROW, count)
        return {item: float(f"{score:.6g}") for item, score in zip(self._ids(rows), scores.tolist(), strict=True)}

    def reasons(self, item_ids: Sequence[int]) -> list[list[int]]:
        """For each item, those of the person's own that led to it."""
        return list(map(self._ids, self.strategy.reasons(ROW, self.rows(item_ids)))) if item_ids else []

    def judge(self, item_ids: Sequence[int]) -> list[tuple[Evidence, Mask]]:
        """Each thing that the person has said, and which of these items go against it."""
        rows, spoken = self.rows(item_ids), (one for one in self.strategy.evidence[ROW] if one.spoken)
        return [(evidence, evidence.violators(self.served.graph)[rows]) for evidence in spoken]

    def rows(self, item_ids: Iterable[int]) -> Indices:
        """Items that the model doesn't know are left out."""
        return self.served.id_index.items.known_rows(list(item_ids))

    def _opened(self, likings: dict[int, float], transcript: Transcript) -> Strategy:
        conversation, id_index = self._conversation, self.served.id_index
        rows = id_index.items.rows(list(likings))
        history = History(rows, np.array(list(likings.values()), np.float32)).subset(np.flatnonzero(rows >= 0))
        [user] = id_index.profiles.rows([conversation.profile_id or 0]).tolist()
        excluded = tuple(self.rows(transcript.excluded).tolist())
        opening = Opening(history, user if user >= 0 else None, conversation.seed, excluded)
        method = strategy_named(conversation.strategy)
        strategy = method(self.served.model(method), settings_from(conversation.settings), [opening])
        if transcript.wishes:
            strategy.take(ROW, wishes.exchange_of(transcript.standing_wishes, self.served))
        return strategy

    def _exchange_of(self, turn: Turn) -> Exchange:
        if isinstance(asked := turn.put, Asked) and (facet := asked.number_facet):
            bounds = (Bounds.of(option.at_least, option.at_most) for option in asked.options)
            offered = tuple(LimitEvidence(facet=facet, bounds=(one,), of_span=asked.of_span) for one in bounds)
            chosen = None if turn.chosen is None else tuple(option - OPTION_IDS for option in turn.chosen)
            return Exchange(Move(Kind(turn.kind), Stage(turn.stage), limits=offered), chosen)
        if turn.own_question:
            meant = [wish for option in turn.options if option.id in (turn.chosen or ()) for wish in option.means]
            evidence = evidence_of(wishes.exchange_of(meant, self.served), self.served.graph)
            return Exchange(Move(Kind.CHOICE, Stage.OWNER, volunteered=tuple(evidence)))
        rows = self.served.attribute_rows
        items = tuple(self.rows(turn.items).tolist()) if turn.is_list else ()
        move = Move(Kind(turn.kind), Stage(turn.stage), tuple(rows[pk] for pk in turn.attributes), items)
        return Exchange(move, None if turn.chosen is None else tuple(rows[pk] for pk in turn.chosen))

    def _ids(self, rows: Indices) -> list[int]:
        ids: list[int] = self.served.id_index.item_ids[rows].tolist()
        return ids

    def _titles(self, rows: Indices) -> list[Title]:
        ids = self._ids(rows)
        titles = {card.pk: card.title for card in self.served.cards(ids)}
        return [Title(item, titles.get(item, "")) for item in ids]
