"""Every error of the API has the serializer {"error": {"code", "message", "fields"}}."""

from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException, ValidationError

from conversations.common.middleware import error_response


def handle(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    if isinstance(error, Http404):
        return error_response(404, "not_found", "There is no such thing, or it belongs to another catalogue.")
    if isinstance(error, ValidationError):
        fields = dict(_flattened(error.detail))
        name, cause = next(iter(fields.items()))
        return error_response(400, "invalid", f"{name}: {cause}" if name else cause, fields)
    if isinstance(error, APIException):
        response = error_response(error.status_code, error.default_code, str(error.detail))
        if error.status_code == 401:
            response["WWW-Authenticate"] = "Api-Key"
        return response
    return None  # the middleware answers refusals


@csrf_exempt
def unknown_call(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Addresses end with a slash."
    return error_response(404, "not_found", f"There is no such call. /api/docs/ lists them.{hint}")


def _flattened(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each fault under a path such as `items.3.title`."""
    if isinstance(detail, str):
        yield path, str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_about_the_whole = key == "non_field_errors" or (isinstance(detail, list) and isinstance(inner, str))
        yield from _flattened(inner, path if is_about_the_whole else f"{path}.{key}".lstrip("."))
