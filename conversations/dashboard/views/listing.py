"""The list of a catalogue's conversations. It pages by time and shows no total, so that it never counts them all."""

import re
from collections.abc import Callable
from uuid import UUID

from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_safe

from conversations.catalog.models import Attribute, Catalog, Facet, FacetKind, Listing, Profile
from conversations.catalog.presenting import cards_of, labels_of
from conversations.catalog.text import name_key, search_key
from conversations.common.queries import matching_many
from conversations.dashboard import topics
from conversations.dashboard.facts import ABOUT_REQUESTS, LIMITS, Measure
from conversations.dashboard.filters import Filters
from conversations.dashboard.models import Gap, Mention, Wording
from conversations.dashboard.naming import A_LIMIT, described, question_names
from conversations.dashboard.tables import Cell, Table, number, respond, wants_csv, words
from conversations.dashboard.views.common import catalog_view, counted
from conversations.dialogue.models import IDLE, Conversation

PAGE_SIZE = 50
ID_OR_PSEUDONYM = re.compile("[0-9a-f]{8,32}")
HEADER = ["Started", "Person", "Strategy", "Version", "Turns", "Outcome", "Id"]
OUTCOMES: dict[str, Callable[[], Q]] = {
    "Found it": lambda: Q(found__isnull=False),
    "In progress": lambda: Q(found=None, updated_at__gt=timezone.now() - IDLE),
    "Left after a list": lambda: Q(found=None, updated_at__lte=timezone.now() - IDLE, listed=True),
    "Left at a question": lambda: Q(found=None, updated_at__lte=timezone.now() - IDLE, listed=False),
}


class ListFilters(Filters):
    outcome = forms.ChoiceField(required=False, choices=[("", "All"), *((name, name) for name in OUTCOMES)])
    q = forms.CharField(
        label="Search ids, people, items and words",
        required=False,
        max_length=100,
        widget=forms.SearchInput,
    )
    about = forms.IntegerField(required=False, min_value=0, max_value=2**62, widget=forms.HiddenInput)
    after = forms.UUIDField(required=False)  # the last conversation of the previous page

    def __init__(self, query: QueryDict, catalog: Catalog) -> None:
        super().__init__(query, catalog)
        # Whoever pastes an id need not know its kind.
        if digits := _id_in(query.get("q", "")):
            named = Conversation.objects.filter(_identified_by(digits, catalog))
            kinds = list(named.order_by("origin").values_list("origin", flat=True).distinct())
            if kinds and self.data["origin"] not in kinds:
                self.data["origin"] = kinds[0]  # type: ignore[index]

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in super().visible_fields() if field.name != "after"]


@catalog_view
@require_safe
def conversations(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    context, filters = counted(catalog), ListFilters(request.GET, catalog)
    found = (
        _found(filters, catalog, paged=not wants_csv(request)) if filters.is_valid() else Conversation.objects.none()
    )
    found = found.select_related("profile", "version").defer(
        "settings", "version__checksums", "version__settings", "version__strategies"
    )
    page = [] if wants_csv(request) else list(found[: PAGE_SIZE + 1])
    rows = map(_row, found.iterator(2000)) if wants_csv(request) else list(map(_row, page[:PAGE_SIZE]))
    empty = "No conversation matches. Widen the filters, or try the catalogue yourself and choose the kind “Trial”."
    context |= {
        "filters": filters,
        "about": filters.is_valid() and _about(filters.cleaned_data["about"], catalog),
        "table": Table(
            "conversations", "Conversations", "Newest first. People are shown by pseudonym.", HEADER, rows, empty
        ),
        "last": page[PAGE_SIZE - 1].pk if len(page) > PAGE_SIZE else None,
    }
    return respond(request, "dashboard/conversations.html", context)


def _found(filters: ListFilters, catalog: Catalog, paged: bool) -> QuerySet[Conversation]:
    given = filters.cleaned_data
    # A mention's own copy of the time lets its index give the order.
    started = "mentions__started_at" if given["about"] else "started_at"
    conditions = filters.conditions_on_conversations(started)
    wanted = Q()
    if digits := _id_in(given["q"]):
        wanted = _identified_by(digits, conditions.pop("catalog"))
    elif given["q"]:
        wanted = _mentioning(given["q"], catalog)
    wanted &= Q(**conditions)
    if given["about"]:
        wanted &= Q(mentions__key=given["about"])
    if given["outcome"]:
        wanted &= OUTCOMES[given["outcome"]]()
    if paged and given["after"] and (last := catalog.conversations.filter(pk=given["after"]).first()):
        wanted &= Q(**{f"{started}__lte": last.started_at}) & ~Q(started_at=last.started_at, pk__gte=last.pk)
    return Conversation.objects.filter(wanted).order_by(f"-{started}", "-pk")


def _id_in(text: str) -> str:
    digits = text.strip().lower().replace("-", "")
    return digits if ID_OR_PSEUDONYM.fullmatch(digits) else ""


def _identified_by(digits: str, catalog: Catalog) -> Q:
    by_id = Q(pk__range=(UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))))
    people = list(Profile.objects.filter(pseudonym=digits).values_list("pk", flat=True))
    named = Conversation.objects.filter(by_id | Q(profile__in=people)).order_by().values("pk")
    return Q(pk__in=named) & matching_many("catalog_id", catalog.pk)


def _attributes_named(text: str, catalog: Catalog) -> QuerySet[Attribute]:
    """By their value, or as the pages write them, such as "mood: dark"."""
    attributes, (name, colon, value) = Attribute.objects.current(catalog), text.partition(":")
    facets = [facet for facet in Facet.objects.current(catalog) if colon and name_key(facet.name) == name_key(name)]
    return attributes.matching(text) | attributes.filter(facet__in=facets).matching(value)


def _mentioning(text: str, catalog: Catalog) -> Q:
    asked = _attributes_named(text, catalog).values(key=F("pk") + Measure.ASKED.key())
    listed = Listing.objects.current(catalog).matching(text).values(key=F("item_id") + Measure.RECOMMENDED.key())
    numeric, name = Facet.objects.current(catalog).filter(kind=FacetKind.NUMBER), name_key(text.removesuffix(A_LIMIT))
    limits = [Measure.ASKED.key(LIMITS + facet.pk) for facet in numeric if name and name in name_key(facet.name)]
    mentions = Mention.objects.filter(Q(key__in=asked) | Q(key__in=listed) | Q(key__in=limits))
    typed = Wording.objects.filter(*(Q(search_key__contains=word) for word in search_key(text).split()))
    in_mentions, in_typed = (Exists(rows.filter(conversation=OuterRef("pk"))) for rows in (mentions, typed))
    return Q(in_mentions | in_typed)


def _about(key: int | None, catalog: Catalog) -> str:
    """What a link from another page has narrowed the list to."""
    if key is None:
        return ""
    measure, pk = Measure.of(key), Measure.id_of(key)
    if measure == Measure.UNMET and (gap := Gap.objects.filter(catalog=catalog, pk=pk).first()):
        return f"in which no item fitted: {described(gap, labels_of(catalog, gap.attributes))}"
    if measure in (Measure.ASKED, Measure.QUIT) and (label := question_names(catalog, [pk]).get(pk)):
        return f"that {'asked about' if measure == Measure.ASKED else 'were left at'} {label}"
    if measure in ABOUT_REQUESTS:
        wording = topics.examples(catalog, [pk]).get(pk)
        asked = (wording.understood or f"“{wording.text}”") if wording else "a request that is no longer kept"
        return f"{ABOUT_REQUESTS[Measure(measure)]} {asked}"
    card = cards_of(catalog, [pk]).get(pk)
    what_happened = "chosen" if measure == Measure.CHOSEN else "recommended"
    return f"in which {card.title if card else 'a deleted item'} was {what_happened}"


def _row(conversation: Conversation) -> list[Cell]:
    started = timezone.localtime(conversation.started_at)
    return [
        Cell(
            started.isoformat(timespec="seconds"),
            f"{started:%d %b %Y, %H:%M}",
            f"/dashboard/conversations/{conversation.pk}/",
        ),
        words(conversation.profile or "No profile"),
        words(conversation.strategy),
        number(conversation.version.number),
        number(conversation.turns_taken),
        words(conversation.outcome),
        Cell(str(conversation.pk), str(conversation)),
    ]
