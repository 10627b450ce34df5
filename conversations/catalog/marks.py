"""Marks say that an item has an attribute, or lacks it, whatever a file says.

A listing always holds the result, so readers know nothing of marks. Each revision lays them over what it is told.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any

from django.db.models import Q, QuerySet

from conversations.catalog.models import Attribute, Catalog, Facet, Listing, Mark, MarkSource
from conversations.catalog.text import search_key
from conversations.catalog.vocabulary import Pair
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import chunks

Said = dict[Pair, bool]  # whether one item has each attribute


def marks_in(catalog: Catalog) -> QuerySet[Mark]:
    return Mark.objects.filter(attribute__catalog=catalog)


def binding(marks: QuerySet[Mark]) -> dict[str, Said]:
    """By the item's external id. An inference can add to what a file says, and never takes anything away."""
    said: dict[str, Said] = defaultdict(dict)
    rows = marks.filter(Q(source=MarkSource.OWNER) | Q(present=True))
    for item, facet, value, present in rows.values_list(
        "item__external_id", "attribute__facet__name", "attribute__value", "present"
    ):
        said[item][facet, value] = present
    return dict(said)


def laid_over(attributes: Set[Pair], said: Said) -> set[Pair]:
    return {pair for pair in (*attributes, *said) if said.get(pair, True)}


def pass_on(catalog: Catalog, heirs: Mapping[Pair, Pair]) -> None:
    """Moves the marks of each attribute to the one that takes its place, as when a column is renamed."""
    for (facet, value), heir in heirs.items():
        if attribute := _attribute(catalog, heir):
            marks_in(catalog).filter(attribute__facet__name=facet, attribute__value=value).update(attribute=attribute)


def described(catalog: Catalog) -> list[dict[str, Any]]:
    """For an export."""
    columns = ("item__external_id", "attribute__facet__name", "attribute__value", "present", "source")
    rows = marks_in(catalog).order_by(*columns).values_list(*columns)
    return [dict(zip(("item", "facet", "value", "present", "source"), row, strict=True)) for row in rows]


def restore(catalog: Catalog, exported: Collection[dict[str, Any]]) -> None:
    """After an export's listings are in. A mark that they contradict is left out, and the catalogue's own stay."""
    attributes = {pair: _attribute(catalog, pair) for pair in {(mark["facet"], mark["value"]) for mark in exported}}
    for some in chunks(exported):
        listings = _listings(catalog, (mark["item"] for mark in some))
        new = (
            Mark(item_id=listing.item_id, attribute=attribute, present=mark["present"], source=mark["source"])
            for mark in some
            if (listing := listings.get(mark["item"]))
            and (attribute := attributes[mark["facet"], mark["value"]])
            and (attribute.pk in listing.attributes) == mark["present"]
        )
        Mark.objects.bulk_create(new, ignore_conflicts=True)


def _listings(catalog: Catalog, external_ids: Iterable[str]) -> dict[str, Listing]:
    listings = Listing.objects.current(catalog).with_ids(catalog, list(external_ids)).select_related("item")
    return {listing.item.external_id: listing for listing in listings}


def _attribute(catalog: Catalog, pair: Pair) -> Attribute | None:
    """It is made if need be, since a mark may have taken it off the last item that had it."""
    name, value = pair
    if not (facet := Facet.objects.current(catalog).filter(name=name).first()):
        return None
    defaults = {"since": catalog.generation, "search_key": search_key(value), "phrase": default_phrase(name, value)}
    return Attribute.objects.words().get_or_create(defaults, catalog=catalog, facet=facet, value=value)[0]
