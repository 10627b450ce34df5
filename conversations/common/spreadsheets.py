"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO

from django.http import HttpResponse
from django.utils.http import content_disposition_header

# Apostrophes that are already there count too, so that `unguarded` can undo `guarded` exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(map(guarded, header))
    writer.writerows(map(guarded, row) for row in rows)
    text.detach()


def csv_response(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> HttpResponse:
    content = io.BytesIO()
    write_csv(content, header, rows)
    disposition = content_disposition_header(True, f"{name}.csv")
    return HttpResponse(content.getvalue(), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
