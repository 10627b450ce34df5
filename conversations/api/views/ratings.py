"""Ratings, and the users whom they belong to."""

import time
from collections import defaultdict
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.serializers import StrictSerializer, external_id
from conversations.api.views.base import MOST_PER_CALL, KeyView
from conversations.catalog import customers, ratings
from conversations.catalog.editing import items_named
from conversations.catalog.limits import LAST_SECOND
from conversations.catalog.models import Catalog, Profile, Rating, Reaction
from conversations.dialogue import people

tagged = extend_schema(tags=["ratings"])


class RatingSerializer(StrictSerializer):
    user = external_id()
    item = external_id()
    rating = s.FloatField(
        min_value=-1e15,
        max_value=1e15,
        required=False,
        allow_null=True,
        help_text="On your scale; null for a plain event.",
    )
    reaction = s.ChoiceField(Reaction.values, required=False, allow_null=True)
    timestamp = s.IntegerField(
        min_value=-LAST_SECOND,
        max_value=LAST_SECOND,
        required=False,
        allow_null=True,
        help_text="Unix seconds; now by default.",
    )


class RatingsSerializer(StrictSerializer):
    ratings = s.ListField(child=RatingSerializer(), allow_empty=False, max_length=MOST_PER_CALL)


class RatingCountsSerializer(s.Serializer[Any]):
    added = s.IntegerField()
    replaced = s.IntegerField()
    kept = s.IntegerField(help_text="Stored ratings that are later than those given, or more than a plain event.")


class RatingFilterSerializer(s.Serializer[Any]):
    user = external_id(required=False)
    item = external_id(required=False)


class PairSerializer(s.Serializer[Any]):
    user = external_id()
    item = external_id()


class UserSerializer(s.Serializer[Any]):
    ratings = s.ListField(child=s.DictField())
    conversations = s.ListField(child=s.DictField())


@tagged
class Ratings(KeyView):
    methods_with_a_query = ("GET", "HEAD", "DELETE")

    @extend_schema(summary="List ratings", parameters=[RatingFilterSerializer], responses=RatingSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        found = _ratings(self.catalog(), **self.query(RatingFilterSerializer)).select_related("profile", "item")
        return self.get_paginated_response(list(map(_rating_json, self.paginate_queryset(found) or ())))

    @extend_schema(summary="Add or replace ratings", request=RatingsSerializer, responses=RatingCountsSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """All are stored or none. They count in the user's next conversation, and in the next training."""
        catalog, given, now = self.catalog(), self.body(RatingsSerializer)["ratings"], int(time.time())
        items = items_named(catalog, list({rating["item"] for rating in given}))
        users = customers.stored_ids(catalog, {rating["user"] for rating in given})
        by_user: dict[str, list[ratings.Verdict]] = defaultdict(list)
        for rating in given:
            reaction, timestamp = rating.get("reaction") or "", rating.get("timestamp", now)
            by_user[users[rating["user"]]].append(
                ratings.Verdict(items[rating["item"]], rating.get("rating"), reaction, timestamp)
            )
        return Response(ratings.merge(catalog, by_user))

    @extend_schema(summary="Delete a rating", parameters=[PairSerializer], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        catalog = self.catalog()
        rating = get_object_or_404(_ratings(catalog, **self.query(PairSerializer)).select_related("profile"))
        ratings.unrate(catalog, rating.profile, [rating.item_id])
        return Response(status=204)


@tagged
class User(KeyView):
    @extend_schema(summary="Export all of a user's data", responses=UserSerializer)
    def get(self, request: Request, slug: str, user: str) -> Response:
        catalog = self.catalog()
        profile = get_object_or_404(
            Profile.objects.current(catalog), external_id=customers.stored_id(catalog, _as_stored(catalog, user))
        )
        conversations = people.export_conversations(profile.conversations.filter(origin="real"))
        return Response({"ratings": people.export_ratings(profile), "conversations": conversations})

    @extend_schema(summary="Delete a user, their ratings and their conversations", responses={204: None})
    def delete(self, request: Request, slug: str, user: str) -> Response:
        """An import that is queued or running leaves the user out, even if this is a 404."""
        catalog = self.catalog()
        ids = filter(None, (_as_stored(catalog, user), customers.hashed(user)))
        if not sum(people.erase(one, catalog) for one in ids):
            raise Http404
        return Response(status=204)


def _as_stored(catalog: Catalog, user: str) -> str:
    """An id in a body loses the spaces around it, so the same id in an address must find that user."""
    return user if Profile.objects.filter(catalog=catalog, external_id=user).exists() else user.strip()


def _ratings(catalog: Catalog, user: str | None = None, item: str | None = None) -> QuerySet[Rating]:
    found = Rating.objects.current(catalog) if user or item else Rating.objects.to_page_through(catalog)
    if user:
        found = found.filter(profile__external_id=customers.stored_id(catalog, user))
    return found.filter(item__catalog=catalog, item__external_id=item) if item else found


def _rating_json(rating: Rating) -> dict[str, Any]:
    return {
        "user": rating.profile.external_id,
        "item": rating.item.external_id,
        "rating": rating.value,
        "reaction": rating.reaction or None,
        "timestamp": rating.timestamp,
    }
