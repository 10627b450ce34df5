"""The language in which words are being put. It is English, unless a catalogue's visitors are being spoken to."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any, TypeVar, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation

ENGLISH = "en"

Method = TypeVar("Method", bound=Callable[..., Any])


def spoken() -> str:
    return (translation.get_language() or ENGLISH).partition("-")[0]


def speak(language: str) -> None:
    """For the rest of the request, its error page included."""
    translation.activate(_code(language))


def speaking(language: str) -> AbstractContextManager[None]:
    return nullcontext() if language == spoken() else translation.override(_code(language))


def in_own_language(method: Method) -> Method:
    """The method speaks its object's `language` whoever calls it, so what it returns can be kept and shared."""

    @wraps(method)
    def speaks(self: Any, *args: Any, **kwargs: Any) -> Any:
        with speaking(self.language):
            return method(self, *args, **kwargs)

    return cast(Method, speaks)


def forget_language(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. A thread's next request may be for another catalogue, or for a staff page."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            return respond(request)
        finally:
            translation.deactivate()

    return middleware


def _code(language: str) -> str:
    return settings.LANGUAGE_CODE if language == ENGLISH else language
