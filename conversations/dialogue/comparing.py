"""What tells items apart: on their cards, and side by side."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from conversations.catalog.presenting import Fact

FACTS_ON_A_CARD = 5
MOST_TO_TELL_APART = 3


class Row(NamedTuple):
    facet: str
    values: list[str]  # empty where an item has none
    differs: bool


def side_by_side(items: Sequence[Sequence[Fact]]) -> list[Row]:
    """Of each item's facts. The price comes first, and then those in which they differ."""
    values: dict[str, list[str]] = defaultdict(lambda: [""] * len(items))
    for place, facts in enumerate(items):
        for fact in facts:
            values[fact.heading][place] = fact.value
    prices = {fact.heading for facts in items for fact in facts if fact.facet == "price"}
    rows = (Row(facet, by_item, len(set(by_item)) > 1) for facet, by_item in values.items())
    return sorted(rows, key=lambda row: (row.facet not in prices, not row.differs))


def for_cards(titles: Sequence[str], items: Sequence[Sequence[Fact]]) -> list[list[Fact]]:
    """Each item's shown facts and, where cards would look alike, a few others in which those items differ.

    The price has a place of its own on a card.
    """
    chosen = [[fact for fact in facts if fact.shown and fact.facet != "price"][:FACTS_ON_A_CARD] for facts in items]
    for _ in range(MOST_TO_TELL_APART):
        alike = defaultdict(list)
        for place, title in enumerate(titles):
            alike[title.casefold(), *chosen[place]].append(place)
        for places in (places for places in alike.values() if len(places) > 1):
            rows = [row for row in side_by_side([items[place] for place in places]) if row.differs]
            prices = {fact.heading for place in places for fact in items[place] if fact.facet == "price"}
            telling = (row for row in rows if row.facet not in prices)
            if best := max(telling, key=lambda row: (len(set(row.values)), -len("".join(row.values))), default=None):
                for place in places:
                    chosen[place] += [fact for fact in items[place] if fact.heading == best.facet]
    return chosen
