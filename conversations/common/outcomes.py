"""What a form's redirect does to a browser, recorded so that it can be done again without the view."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import get_token


def csrf_secret(request: HttpRequest) -> str:
    """The browser's cookie, or the one that is to replace it once somebody has signed in."""
    return str(request.META.get("CSRF_COOKIE", ""))


@dataclass(frozen=True)
class Outcome:
    location: str
    cookies: list[str]
    session: dict[str, Any] | None  # None if the view left it alone
    notices: list[tuple[int, str]]
    csrf_secret: str

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponseBase) -> "Outcome":
        storage: Any = messages.get_messages(request)
        notices = [(notice.level, str(notice)) for notice in storage]
        storage.used = False  # they have yet to be shown
        return cls(
            location=response["Location"],
            cookies=[cookie.OutputString() for cookie in response.cookies.values()],
            session=dict(request.session.items()) if request.session.modified else None,
            notices=notices,
            csrf_secret=csrf_secret(request),
        )

    def repeat(self, request: HttpRequest) -> HttpResponse:
        """The browser may have seen all, some or none of the first answer, and ends up the same either way."""
        if self.session is not None:
            # Reading the session first drops its key, if that ended with the first answer.
            for name in list(request.session.keys()):
                del request.session[name]
            request.session.update(self.session)
        list(messages.get_messages(request))  # so that none is shown twice
        for level, text in self.notices:
            messages.add_message(request, level, text)
        if self.csrf_secret != csrf_secret(request):
            request.META["CSRF_COOKIE"] = self.csrf_secret
            get_token(request)  # has the cookie sent
        response = HttpResponseRedirect(self.location)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response
