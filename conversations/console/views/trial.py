"""The finder itself, in a frame on the Finder page: the visitor's own views, around an admin's trial conversation."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from csp.constants import SELF
from csp.decorators import csp_replace
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from conversations.accounts.access import visitor_of
from conversations.catalog.decorators import View
from conversations.catalog.models import Catalog
from conversations.common.once import idempotent
from conversations.console.views.common import catalog_view
from conversations.dialogue import starting
from conversations.dialogue.models import Origin
from conversations.dialogue.recent import opened
from conversations.dialogue.views.access import Visit, VisitView, dress


class TrialVisit(Visit):
    @property
    def embedded(self) -> bool:
        return True

    @property
    def start_url(self) -> str:
        return reverse("console:trial", args=[self.dialogue.served.catalog.slug])


def _in_own_frame(view: View) -> Callable[..., Any]:
    framed: View = csp_replace({"frame-ancestors": [SELF]})(view)
    return never_cache(xframe_options_sameorigin(framed))


@_in_own_frame
@catalog_view
@require_safe
def begin(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    """As a newcomer. The revision is the seed, so an untouched trial of the finder as it stands is used again."""
    visitor = visitor_of(request) or ""
    same = catalog.conversations.filter(origin=Origin.TRIAL, visitor=visitor, seed=catalog.revision, profile=None)
    untouched = same.filter(step=0).values_list("pk", flat=True).first()
    trial = untouched or starting.start(catalog, visitor=visitor, origin=Origin.TRIAL, seed=catalog.revision).id
    return redirect(_address(catalog, trial))


def let_in(view: VisitView) -> VisitView:
    @idempotent
    @_in_own_frame
    @catalog_view
    @wraps(view)
    def enter(request: HttpRequest, catalog: Catalog, conversation_id: UUID, **kwargs: Any) -> HttpResponse:
        get_object_or_404(catalog.conversations, pk=conversation_id, origin=Origin.TRIAL, visitor=visitor_of(request))
        dress(request, catalog)
        with opened(conversation_id) as dialogue:
            return view(TrialVisit(request, dialogue, _address(catalog, conversation_id)), **kwargs)

    return enter


def _address(catalog: Catalog, conversation_id: UUID) -> str:
    return reverse("console:in-trial:show", args=[catalog.slug, conversation_id])
