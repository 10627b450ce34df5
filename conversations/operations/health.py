from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponse

from conversations.catalog.models import Catalog

Handler = Callable[[HttpRequest], HttpResponse]


def health_check(get_response: Handler) -> Handler:
    """Answers /healthz ahead of the host and HTTPS checks, since probes call by address and over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in ("/healthz", "/healthz/"):
            return get_response(request)
        try:
            Catalog.objects.exists()
        except Error:
            return HttpResponse("database unavailable\n", "text/plain", 503)
        return HttpResponse("ok\n", "text/plain")

    return middleware
