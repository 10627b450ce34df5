from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from conversations.catalog.models import Catalog

View = Callable[..., HttpResponseBase]


def with_catalog(guard: Callable[[View], View]) -> Callable[[View], View]:
    """A decorator that gives a view the catalogue that its address names, once the guard has let the person in."""

    def decorate(view: View) -> View:
        @guard
        @wraps(view)
        def looked_up(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            return view(request, get_object_or_404(Catalog, slug=slug), **kwargs)

        return looked_up

    return decorate
