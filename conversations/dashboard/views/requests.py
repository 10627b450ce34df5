"""What people ask for in their own words, and which of it the catalogue can't meet."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator
from django.views.decorators.http import require_safe

from conversations.catalog.models import Catalog
from conversations.dashboard import topics
from conversations.dashboard.facts import Measure, Totals
from conversations.dashboard.filters import Filters
from conversations.dashboard.models import Wording
from conversations.dashboard.tables import Cell, Table, number, respond, share, wants_csv
from conversations.dashboard.views.common import catalog_view, counted

ROWS_SHOWN = 25
TOPICS_TRIED = 200  # since those whose conversations are all gone have no words to show
LONGEST_SHOWN = 120  # characters


@catalog_view
@require_safe
def requests(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    context, filters = counted(catalog), Filters(request.GET, catalog)
    totals, link = Totals(filters.buckets().values_list("counts", flat=True)), filters.link_maker()
    tried, shown = (None, None) if wants_csv(request) else (TOPICS_TRIED, ROWS_SHOWN)

    def commonest(measure: Measure) -> Iterator[tuple[Wording, int, Cell]]:
        """Each topic's example and count, and the cell that names it."""
        counts = totals.by_id(measure, tried)
        examples = topics.examples(catalog, counts)
        for wording in [examples[topic] for topic in counts if topic in examples][:shown]:
            name = _cut(wording.understood or wording.text, link(measure.key(wording.topic)))
            yield wording, counts[wording.topic], name

    def rate(topic: int, count: int) -> Cell:
        found = succeeded.get(topic, 0)
        return share(found, count, link(Measure.REQUEST_SUCCEEDED.key(topic)) if found else "")

    succeeded = totals.by_id(Measure.REQUEST_SUCCEEDED)
    common = Table(
        "requests",
        "Common requests",
        "Requests that were understood alike count together, and once in each conversation.",
        ["Understood as", "Asked", "Found it", "For example"],
        [
            [name, number(count), rate(wording.topic, count), _cut(wording.text)]
            for wording, count, name in commonest(Measure.REQUESTED)
        ],
        "No request has been understood yet.",
    )
    unmet = [
        Table(
            "nothing-fitted",
            "Nothing fitted",
            "After these requests, no item on offer fitted all that the person had said.",
            ["Understood as", "Asked"],
            [[name, number(count)] for _, count, name in commonest(Measure.REQUEST_UNMET)],
            "Some item has fitted every request so far.",
        ),
        Table(
            "not-understood",
            "Nothing understood",
            "No word in these led to an attribute, a limit or an item. The catalogue may lack the thing, or the word.",
            ["Request", "Asked"],
            [[name, number(count)] for _, count, name in commonest(Measure.NOT_UNDERSTOOD)],
            "Something was understood of every request so far.",
        ),
    ]
    has_any = any(table.rows for table in (common, *unmet))
    context |= {"filters": filters, "table": common, "unmet": unmet, "has_any": has_any, "most": ROWS_SHOWN}
    return respond(request, "dashboard/requests.html", context)


def _cut(text: str, link: str = "") -> Cell:
    """The spreadsheet has it whole."""
    return Cell(text, Truncator(text).chars(LONGEST_SHOWN), link)
