"""Questions about one conversation that need its model: where an item ranked, and why."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from conversations.catalog.models import Listing
from conversations.catalog.presenting import Card
from conversations.common.errors import ConflictError
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation, State, Turn
from conversations.dialogue.presenting import Wish, wishes_judged
from conversations.dialogue.replay import Replay
from engine.arrays import Indices


@dataclass(frozen=True)
class Standing:
    """Why an item is, or isn't, in the list."""

    listing: Listing
    barred: str = ""  # why it can't be recommended at all
    rank: int | None = None
    first_rank: int | None = None  # before any answer
    out_of: int = 0
    matches: list[Wish] = field(default_factory=list)
    misses: list[Wish] = field(default_factory=list)
    because: list[Card] = field(default_factory=list)
    rating_count: int = 0


def replayable(conversation: Conversation) -> Dialogue | None:
    """None once its own model version is gone."""
    if not conversation.version.is_usable:
        return None
    dialogue = Dialogue(conversation.pk)
    with suppress(ConflictError):
        dialogue.reload()
        if dialogue.served.version.pk == conversation.version_id:
            return dialogue
    return None


def rank_history(dialogue: Dialogue | None, turns: list[Turn], items: list[int]) -> dict[int, list[int | None]]:
    """Each item's rank at each turn. Without the model, only ranks in the stored top tens are known."""
    if dialogue is None:
        leaders = [{item: rank for rank, item in enumerate(turn.snapshot["leaders"], 1)} for turn in turns]
        return {item: [ranks.get(item) for ranks in leaders] for item in items}
    rows = dialogue.served.id_index.items.rows(items)
    # Feedback came after the list was made, and would take the items that got it out of the ranking.
    replay = Replay(dialogue.served, dialogue.conversation, dialogue.background, {})
    by_turn = []
    for turn in turns:
        by_turn.append(list(_ranks(replay, rows)))
        replay.take([turn])
    return {item: [ranks[position] for ranks in by_turn] for position, item in enumerate(items)}


def standings(dialogue: Dialogue, listings: list[Listing]) -> list[Standing]:
    rows = dialogue.served.id_index.items.rows([listing.item_id for listing in listings])
    ranks = zip(listings, _ranks(dialogue.replay, rows), _ranks(dialogue.fresh_replay(), rows), strict=True)
    return [_standing(dialogue, *ranked) for ranked in ranks]


def _standing(dialogue: Dialogue, listing: Listing, rank: int | None, first_rank: int | None) -> Standing:
    if barred := _barred(dialogue, listing):
        return Standing(listing, barred)
    served, strategy = dialogue.served, dialogue.replay.strategy
    rows = served.id_index.items.rows([listing.item_id])
    [(matches, misses)] = wishes_judged(dialogue, rows)
    return Standing(
        listing,
        rank=rank,
        first_rank=first_rank,
        out_of=strategy.eligible_count(0),
        matches=matches,
        misses=misses,
        because=served.cards(served.id_index.item_ids[strategy.reasons(0, rows)[0]].tolist()),
        rating_count=int(served.id_index.popularity[rows[0]]),
    )


def _barred(dialogue: Dialogue, listing: Listing) -> str:
    item = listing.item_id
    if not dialogue.served.on_offer([item]):
        return "It is hidden."
    if item in dialogue.reactions:
        return f"The person has given feedback on it in this conversation ({dialogue.reactions[item]})."
    if item in dialogue.background.item_ids or item in dialogue.rated_meanwhile():
        return "The person has already rated it."
    if item in dialogue.background.excluded:
        return "It was excluded from this conversation through the API."
    if any(turn.state == State.ANSWERED and item in turn.items for turn in dialogue.turns):
        return "It was in a list that the person turned down."
    return ""


def _ranks(replay: Replay, rows: Indices) -> Iterator[int | None]:
    return iter(replay.strategy.places(0, rows))
