"""Reads CSV, TSV and xlsx as rows of text, each with its line in the file."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd

from conversations.catalog import limits
from conversations.catalog.importing import workbooks
from conversations.catalog.text import name_key, tidy
from conversations.common.errors import RefusedError, TooLargeError
from conversations.common.spreadsheets import unguarded, write_csv

# With every encoding allowed, short Western files are misread.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp932"]
SNIFFED_CHARACTERS = 20_000
ROWS_ABOVE_HEADER = 20
_MARKUP = re.compile(r'\s*(<(\?xml|!doctype|html|rss|feed)\b|(\[\s*)?\{\s*")', re.IGNORECASE)

Row = tuple[int, list[str]]


class BadRow(NamedTuple):
    file: str
    line: int
    cause: str
    cells: Sequence[str]

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


@dataclass
class Table:
    name: str
    frame: pd.DataFrame  # of text, indexed by line number
    separator: str = ""  # none in a workbook
    encoding: str = ""
    has_header: bool = True
    bad_rows: dict[int, BadRow] = field(default_factory=dict)

    def column(self, name: str | None) -> pd.Series:
        """Its cells, trimmed; blanks for a column that the file lacks."""
        if name not in self.frame:
            return pd.Series("", self.frame.index, object)
        return per_value(self.frame[name], lambda cell: unguarded(cell.strip()))

    def ids(self, name: str | None) -> pd.Series:
        """Like `column`, but where a program wrote every whole number as 12.0, the ids are 12."""
        cells = self.column(name)
        if all(re.fullmatch(r"(\d+\.0)?", cell) for cell in cells):
            return per_value(cells, lambda cell: cell.removesuffix(".0"))
        return cells

    def find(self, *names: str) -> str | None:
        """The first of these columns that it has, however spelled."""
        by_key = {name_key(column): column for column in self.frame.columns}
        return next((by_key[key] for name in names if (key := name_key(name)) in by_key), None)

    def reject(self, line: int, cause: str) -> None:
        self.reject_each(pd.Series([cause], [line]), str)

    def reject_each(self, cells: pd.Series, cause: Callable[[Any], str]) -> None:
        """A row keeps its first fault."""
        rows = self.frame.loc[cells.index].to_numpy().tolist()
        for line, cell, row in zip(cells.index, cells, rows, strict=True):
            self.bad_rows.setdefault(line, BadRow(self.name, line, cause(cell), row))

    def refusal(self, line: int, cause: str) -> RefusedError:
        return RefusedError(f"{self.name}, line {line}: {cause}")


def write_bad_rows(file: IO[bytes], bad_rows: Sequence[BadRow]) -> None:
    write_csv(file, BadRow._fields, ([row.file, row.line, row.cause, *row.cells] for row in bad_rows))


def per_value(cells: pd.Series, convert: Callable[[Any], Any]) -> pd.Series:
    """Converts each distinct value once."""
    codes, distinct = pd.factorize(cells.to_numpy())
    converted = np.fromiter(map(convert, distinct), object, len(distinct))
    return pd.Series(converted[codes], cells.index, object, name=cells.name)


def read_table(
    name: str,
    content: bytes,
    known_names: Collection[str],
    header: Sequence[str] = (),
    most_rows: int | None = None,
    encoding: str = "",
) -> Table:
    """The header is the first row that has two of `known_names`, unless it is given."""
    is_workbook = content.startswith(workbooks.SIGNATURES)
    table = Table(name, pd.DataFrame())
    rows = workbooks.sheet_rows(name, content) if is_workbook else _text_rows(table, content, encoding)
    first_rows = list(islice(rows, ROWS_ABOVE_HEADER))
    if not first_rows:
        raise RefusedError(str(min(table.bad_rows.values())) if table.bad_rows else f"{name} is empty.")
    position, has_header = _find_header(first_rows, known_names)
    if header:
        cells = list(header)
        skipped = position + 1 if _known_count(first_rows[position][1], known_names) >= 2 else position
    else:
        cells = first_rows[position][1] if has_header else [""] * len(first_rows[position][1])
        skipped = position + has_header
    if len(cells) > limits.COLUMNS and any(cells[limits.COLUMNS :]):
        raise TooLargeError(f"{name} has more than {limits.COLUMNS} columns.")
    columns = _column_names(name, first_rows[position][0], cells[: limits.COLUMNS])
    body = islice(chain(first_rows[skipped:], rows), most_rows)
    table.has_header = has_header or bool(header)
    _fill(table, columns, body, repeated_header=cells)
    if table.has_header:
        # Spreadsheets pad rows with nameless, empty columns.
        nameless = [column for column, cell in zip(columns, cells, strict=False) if not cell.strip()]
        table.frame = table.frame.drop(columns=[column for column in nameless if not table.column(column).any()])
    return table


def _fill(table: Table, columns: list[str], rows: Iterator[Row], repeated_header: list[str]) -> None:
    width, lines, flat = len(columns), list[int](), list[str]()
    for line, cells in islice(rows, limits.ROWS + 1):
        if cells == repeated_header:
            continue
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                cause = (
                    f"the row has {len(cells)} cells but the header has {width}; quote cells that hold the separator"
                )
                table.bad_rows[line] = BadRow(table.name, line, cause, cells)
                continue
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        flat += cells
    if len(lines) > limits.ROWS:
        raise TooLargeError(f"{table.name} has more than {limits.ROWS:,} rows.")
    grid = np.fromiter(flat, object, len(flat)).reshape(len(lines), width)
    table.frame = pd.DataFrame(grid, np.array(lines, np.int64), columns, object, copy=False)


def _known_count(cells: list[str], known_names: Collection[str]) -> int:
    return sum(name_key(cell) in known_names for cell in cells)


def _find_header(rows: list[Row], known_names: Collection[str]) -> tuple[int, bool]:
    """The position of the table's first row, and whether that row names the columns."""
    for position, (_, cells) in enumerate(rows):
        if _known_count(cells, known_names) >= 2:
            return position, True
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    usual = Counter(sorted(widths, reverse=True)).most_common(1)[0][0]
    position = next(position for position, width in enumerate(widths) if width >= usual)
    return position, not any(cell.strip().replace(".", "", 1).isdigit() for cell in rows[position][1])


def _column_names(name: str, line: int, cells: list[str]) -> list[str]:
    columns = [tidy(unguarded(cell)) or f"column {number}" for number, cell in enumerate(cells, 1)]
    [(key, count)] = Counter(map(name_key, columns)).most_common(1)
    if count > 1:
        twice = next(column for column in columns if name_key(column) == key)
        raise RefusedError(f"{name}, line {line}: two columns are called {twice!r}. Rename or remove one.")
    return columns


def _text_rows(table: Table, content: bytes, encoding: str) -> Iterator[Row]:
    _check_shape(table.name, content)
    matches = charset_normalizer.from_bytes(
        content.removeprefix(codecs.BOM_UTF8),
        cp_isolation=[*ENCODINGS[:2], encoding] if encoding else ENCODINGS,
        threshold=np.inf,
    )
    # Bytes are almost never valid UTF-8 by accident, however odd the text looks.
    match = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    text = str(match).lstrip("\ufeff").rstrip("\x1a")
    if match is None or "\0" in text:
        raise RefusedError(f"{table.name} is not a text file or a workbook. Save it as CSV (UTF-8) or xlsx.")
    sample = text[:SNIFFED_CHARACTERS]
    if _MARKUP.match(sample):
        raise RefusedError(f"{table.name} is XML, HTML or JSON, not a table. Save it as CSV (UTF-8) or xlsx.")
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t"], method="consistency") if text else None
    table.separator, table.encoding = (dialect and dialect.delimiter) or ",", match.encoding
    return _parsed(table.name, text, table.separator, table.bad_rows)


def _check_shape(name: str, content: bytes) -> None:
    """Before anything is parsed, since that takes many times the file's size in memory."""
    if max(content.count(b"\n"), content.count(b"\r")) > limits.ROWS + ROWS_ABOVE_HEADER:
        raise TooLargeError(f"{name} has more than {limits.ROWS:,} rows.")
    starts, line_end = range(0, len(content) - limits.LINE_BYTES, limits.LINE_BYTES), re.compile(rb"[\r\n]")
    if not all(line_end.search(content, start, start + limits.LINE_BYTES) for start in starts):
        raise TooLargeError(f"{name} has a line longer than {limits.LINE_BYTES // 2**20} MB.")


def _parsed(name: str, text: str, separator: str, bad_rows: dict[int, BadRow]) -> Iterator[Row]:
    # Through bytes, since StringIO would hold four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(content := text.encode()), "utf-8", newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    raw_lines = cache(content.splitlines)
    while True:
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error as error:
            cause = 'a quotation mark is out of place. Inside a quoted cell, write " as ""'
            if "limit" in str(error):
                cause = f"a cell is longer than {limits.CELL_LENGTH:,} characters, or a quotation mark is not closed"
            if reader.line_num > line:
                # The rows that it swallowed can't be told apart any more, so none of them can be skipped.
                raise RefusedError(f"{name}, line {line}: {cause}.") from error
            bad_rows[line] = BadRow(name, line, cause, [raw_lines()[line - 1].decode()])
            line += 1
