"""One conversation in the engine, spoken to in the database's terms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from conversations.catalog.presenting import reading_order
from conversations.dialogue.models import Background, Conversation, State, Turn
from conversations.serving.served import ServedModel
from conversations.training.conversation_settings import settings_from
from conversations.training.likings import REACTION_LIKINGS
from engine.arrays import Indices
from engine.conversation import Exchange, Kind, Move, Opening, Stage
from engine.data import History
from engine.registry import strategy_named

Entry = list[Any]  # as in Turn.entries


class Replay:
    """Rebuilt from the stored questions and replies, never by choosing them again."""

    def __init__(
        self, served: ServedModel, conversation: Conversation, background: Background, reactions: Mapping[int, str]
    ) -> None:
        self.served = served
        likings = dict(zip(background.item_ids, background.likings, strict=True))
        likings |= {item: REACTION_LIKINGS[reaction] for item, reaction in reactions.items()}
        rows = served.id_index.items.rows(list(likings))
        history = History(rows, np.array(list(likings.values()), np.float32)).subset(np.flatnonzero(rows >= 0))
        [user] = served.id_index.profiles.rows([conversation.profile_id or 0]).tolist()
        opening = Opening(history, user if user >= 0 else None, conversation.seed, self._item_rows(background.excluded))
        strategy = strategy_named(conversation.strategy)
        self.strategy = strategy(served.model(strategy), settings_from(conversation.settings), [opening])

    def take(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            if turn.state == State.ANSWERED:
                self.strategy.take(0, exchange_of(turn, self.served))

    def leave_out(self, item_ids: Sequence[int]) -> None:
        self.strategy.leave_out(0, self._item_rows(item_ids))

    def next_question(self) -> Turn | None:
        """None when it is time for a list."""
        [move] = self.strategy.next_moves([0])
        if move.kind == Kind.LIST:
            return None
        ids, labels = self.served.attribute_ids, self.served.labels
        attributes = sorted((ids[row] for row in move.attributes), key=lambda pk: reading_order(labels[pk]))
        contenders = [[ids[row], round(worth, 4)] for row, worth in move.contenders]
        snapshot = self.snapshot() | {"contenders": contenders}
        return Turn(kind=move.kind.value, stage=move.stage.value, attributes=attributes, snapshot=snapshot)

    def entries(self, count: int, after: Sequence[Entry] = ()) -> list[Entry]:
        """`after`, filled up to `count` with the best other items."""
        items, scores = self.strategy.rank(0, count + len(after))
        new = np.flatnonzero(~np.isin(self.served.id_index.item_ids[items], [entry[0] for entry in after]))
        new = new[: max(count - len(after), 0)]
        reasons = self.strategy.reasons(0, items[new]) if len(new) else []
        added = zip(self._item_ids(items[new]), scores[new].tolist(), reasons, strict=True)
        return [*after[:count], *([item, float(f"{score:.6g}"), self._item_ids(own)] for item, score, own in added)]

    def snapshot(self) -> dict[str, Any]:
        snapshot = self.strategy.snapshot(0)
        return {
            "leaders": self._item_ids(snapshot.leaders),
            "shares": [0] * len(snapshot.leaders)
            if snapshot.chances is None
            else snapshot.chances.astype(float).round(6).tolist(),
            "entropy": round(snapshot.entropy, 3),
            "candidates": snapshot.candidates,
            "fitting": snapshot.fitting,
            "rankings": {name: self._item_ids(items) for name, items in snapshot.rankings.items()},
        }

    def _item_rows(self, item_ids: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.served.id_index.items.known_rows(item_ids).tolist()) if item_ids else ()

    def _item_ids(self, rows: Indices) -> list[int]:
        ids: list[int] = self.served.id_index.item_ids[rows].tolist()
        return ids


def exchange_of(turn: Turn, served: ServedModel) -> Exchange:
    rows = served.attribute_rows
    items = tuple(served.id_index.items.known_rows(turn.items).tolist()) if turn.entries else ()
    move = Move(Kind(turn.kind), Stage(turn.stage), tuple(rows[pk] for pk in turn.attributes), items)
    return Exchange(move, None if turn.chosen is None else tuple(rows[pk] for pk in turn.chosen))
