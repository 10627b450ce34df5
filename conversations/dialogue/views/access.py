"""The two ways into a conversation: on the site by cookie or account, and in another site's frame by token."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast
from uuid import UUID

from csp.decorators import csp_replace
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django_htmx.http import HttpResponseClientRedirect

from conversations.accounts.access import guest_of, is_analyst, turn_away, visitor_of
from conversations.catalog.models import Catalog
from conversations.common.errors import REFUSALS
from conversations.common.languages import speak
from conversations.common.once import idempotent
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation
from conversations.dialogue.recent import opened

TOKEN_SECONDS = 7 * 24 * 3600
_TOKEN_SALT = "embedded conversation"


@dataclass(frozen=True)
class Visit:
    """A request that has been let into a conversation."""

    request: HttpRequest
    dialogue: Dialogue
    url: str  # of the conversation; its actions lie below it
    token: str = ""  # in a frame

    @property
    def embedded(self) -> bool:
        return bool(self.token)

    @property
    def start_url(self) -> str:
        slug = self.dialogue.served.catalog.slug
        return (
            reverse("embed", args=[slug], query={"after": self.token}) if self.token else reverse("start", args=[slug])
        )


VisitView = Callable[..., HttpResponse]


def site_url(conversation_id: UUID) -> str:
    return f"/talk/{conversation_id}/"


def frame_url(conversation_id: UUID, slug: str) -> str:
    """The token names the catalogue too, so that there is somewhere to start afresh once the conversation is gone."""
    return f"/embed/talk/{signing.dumps(f'{conversation_id.hex} {slug}', salt=_TOKEN_SALT)}/"


def returning_visitor(request: HttpRequest, catalog: Catalog) -> str | None:
    """In a frame, "Start again" passes on the last conversation's token, so that the person stays the same."""
    last, _ = _read_token(request.GET.get("after", ""), TOKEN_SECONDS)
    return catalog.conversations.filter(pk=last).values_list("visitor", flat=True).first() if last else None


def _read_token(token: str, max_age: int | None) -> tuple[UUID | None, str]:
    try:
        conversation, _, slug = signing.loads(token, salt=_TOKEN_SALT, max_age=max_age).partition(" ")
    except signing.BadSignature:
        return None, ""
    return UUID(conversation), slug


def may_enter(request: HttpRequest, catalog: Catalog) -> bool:
    return catalog.published or is_analyst(request)


def dress(request: HttpRequest, catalog: Catalog) -> None:
    """From here on the request's page has the catalogue's look and language, even if it turns out to be an error."""
    request.finder = catalog  # type: ignore[attr-defined]
    speak(catalog.language)


def owns(request: HttpRequest, conversation: Conversation) -> bool:
    # The cookie is tried first, since it needs no query.
    return conversation.visitor == guest_of(request) or conversation.visitor == visitor_of(request)


def on_site(view: VisitView) -> VisitView:
    @idempotent
    @wraps(view)
    def enter(request: HttpRequest, conversation_id: UUID, **kwargs: Any) -> HttpResponse:
        url = site_url(conversation_id)
        with _opened_if_there(conversation_id) as dialogue:
            if not (dialogue and owns(request, dialogue.conversation) and may_enter(request, dialogue.served.catalog)):
                return turn_away(request, url if request.method == "POST" else request.get_full_path())
            dress(request, dialogue.served.catalog)
            return _uncached(view(Visit(request, dialogue, url), **kwargs))

    return enter


def in_frame(view: VisitView) -> VisitView:
    """The token is the only credential, so there is no cookie for a forged request to ride on."""

    @idempotent
    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def enter(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        conversation_id, _ = _read_token(token, TOKEN_SECONDS)
        with _opened_if_there(conversation_id) as dialogue:
            if not dialogue:
                return _start_afresh(request, token)
            visit = Visit(request, dialogue, f"/embed/talk/{token}/", token)
            return framed(request, dialogue.served.catalog, lambda: view(visit, **kwargs))

    return enter


@contextmanager
def _opened_if_there(conversation_id: UUID | None) -> Iterator[Dialogue | None]:
    with ExitStack() as stack:
        try:
            dialogue = stack.enter_context(opened(conversation_id)) if conversation_id else None
        except Http404:
            dialogue = None
        yield dialogue


def _start_afresh(request: HttpRequest, token: str) -> HttpResponse:
    """Leads from a token that has expired, or whose conversation is deleted, to its catalogue's first page."""
    conversation_id, slug = _read_token(token, max_age=None)
    if conversation_id and not slug:
        slug = Catalog.objects.filter(conversations=conversation_id).values_list("slug", flat=True).first() or ""
    if not slug:
        raise Http404
    url = reverse("embed", args=[slug], query={"expired": 1})
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)  # type: ignore[attr-defined]


def framed(request: HttpRequest, catalog: Catalog, respond: Callable[[], HttpResponse]) -> HttpResponse:
    """Lets the catalogue's allowed origins, and no others, show the response in a frame."""
    if not (catalog.published and catalog.embed_origins):
        raise Http404
    dress(request, catalog)
    try:
        response = respond()
    except REFUSALS as error:
        context = {"cause": error, "embedded": True, "catalog": catalog}
        response = render(request, "refused.html", context, status=getattr(error, "status", 400))
    allow_frames = csp_replace({"frame-ancestors": catalog.embed_origins})
    return cast(HttpResponse, allow_frames(lambda _: _uncached(response))(request))


def _uncached(response: HttpResponse) -> HttpResponse:
    """The back button must ask the server, which knows the turn that is open now."""
    response["Cache-Control"] = "no-store"
    return response
