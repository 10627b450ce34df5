"""Marks keep apart what a file, an inference and the owner say of an item, so that each can be taken back alone.

The owner has the last word, and an inference can only add to a file. A listing always holds the result, so readers
know nothing of marks. Each revision lays them over what it is told.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from conversations.catalog.models import Attribute, Catalog, Facet, Listing, Mark
from conversations.catalog.text import search_key
from conversations.catalog.vocabulary import Pair
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import chunks

FIELDS = ("in_file", "inferred", "corrected", "upheld")
BY_THE_OWNER = Q(corrected__isnull=False) | Q(upheld=True)


class Sources(NamedTuple):
    """A mark, as a revision holds it."""

    pk: int
    in_file: bool
    inferred: bool
    corrected: bool | None

    @property
    def present(self) -> bool:
        return self.in_file or self.inferred if self.corrected is None else self.corrected


Said = dict[Pair, Sources]  # of one item


def marks_in(catalog: Catalog) -> QuerySet[Mark]:
    return Mark.objects.filter(attribute__catalog=catalog)


def by_item(marks: QuerySet[Mark]) -> dict[str, Said]:
    """The keys are external ids."""
    said: dict[str, Said] = defaultdict(dict)
    rows = marks.values_list("item__external_id", "attribute__facet__name", "attribute__value", *Sources._fields)
    for item, facet, value, *sources in rows:
        said[item][facet, value] = Sources(*sources)
    return dict(said)


def laid_over(attributes: Set[Pair], said: Said) -> set[Pair]:
    return {*(attributes - said.keys()), *(pair for pair, sources in said.items() if sources.present)}


def as_filed(attributes: Iterable[Pair], said: Said) -> set[Pair]:
    """The reverse of `laid_over`."""
    return {*(set(attributes) - said.keys()), *(pair for pair, sources in said.items() if sources.in_file)}


def refile(in_file: Mapping[int, bool]) -> None:
    """Records what a file has just said. The keys are marks' ids."""
    for has in (True, False):
        for ids in chunks([pk for pk, now in in_file.items() if now == has]):
            Mark.objects.filter(pk__in=ids).update(in_file=has)


def store(catalog: Catalog, attribute: int, items: Iterable[int], **fields: bool | None) -> None:
    """Sets these fields of the items' marks, and no others. Items that are deleted are passed over."""
    for some in chunks(items):
        listings = Listing.objects.current(catalog).filter(item__in=some).values_list("item_id", "attributes")
        # Until an item has a mark, its listing is what the file said.
        new = [Mark(item_id=item, attribute_id=attribute, in_file=attribute in has, **fields) for item, has in listings]
        Mark.objects.bulk_create(
            new, update_conflicts=True, unique_fields=["item", "attribute"], update_fields=list(fields)
        )


def store_inferences(catalog: Catalog, inferred: Mapping[int, Collection[int]]) -> None:
    """Makes these items, and no others, the ones inferred to have each attribute. All are primary keys.

    What a file or the owner says is untouched, and where the owner has upheld the catalogue nothing changes.
    `editing.infer` calls this and brings the listings up to date.
    """
    for attribute, items in inferred.items():
        marks = marks_in(catalog).filter(attribute=attribute)
        marks.filter(upheld=False).update(inferred=False)
        upheld = set(marks.filter(upheld=True).values_list("item_id", flat=True))
        store(catalog, attribute, set(items) - upheld, inferred=True)


def drop_empty(marks: QuerySet[Mark]) -> None:
    """Once listings have followed, a mark that only repeats the file has no use."""
    marks.filter(inferred=False, corrected=None, upheld=False).delete()


def pass_on(catalog: Catalog, heirs: Mapping[Pair, Pair]) -> None:
    """Moves the marks of each attribute to the one that takes its place, as when a column is renamed."""
    for (facet, value), heir in heirs.items():
        if attribute := _attribute(catalog, heir):
            marks_in(catalog).filter(attribute__facet__name=facet, attribute__value=value).update(attribute=attribute)


def described(catalog: Catalog) -> list[dict[str, Any]]:
    """For an export."""
    columns = ("item__external_id", "attribute__facet__name", "attribute__value", *FIELDS)
    rows = marks_in(catalog).order_by(*columns).values_list(*columns)
    return [dict(zip(("item", "facet", "value", *FIELDS), row, strict=True)) for row in rows]


def restore(catalog: Catalog, exported: Collection[dict[str, Any]]) -> None:
    """After an export's listings are in. A mark that they contradict is left out, and the catalogue's own stay."""
    attributes = {pair: _attribute(catalog, pair) for pair in {(mark["facet"], mark["value"]) for mark in exported}}
    for some in chunks({(mark["item"], mark["facet"], mark["value"]): mark for mark in exported}.values()):
        listings = _listings(catalog, (mark["item"] for mark in some))
        new = (
            Mark(item_id=listing.item_id, attribute=attribute, **{name: mark[name] for name in FIELDS})
            for mark in some
            if (listing := listings.get(mark["item"]))
            and (attribute := attributes[mark["facet"], mark["value"]])
            and (attribute.pk in listing.attributes) == _is_present(mark)
        )
        # An export's items file has the marks laid over it, so only its marks tell what the owner's file said.
        Mark.objects.bulk_create(
            new, update_conflicts=True, unique_fields=["item", "attribute"], update_fields=["in_file"]
        )


def _is_present(exported: dict[str, Any]) -> bool:
    return Sources(0, exported["in_file"], exported["inferred"], exported["corrected"]).present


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
