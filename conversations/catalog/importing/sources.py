"""Tells what an import's files are, and reads them into one batch."""

import json
import shlex
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from conversations.catalog.importing import cells, histories, movielens, plain, shops, xml_feeds
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.files import MOVIELENS_FILES, bundled, lone_table
from conversations.catalog.importing.mapping import KNOWN_NAMES, SAMPLED_ROWS, Mapping, kind_by_header, propose
from conversations.catalog.importing.options import FileKind, Options, Role
from conversations.catalog.importing.shops import merchant
from conversations.catalog.importing.tables import Table, read_table
from conversations.catalog.models import Catalog
from conversations.catalog.text import name_key
from conversations.common.errors import RefusedError

BUNDLE = "bundle"  # a zip, a folder or a lone file, as opposed to a file whose kind was named
_READERS = {
    FileKind.ITEMS: plain.read_items,
    FileKind.ATTRIBUTES: plain.read_attributes,
    FileKind.RATINGS: plain.read_ratings,
}
_HEADER_NAMES = KNOWN_NAMES | {"genres", "tag", "imdbid", "urlhandle"} | histories.HEADER_NAMES


@dataclass(frozen=True)
class Reading:
    """One file, and how it will be read."""

    slot: str
    table: Table
    format: str  # the name of a format that needs no mapping, or ""
    mapping: Mapping | None = None
    history: histories.History | None = None


class Sources:
    def __init__(
        self, paths: dict[str, Path], options: Options, catalog: Catalog, most_rows: int | None = None
    ) -> None:
        """`paths` is keyed by FileKind or BUNDLE."""
        self._options = replace(options, shop_url=options.shop_url or catalog.shop_url)
        self._catalog, self._most_rows = catalog, most_rows
        self._files = bundled(paths[BUNDLE]) if BUNDLE in paths else {}
        for kind in FileKind:
            if kind in paths:
                is_personal = kind == FileKind.RATINGS and options.user
                self._files[kind] = (histories.personal_table if is_personal else lone_table)(paths[kind])
        if "catalog" in self._files:
            # An export has already settled what its zeros mean.
            self._options = replace(self._options, zero=options.zero or "rating")

    @cached_property
    def readings(self) -> list[Reading]:
        return [self._reading(slot) for slot in (*MOVIELENS_FILES, *FileKind) if slot in self._files]

    def batch(self) -> Batch:
        batch = Batch([reading.table for reading in self.readings])
        tables = {reading.slot: reading.table for reading in self.readings}
        self._check_chosen_columns()
        batch.notes += [
            f"{table.name} is not Unicode, and was read as {table.encoding}. "
            "If letters look wrong, import it again with its encoding (--encoding)."
            for table in batch.tables
            if table.encoding.startswith("cp") and not self._options.encoding
        ]
        if "movies" in tables:
            movielens.read_movies(batch, tables["movies"], tables.get("links"))
        if "tags" in tables:
            movielens.read_tags(batch, tables["tags"])
        for reading in self.readings:
            if reading.history:
                reading.history.read(batch, self._options)
            elif reading.mapping:
                _check_settled(reading.table, reading.mapping)
                _respell_numbers(reading.table, reading.mapping, self._options)
                _READERS[reading.mapping.kind](batch, reading.table, reading.mapping, self._options)
            elif reading.format == merchant.NAME:
                merchant.read(batch, reading.table, self._options)
            elif reading.slot == FileKind.ITEMS and (shop := shops.recognise(reading.table)):
                shop.read(batch, reading.table, self._options)
                if not self._options.shop_url:
                    batch.notes.append("No shop address was given, so new products have no links to it.")
        return batch

    @cached_property
    def curation(self) -> dict[str, object]:
        """An export's catalog.json."""
        if "catalog" not in self._files:
            return {}
        try:
            return dict(json.loads(self._files["catalog"].content()))
        except (ValueError, TypeError, RecursionError) as error:
            raise RefusedError(f"catalog.json is damaged: {error}") from error

    def _reading(self, slot: str) -> Reading:
        file, options = self._files[slot], self._options
        content = file.content()
        if slot == FileKind.ITEMS and xml_feeds.is_xml(content):
            return Reading(
                slot, xml_feeds.read_feed(file.name, content, merchant.COLUMNS, self._most_rows), merchant.NAME
            )
        chosen = {name_key(name) for roles in options.roles.values() for name in roles}
        table = read_table(
            file.name,
            content,
            _HEADER_NAMES | chosen,
            options.headers.get(slot, ()),
            self._most_rows,
            options.encoding,
        )
        if slot in MOVIELENS_FILES:
            return Reading(slot, table, "MovieLens")
        if history := histories.recognise(table, slot, options):
            return Reading(slot, history.table, history.format, history=history)
        if slot == FileKind.ITEMS and (shop := shops.recognise(table)):
            return Reading(slot, table, shop.name)
        # A sheet whose columns were given roles, now or earlier, goes on being read by them.
        is_mapped = "availability" in chosen | self._catalog.column_roles.keys()
        if slot == FileKind.ITEMS and not is_mapped and merchant.is_feed(table):
            return Reading(slot, table, merchant.NAME)
        if slot == FileKind.ITEMS and (kind := kind_by_header(table)) != slot:
            raise RefusedError(f"{file.name} looks like a file of {kind}, not of items. Give it as {kind} (--{kind}).")
        return Reading(slot, table, "", propose(table, FileKind(slot), options, self._catalog))

    def _check_chosen_columns(self) -> None:
        for name, role in self._options.roles.get("", {}).items():
            mappings = [reading.mapping for reading in self.readings if reading.mapping]
            if not any(name_key(c.name) == name_key(name) and c.role == role for m in mappings for c in m.columns):
                raise RefusedError(f"No file has a column {name!r} that can be read as {role!r}.")


def _respell_numbers(table: Table, mapping: Mapping, options: Options) -> None:
    """A column of a few numbers is asked as it is written, which must not depend on the file's decimal sign."""
    for column in mapping.columns:
        if column.role == Role.VALUES and cells.are_numbers(map(str.strip, table.head(column.name, SAMPLED_ROWS))):
            texts = table.column(column.name)
            if (respelt := cells.with_decimal_points(texts, options)) is not texts:
                table.put(column.name, respelt)


def _check_settled(table: Table, mapping: Mapping) -> None:
    if not mapping.doubts:
        return
    role = Role.TITLE.value if Role.TITLE in mapping.doubts else mapping.doubts[0]  # titles can serve as ids
    if not table.has_header:
        raise RefusedError(f"{table.name} seems to have no header. Name its columns (--{mapping.kind}-columns).")
    guess = (role == Role.TITLE and mapping.column_of(Role.TITLE)) or "COLUMN"
    raise RefusedError(
        f"{table.name}: no column is called {role!r}. The header has: {', '.join(table.names[:20])}. "
        f"Rename one, or say which it is (such as --map {shlex.quote(guess)}={role})."
    )
