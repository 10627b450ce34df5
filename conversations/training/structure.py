"""Builds the engine's graph from the catalogue: whole for training, or as changes to a trained one for serving."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from conversations.catalog.models import Attribute, Availability, Catalog, Facet, Item, Listing
from conversations.training.id_index import IdIndex
from engine.arrays import padded, row_numbers, sparse
from engine.graph import Graph
from engine.scale import Scale

SMALL_CATALOG = 100


class Structure(NamedTuple):
    id_index: IdIndex
    graph: Graph


def whole(catalog: Catalog) -> Structure:
    nothing = np.empty(0, np.int64)
    id_index = IdIndex(nothing, nothing, nothing, np.empty(0, bool), nothing, list(Scale()))
    return updated(catalog, Structure(id_index, Graph.of(csr_array((0, 0), dtype=np.float32))), generation=-1)


def updated(catalog: Catalog, base: Structure, generation: int) -> Structure:
    """`base` as the catalogue has it now. It was built at `generation`."""
    listings = Listing.objects.newest(catalog).filter(since__gt=generation)
    changed = list(listings.values_list("item_id", "availability", "attributes").iterator(10_000))
    item_ids, availabilities, attribute_lists = zip(*changed, strict=True) if changed else ((), (), ())
    # Read after the listings, so that it has every attribute that they name.
    flags = Attribute.objects.current(catalog).values_list("pk", "facet_id", "asked", "facet__asked", "facet__variants")
    attribute_ids, facet_ids, asked, facet_asked, variant = np.array(list(flags), np.int64).reshape(-1, 5).T

    items, attributes = base.id_index.items.extended(item_ids), base.id_index.attributes.extended(attribute_ids)
    shape, rows = (len(items.ids), len(attributes.ids)), items.rows(item_ids)
    links = base.graph.links
    if changed or links.shape != shape:
        old_rows = row_numbers(links)
        kept = ~np.isin(old_rows, rows)
        links = sparse(
            np.concatenate([old_rows[kept], np.repeat(rows, list(map(len, attribute_lists)))]),
            np.concatenate([links.indices[kept], attributes.rows(list(chain.from_iterable(attribute_lists)))]),
            shape,
        )
    shown = padded(base.id_index.shown, shape[0]).copy()
    shown[rows] = [availability == Availability.SHOWN for availability in availabilities]
    on_offer = shown.copy()
    withheld = Item.objects.filter(catalog=catalog, withheld=True).values_list("pk", flat=True)
    on_offer[items.known_rows(list(withheld))] = False

    facets, askable = np.zeros(shape[1], np.int64), np.zeros(shape[1], bool)
    facets[attributes.rows(attribute_ids)] = facet_ids
    askable[attributes.rows(attribute_ids)] = asked & facet_asked
    variants = np.isin(attributes.ids, attribute_ids[variant > 0])
    ranges = np.isin(facets, [pk for pk, edges in Facet.objects.current(catalog).values_list("pk", "edges") if edges])
    min_support = catalog.min_support or (1 if on_offer.sum() < SMALL_CATALOG else 2)
    askable &= on_offer.astype(np.float32) @ links >= min_support

    popularity = padded(base.id_index.popularity, shape[0])
    id_index = replace(
        base.id_index, item_ids=items.ids, attribute_ids=attributes.ids, shown=shown, popularity=popularity
    )
    return Structure(
        id_index, replace(Graph.of(links, facets), on_offer=on_offer, askable=askable, variants=variants, ranges=ranges)
    )
