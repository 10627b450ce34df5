"""Which questions work, and what people ask for that the catalogue lacks."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from conversations.catalog.models import Catalog
from conversations.catalog.presenting import facets_of, labels_of
from conversations.common.paging import page_of
from conversations.dashboard.facts import LIMITS, MILLI, Measure, Totals
from conversations.dashboard.filters import Filters
from conversations.dashboard.models import Gap
from conversations.dashboard.naming import described, question_names
from conversations.dashboard.tables import Cell, Table, number, respond, share, wants_csv, words
from conversations.dashboard.views.common import catalog_view, counted

GAPS_SHOWN = 20
HEADER = ["Attribute", "Asked", "Yes", "No", "Not sure", "Bits gained", "Left at it"]


@catalog_view
@require_safe
def questions(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    context, filters = counted(catalog), Filters(request.GET, catalog)
    totals, link = Totals(filters.buckets().values_list("counts", flat=True)), filters.link_maker()
    asked, yes, no, unsure, gained, quit_at = (
        totals.by_id(Measure[name]) for name in ("ASKED", "YES", "NO", "UNSURE", "GAINED", "QUIT")
    )

    def cells(pk: int) -> list[Cell]:
        said = [counts.get(pk, 0) for counts in (yes, no, unsure)]
        return [
            number(asked[pk]),
            *(share(count, sum(said)) for count in said),
            number(gained.get(pk, 0) / MILLI / sum(said) if sum(said) else None, ".2f"),
            share(quit_at.get(pk, 0), asked[pk], link(Measure.QUIT.key(pk)) if pk in quit_at else ""),
        ]

    rows: dict[int, list[Any]] = {pk: cells(pk) for pk in asked}
    column = HEADER[1:].index(request.GET["sort"]) if request.GET.get("sort") in HEADER[1:] else 0
    order = sorted(rows, key=lambda pk: -(rows[pk][column].value or 0))
    page = page_of(request, order)
    shown = order if wants_csv(request) else list(page)

    unmet = totals.by_id(Measure.UNMET, None if wants_csv(request) else GAPS_SHOWN)
    gaps = Gap.objects.in_bulk(unmet)
    labels = labels_of(catalog, {*shown, *(pk for gap in gaps.values() for pk in gap.attributes)})
    names, facets = question_names(catalog, shown), facets_of(catalog)
    table = [[words(names[pk], link(Measure.ASKED.key(pk))), *rows[pk]] for pk in shown]
    context |= {
        "filters": filters,
        "page": page,
        "sort": HEADER[1 + column],
        "labelled_rows": [(labels.get(pk), facets.get(pk - LIMITS), row) for pk, row in zip(shown, table, strict=True)],
        "table": Table(
            "questions",
            "Questions",
            "A good question gains about one bit, and few are unsure of it or leave at it. "
            "A screen’s gain is shared between its options. "
            "For a limit or a question of the owner’s, “Yes” means that an answer was chosen or typed.",
            HEADER,
            table,
        ),
        "unmet": Table(
            "unmet",
            "Unmet demand",
            "Combinations of answers and wishes that no item on offer fitted.",
            ["Answers and wishes", "Conversations"],
            [
                [words(described(gaps[pk], labels), link(Measure.UNMET.key(pk))), number(count)]
                for pk, count in unmet.items()
            ],
            "Every combination so far has had an item.",
        ),
    }
    return respond(request, "dashboard/questions.html", context)
