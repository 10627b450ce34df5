"""Choosing a catalogue, and beginning a conversation."""

from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from conversations.accounts import access
from conversations.accounts.models import new_visitor
from conversations.catalog.look import buttons_of
from conversations.catalog.models import Catalog, Profile
from conversations.catalog.presenting import Card, Fact
from conversations.common import rates
from conversations.common.forms import posted
from conversations.common.sources import source_of
from conversations.common.submissions import new_page_token
from conversations.dialogue import recent, starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.forms import StartForm
from conversations.dialogue.models import Conversation, Origin
from conversations.dialogue.presenting import summaries
from conversations.dialogue.requests import Request
from conversations.dialogue.views.access import dress, frame_url, framed, may_enter, returning_visitor, site_url
from conversations.serving.search import find_items
from conversations.serving.served import ServedModel, served_model
from conversations.training.models import ModelVersion
from engine.errors import EngineError

SUGGESTIONS = 8


class Pick(NamedTuple):
    pk: int
    text: str
    detail: str


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    versions = ModelVersion.objects.filter(active=True).select_related("catalog").order_by("catalog__name")
    if not access.is_analyst(request):
        versions = versions.filter(catalog__published=True)
    visitor = access.visitor_of(request)
    theirs = Conversation.objects.filter(visitor=visitor, catalog__in=[version.catalog for version in versions])
    context = {"versions": versions, "recent": theirs.select_related("catalog")[:3] if visitor else ()}
    return render(request, "dialogue/home.html", context)


@never_cache  # after Back, Start must be a new form and not a repeat
@require_http_methods(["GET", "HEAD", "POST"])
def on_site(request: HttpRequest, slug: str) -> HttpResponse:
    catalog = get_object_or_404(Catalog, slug=slug)
    if not may_enter(request, catalog):
        raise Http404
    dress(request, catalog)
    served, analyst = served_model(catalog), access.is_analyst(request)
    form = StartForm(posted(request), served, analyst, access.is_admin(request))
    visitor = access.visitor_of(request) or new_visitor()
    if not (dialogue := _started(request, form, catalog, visitor, trial=analyst)):
        form.initial["converse_as"] = request.GET.get("as", "")
        personas = Profile.objects.filter(catalog=catalog, simulated=True)[:50] if catalog.simulated else ()
        return _page(request, form, served, personas=personas)
    response = redirect(site_url(dialogue.id) + _notice(dialogue))
    if not access.member_of(request):
        access.remember_guest(request, response, visitor)
    return response


@csrf_exempt
@xframe_options_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def in_frame(request: HttpRequest, slug: str) -> HttpResponse:
    catalog = get_object_or_404(Catalog, slug=slug)

    def respond() -> HttpResponse:
        served = served_model(catalog)
        form = StartForm(posted(request), served)
        form.fields.pop("converse_as", None)
        dialogue = _started(request, form, catalog, returning_visitor(request, catalog) or new_visitor(), trial=False)
        if dialogue:
            return redirect(frame_url(dialogue.id, slug) + _notice(dialogue))
        return _page(request, form, served, embedded=True, csrf_token=new_page_token())

    return framed(request, catalog, respond)


def _started(request: HttpRequest, form: StartForm, catalog: Catalog, visitor: str, trial: bool) -> Dialogue | None:
    """None while the visitor is still searching, or has something to mend."""
    if not form.is_valid() or "search" in request.POST:
        return None
    rates.spend("start", rates.client_address(request))
    given = form.cleaned_data
    stand_in: Profile | None = given.get("converse_as")
    # A favourite that was typed but not ticked is not dropped.
    typed_favourite = f"like {given['item_search']}" if given["item_search"] and not given["favourites"] else ""
    text = ". ".join(filter(None, (given["text"], typed_favourite)))
    try:
        dialogue = starting.start(
            catalog,
            person=stand_in.external_id if stand_in else visitor,
            visitor=visitor,
            source=source_of(request),
            origin=Origin.TRIAL if trial or stand_in else Origin.REAL,
            strategy=given.get("strategy") or None,
            style=None if given.get("style") in ("", catalog.question_style) else given.get("style"),
            request=Request(text, given["wanted"]),
            favourites=given["favourites"],
        )
    except EngineError as error:
        form.add_error(None, str(error))
        return None
    recent.keep(dialogue)
    return dialogue


def _notice(dialogue: Dialogue) -> str:
    return "?notice=puzzled" if dialogue.transcript.understood == [] else ""


def _page(request: HttpRequest, form: StartForm, served: ServedModel, **context: Any) -> HttpResponse:
    given = form.cleaned_data if form.is_bound else {}
    favourites = given.get("favourites", [])
    items = find_items(served, given.get("item_search", ""), SUGGESTIONS + len(favourites))
    context |= {
        "catalog": served.catalog,
        "buttons": buttons_of(served.catalog),
        "form": form,
        "favourites": _item_picks(served, served.cards(favourites)),
        "items": _item_picks(served, [card for card in items if card.pk not in favourites][:SUGGESTIONS]),
    }
    return render(request, "dialogue/start.html", context)


def _item_picks(served: ServedModel, cards: list[Card]) -> list[Pick]:
    """Items of one title say what else they are."""
    titles = [card.title for card in cards]

    def detail(card: Card, facts: list[Fact]) -> str:
        words = filter(None, (*(fact.label for fact in facts), card.price))
        return " · ".join(words) if titles.count(card.title) > 1 else ""

    return [
        Pick(card.pk, card.title, detail(card, facts))
        for card, facts in zip(cards, summaries(served, cards), strict=True)
    ]
