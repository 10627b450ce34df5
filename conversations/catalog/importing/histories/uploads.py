"""Looks into an uploaded file before it is stored, so that customers' names and addresses never are."""

import io

from conversations.catalog.importing import workbooks
from conversations.catalog.importing.files import File, tables_in
from conversations.catalog.importing.histories import orders
from conversations.catalog.importing.tables import SNIFFED_CHARACTERS, read_table
from conversations.common.errors import RefusedError
from conversations.common.spreadsheets import write_csv


def reduced_orders(name: str, content: bytes) -> bytes | None:
    """A CSV file that imports as this one would, or None if this one holds no orders."""
    try:
        files = tables_in(name, content)
    except RefusedError:
        return None  # the preview says what is wrong with it, and discards it
    if not any(map(_holds_orders, files)):
        return None
    if len(files) > 1:
        raise RefusedError(f"{name} holds orders among other tables. Upload each file of orders by itself.")
    table = orders.reduced(read_table(name, files[0].content(), orders.HEADER_NAMES))
    written = io.BytesIO()
    write_csv(written, orders.REDUCED, map(table.row, table.lines))
    return written.getvalue()


def _holds_orders(file: File) -> bool:
    try:
        content = file.content()
        start = content[:SNIFFED_CHARACTERS].replace(b"\0", b"").lower()
        could = content.startswith(workbooks.SIGNATURES) or b"order" in start or b"lineitem" in start
        return could and orders.is_export(read_table(file.name, content, orders.HEADER_NAMES, most_rows=1))
    except RefusedError:
        return False
