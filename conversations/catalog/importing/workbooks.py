"""Reads a workbook's cells as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time
from itertools import pairwise

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from conversations.catalog import limits
from conversations.common.errors import RefusedError, TooLargeError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and xls
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]|\Z")
_USE_OF_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})<""")


def sheet_rows(name: str, content: bytes) -> Iterator[tuple[int, list[str]]]:
    """The rows of the largest visible sheet that are not empty, with their numbers."""
    try:
        if content.startswith(SIGNATURES[0]):
            _check_size(name, zipfile.ZipFile(io.BytesIO(content)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in visible)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ValueError) as error:
        raise RefusedError(f"{name} can't be opened as a workbook: {error}") from error
    margin = sheet.start[1] if sheet.start else 0
    for line, values in enumerate(rows, 1):
        cells = [_as_text(value) for value in values[margin:]]
        if "".join(cells).strip():
            yield line, cells


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """Before the library reads it, since running out of memory there ends the whole process."""

    def parts(named: str) -> Iterator[bytes]:
        for member in archive.infolist():
            if named in member.filename.lower():
                with archive.open(member) as file:
                    yield file.read(member.file_size)

    too_large = TooLargeError(f"{name} unpacks to over {limits.WORKBOOK_BYTES // 2**20} MB. Save it as CSV.")
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise too_large
    # A text is stored once, but unpacked anew for each cell that shows it.
    lengths = [
        following.start() - text.start()
        for part in parts("sharedstrings")
        for text, following in pairwise(_SHARED_TEXT.finditer(part))
    ]
    for sheet in parts("/worksheets/"):
        _check_grid(name, sheet)
        used = (int(use[1]) for use in _USE_OF_SHARED_TEXT.finditer(sheet))
        size += sum(lengths[number] for number in used if number < len(lengths))
        if size > limits.WORKBOOK_BYTES:
            raise too_large


def _check_grid(name: str, sheet: bytes) -> None:
    """A sheet is read as one grid, so a single stray cell far away could take all memory."""
    width = height = 0
    for letters, row in map(re.Match.groups, _FILLED_CELL.finditer(sheet)):
        column = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))
        width, height = max(width, column), max(height, int(row))
    if width * height > limits.WORKBOOK_CELLS:
        raise TooLargeError(
            f"{name} has a sheet of {height:,} rows by {width:,} columns. Delete stray cells, or save it as CSV."
        )


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat() if isinstance(value, date | time) else str(value).replace("\0", "")
