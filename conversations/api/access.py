"""Keys, limits and paging, for every call."""

from collections.abc import Mapping
from typing import IO, Any, NamedTuple

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import JSONParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from conversations.accounts.models import ApiKey
from conversations.common import rates

_KEYS = ApiKey.objects.order_by().values_list("pk", "catalog_id")


class Key(NamedTuple):
    pk: int
    catalog_id: int


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Key] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "api-key":
            return None
        found = list(_KEYS.filter(digest=ApiKey.digest_of(secret.strip())))
        if not found:
            raise exceptions.AuthenticationFailed("This API key is not known. It may have been revoked.")
        key = Key(*found[0])
        rates.spend("api", key.pk)
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Api-Key"


class HasKey(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            raise exceptions.NotAuthenticated("Send the header “Authorization: Api-Key KEY”.")
        return True


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


class Paging(CursorPagination):
    """A cursor neither skips nor repeats rows while others are being added."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return (getattr(view, "ordering", self.ordering),)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, OverflowError, ValidationError):
            raise exceptions.NotFound(self.invalid_cursor_message) from None
