"""Reads CSV, TSV and xlsx as rows of text, each with its line in the file."""

import codecs
import csv
import io
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, islice, repeat
from typing import IO, Any, NamedTuple, Self, cast

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from conversations.catalog import limits
from conversations.catalog.importing import workbooks
from conversations.catalog.importing.packing import Packer, Packet
from conversations.catalog.text import name_key, tidy
from conversations.common.bulk import chunks
from conversations.common.errors import RefusedError, TooLargeError
from conversations.common.spreadsheets import unguarded, write_csv

# With every encoding allowed, short Western files are misread.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp932"]
SNIFFED_CHARACTERS = 20_000
ROWS_ABOVE_HEADER = 20
ROWS_PER_PART = 10_000
_MARKUP = re.compile(r'\s*(<(\?xml|!doctype|html|rss|feed)\b|(\[\s*)?\{\s*")', re.IGNORECASE)

Row = tuple[int, list[str]]


class BadRow(NamedTuple):
    file: str
    line: int
    cause: str
    cells: Sequence[str]

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


class Table:
    """Rows of text, each with its line in the file. A column is unpacked whenever it is asked for."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.separator = ""  # none in a workbook
        self.encoding = ""
        self.has_header = True
        self.bad_rows: dict[int, BadRow] = {}
        self.lines: pd.Index = pd.RangeIndex(0)
        self._packer = Packer()
        self._columns: dict[str, list[Packet]] = {}  # a packet for every ROWS_PER_PART rows
        self._open_part: tuple[int, list[list[str]]] | None = None

    def fill(self, names: Sequence[str], rows: Iterable[Row]) -> Self:
        """Each row has a cell for each name, and they come in the order of their lines."""
        self._columns, lines, rows = {name: [] for name in names}, array("q"), iter(rows)
        while True:
            flat = list[str]()
            for line, cells in islice(rows, ROWS_PER_PART):
                lines.append(line)
                flat += cells
            if not flat:
                break
            for position, packets in enumerate(self._columns.values()):
                packets.append(self._packer.pack(flat[position :: len(names)]))
        has_gaps = not lines or lines[-1] - lines[0] >= len(lines)
        self.lines = pd.Index(np.asarray(lines)) if has_gaps else pd.RangeIndex(lines[0], lines[-1] + 1)
        return self

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def head(self, name: str, rows: int | None = None) -> list[str]:
        """A column's first cells, as they are written."""
        return list(islice(chain.from_iterable(map(self._packer.unpack, self._columns[name])), rows))

    def put(self, name: str, cells: Iterable[str]) -> None:
        """Adds a column, or replaces it."""
        self._columns[name], self._open_part = list(map(self._packer.pack, chunks(cells, ROWS_PER_PART))), None

    def drop(self, names: Iterable[str]) -> None:
        for name in names:
            del self._columns[name]

    def column(self, name: str | None) -> pd.Series:
        """Its cells, trimmed; blanks for a column that the file lacks. Equal cells are one string."""
        first: dict[str, str] = {}
        cells = chain.from_iterable(map(first.setdefault, part, part) for part in self._trimmed(name))
        return pd.Series(np.fromiter(cells, object, len(self.lines)), self.lines, object, name, copy=False)

    def categories(self, name: str | None) -> pd.Series:
        """Like `column`, for a long one whose cells repeat."""
        if name not in self._columns:
            return pd.Series(pd.Categorical([""]).repeat(len(self.lines)), self.lines)
        codes, distinct = self._whole_numbers(name) or self._numbered(name)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(distinct, dtype="object")), self.lines, name=name)

    def parts(self, name: str | None) -> Iterator[pd.Series]:
        """Like `column`, a part at a time, for a long one whose cells all differ."""
        for start, cells in zip(count(0, ROWS_PER_PART), self._trimmed(name)):
            yield pd.Series(cells, self.lines[start : start + ROWS_PER_PART], object)

    def whole_numbers(self, name: str) -> NDArray[np.int64] | None:
        """None unless every cell is one, written as Python would write it."""
        return self._packer.whole_numbers(self._columns[name])

    def ids(self, name: str | None) -> pd.Series:
        return as_ids(self.column(name))

    def places(self, lines: pd.Index) -> NDArray[np.intp]:
        """Which of its rows are on these lines."""
        if isinstance(self.lines, pd.RangeIndex):
            return self.lines.get_indexer(lines)
        return self.lines.searchsorted(lines)  # which needs no hash table of them all

    def row(self, line: int) -> list[str]:
        """Its cells, as they are written. Rows are quickest to ask for in order."""
        part, place = divmod(cast(int, self.lines.get_loc(line)), ROWS_PER_PART)
        if not self._open_part or self._open_part[0] != part:
            self._open_part = part, [self._packer.unpack(packets[part]) for packets in self._columns.values()]
        return [cells[place] for cells in self._open_part[1]]

    def find(self, *names: str) -> str | None:
        """The first of these columns that it has, however spelled."""
        by_key = {name_key(column): column for column in self.names}
        return next((by_key[key] for name in names if (key := name_key(name)) in by_key), None)

    def reject(self, line: int, cause: str) -> None:
        """A row keeps its first fault."""
        if line not in self.bad_rows:
            self.bad_rows[line] = BadRow(self.name, line, cause, self.row(line))

    def reject_each(self, cells: pd.Series, cause: Callable[[Any], str]) -> None:
        for line, cell in zip(cells.index, cells, strict=True):
            self.reject(line, cause(cell))

    def refusal(self, line: int, cause: str) -> RefusedError:
        return RefusedError(f"{self.name}, line {line}: {cause}")

    def _numbered(self, name: str) -> tuple[NDArray[np.integer], list[str]]:
        """Each row's place among the column's distinct cells, and those."""
        places = defaultdict[str, int](count().__next__)
        cells = chain.from_iterable(self._trimmed(name))
        return np.fromiter(map(places.__getitem__, cells), np.int32, len(self.lines)), list(places)

    def _whole_numbers(self, name: str) -> tuple[NDArray[np.integer], list[str]] | None:
        """The same, several times as fast, if the cells are whole numbers, as the ids in large files mostly are."""
        if (numbers := self.whole_numbers(name)) is None:
            return None
        codes, distinct = pd.factorize(numbers)
        return codes, list(map(str, distinct.tolist()))

    def _trimmed(self, name: str | None) -> Iterator[list[str]]:
        if name not in self._columns:
            yield from chunks(repeat("", len(self.lines)), ROWS_PER_PART)
            return
        for packet in self._columns[name]:
            cells = list(map(str.strip, self._packer.unpack(packet)))
            yield list(map(unguarded, cells)) if "'" in "".join(cells) else cells


def write_bad_rows(file: IO[bytes], bad_rows: Sequence[BadRow]) -> None:
    write_csv(file, BadRow._fields, ([row.file, row.line, row.cause, *row.cells] for row in bad_rows))


def per_value(cells: pd.Series, convert: Callable[[Any], Any], dtype: Any = object) -> pd.Series:
    """Converts each distinct value once."""
    codes, distinct = _coded(cells)
    converted = pd.Series(np.fromiter(map(convert, distinct), object, len(distinct)), dtype=object).astype(dtype)
    return pd.Series(converted.array.take(codes), cells.index, converted.dtype, cells.name, copy=False)


def respell(cells: pd.Series, convert: Callable[[str], str]) -> pd.Series:
    """Like `per_value`, from text to text. Categories stay categories."""
    return per_value(cells, convert, "category" if cells.dtype == "category" else object)


def as_ids(cells: pd.Series) -> pd.Series:
    """Where a program wrote every whole number as 12.0, the ids are 12."""
    texts = cells.cat.categories if cells.dtype == "category" else cells
    if all(re.fullmatch(r"(\d+\.0)?", text) for text in texts):
        return respell(cells, lambda cell: cell.removesuffix(".0"))
    return cells


def _coded(cells: pd.Series) -> tuple[NDArray[np.integer], NDArray[Any]]:
    if cells.dtype == "category":
        return cells.cat.codes.to_numpy(), cells.cat.categories.to_numpy()
    return pd.factorize(cells.to_numpy())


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
    table = Table(name)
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
    table.fill(columns, _fitted(table, len(columns), islice(body, limits.ROWS + 1), repeated_header=cells))
    if len(table.lines) > limits.ROWS:
        raise TooLargeError(f"{name} has more than {limits.ROWS:,} rows.")
    if table.has_header:
        # Spreadsheets pad rows with nameless, empty columns.
        nameless = [column for column, cell in zip(columns, cells, strict=False) if not cell.strip()]
        table.drop(column for column in nameless if not table.column(column).any())
    return table


def _fitted(table: Table, width: int, rows: Iterator[Row], repeated_header: list[str]) -> Iterator[Row]:
    for row in rows:
        line, cells = row
        if cells == repeated_header:
            continue
        if len(cells) == width:
            yield row
        elif "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells but the header has {width}; quote cells that hold the separator"
            table.bad_rows[line] = BadRow(table.name, line, cause, cells)
        else:
            yield line, (cells + [""] * width)[:width]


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
    [(key, times)] = Counter(map(name_key, columns)).most_common(1)
    if times > 1:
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
