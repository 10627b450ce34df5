"""Pages about a list's items: one in full, a few side by side, and the list as others may see it."""

from collections.abc import Sequence
from typing import Any

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from conversations.catalog.models import Catalog
from conversations.catalog.presenting import Card, descriptions_of
from conversations.dialogue import comparing, presenting
from conversations.dialogue.forms import ComparisonForm
from conversations.dialogue.views.access import Visit, dress, may_enter
from conversations.serving.served import ServedModel, served_model

MOST_COMPARED = 3


def compare(visit: Visit) -> HttpResponse:
    dialogue, items = visit.dialogue, ComparisonForm(visit.request.GET).checked()["item"]
    cards = dialogue.served.cards([item for item in items if dialogue.transcript.has_listed(item)])
    if not 1 <= len(cards) <= MOST_COMPARED:
        return redirect(f"{visit.url}?notice=compare")
    context = {"url": visit.url, "embedded": visit.embedded} | _compared(dialogue.served, cards)
    return render(visit.request, "dialogue/compare.html", context)


def sharing_address(catalog: Catalog, item_ids: Sequence[int]) -> str:
    """It holds the items and nothing else, so it can't lead to the conversation or its person."""
    return reverse("shared", args=[catalog.slug, _signer(catalog).sign_object(list(item_ids), compress=True)])


@require_safe
def shared(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    catalog = get_object_or_404(Catalog, slug=slug)
    if not may_enter(request, catalog):
        raise Http404
    dress(request, catalog)
    try:
        item_ids = _signer(catalog).unsign_object(token)
    except signing.BadSignature:
        raise Http404 from None
    served = served_model(catalog)
    cards = served.cards(served.on_offer(item_ids))
    context = {"catalog": catalog, "picks": list(zip(cards, presenting.summaries(served, cards), strict=True))}
    return render(request, "dialogue/shared.html", context)


def _compared(served: ServedModel, cards: list[Card]) -> dict[str, Any]:
    item_ids = [card.pk for card in cards]
    facts = list(map(served.facts_at, served.id_index.items.rows(item_ids).tolist()))
    descriptions = descriptions_of(served.catalog, item_ids)
    return {
        "catalog": served.catalog,
        "cards": cards,
        "rows": comparing.side_by_side(facts),
        "descriptions": [descriptions.get(item, "") for item in item_ids] if any(descriptions.values()) else (),
    }


def _signer(catalog: Catalog) -> signing.Signer:
    return signing.Signer(salt=f"shared list {catalog.pk}")
