"""Items' texts, from their listings."""

from collections.abc import Iterable, Iterator

from conversations.catalog.models import Attribute, Catalog, Listing, Topic
from conversations.common.bulk import chunks
from engine.text.texts import ItemText

AT_A_TIME = 2000
NO_TEXT = ItemText("")


def texts_of(catalog: Catalog, item_ids: Iterable[int]) -> Iterator[ItemText]:
    """One for each item, in the same order. A deleted item has an empty one.

    Topics are left out. They are inferred from these texts, and would otherwise confirm themselves.
    """
    values: dict[int, str] = {}
    topics = set(Topic.objects.filter(attribute__catalog=catalog).values_list("attribute_id", flat=True))
    for items in chunks(item_ids, AT_A_TIME):
        listings = Listing.objects.current(catalog).filter(item__in=items)
        rows = list(listings.values_list("item_id", "title", "description", "attributes"))
        for unknown in chunks({pk for *_, attributes in rows for pk in attributes if pk not in values}):
            values.update(Attribute.objects.filter(pk__in=unknown).values_list("pk", "value"))
        texts = {
            item: ItemText(title, description, [values[pk] for pk in attributes if pk not in topics])
            for item, title, description, attributes in rows
        }
        yield from (texts.get(item, NO_TEXT) for item in items)
