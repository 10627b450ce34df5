"""Items' texts, from their listings.

Topics are left out. They are inferred from these texts, and would otherwise confirm themselves.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.db.models import QuerySet

from conversations.catalog.models import Attribute, Catalog, Listing, Topic
from conversations.common.bulk import chunks, fetch, stored_ids
from engine.text.texts import ItemText

AT_A_TIME = 2000
NO_TEXT = ItemText("")


def texts_of(catalog: Catalog, item_ids: Iterable[int]) -> Iterator[ItemText]:
    """One for each item, in the same order. A deleted item has an empty one."""
    reader = _Reader(catalog)
    for items in chunks(item_ids, AT_A_TIME):
        yield from reader.texts(Listing.objects.current(catalog).filter(item__in=items), items)


def all_texts(catalog: Catalog, item_ids: Sequence[int]) -> Iterator[ItemText]:
    """The same for a whole catalogue. One pass over its listings is ten times quicker than looking each up."""
    return _Reader(catalog).texts(Listing.objects.current(catalog), item_ids)


class _Reader:
    def __init__(self, catalog: Catalog) -> None:
        self._values: dict[int, str] = {}
        self._topics = set(Topic.objects.filter(attribute__catalog=catalog).values_list("attribute_id", flat=True))

    def texts(self, listings: QuerySet[Listing], item_ids: Sequence[int]) -> Iterator[ItemText]:
        stored = chain.from_iterable(fetch(listings.values_list("item_id", "title", "description", "attributes")))
        rows = {item: (title, description, stored_ids(attributes)) for item, title, description, attributes in stored}
        values, topics = self._values, self._topics
        for unknown in chunks(set(chain.from_iterable(row[2] for row in rows.values())) - values.keys()):
            values.update(Attribute.objects.filter(pk__in=unknown).values_list("pk", "value"))
        for row in map(rows.get, item_ids):
            yield ItemText(*row[:2], [values[pk] for pk in row[2] if pk not in topics]) if row else NO_TEXT
