from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from conversations.catalog.importing.tables import BadRow, Table
from conversations.catalog.records import ItemRecord


@dataclass
class Batch:
    """Everything that an import's files say, read but not yet checked against the catalogue."""

    tables: list[Table] = field(default_factory=list)
    records: dict[str, ItemRecord] = field(default_factory=dict)
    ids_in_file: set[str] | None = None  # of the items file, bad rows included
    titles_are_ids: bool = False
    untitled: dict[str, tuple[Table, int]] = field(default_factory=dict)  # rows that can only update an item
    links: tuple[Table, pd.DataFrame] | None = None  # item, facet, value
    ratings: tuple[Table, pd.DataFrame] | None = None  # user, item, value, reaction, timestamp
    notes: list[str] = field(default_factory=list)
    repeats: Counter[str] = field(default_factory=Counter)  # rows merged into others, by kind
    catalog_fields: dict[str, Any] = field(default_factory=dict)

    def add(self, table: Table, line: int, record: ItemRecord) -> None:
        if self.ids_in_file is None:
            self.ids_in_file = set()
        self.ids_in_file.add(record.id)
        record.in_file = True
        if line in table.bad_rows:
            return
        if fault := record.fault():
            table.reject(line, fault)
        elif self.records.setdefault(record.id, record) is record:
            if record.title is None:
                self.untitled[record.id] = table, line
        elif self.records[record.id] == record:
            self.repeats["items"] += 1
        else:
            advice = "; add an id column to tell them apart" if self.titles_are_ids else ""
            table.reject(line, f"the id {record.id!r} is already used by an earlier, different row{advice}")

    def bad_rows(self) -> list[BadRow]:
        return [table.bad_rows[line] for table in self.tables for line in sorted(table.bad_rows)]
