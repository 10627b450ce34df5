"""Builds the engine's graph from the catalogue: whole for training, or as changes to a trained one for serving."""

import math
import sys
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np
from django.db.models.functions import Left
from scipy.sparse import csr_array

from conversations.catalog import kinds
from conversations.catalog.families import OPENING_LENGTH, Families
from conversations.catalog.models import (
    Attribute,
    Availability,
    Catalog,
    Facet,
    FacetKind,
    Item,
    LimitDirection,
    Listing,
    ListingQuerySet,
)
from conversations.catalog.quantities import YEAR
from conversations.catalog.ranges import retired_ranges
from conversations.catalog.text import fingerprint
from conversations.common.bulk import chunks, fetch, stored_ids
from conversations.training.id_index import IdIndex, RowFinder
from engine.arrays import Floats, Indices, Mask, padded, row_numbers, sparse
from engine.graph import Graph
from engine.merits import Merit
from engine.numbers import Ask
from engine.scale import Scale

SMALL_CATALOG = 100


class Structure(NamedTuple):
    id_index: IdIndex
    graph: Graph


class _Listed(msgspec.Struct, gc=False):
    item_id: int
    place: int  # among the others
    availability: str
    attributes: tuple[int, ...]
    title: str
    opening: str  # of its description


def whole(catalog: Catalog) -> Structure:
    nothing = np.empty(0, np.int64)
    id_index = IdIndex(nothing, nothing, nothing, np.empty(0, bool), nothing, list(Scale()))
    return updated(catalog, Structure(id_index, Graph.of(csr_array((0, 0), dtype=np.float32))), generation=-1)


def updated(catalog: Catalog, base: Structure, generation: int) -> Structure:
    """`base` as the catalogue has it now. It was built at `generation`."""
    listings = Listing.objects.newest(catalog).filter(since__gt=generation)
    changed = _in_row_order(listings, by_age=bool(base.graph.item_count))
    item_ids, attribute_lists = (
        np.array([one.item_id for one in changed], np.int64),
        [one.attributes for one in changed],
    )
    # Read after the listings, so that it has every attribute that they name.
    columns = ("pk", "facet_id", "asked", "facet__asked", "facet__variants", "at_least", "at_most")
    table = np.array(list(Attribute.objects.current(catalog).values_list(*columns)), float).reshape(-1, len(columns))
    attribute_ids, facet_ids, asked, facet_asked, variant = table[:, :5].astype(np.int64).T

    items = base.id_index.items.extended(item_ids)
    attributes = base.id_index.attributes.extended(np.sort(attribute_ids))
    shape, rows = (len(items.ids), len(attributes.ids)), items.rows(item_ids)
    links = base.graph.links
    if changed or links.shape != shape:
        old_rows = row_numbers(links)
        kept = ~np.isin(old_rows, rows)
        links = sparse(
            np.concatenate([old_rows[kept], np.repeat(rows, list(map(len, attribute_lists)))]),
            np.concatenate(
                [links.indices[kept], attributes.rows(np.fromiter(chain.from_iterable(attribute_lists), np.int64))]
            ),
            shape,
        )
    shown = padded(base.id_index.shown, shape[0]).copy()
    shown[rows] = [one.availability == Availability.SHOWN for one in changed]
    on_offer = shown.copy()
    withheld = Item.objects.filter(catalog=catalog, withheld=True).values_list("pk", flat=True)
    on_offer[items.known_rows(list(withheld))] = False

    facets, askable, ends = np.zeros(shape[1], np.int64), np.zeros(shape[1], bool), np.full((shape[1], 2), np.nan)
    attribute_rows = attributes.rows(attribute_ids)
    facets[attribute_rows], askable[attribute_rows], ends[attribute_rows] = facet_ids, asked & facet_asked, table[:, 5:]
    variants = np.isin(attributes.ids, attribute_ids[variant > 0])
    described = list(Facet.objects.current(catalog).order_by("pk"))
    opinions = np.isin(facets, [facet.pk for facet in described if facet.kind == FacetKind.OPINION])
    numeric = [facet for facet in described if facet.kind == FacetKind.NUMBER]
    graph = replace(Graph.of(links, facets), on_offer=on_offer, variants=variants, opinions=opinions)
    graph = _with_asks(_with_numbers(catalog, numeric, graph, base.graph, items, generation, bool(changed)), numeric)
    graph = _with_ranges(graph, base.graph, ends, retired=np.isin(attributes.ids, retired_ranges(catalog)))

    families = padded(base.graph.families, shape[0])
    if changed:
        families = families.copy()
        families[rows] = _families(catalog, described, graph, changed, rows)

    # Whoever has a small budget looks for the lowest range, however few items it has.
    min_support = np.where(graph.ranges, 1, catalog.min_support or (1 if on_offer.sum() < SMALL_CATALOG else 2))
    askable &= on_offer.astype(np.float32) @ graph.links >= min_support

    popularity = padded(base.id_index.popularity, shape[0])
    id_index = replace(
        base.id_index, item_ids=items.ids, attribute_ids=attributes.ids, shown=shown, popularity=popularity
    )
    return Structure(id_index, replace(graph, askable=askable, families=families))


def _in_row_order(listings: ListingQuerySet, by_age: bool) -> list[_Listed]:
    """Ties go to the lower row, so rows follow a hash of the items' ids, and not the order of a file.

    Items that were added since training go `by_age` first, so that still later ones don't move them.
    """
    opening = Left("description", OPENING_LENGTH)
    columns = ("item_id", "item__external_id", "item__since", "availability", "attributes", "title", opening)
    listed = (
        _Listed(
            pk,
            (by_age * added << 64) + fingerprint(external_id),
            sys.intern(availability),
            stored_ids(attributes),
            *texts,
        )
        for pk, external_id, added, availability, attributes, *texts in chain.from_iterable(
            fetch(listings.values_list(*columns))
        )
    )
    return sorted(listed, key=attrgetter("place"))


def _families(catalog: Catalog, facets: list[Facet], graph: Graph, listed: list[_Listed], rows: Indices) -> list[int]:
    """Films and books of one title differ in their year or their story. Goods may describe each variant anew."""
    families = Families(catalog, facets)
    price_facet = next((facet.pk for facet in facets if facet.name == "price"), -1)
    year_facet = next((facet.pk for facet in facets if facet.unit == YEAR), -1)
    prices, years = (graph.numbers_of(facet)[rows].tolist() for facet in (price_facet, year_facet))
    return [
        families.of(one.title, one.attributes, (year, one.opening if math.isnan(price) else ""))
        for one, price, year in zip(listed, prices, years, strict=True)
    ]


def _with_numbers(
    catalog: Catalog, numeric: list[Facet], graph: Graph, base: Graph, items: RowFinder, generation: int, changed: bool
) -> Graph:
    """Only the listings since `generation` are read, unless `base` has no numbers, as no graph of format 1 has."""
    facets = {facet.pk: facet.name for facet in numeric}
    if not facets:
        return graph
    if not changed and list(facets) == base.number_facets.tolist():
        return replace(graph, number_facets=base.number_facets, numbers=base.numbers)
    numbers = np.full((len(facets), graph.item_count), np.nan)
    numbers[:, : base.item_count] = [base.numbers_of(facet) for facet in facets]
    listings = Listing.objects.newest(catalog).filter(since__gt=generation if len(base.number_facets) else -1)
    for chunk in chunks(listings.values_list("item_id", "numbers").iterator(10_000), 10_000):
        rows = items.rows([item for item, _ in chunk])
        read = np.array([[stored.get(name) for _, stored in chunk] for name in facets.values()], float)
        numbers[:, rows[rows >= 0]] = read[:, rows >= 0]  # an import may have added items since they were read
    return replace(graph, number_facets=np.array(list(facets), np.int64), numbers=numbers)


def _with_asks(graph: Graph, numeric: list[Facet]) -> Graph:
    ids, spans = {facet.name: facet.pk for facet in numeric}, kinds.spans_among(facet.name for facet in numeric)

    def ask(facet: Facet) -> Ask:
        if not facet.asked or facet.name in spans.values():
            return Ask.RANGES
        if facet.name in spans:
            return Ask.SPAN
        if facet.limit == LimitDirection.AT_MOST:
            return Ask.BUDGET if kinds.is_money(facet.name) else Ask.AT_MOST
        return Ask.AT_LEAST if facet.limit == LimitDirection.AT_LEAST else Ask.RANGES

    def merit(facet: Facet) -> int:
        return Merit[facet.merit.upper() or "NONE"] * (-1 if facet.limit == LimitDirection.AT_MOST else 1)

    graph = replace(graph, merits=np.array(list(map(merit, numeric)), np.int64))
    span_ends = [ids[spans[facet.name]] if facet.name in spans else -1 for facet in numeric]
    return replace(graph, asks=np.array(list(map(ask, numeric)), np.int64), span_ends=np.array(span_ends, np.int64))


def _with_ranges(graph: Graph, base: Graph, ends: Floats, retired: Mask) -> Graph:
    """`ends` are the attributes' bounds as stored, with NaN for null.

    A facet that has lost its numbers has no bounds either, so that what was said about it counts against no item.
    """
    is_bounded = ~np.isnan(ends).all(axis=1) & np.isin(graph.facets, graph.number_facets)
    bounds = np.where(is_bounded[:, None], np.where(np.isnan(ends), [-np.inf, np.inf], ends), np.nan)
    graph = replace(graph, bounds=bounds, ranges=is_bounded & ~retired)
    as_linked = (
        graph.links is base.links and graph.numbers is base.numbers and np.array_equal(graph.ranges, base.ranges)
    )
    return graph if as_linked or not is_bounded.any() else graph.with_ranges_linked()
