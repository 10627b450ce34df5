from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from conversations.accounts.access import admins_only
from conversations.catalog.models import Catalog


def catalog_view(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For admins, with the catalogue that the address names."""

    @admins_only
    @wraps(view)
    def with_catalog(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(Catalog, slug=slug), **kwargs)

    return with_catalog


def posted(request: HttpRequest) -> Any:
    """Unlike `request.POST or None`, a form with every box cleared still counts as sent."""
    return request.POST if request.method == "POST" else None
