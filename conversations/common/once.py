"""Makes each form act once, however often it is sent.

A view that has acted answers with a redirect. A repeat of the form waits for that answer, and is given it too.
Any other answer, such as the form with its errors, is forgotten, so the form can be sent again.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone

from conversations.common.errors import ConflictError
from conversations.common.middleware import RefusalMiddleware, is_api
from conversations.common.outcomes import Outcome, csrf_secret
from conversations.common.submissions import Submission, page_token

WAIT_SECONDS = 60
POLL_SECONDS = 0.1

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def idempotent(view: View) -> View:
    """Spares a view that is safe to repeat the cost of a receipt."""
    view.idempotent = True  # type: ignore[attr-defined]
    return view


class ActOnceMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponseBase:
        # htmx holds back a second click itself, and is answered with no redirect.
        if request.method != "POST" or request.htmx or is_api(request):
            return self.get_response(request)
        request.form_arrived = timezone.now()  # before its body is read, which can take minutes
        response = self.get_response(request)
        # Whatever the view did is done, so its answer stands even if the database has gone meanwhile.
        with suppress(DatabaseError, InterfaceError):
            if claimed := getattr(request, "claimed_form", None):
                if response.has_header("Location"):
                    claimed.record(Outcome.of(request, response))
                else:
                    claimed.release()
            elif response.status_code == 403 and csrf_secret(request) and page_token(request):
                # Signing in changes the CSRF cookie, so a second click that comes just after fails Django's check.
                outcome = Submission(request, request.form_arrived).outcome()
                return outcome.repeat(request) if outcome else response
        return response

    def process_view(self, request: Any, view: View, *_: Any) -> HttpResponseBase | None:
        if not hasattr(request, "form_arrived") or getattr(view, "idempotent", False) or not page_token(request):
            return None
        try:
            return _claim_or_repeat(request)
        except (ConflictError, OperationalError, InterfaceError) as error:
            # Django offers other middleware only the errors of views.
            return RefusalMiddleware(self.get_response).process_exception(request, error)


def _claim_or_repeat(request: Any) -> HttpResponse | None:
    """None lets the view act."""
    submission, deadline = Submission(request, request.form_arrived), time.monotonic() + WAIT_SECONDS
    while not submission.claim():
        if outcome := submission.outcome():
            return outcome.repeat(request)
        if time.monotonic() > deadline:
            raise ConflictError("This form was sent already, and is still being dealt with. Look again in a moment.")
        time.sleep(POLL_SECONDS)
    request.claimed_form = submission
    return None
