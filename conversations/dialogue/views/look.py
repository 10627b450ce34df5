"""What dresses a visitor's pages as their catalogue's own."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from conversations.catalog import logos
from conversations.catalog.models import Catalog
from conversations.dialogue.views.access import dress, may_enter

A_YEAR = 365 * 24 * 3600


@require_safe
def logo(request: HttpRequest, slug: str) -> HttpResponse:
    """Pages name the file in the query, so that a new logo has a new address."""
    catalog = get_object_or_404(Catalog, slug=slug)
    if not (may_enter(request, catalog) and (content := logos.content_of(catalog))):
        raise Http404
    return HttpResponse(content, "image/png", headers={"Cache-Control": f"private, max-age={A_YEAR}"})


def expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Stands in for the view of any form whose CSRF token won't do."""
    match, published = request.resolver_match, Catalog.objects.filter(published=True)
    catalog = None
    if match and match.view_name == "start":
        catalog = published.filter(slug=match.kwargs["slug"]).first()
    elif match and match.namespace == "talk":
        catalog = published.filter(conversations=match.kwargs["conversation_id"]).first()
    if catalog:
        dress(request, catalog)
    return render(request, "403_csrf.html", status=403)
