"""Who is asking, and what they may do."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.cache import never_cache

from conversations.accounts.models import User

GUEST_COOKIE = "rfcr_guest"
GUEST_COOKIE_SECONDS = 365 * 24 * 3600

View = Callable[..., HttpResponseBase]


def member_of(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def guest_of(request: HttpRequest) -> str | None:
    return request.get_signed_cookie(GUEST_COOKIE, None)


def visitor_of(request: HttpRequest) -> str | None:
    member = member_of(request)
    return member.visitor if member else guest_of(request)


def remember_guest(request: HttpRequest, response: HttpResponseBase, visitor: str) -> None:
    response.set_signed_cookie(
        GUEST_COOKIE, visitor, max_age=GUEST_COOKIE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure()
    )


def is_analyst(request: HttpRequest) -> bool:
    member = member_of(request)
    return member is not None and member.is_analyst


def is_admin(request: HttpRequest) -> bool:
    member = member_of(request)
    return member is not None and member.is_admin


def turn_away(request: HttpRequest, back_to: str) -> HttpResponse:
    """Answers alike for what is missing and what is another's. Whoever is signed out may be its owner."""
    if member_of(request):
        raise Http404
    return redirect_to_login(back_to)


def _only(allowed: Callable[[HttpRequest], bool]) -> Callable[[View], View]:
    """Guests are sent to sign in, and members who fail the test are refused."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not allowed(request):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return never_cache(login_required(guarded))

    return decorate


analysts_only = _only(is_analyst)
admins_only = _only(is_admin)
