from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponse

from conversations.common.errors import StorageAwayError
from conversations.training.files import check_storage

Handler = Callable[[HttpRequest], HttpResponse]


def health_check(get_response: Handler) -> Handler:
    """Answers /healthz ahead of the host and HTTPS checks, since probes call by address and over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in ("/healthz", "/healthz/"):
            return get_response(request)
        try:
            check_storage()  # asks the database first
        except Error:
            return HttpResponse("database unavailable\n", "text/plain", 503)
        except StorageAwayError:
            return HttpResponse("model storage unavailable\n", "text/plain", 503)
        return HttpResponse("ok\n", "text/plain")

    return middleware
