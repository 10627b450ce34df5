"""Reads what one person has watched or read, from a Letterboxd, IMDb or Goodreads export."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import pandas as pd

from conversations.catalog.importing import cells
from conversations.catalog.importing.files import File
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.text import name_key
from conversations.common.errors import RefusedError

LETTERBOXD, IMDB, GOODREADS = "Letterboxd", "IMDb", "Goodreads"
_TELLING = {LETTERBOXD: ("Letterboxd URI", "Name"), IMDB: ("Const", "Your Rating"), GOODREADS: ("Book Id", "My Rating")}
HEADER_NAMES = {name_key(name) for names in _TELLING.values() for name in names}
_BEST_GRADE = {LETTERBOXD: 5, IMDB: 10, GOODREADS: 5}
_SERIES = re.compile(r"\s*\([^()]*#[^()]*\)$")  # as in "Dune (Dune, #1)"
_NO_FILM = re.compile(r"series|episode|game", re.IGNORECASE)
_CODE = re.compile(r"(?<![0-9A-Za-z])(tt\d{7,}|97[89]\d{10}|\d{9}[\dXx])(?![0-9A-Za-z])")
LONGEST_TITLE = 300


@dataclass(frozen=True)
class Entry:
    title: str
    year: int
    grade: float | None  # as a share of the best grade
    timestamp: int | None
    codes: frozenset[str] = frozenset()
    original_title: str = ""
    author: str = ""
    needs_code: bool = False  # a series or a game often has the title and year of a film

    def __str__(self) -> str:
        title = self.title or "Untitled"
        return title + (f" ({self.year})" if self.year else "") + (f", by {self.author}" if self.author else "")


def service_of(table: Table) -> str | None:
    service = next((service for service, names in _TELLING.items() if all(map(table.find, names))), None)
    return None if service == GOODREADS and not table.find("Exclusive Shelf", "Author") else service


def codes_in(text: str) -> frozenset[str]:
    """IMDb ids, and ISBNs in a form that is the same for ten digits and for thirteen."""
    if re.fullmatch(r"[\dXx -]+", text):
        text = re.sub("[ -]", "", text)
    return frozenset(filter(None, map(_code, _CODE.findall(text))))


def _code(text: str) -> str:
    if text.startswith("tt"):
        return text
    digits = [10 if digit in "Xx" else int(digit) for digit in text]
    if len(digits) == 10:
        return "" if sum(digit * (10 - place) for place, digit in enumerate(digits)) % 11 else f"978{text[:9]}"
    return "" if (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 else text[:12]


def of_letterboxd(files: list[File]) -> list[File]:
    """Its zip also has a watchlist and folders of deleted entries, which are no part of a history."""
    named = [file for file in files if file.stem in ("watched", "ratings")]
    depth = min((file.name.count("/") for file in named), default=0)
    return [file for file in named if file.name.count("/") == depth][:2]


def entries_in(table: Table, options: Options | None = None) -> list[Entry]:
    """Rows that can't be read are rejected in the table. A member who uploads a file has no `options` to give."""
    if not (service := service_of(table)):
        raise RefusedError(f"{table.name} is not a Letterboxd, IMDb or Goodreads export.")
    if service == LETTERBOXD and "watchlist" in PurePosixPath(table.name.lower()).stem:
        raise RefusedError(f"{table.name} lists films that are yet to be seen. Use ratings.csv or watched.csv.")
    try:
        return list(_entries(table, service, replace(options or Options(), decimal="point")))
    except RefusedError as error:
        if options:
            raise
        cause = f"A spreadsheet has rewritten the dates in {table.name}."
        raise RefusedError(f"{cause} Upload it as it was exported.") from error


def merged(entries: list[Entry]) -> list[Entry]:
    """A film that was seen twice counts once, with its latest grade."""
    in_order = sorted(entries, key=lambda entry: (entry.grade is not None, entry.timestamp or 0))
    return list({replace(entry, grade=None, timestamp=None): entry for entry in in_order}.values())


def _entries(table: Table, service: str, options: Options) -> Iterator[Entry]:
    def column(*names: str) -> pd.Series:
        return table.ids(table.find(*names))

    best = _BEST_GRADE[service]
    grades = cells.strict_numbers(table, column("Your Rating", "My Rating", "Rating"), "rating", options)
    table.reject_each(grades[(grades < 0) | (grades > best)], lambda grade: f"{grade:g} is not a grade up to {best}")
    dated = cells.timestamps(table, table.find("Date Rated", "Date Read", "Date"), options)
    rows = pd.DataFrame(
        {
            "title": column("Title", "Name"),
            "original": column("Original Title"),
            "year": column("Year"),  # a book's is left out, since a catalogue may have any edition's
            "author": column("Author"),
            "codes": column("Const") + " " + per_value(column("ISBN"), _with_its_zeros) + " " + column("ISBN13") + " ;",
            "kind": column("Title Type"),
            "shelf": column("Exclusive Shelf"),
            "grade": (grades / best).fillna(0),
            "time": dated.fillna(cells.timestamps(table, table.find("Date Added"), options)),
        }
    )
    for line, row in zip(rows.index, rows.to_dict("records"), strict=True):
        is_known = row["grade"] or service == LETTERBOXD or row["shelf"] == "read"
        title, codes = row["title"] or row["original"], codes_in(row["codes"])
        if is_known and not (title or codes):
            table.reject(line, "the title is empty")
        if is_known and line not in table.bad_rows:
            yield Entry(
                _SERIES.sub("", title[:LONGEST_TITLE]),
                int(row["year"]) if re.fullmatch(r"\d{4}", row["year"]) else 0,
                row["grade"] or None,
                None if pd.isna(row["time"]) else int(row["time"]),
                codes,
                row["original"][:LONGEST_TITLE],
                row["author"][:LONGEST_TITLE],
                bool(_NO_FILM.search(row["kind"])),
            )


def _with_its_zeros(isbn: str) -> str:
    """A spreadsheet takes an ISBN for a number, and drops the zeros at its start."""
    return isbn.zfill(10) if isbn.isdecimal() and len(isbn) >= 7 else isbn
