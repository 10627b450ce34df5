"""Are people finding things?"""

from collections import Counter
from datetime import date, timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from conversations.accounts.access import analysts_only
from conversations.catalog.models import Catalog
from conversations.catalog.presenting import cards_of, title_of
from conversations.common import figures
from conversations.common.figures import Figure
from conversations.dashboard.facts import AT_A_LIST, Measure, Totals
from conversations.dashboard.filters import Filters
from conversations.dashboard.tables import Table, number, respond, share, wants_csv, words
from conversations.dashboard.views.common import catalog_view, counted

ITEMS_SHOWN = 10
ITEM_READINGS = {
    Measure.RECOMMENDED: "Conversations in which the item was in a list.",
    Measure.CHOSEN: "Conversations that ended with “this is it”, or with its link.",
}
_DAY = 86_400_000  # on a plotly axis


@analysts_only
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "dashboard/home.html", {"catalogs": Catalog.objects.all()})


@catalog_view
@require_safe
def overview(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    context, filters = counted(catalog), Filters(request.GET, catalog)
    buckets = list(filters.buckets().values_list("day", "counts"))
    totals = Totals(counts for _, counts in buckets)
    started, completed = (sum(totals.by_bucket(measure)) for measure in (Measure.STARTED, Measure.COMPLETED))
    turns = totals.by_id(Measure.SUCCEEDED)
    successes = sum(turns.values())
    context |= {"filters": filters, "started": started}
    if started:
        most = None if wants_csv(request) else ITEMS_SHOWN
        context |= {
            "completion": completed / started,
            "success": successes / started,
            "turns": sum(length * count for length, count in turns.items()) / successes if successes else None,
            "over_time": _over_time([day for day, _ in buckets], totals),
            "figures": [_turns_to_success(turns), _leaving(totals.by_id(Measure.LEFT))],
            "tables": [_items(measure, totals, started, filters, most) for measure in ITEM_READINGS],
        }
    return respond(request, "dashboard/overview.html", context)


def _over_time(days: list[date], totals: Totals) -> Figure:
    every_day = [days[0] + timedelta(offset) for offset in range((days[-1] - days[0]).days + 1)]
    traces = []
    for name, measure in (
        ("Started", Measure.STARTED),
        ("Reached a list", Measure.COMPLETED),
        ("Succeeded", Measure.SUCCEEDED),
    ):
        counts: Counter[date] = Counter()
        for day, count in zip(days, totals.by_bucket(measure), strict=True):
            counts[day] += count
        traces.append(figures.line(name, list(map(str, every_day)), [counts[day] for day in every_day]))
    return figures.figure(
        "over-time",
        "Conversations over time",
        "By the day on which they began. The gaps between the lines are people who left.",
        traces,
        xaxis=figures.axis("Day", type="date", tickformat="%-d %b", dtick=_DAY if len(every_day) < 8 else None),
        yaxis=figures.count_axis(max(traces[0]["y"])),
    )


def _turns_to_success(counts: dict[int, int]) -> Figure:
    # Plotly widens its bars to fill the gaps, so every whole turn gets one.
    lengths = range(min(counts), max(counts) + 1) if counts else range(0)
    return figures.figure(
        "turns",
        "Turns to success",
        "Successful conversations by their questions and lists. Further left is quicker.",
        [
            figures.bars(
                "Conversations", lengths, [counts.get(length, 0) for length in lengths], marker={"color": figures.GOOD}
            )
        ],
        xaxis=figures.axis("Turns", dtick=1 + max(lengths, default=0) // 20),
        yaxis=figures.count_axis(max(counts.values(), default=0)),
    )


def _leaving(counts: dict[int, int]) -> Figure:
    places = [*range(1, max(counts, default=0) + 1), AT_A_LIST]
    names = [str(place or "List") for place in places]
    return figures.figure(
        "leaving",
        "Where people leave",
        "Unsuccessful conversations, idle for half an hour, by the question or list that was open.",
        [
            figures.bars(
                "Conversations", names, [counts.get(place, 0) for place in places], marker={"color": figures.BAD}
            )
        ],
        xaxis=figures.axis("Turn", type="category"),
        yaxis=figures.count_axis(max(counts.values(), default=0)),
    )


def _items(measure: Measure, totals: Totals, started: int, filters: Filters, most: int | None) -> Table:
    name, link = measure.name.lower(), filters.link_maker()
    counts = totals.by_id(measure, most)
    cards = cards_of(filters.catalog, counts)
    rows = [
        [
            words(title_of(cards, item), link(measure.key(item))),
            number(count),
            share(count, started),
        ]
        for item, count in counts.items()
    ]
    return Table(name, f"Most {name}", ITEM_READINGS[measure], ["Item", "Conversations", "Share"], rows, "None yet.")
