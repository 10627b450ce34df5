"""Finds the columns that were renamed since the last import, so that their facets aren't there twice."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.revising import Content, Revision
from conversations.catalog.text import name_key, spelling_key

AGREEMENT = 0.9  # the share of items whose values a new column must repeat
FEWEST_ITEMS = 3

Column = dict[str, set[object]]  # a facet's values, by item


class NewColumns(NamedTuple):
    new: list[str]  # the facets that the catalogue lacks
    named: set[str]  # all of the file's facets
    items: list[str]  # those of the file that the catalogue has

    @classmethod
    def of(cls, batch: Batch, revision: Revision) -> Self | None:
        """None if no column could be an old one under a new name."""
        records, vocabulary = batch.records, revision.vocabulary
        items = [key for key, record in records.items() if record.in_file and key in revision.before]
        if not batch.has_named_columns or not items or records[items[0]].title is None:
            return None
        named = {vocabulary.facet(name) for record in records.values() for name in (*record.values, *record.numbers)}
        new = sorted(name for name in named if name not in vocabulary.facets or name in vocabulary.deleted)
        return cls(new, named, items) if new else None


def follow_renamed_columns(batch: Batch, revision: Revision, columns: NewColumns) -> None:
    """A new facet takes the place of one that the file lacks, if it says the same about the same items."""
    (new, named, items), vocabulary = columns, revision.vocabulary
    before = _columns((key, revision.before[key]) for key in items)
    after = _columns((key, revision.after[key]) for key in items)
    lacking = sorted(before.keys() - named - revision.removed - vocabulary.groupings.keys() - {"price"})
    for name in list(new):
        if old := next((old for old in lacking if _agree(before[old], after[name], len(items))), None):
            revision.rename_facet(old, name, but_for=set(batch.named))
            batch.notes.append(f"The facet “{old}” is now called “{name}”, as its column is.")
            lacking.remove(old)
            new.remove(name)
    if lacking and (new := [name for name in new if after[name]]):
        batch.notes.append(
            f"The file brings {listed(new)} and lacks {listed(lacking)}. "
            "If one stands for another, delete the old facet under Questions."
        )


def _columns(items: Iterable[tuple[str, Content]]) -> dict[str, Column]:
    columns: dict[str, Column] = defaultdict(lambda: defaultdict(set))
    for key, content in items:
        for facet, number in content.numbers:
            columns[facet][key].add(number)
        for facet, value in content.attributes:
            # A yes/no column's one value is its own name.
            columns[facet][key].add(True if name_key(value) == name_key(facet) else spelling_key(value))
    return columns


def _agree(old: Column, new: Column, items: int) -> bool:
    keys = old.keys() | new.keys()
    same = [frozenset(old[key]) for key in old.keys() & new.keys() if old[key] == new[key]]
    varies = len(set(same)) > 1 or (len(keys) < items and len(same) >= FEWEST_ITEMS)
    return varies and len(same) >= AGREEMENT * len(keys)
