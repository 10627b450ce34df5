"""One page on which an owner shapes the finder: what it asks, what its cards show, and what is wrong with it."""

from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog import shaping
from conversations.catalog.models import Catalog, Facet, Listing, Placement
from conversations.common.errors import RefusedError
from conversations.console.finder.fits import fit_of
from conversations.console.finder.flaws import flaws_of
from conversations.console.finder.rehearsal import rehearse
from conversations.console.views.common import catalog_view
from conversations.dialogue.comparing import FACTS_ON_A_CARD
from conversations.dialogue.presenting import summaries
from conversations.jobs import queue
from conversations.jobs.models import ACTIVE, Job
from conversations.serving.search import find_items
from conversations.serving.served import ServedModel, served_model
from conversations.training import files, versions
from conversations.training.tasks import TRAIN

# By the button that was pressed: the change to a facet, and what the owner is told.
ASKING: dict[str, tuple[dict[str, Any], str]] = {
    "first": ({"asked": True, "placement": Placement.FIRST}, "comes first, after any of your own that do"),
    "useful": ({"asked": True, "placement": Placement.USEFUL}, "is asked about when it helps"),
    "never": ({"asked": False}, "is no longer asked about"),
}


@catalog_view
@require_safe
def show(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if not catalog.versions.filter(active=True).exists():
        return render(request, "console/finder_untrained.html", _untrained(catalog))
    served = served_model(catalog)
    try:
        context = _examined(served) | _cards(catalog, served)
    except files.DamagedModelError as error:
        versions.report_damage(served.version, error)
        return redirect(request.path)
    context |= {
        "unasked": Facet.objects.current(catalog).filter(asked=False).order_by("name"),
        "most_questions": shaping.MOST_QUESTIONS,
    }
    return render(request, "console/finder.html", context)


@catalog_view
@require_POST
def ask(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    facet = get_object_or_404(Facet.objects.current(catalog), pk=pk)
    if (when := request.POST.get("when", "")) not in ASKING:
        raise RefusedError(f"Say when to ask: {', '.join(ASKING)}.")
    fields, outcome = ASKING[when]
    with transaction.atomic():
        catalog.change()
        Facet.objects.filter(pk=facet.pk).update(**fields)
    messages.success(request, f"“{facet}” {outcome}.")
    return redirect("console:finder", catalog.slug)


@catalog_view
@require_POST
def choose_shown(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    ticked, facets = set(request.POST.getlist("shown")), _showable(catalog)
    shown = [facet.pk for facet in facets if str(facet.pk) in ticked]
    with transaction.atomic():
        catalog.change()
        Facet.objects.filter(pk__in=[facet.pk for facet in facets]).update(shown=Q(pk__in=shown) if shown else False)
    if request.htmx:  # type: ignore[attr-defined]
        return render(request, "console/_card.html", _cards(catalog, served_model(catalog)))
    messages.success(request, "Cards now show what you ticked.")
    return redirect("console:finder", catalog.slug)


@cached(WeakKeyDictionary(), key=lambda served: served)
def _examined(served: ServedModel) -> dict[str, Any]:
    """Once for each revision of the catalogue."""
    rehearsal = rehearse(served)
    own = [
        (question, [(answer, fit_of(answer, served).count) for answer in question.answers.all()])
        for question in served.own_questions
    ]
    return {"rehearsal": rehearsal, "flaws": flaws_of(served, rehearsal), "own_questions": own}


def _cards(catalog: Catalog, served: ServedModel) -> dict[str, Any]:
    cards, facets = find_items(served, "", 1), _showable(catalog)
    return {
        "catalog": catalog,
        "cards": list(zip(cards, summaries(served, cards), strict=True)),
        "facets": [(facet, served.facets[facet.pk].noun()) for facet in facets if facet.pk in served.facets],
        "is_crowded": sum(facet.shown for facet in facets) > FACTS_ON_A_CARD,
        "most_facts": FACTS_ON_A_CARD,
    }


def _showable(catalog: Catalog) -> list[Facet]:
    """The price has a place of its own on every card."""
    return list(Facet.objects.current(catalog).exclude(name="price").order_by("name"))


def _untrained(catalog: Catalog) -> dict[str, Any]:
    queue.recover()
    return {
        "catalog": catalog,
        "has_items": Listing.objects.current(catalog).exists(),
        "job": Job.objects.filter(subject=catalog.subject, status__in=ACTIVE).first(),
        "has_worker": queue.has_worker(TRAIN),
    }
