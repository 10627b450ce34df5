from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from conversations.accounts.access import analysts_only
from conversations.catalog.models import Catalog
from conversations.dashboard.tallying import catch_up

BATCHES_A_PAGE = 3


def catalog_view(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For analysts, with the catalogue that the address names."""

    @analysts_only
    @wraps(view)
    def with_catalog(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(Catalog, slug=slug), **kwargs)

    return with_catalog


def counted(catalog: Catalog) -> dict[str, Any]:
    """Counts what has changed, and begins a page's context."""
    return {"catalog": catalog, "behind": not catch_up(catalog, BATCHES_A_PAGE)}
