from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from conversations.catalog.importing.tables import BadRow, Table
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Content, Revision

RATING_COLUMNS: dict[str, Any] = {
    "user": "category",
    "item": "category",
    "value": float,
    "reaction": "category",
    "timestamp": float,
}
MOST_LISTED = 50
MOST_STRAY_SEPARATORS = 10


@dataclass
class Batch:
    """Everything that an import's files say, read but not yet checked against the catalogue."""

    tables: list[Table] = field(default_factory=list)
    # What a row means can depend on what the catalogue holds, so these fill the batch once that is loaded.
    readers: list[Callable[[Revision], None]] = field(default_factory=list)
    is_export: bool = False  # its texts and ids are as a catalogue stored them
    has_named_columns: bool = False  # its facets are called what their columns are
    records: dict[str, ItemRecord] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)  # the records' ids, once the revision has taken them
    ids_in_file: set[str] | None = None  # of the items file, bad rows included
    titles_are_ids: bool = False
    untitled: dict[str, tuple[Table, int]] = field(default_factory=dict)  # rows that can only update an item
    links: tuple[Table, pd.DataFrame] | None = None  # item, facet, value
    # Read only once the revision has taken the records, since a large import has no room for both.
    ratings: tuple[Table, Callable[[], pd.DataFrame]] | None = None  # with RATING_COLUMNS
    notes: list[str] = field(default_factory=list)
    repeats: Counter[str] = field(default_factory=Counter)  # rows merged into others, by kind
    catalog_fields: dict[str, Any] = field(default_factory=dict)

    def add(self, table: Table, line: int, record: ItemRecord) -> None:
        self.has_rows_for([record.id])
        record.in_file = True
        if line in table.bad_rows:
            return
        if fault := record.fault(id_was_stored=self.is_export):
            table.reject(line, fault)
        elif self.records.setdefault(record.id, record) is record:
            if record.title is None:
                self.untitled[record.id] = table, line
        elif self.records[record.id] == record:
            self.repeats["items"] += 1
        else:
            advice = "; add an id column to tell them apart" if self.titles_are_ids else ""
            table.reject(line, f"the id {record.id!r} is already used by an earlier, different row{advice}")

    def has_rows_for(self, external_ids: Iterable[str]) -> None:
        """Those items aren't missing, even if their rows are bad."""
        if self.ids_in_file is None:
            self.ids_in_file = set()
        self.ids_in_file.update(external_ids)

    def leave_out_deleted_facets(self, revision: Revision) -> None:
        """For formats whose columns nobody can choose to leave out."""
        vocabulary, found = revision.vocabulary, set()
        for record in self.records.values():
            for given in (record.values, record.numbers):
                for name in [name for name in given if vocabulary.facet(name) in vocabulary.deleted]:
                    found.add(name)
                    del given[name]
        if found:
            self.notes.append(f"Deleted facets were left out: {listed(sorted(found))}. Restore them under Questions.")

    def contents(self, revision: Revision) -> dict[str, Content]:
        """The catalogue's items by id, with those of the files that have been read so far."""
        contents = {key: content for key, content in revision.after.items() if revision.holds(key)}
        for key, record in self.records.items():
            old = contents.get(key, ABSENT)
            contents[key] = old._replace(
                title=record.title or old.title,
                url=record.url or old.url,
                shop_facts=record.shop_facts or old.shop_facts,
                attributes=(*old.attributes, *((name, one) for name, all_ in record.values.items() for one in all_)),
                numbers=(*old.numbers, *((name, one) for name, one in record.numbers.items() if one is not None)),
            )
        return contents

    def give_ratings(self, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
        """For ratings of known items that don't stand one to a line. They are numbered as no line is."""
        frame = pd.DataFrame(list(rows), -1 - pd.RangeIndex(len(rows)), list(RATING_COLUMNS), object)
        self.ratings = table, lambda: frame.astype(RATING_COLUMNS)

    def bad_rows(self) -> list[BadRow]:
        return [table.bad_rows[line] for table in self.tables for line in sorted(table.bad_rows)]


def skipped_ids(table: Table, column: str | None) -> set[str]:
    """What the id could be in each row that couldn't be cut into the header's columns."""
    if column is None:
        return set()
    position, ids = list(table.names).index(column), set()
    for row in table.bad_rows.values():
        if row.line not in table.lines:
            cells = row.cells if len(row.cells) > 1 else row.cells[0].split(table.separator or ",")
            # A stray separator may come before the id, after it, or inside it.
            end = position + min(max(len(cells) - len(table.names), 0), MOST_STRAY_SEPARATORS) + 1
            spans = (cells[start:stop] for start in range(position, end) for stop in range(start + 1, end + 1))
            for span in spans:
                ids |= {(table.separator + space).join(span).strip(' "') for space in ("", " ")}
    return ids


def listed(names: Sequence[str]) -> str:
    """For a note in the report."""
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(f"“{name[:60]}”" for name in names[:MOST_LISTED]) + more
