from functools import cache
from typing import Any, cast

from django.shortcuts import get_object_or_404
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from conversations.api.access import Key, Paging
from conversations.api.serializers import refuse_unknown
from conversations.catalog.models import Catalog
from conversations.common.languages import ENGLISH, speaking

MOST_PER_CALL = 10_000
PAGING = (Paging.cursor_query_param, Paging.page_size_query_param)


class KeyView(GenericAPIView[Any]):
    """Sees only the catalogue of the request's key."""

    methods_with_a_query: tuple[str, ...] = ("GET", "HEAD")

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """A write that ignored a parameter, as in `DELETE users/ann/?item=1`, would do more than was meant."""
        super().initial(request, *args, **kwargs)
        if request.method not in self.methods_with_a_query:
            refuse_unknown(request.query_params, (), "parameter")

    @property
    def catalog_id(self) -> int:
        return cast(Key, self.request.auth).catalog_id

    def catalog(self) -> Catalog:
        return get_object_or_404(Catalog, pk=self.catalog_id, slug=self.kwargs["slug"])

    def body(self, serializer: type[Serializer[Any]]) -> dict[str, Any]:
        return _checked(serializer, self.request.data)

    def query(self, serializer: type[Serializer[Any]]) -> dict[str, Any]:
        """A misspelled or repeated filter is refused, since ignoring it would select other rows than were meant."""
        given, paging = self.request.query_params, PAGING if self.request.method in ("GET", "HEAD") else ()
        refuse_unknown(given, [*_instance(serializer).fields, *paging], "parameter")
        if repeated := [name for name, values in given.lists() if len(values) > 1]:
            raise ValidationError({repeated[0]: ["Give this parameter once."]})
        return _checked(serializer, given.dict())


def respond(serializer: type[Serializer[Any]], subject: object, status: int = 200) -> Response:
    return Response(_instance(serializer).to_representation(subject), status)


def _checked(serializer: type[Serializer[Any]], data: object) -> dict[str, Any]:
    with speaking(ENGLISH):  # its faults are for programmers
        return dict(_instance(serializer).run_validation(data))


@cache
def _instance(serializer: type[Serializer[Any]]) -> Serializer[Any]:
    """Building a serializer costs more than using it, and neither of the methods used here keeps any state."""
    return serializer()
