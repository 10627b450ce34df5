import logging

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from conversations.common.errors import REFUSALS, RefusedError, TooLargeError, UnavailableError

logger = logging.getLogger(__name__)

UPLOAD_BYTES = 2**30


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1/")


def error_response(status: int, code: str, message: str, fields: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message, "fields": fields or {}}}, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """Refuses oversized requests before they are read, and shows any refusal with its cause."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL can neither store nor search for this character.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return self.process_exception(request, RefusedError("The address holds a NUL character."))
        length, limit = str(request.META.get("CONTENT_LENGTH", "")), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length.isdecimal() and int(length) > limit:
            is_upload = request.content_type == "multipart/form-data" and getattr(request.user, "is_admin", False)
            limit = UPLOAD_BYTES if is_upload else limit
            if int(length) > limit:
                return self.process_exception(
                    request, TooLargeError(f"A request may be {limit // 2**20:,} MB at most.")
                )
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database is unavailable: %s", error)
            error = UnavailableError("The site is busy or restarting. Nothing is lost; try again in a moment.")
        if not isinstance(error, REFUSALS):
            return None
        refusal = error if isinstance(error, RefusedError) else RefusedError(error)
        if is_api(request):
            response: HttpResponse = error_response(refusal.status, refusal.code, str(refusal))
        else:
            response = HttpResponse(status=refusal.status)
            # With the request, the page's header would ask the database who is signed in.
            response.write(
                render_to_string("refused.html", {"cause": refusal}, None if refusal.status == 503 else request)
            )
        for name, value in getattr(refusal, "headers", {}).items():
            response[name] = value
        return response


def server_error(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        return error_response(500, "server_error", "Something went wrong on the server. It is safe to try again.")
    return defaults.server_error(request)
