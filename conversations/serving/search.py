"""Type-ahead: finds attributes and items by a few of their letters."""

from itertools import chain, islice

import numpy as np

from conversations.catalog.models import Listing
from conversations.catalog.presenting import Card, Label
from conversations.catalog.text import search_key, spelling_key
from conversations.serving.served import ServedModel
from engine.arrays import top


def find_attributes(served: ServedModel, text: str, count: int) -> list[Label]:
    """Those that begin with the text come first, then those on most items."""
    key = spelling_key(search_key(text))
    beginning = (label for name, label in served.nameable if name.startswith(key))
    containing = (label for name, label in served.nameable if name.find(key) > 0)
    return list(islice(chain(beginning, containing), count))


def find_items(served: ServedModel, text: str, count: int) -> list[Card]:
    """The most popular items on offer whose title has all these words."""
    found, item_ids = served.graph.on_offer, served.id_index.item_ids
    if text.strip():
        matches = Listing.objects.current(served.catalog).matching(text).values_list("item_id", flat=True)
        found = found & np.isin(item_ids, list(matches))
    best = top(np.where(found, served.popularity, -np.inf), count)
    return served.cards(item_ids[best].tolist())
