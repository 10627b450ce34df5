from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.serializers import StrictSerializer, external_id
from conversations.api.views.base import MOST_PER_CALL, KeyView
from conversations.catalog import editing, limits
from conversations.catalog.models import Catalog, Listing
from conversations.catalog.presenting import labels_of
from conversations.catalog.records import ItemRecord

tagged = extend_schema(tags=["items"])


class ByFacetField(s.DictField):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            s.ListField(child=s.CharField(max_length=limits.FACET_LENGTH), max_length=limits.COLUMNS).run_validation(
                list(data)
            )
        return super().to_internal_value(data)


class ItemSerializer(StrictSerializer):
    """In an upsert, what is left out stays as it is."""

    id = external_id()
    title = s.CharField(max_length=limits.TITLE_LENGTH, required=False, help_text="A new item needs one.")
    url = s.CharField(max_length=limits.URL_LENGTH, required=False, allow_blank=True)
    image = s.CharField(max_length=limits.URL_LENGTH, required=False, allow_blank=True)
    description = s.CharField(max_length=limits.CELL_LENGTH, required=False, allow_blank=True)
    price = s.FloatField(min_value=0, required=False, allow_null=True)
    hidden = s.BooleanField(required=False, help_text="Also true while an import has it as sold out or missing.")
    hidden_by_admin = s.BooleanField(read_only=True, help_text="Such an item is not offered, whatever `hidden` says.")
    attributes = ByFacetField(
        child=s.ListField(child=s.CharField(max_length=limits.VALUE_LENGTH), max_length=limits.ATTRIBUTES_PER_ITEM),
        required=False,
        help_text="Values by facet. An empty list clears a facet.",
    )
    numbers = ByFacetField(
        child=s.FloatField(allow_null=True),
        required=False,
        help_text="By facet. Those of `sales`, `rating` or `boost` put items first, and are not asked.",
    )


class ItemsSerializer(StrictSerializer):
    items = s.ListField(child=ItemSerializer(), allow_empty=False, max_length=MOST_PER_CALL)


class ItemCountsSerializer(s.Serializer[Any]):
    added = s.IntegerField()
    changed = s.IntegerField()
    unchanged = s.IntegerField()


class TitleSearchSerializer(s.Serializer[Any]):
    search = s.CharField(max_length=100, allow_blank=True, default="", help_text="Words of the title.")


@tagged
class Items(KeyView):
    ordering = "item_id"

    @extend_schema(summary="List items", parameters=[TitleSearchSerializer], responses=ItemSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        catalog = self.catalog()
        listings = Listing.objects.current(catalog).matching(self.query(TitleSearchSerializer)["search"])
        return self.get_paginated_response(
            _items_json(catalog, self.paginate_queryset(listings.select_related("item")) or ())
        )

    @extend_schema(summary="Add or update items", request=ItemsSerializer, responses=ItemCountsSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """All are stored or none, and open conversations see them at once. During an import this gets 409."""
        catalog = self.catalog()
        return Response(editing.upsert_items(catalog, list(map(_record, self.body(ItemsSerializer)["items"]))))


@tagged
class Item(KeyView):
    @extend_schema(summary="Read an item", responses=ItemSerializer)
    def get(self, request: Request, slug: str, item: str) -> Response:
        catalog = self.catalog()
        return Response(_items_json(catalog, [_listing(catalog, item)])[0])

    @extend_schema(summary="Delete an item and its ratings", responses={204: None})
    def delete(self, request: Request, slug: str, item: str) -> Response:
        catalog = self.catalog()
        editing.delete_item(catalog, _listing(catalog, item).item)
        return Response(status=204)


def _listing(catalog: Catalog, item: str) -> Listing:
    return get_object_or_404(Listing.objects.current(catalog).with_ids(catalog, [item]))


def _record(given: dict[str, Any]) -> ItemRecord:
    values, numbers = given.pop("attributes", {}), given.pop("numbers", {})
    if "price" in given:
        numbers["price"] = given.pop("price")
    return ItemRecord(**given, values=values, numbers=numbers)


def _items_json(catalog: Catalog, listings: Sequence[Listing]) -> list[dict[str, Any]]:
    labels = labels_of(catalog, {pk for listing in listings for pk in listing.attributes})

    def described(listing: Listing) -> dict[str, Any]:
        values = defaultdict(list)
        for label in map(labels.__getitem__, listing.attributes):
            values[label.facet].append(label.value)
        numbers = {facet: number for facet, number in listing.numbers.items() if facet != "price"}
        fields = {name: getattr(listing, name) for name in ("title", "url", "image", "description", "price", "hidden")}
        item = listing.item
        return {
            "id": item.external_id,
            **fields,
            "hidden_by_admin": item.withheld,
            "attributes": values,
            "numbers": numbers,
        }

    return list(map(described, listings))
