"""A facet's values as they are asked, and what else could be merged or grouped."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from conversations.catalog import likeness
from conversations.catalog.grouping import Grouping, grouping_of
from conversations.catalog.models import Attribute, Catalog, Facet, Listing
from conversations.catalog.text import spelling_key
from conversations.common.bulk import fetch, stored_ids
from engine.arrays import sparse

MOST_OFFERS = 12


class Group(NamedTuple):
    """One thing that visitors are asked about."""

    name: str
    items: int
    values: list[str]  # of the files, the commonest first

    @property
    def is_plain(self) -> bool:
        return list(map(spelling_key, self.values)) == [spelling_key(self.name)]


@dataclass(frozen=True)
class Survey:
    grouping: Grouping
    groups: list[Group]  # the largest first

    @classmethod
    def of(cls, catalog: Catalog, facet: Facet) -> Self:
        grouped = Facet.objects.current(catalog).filter(grouping__isnull=False).values_list("name", "grouping")
        grouping = grouping_of(facet.name, {name: Grouping(**stored) for name, stored in grouped if stored})[1]
        values, having = _values_and_items(catalog, grouping.sources)
        uses, members = having.sum(axis=1).tolist(), defaultdict(list)
        for row in sorted(np.flatnonzero(uses).tolist(), key=lambda row: (-uses[row], values[row])):
            for name in grouping.names_for(values[row]):
                members[name].append(row)
        places = np.repeat(np.arange(len(members)), list(map(len, members.values())))
        joined = sparse(places, list(chain(*members.values())), (len(members), len(values))) @ having
        groups = (
            Group(name, items, [values[row] for row in rows])
            for (name, rows), items in zip(members.items(), np.diff(joined.indptr).tolist(), strict=True)
        )
        return cls(grouping, sorted(groups, key=lambda group: (-group.items, group.name)))

    def spellings(self) -> list[list[str]]:
        """Those that are surely one come first."""
        counts = {group.name: group.items for group in self.groups}
        return [*likeness.spellings(counts), *likeness.near_spellings(counts)][:MOST_OFFERS]

    def terms(self) -> list[str]:
        """For a long tail that is not grouped yet."""
        return [] if self.grouping.terms else likeness.shared_terms({group.name: group.items for group in self.groups})


def _values_and_items(catalog: Catalog, facets: Sequence[str]) -> tuple[list[str], csr_array]:
    """These facets' values, and ones in a matrix of values × items."""
    rows: dict[str, int] = {}
    attributes = Attribute.objects.current(catalog).filter(facet__name__in=facets).values_list("pk", "value")
    row_of = {pk: rows.setdefault(value, len(rows)) for pk, value in attributes}
    starts, found = array("i", [0]), array("i")
    for (stored,) in chain.from_iterable(fetch(Listing.objects.current(catalog).values_list("attributes"))):
        found.extend({row_of[pk] for pk in stored_ids(stored) if pk in row_of})
        starts.append(len(found))
    return list(rows), csr_array(
        (np.ones(len(found), np.float32), found, starts), (len(starts) - 1, len(rows))
    ).T.tocsr()
