"""Tables that a page shows, and that `?csv=NAME` gives whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.common.figures import Figure
from conversations.common.spreadsheets import csv_response
from engine.evaluation.metrics import Estimate


class Cell(NamedTuple):
    value: object  # for the spreadsheet
    text: str  # for the page
    link: str = ""
    numeric: bool = False


def words(text: object, link: str = "") -> Cell:
    return Cell(str(text), str(text), link)


def number(value: float | None, style: str = ",", link: str = "") -> Cell:
    """`style` is a format such as ".0%"."""
    return Cell(value, "–" if value is None else format(value, style), link, numeric=True)


def share(part: float, whole: float, link: str = "") -> Cell:
    return number(part / whole if whole else None, ".0%", link)


def with_margin(estimate: Estimate | None, style: str = ".3f") -> list[Cell]:
    if estimate is None:
        return [number(None)] * 2
    return [number(estimate.mean, style), Cell(estimate.margin, f"± {estimate.margin:{style}}", numeric=True)]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    reading: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    empty: str = ""

    def columns(self) -> list[tuple[str, bool]]:
        """Each one's name, and whether it holds numbers."""
        return [(name, cell.numeric) for name, cell in zip(self.header, next(iter(self.rows)), strict=True)]


def wants_csv(request: HttpRequest) -> bool:
    return "csv" in request.GET


def respond(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """The page, or one of the tables or figures in its context as CSV."""
    if not wants_csv(request):
        return render(request, template, context)
    for value in context.values():
        for shown in value if isinstance(value, list) else [value]:
            if isinstance(shown, Table) and shown.name == request.GET["csv"]:
                return csv_response(shown.name, shown.header, ([cell.value for cell in row] for row in shown.rows))
            if isinstance(shown, Figure) and shown.name == request.GET["csv"]:
                return csv_response(shown.name, shown.header(), shown.points())
    raise Http404
