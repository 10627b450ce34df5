import logging
import weakref
from tempfile import SpooledTemporaryFile

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext
from django.views import defaults

from conversations.common.errors import (
    REFUSALS,
    RefusedError,
    StorageAwayError,
    TooLargeError,
    UnavailableError,
    is_from_bucket,
)

logger = logging.getLogger(__name__)

UPLOAD_BYTES = 2**30
BLOCK_BYTES = 2**16


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1/")


def error_response(status: int, code: str, message: str, fields: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message, "fields": fields or {}}}, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """Refuses oversized requests before they are parsed, and shows any refusal with its cause."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL can neither store nor search for this character.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return self.process_exception(request, RefusedError("The address holds a NUL character."))
        if _has_unmeasured_body(request):
            _measure_body(request, _body_limit(request))
        length = str(request.META.get("CONTENT_LENGTH", ""))
        is_large = length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_large and int(length) > (limit := _body_limit(request)):
            return self.process_exception(request, TooLargeError(f"A request may be {limit // 2**20:,} MB at most."))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database is unavailable: %s", error)
            error = UnavailableError(gettext("The site is busy or restarting. Nothing is lost; try again in a moment."))
        if is_from_bucket(error):
            logger.error("The storage is unavailable: %s", error)
            error = StorageAwayError()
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


def _body_limit(request: HttpRequest) -> int:
    is_upload = request.content_type == "multipart/form-data" and getattr(request.user, "is_admin", False)
    return UPLOAD_BYTES if is_upload else int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _has_unmeasured_body(request: HttpRequest) -> bool:
    """HTTP/1.1 sends such a body in chunks, and HTTP/2 needs no header to announce one."""
    meta = request.META
    return "HTTP_TRANSFER_ENCODING" in meta or (
        not meta.get("CONTENT_LENGTH") and meta.get("SERVER_PROTOCOL", "").startswith("HTTP/2")
    )


def _measure_body(request: HttpRequest, limit: int) -> None:
    """Receives the body, to just past the limit, and declares its length. Django reads only what is declared."""
    body = SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE)  # noqa: SIM115 (it lasts as long as the request)
    while body.tell() <= limit and (block := request.META["wsgi.input"].read(BLOCK_BYTES)):
        body.write(block)
    request.META["CONTENT_LENGTH"] = str(body.tell())
    body.seek(0)
    request._stream = body  # type: ignore[assignment]
    weakref.finalize(request, body.close)


def server_error(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        return error_response(500, "server_error", "Something went wrong on the server. It is safe to try again.")
    return defaults.server_error(request)
