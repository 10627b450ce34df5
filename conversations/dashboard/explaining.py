"""Questions about one conversation that need its model: where an item ranked at some turn, and why."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from conversations.catalog.models import Listing, Rating
from conversations.catalog.presenting import Card
from conversations.common.errors import ConflictError
from conversations.dialogue.replay import ROW, Replay
from conversations.dialogue.storage import StoredConversation
from conversations.dialogue.transcript import Transcript, Turn
from conversations.dialogue.verdicts import Verdict, verdicts_on
from conversations.serving.served import ServedModel, served_model, served_then
from engine.registry import strategy_named


@dataclass(frozen=True)
class Explanation:
    """Why an item was, or wasn't, among the best at one turn."""

    listing: Listing
    barred: str = ""  # why it couldn't be recommended at all
    rank: int | None = None
    first_rank: int | None = None  # before any answer
    out_of: int = 0
    matches: list[Verdict] = field(default_factory=list)
    misses: list[Verdict] = field(default_factory=list)
    because: list[Card] = field(default_factory=list)
    rating_count: int = 0
    since_then: list[str] = field(default_factory=list)


class Hindsight:
    """A conversation as it was at each turn, from the events before that turn and the catalogue as it then was."""

    def __init__(self, stored: StoredConversation) -> None:
        self.conversation, self.transcript = stored.conversation, stored.transcript
        self._strategy = strategy_named(self.conversation.strategy)
        self._replay = Replay(self.conversation)
        self._served = cache(self._served_by_record)

    def served_at(self, turn: Turn) -> ServedModel | None:
        """None once the model that planned the turn is gone."""
        return self._served(turn.put.served)

    def served_today(self) -> ServedModel | None:
        """The conversation's own model with today's catalogue, for turns of which no record is kept."""
        with suppress(ConflictError):
            served = served_model(self.conversation.catalog, self._strategy, self.conversation.version)
            return served if served.version == self.conversation.version else None
        return None

    def ranks(self, turns: list[Turn], item_ids: list[int]) -> dict[int, list[int | None]]:
        """Each item's rank at each turn. Without the model, only ranks in the stored top tens are known."""
        by_turn = []
        for turn in turns:
            if served := self.served_at(turn):
                by_turn.append(_places(self._replay.follow(served, self.transcript.before(turn)), item_ids))
            else:
                by_turn.append({item.id: rank for rank, item in enumerate(turn.belief.leaders, 1)})
        return {item: [places.get(item) for places in by_turn] for item in item_ids}

    def explain(self, turn: Turn, served: ServedModel, listings: list[Listing]) -> list[Explanation]:
        item_ids, before = [listing.item_id for listing in listings], self.transcript.before(turn)
        unanswered = Transcript(history=before.likings)
        first_ranks = _places(self._replay.follow(served, unanswered), item_ids)
        replay = self._replay.follow(served, before)
        ranks = _places(replay, item_ids)
        explanations = []
        for listing, item in zip(listings, item_ids, strict=True):
            explanation = Explanation(listing, since_then=self._changes_since(turn, before, served, item))
            if ranks.get(item) is None:
                explanations.append(replace(explanation, barred=_why_barred(replay, before, item)))
                continue
            [verdicts], [because] = verdicts_on(replay, [item]), replay.reasons([item])
            explanations.append(
                replace(
                    explanation,
                    rank=ranks[item],
                    first_rank=first_ranks[item],
                    out_of=replay.strategy.eligible_count(ROW),
                    matches=[verdict for verdict in verdicts if verdict.met],
                    misses=[verdict for verdict in verdicts if not verdict.met],
                    because=served.cards(because),
                    rating_count=int(served.id_index.popularity[replay.rows([item])[0]]),
                )
            )
        return explanations

    def _changes_since(self, turn: Turn, before: Transcript, then: ServedModel, item: int) -> list[str]:
        now = served_model(self.conversation.catalog, self._strategy, then.version)
        was, offered = _description(then, item), bool(now.on_offer([item]))
        rated = Rating.objects.filter(profile=self.conversation.profile_id or 0, item=item)
        reacted = self.transcript.reactions.get(item) != before.reactions.get(item)
        made = turn.put.entries if turn.is_list else ()  # type: ignore[union-attr]
        changes = {
            "It was added to the catalogue.": was is None,
            "It was put on offer.": was is not None and offered and not then.on_offer([item]),
            "It was hidden.": then.on_offer([item]) and not offered,
            "Its attributes or numbers were changed.": was is not None and was != _description(now, item),
            "It came into this list.": item in turn.shown and all(entry.id != item for entry in made),
            "The person reacted to it.": reacted,
            "The person rated it elsewhere.": not reacted and item not in before.likings and rated.exists(),
        }
        return [change for change, happened in changes.items() if happened]

    def _served_by_record(self, key: str) -> ServedModel | None:
        with suppress(ConflictError):
            return served_then(self.conversation.catalog, self._strategy, key)
        return None


def _places(replay: Replay, item_ids: list[int]) -> dict[int, int | None]:
    rows = replay.rows(item_ids)
    return dict(zip(replay.served.id_index.item_ids[rows].tolist(), replay.strategy.places(ROW, rows), strict=True))


def _description(served: ServedModel, item: int) -> tuple[set[int], list[float]] | None:
    """What the catalogue says of the item, if it knows it."""
    graph, [row] = served.graph, served.id_index.items.rows([item])
    if row < 0:
        return None
    attributes, numbers = graph.attributes_of(row), graph.numbers[:, row]
    return set(attributes[~graph.is_bounded[attributes]].tolist()), numbers[~np.isnan(numbers)].tolist()


def _why_barred(replay: Replay, before: Transcript, item: int) -> str:
    if not len(replay.rows([item])):
        return "It was not in the catalogue yet."
    if not replay.served.on_offer([item]):
        return "It was hidden."
    if item in before.reactions:
        return f"The person had given feedback on it in this conversation ({before.reactions[item]})."
    if item in before.likings:
        return "The person had already rated it."
    if item in before.excluded and not before.excluded[item].turned_down:
        return "It was excluded from this conversation through the API."
    if item in before.excluded or any(item in turn.items for turn in before.answered):
        return "It was in a list that the person had turned down."
    missed = [verdict.text for verdict in verdicts_on(replay, [item])[0] if not verdict.met]
    return f"It went against a must. It was: {', '.join(missed)}."
