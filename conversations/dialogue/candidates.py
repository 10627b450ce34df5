"""Narrows a catalogue down to the items that a history's entries could be, so that the rest need not be loaded."""

from collections.abc import Sequence

from django.db.models import Q

from conversations.catalog.importing.histories.diaries import Entry, codes_in
from conversations.catalog.models import Catalog, Item, Listing
from conversations.common.bulk import chunks
from conversations.serving.served import served_model
from engine.text.titles import SIGNS_OF_TRIMMING, keys_sought


def candidates_for(catalog: Catalog, entries: Sequence[Entry]) -> set[str] | None:
    """Their external ids. None stands for all, since it takes a trained model to look titles up."""
    if not catalog.versions.filter(active=True).exists():
        return None
    return _by_title(catalog, entries) | _by_code(catalog, {code for entry in entries for code in entry.codes})


def _by_title(catalog: Catalog, entries: Sequence[Entry]) -> set[str]:
    served = served_model(catalog)
    keys = {key for entry in entries for title in (entry.title, entry.original_title) for key in keys_sought(title)}
    rows = [row for key in keys for row in served.graph.texts.titled(key).tolist()]
    found: set[str] = set()
    for items in chunks(served.id_index.item_ids[rows].tolist()):
        found.update(Item.objects.filter(pk__in=items).values_list("external_id", flat=True))
    may_be_trimmed = Q(*(Q(title__contains=sign) for sign in SIGNS_OF_TRIMMING), _connector=Q.OR)
    listings = Listing.objects.current(catalog).filter(may_be_trimmed)
    return found.union(listings.values_list("item__external_id", flat=True))


def _by_code(catalog: Catalog, codes: set[str]) -> set[str]:
    if not codes:
        return set()
    listed = Listing.objects.current(catalog).values_list("item__external_id", "url").iterator(10_000)
    return {key for key, url in listed if not codes.isdisjoint(codes_in(key) | codes_in(url))}
