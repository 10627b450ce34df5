"""Histories that other systems export: a shop's orders, and one person's films or books."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.files import File, lone_table, tables_in
from conversations.catalog.importing.histories import diaries, matching, orders, purchases
from conversations.catalog.importing.options import FileKind, Options, Role
from conversations.catalog.importing.tables import Table
from conversations.catalog.records import id_fault
from conversations.catalog.revising import Revision
from conversations.common.errors import RefusedError

HEADER_NAMES = orders.HEADER_NAMES | diaries.HEADER_NAMES
ORDERS = "Orders"


class History(NamedTuple):
    format: str
    table: Table  # with nothing in it that may not be stored
    reader: Callable[[Batch, Table, Options, Revision], None]

    def read(self, batch: Batch, options: Options) -> None:
        batch.readers.append(partial(self.reader, batch, self.table, options))


def recognise(table: Table, slot: str, options: Options) -> History | None:
    """A plain ratings file that is one person's is given its user column instead."""
    if options.user and (fault := id_fault("user", options.user, False)):
        raise RefusedError(f"--user is not usable: {fault}.")
    is_mapped = any(Role.USER in roles.values() for roles in options.roles.values())
    if not is_mapped and orders.is_export(table):
        if slot != FileKind.RATINGS or options.user:
            raise RefusedError(f"{table.name} holds many customers' orders. Give it as ratings, with no user.")
        return History(ORDERS, orders.reduced(table), purchases.read)
    if slot != FileKind.RATINGS:
        return None
    if service := diaries.service_of(table):
        if not options.user:
            raise RefusedError(f"{table.name} is one person's {service} export. Say whose it is (--user NAME).")
        return History(service, table, matching.read)
    if options.user:
        if column := table.find("user", "user id"):
            raise RefusedError(f"{table.name} has the column {column!r}, so it is not one person's. Drop --user.")
        table.put("user", [options.user] * len(table.lines))
    return None


def personal_table(path: Path) -> File:
    """Of Letterboxd's zip, the ratings."""
    files = tables_in(path.name, path.read_bytes()) if path.suffix.lower() == ".zip" and path.is_file() else []
    return next((file for file in diaries.of_letterboxd(files) if file.stem == "ratings"), None) or lone_table(path)
