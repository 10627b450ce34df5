"""A facet's values as they are asked, and what else could be merged or grouped."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from conversations.catalog import likeness
from conversations.catalog.grouping import Grouping, grouping_of
from conversations.catalog.models import Attribute, Catalog, Facet, Listing
from conversations.catalog.text import spelling_key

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
        combinations, uses, items = _combinations(catalog, grouping.sources), Counter[str](), Counter[str]()
        for values, count in combinations.items():
            uses.update(dict.fromkeys(values, count))
        names = {value: grouping.names_for(value) for value, _ in uses.most_common()}
        members = defaultdict(list)
        for value in names:
            for name in names[value]:
                members[name].append(value)
        for values, count in combinations.items():
            items.update({name: count for value in values for name in names[value]})
        groups = (Group(name, items[name], values) for name, values in members.items())
        return cls(grouping, sorted(groups, key=lambda group: (-group.items, group.name)))

    def spellings(self) -> list[list[str]]:
        """Those that are surely one come first."""
        counts = {group.name: group.items for group in self.groups}
        return [*likeness.spellings(counts), *likeness.near_spellings(counts)][:MOST_OFFERS]

    def terms(self) -> list[str]:
        """For a long tail that is not grouped yet."""
        return [] if self.grouping.terms else likeness.shared_terms({group.name: group.items for group in self.groups})


def _combinations(catalog: Catalog, facets: Sequence[str]) -> Counter[frozenset[str]]:
    """How many items have each set of these facets' values."""
    values = dict(Attribute.objects.current(catalog).filter(facet__name__in=facets).values_list("pk", "value"))
    # Django's own decoding of JSON would take most of the time.
    lists = Listing.objects.current(catalog).values_list(Cast("attributes", TextField()), flat=True)
    by_ids = Counter(map(frozenset(values).intersection, map(msgspec.json.decode, lists.iterator(10_000))))
    combinations = Counter[frozenset[str]]()
    for ids, count in by_ids.items():
        combinations[frozenset(values[pk] for pk in ids)] += count
    return combinations
