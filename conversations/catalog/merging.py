"""A facet's values as they are asked, and what else could be merged or grouped."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Self

from conversations.catalog import likeness
from conversations.catalog.grouping import Grouping, grouping_of
from conversations.catalog.models import Catalog, Facet
from conversations.catalog.revising import Revision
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
        revision = Revision(catalog)
        grouping = grouping_of(facet.name, revision.vocabulary.groupings)[1]
        held = (content for key, content in revision.before.items() if revision.holds(key))
        by_item = [{value for name, value in content.attributes if name in grouping.sources} for content in held]
        uses = Counter(value for values in by_item for value in values)
        names = {value: grouping.names_for(value) for value, _ in uses.most_common()}
        members = defaultdict(list)
        for value in names:
            for name in names[value]:
                members[name].append(value)
        items = Counter(name for values in by_item for name in set[str]().union(*map(names.__getitem__, values)))
        groups = (Group(name, items[name], values) for name, values in members.items())
        return cls(grouping, sorted(groups, key=lambda group: (-group.items, group.name)))

    def spellings(self) -> list[list[str]]:
        """Those that are surely one come first."""
        counts = {group.name: group.items for group in self.groups}
        return [*likeness.spellings(counts), *likeness.near_spellings(counts)][:MOST_OFFERS]

    def terms(self) -> list[str]:
        """For a long tail that is not grouped yet."""
        return [] if self.grouping.terms else likeness.shared_terms({group.name: group.items for group in self.groups})
