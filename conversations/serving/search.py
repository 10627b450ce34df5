"""Type-ahead: finds attributes and items by a few of their letters."""

from itertools import chain, islice

import numpy as np

from conversations.catalog.models import Listing
from conversations.catalog.models.generations import WORDS_SEARCHED
from conversations.catalog.presenting import Card, Label
from conversations.catalog.text import search_key, spelling_key
from conversations.serving.served import CARDS_LOADED, ServedModel
from engine.arrays import top


def find_attributes(served: ServedModel, text: str, count: int) -> list[Label]:
    """Those that begin with the text come first, then those on most items."""
    key = spelling_key(search_key(text))
    beginning = (label for name, label in served.nameable if name.startswith(key))
    containing = (label for name, label in served.nameable if name.find(key) > 0)
    return list(islice(chain(beginning, containing), count))


def find_items(served: ServedModel, text: str, count: int) -> list[Card]:
    """The most popular items on offer whose title has all these words."""
    # The first few letters match the most items, and so would be the slowest to search the database for.
    words, item_ids = search_key(text).split()[:WORDS_SEARCHED], served.id_index.item_ids
    popular = (card for key, card in served.popular_cards if all(word in key for word in words))
    if len(cards := list(islice(popular, count))) == count or served.graph.offer_count <= CARDS_LOADED:
        return cards
    matches = Listing.objects.current(served.catalog).matching(text).values_list("item_id", flat=True)
    found = served.graph.on_offer & np.isin(item_ids, list(matches))
    best = top(np.where(found, served.popularity, -np.inf), count)
    return served.cards(item_ids[best].tolist())
