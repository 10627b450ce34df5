"""People who see items otherwise than the catalogue does: by another source's labels, or by made-up ones."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from conversations.catalog.importing.options import FileKind, Options
from conversations.catalog.importing.sources import Sources
from conversations.catalog.models import Catalog, FacetKind
from conversations.catalog.revising import Revision
from conversations.common.errors import RefusedError
from conversations.training.id_index import IdIndex
from engine.arrays import Indices, Mask, row_numbers, sparse
from engine.graph import Graph

SHUFFLED = 0.25


class SecondOpinion(NamedTuple):
    truth: Graph  # what people answer from
    covered: Mask  # the items that they may look for
    origin: str  # a sentence for whoever reads the results


def made_up(graph: Graph, seed: int) -> SecondOpinion:
    """Some labels change places, so that each attribute stays about as common as it was."""
    if not graph.opinions.any():
        raise RefusedError("This catalogue has no facet of the kind Opinion. Set one under Questions.")
    random, attributes = np.random.default_rng(seed), graph.links.indices.copy()
    moved = graph.opinions[attributes] & (random.random(len(attributes)) < SHUFFLED)
    attributes[moved] = random.permutation(attributes[moved])
    origin = (
        f"No second source was given, so people answer by made-up labels: {SHUFFLED:.0%} of the catalogue’s labels "
        f"in opinion facets are shuffled between their items, with seed {seed}."
    )
    return SecondOpinion(
        _relinked(graph, row_numbers(graph.links), attributes), np.ones(graph.item_count, bool), origin
    )


def from_file(path: Path, catalog: Catalog, id_index: IdIndex, graph: Graph) -> SecondOpinion:
    """An attribute that the file gives to no item is one that its source lacks, and stays as the catalogue has it."""
    revision, batch = Revision(catalog), Sources({FileKind.ITEMS: path}, Options(), catalog).batch()
    for read in batch.readers:
        read(revision)
    if bad_rows := batch.bad_rows():
        raise RefusedError(f"The second opinion has a bad row. {bad_rows[0]}")
    vocabulary = revision.vocabulary
    records = [record for record in batch.records.values() if revision.holds(record.id)]
    if not records:
        raise RefusedError(f"No id in {path.name} is that of an item of this catalogue.")
    opinions = sorted(name for name, facet in vocabulary.facets.items() if facet.kind == FacetKind.OPINION)
    labels = [
        (revision.item_ids[record.id], vocabulary.ids[pair])
        for record in records
        for facet, values in record.values.items()
        for value in values
        if (pair := vocabulary.resolve(facet, value)) in vocabulary.ids and pair and pair[0] in opinions
    ]
    if not labels:
        raise RefusedError(f"{path.name} has no value of an opinion facet. Those are: {', '.join(opinions) or 'none'}.")
    item_ids, attribute_ids = zip(*labels, strict=True)
    items, attributes = id_index.items.rows(item_ids), id_index.attributes.rows(attribute_ids)
    known = (items >= 0) & (attributes >= 0)  # an import may have switched since the graph was read
    covered = np.isin(id_index.item_ids, [revision.item_ids[record.id] for record in records])
    rows, columns = row_numbers(graph.links), graph.links.indices
    kept = ~(covered[rows] & np.isin(columns, attributes))
    truth = _relinked(graph, np.append(rows[kept], items[known]), np.append(columns[kept], attributes[known]))
    origin = (
        f"People answer by {path.name} on {len(set(attribute_ids)):,} attributes, "
        f"and look for the {covered.sum():,} items that it covers."
    )
    return SecondOpinion(truth, covered, origin)


def _relinked(graph: Graph, items: Indices, attributes: Indices) -> Graph:
    links: csr_array = sparse(items, attributes, graph.links.shape).sign()  # a pair may be there twice
    return replace(graph, links=links)
