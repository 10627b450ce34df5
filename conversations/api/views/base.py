from functools import cache
from typing import Any, cast

from django.shortcuts import get_object_or_404
from rest_framework.generics import GenericAPIView
from rest_framework.serializers import Serializer

from conversations.api.access import Key
from conversations.catalog.models import Catalog

MOST_PER_CALL = 10_000


class KeyView(GenericAPIView[Any]):
    """Sees only the catalogue of the request's key."""

    @property
    def catalog_id(self) -> int:
        return cast(Key, self.request.auth).catalog_id

    def catalog(self) -> Catalog:
        return get_object_or_404(Catalog, pk=self.catalog_id, slug=self.kwargs["slug"])

    def body(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        return _checked(shape, self.request.data)

    def query(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        return _checked(shape, self.request.query_params.dict())


def _checked(shape: type[Serializer[Any]], data: object) -> dict[str, Any]:
    return dict(_instance(shape).run_validation(data))


@cache
def _instance(shape: type[Serializer[Any]]) -> Serializer[Any]:
    """Building a serializer costs more than using it, and `run_validation` keeps no state."""
    return shape()
