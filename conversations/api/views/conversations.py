from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api import serializers as shapes
from conversations.api.serializers import ConversationSerializer, conversation_json
from conversations.api.views.base import KeyView
from conversations.catalog.editing import items_named
from conversations.common.errors import RefusedError
from conversations.dialogue import opening, presenting, starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation, Origin
from conversations.serving.search import find_attributes
from conversations.serving.served import served_model

tagged = extend_schema(tags=["conversations"])


class SummarySerializer(serializers.ModelSerializer[Conversation]):
    user = serializers.CharField(source="profile.external_id")
    outcome = serializers.CharField()

    class Meta:
        model = Conversation
        fields = ["id", "user", "strategy", "started_at", "updated_at", "outcome"]


class UserFilterSerializer(serializers.Serializer[Any]):
    user = shapes.external_id(required=False)


class SearchSerializer(shapes.CountSerializer):
    search = serializers.CharField(max_length=100, allow_blank=True, default="")


class AttributesSerializer(serializers.Serializer[Any]):
    results = shapes.AttributeSerializer(many=True)


@tagged
class Conversations(KeyView):
    ordering = "-started_at"

    @extend_schema(
        summary="List conversations, to resume one",
        parameters=[UserFilterSerializer],
        responses=SummarySerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        catalog = self.catalog()
        found = catalog.conversations.filter(origin=Origin.REAL).select_related("profile")
        if user := self.query(UserFilterSerializer).get("user"):
            found = found.filter(profile__catalog=catalog, profile__external_id=user)
        return self.get_paginated_response(SummarySerializer(self.paginate_queryset(found), many=True).data)

    @extend_schema(
        summary="Start a conversation", request=shapes.StartSerializer, responses={201: ConversationSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        catalog, given = self.catalog(), self.body(shapes.StartSerializer)
        dialogue = starting.start(
            catalog,
            person=given.get("user"),
            strategy=given.get("strategy"),
            questions=given.get("questions"),
            style=given.get("question_style"),
            wanted=given["wanted"],
            favourites=list(items_named(catalog, given["favourites"]).values()),
            excluded=list(items_named(catalog, given["exclude"]).values()),
        )
        response = Response(conversation_json(dialogue), 201)
        opening.keep(dialogue)
        return response


@tagged
class Attributes(KeyView):
    @extend_schema(
        summary="Find attributes to start from", parameters=[SearchSerializer], responses=AttributesSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        catalog, given = self.catalog(), self.query(SearchSerializer)
        labels = find_attributes(served_model(catalog), given["search"], given["limit"])
        return Response({"results": list(map(shapes.attribute_json, labels))})


class _InConversation(KeyView):
    @contextmanager
    def dialogue(self) -> Iterator[Dialogue]:
        with opening.opened(self.kwargs["id"]) as dialogue:
            if dialogue.conversation.catalog_id != self.catalog_id:
                raise Http404
            yield dialogue


@tagged
class Detail(_InConversation):
    @extend_schema(summary="Read a conversation", responses=ConversationSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.catch_up()
            return Response(conversation_json(dialogue))


@tagged
class Answers(_InConversation):
    @extend_schema(summary="Answer the open turn", request=shapes.AnswerSerializer, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """The same answer again changes nothing. Another answer to a past turn gets 409."""
        with self.dialogue() as dialogue:
            given = self.body(shapes.AnswerSerializer)
            dialogue.answer(given.pop("turn"), **given)
            return Response(conversation_json(dialogue))


@tagged
class PastAnswer(_InConversation):
    @extend_schema(summary="Change an earlier answer", request=shapes.ReplySerializer, responses=ConversationSerializer)
    def put(self, request: Request, turn: int, **_: Any) -> Response:
        """The other answers stand. The open turn is withdrawn, and a new one takes the next number."""
        with self.dialogue() as dialogue:
            dialogue.answer(turn, **self.body(shapes.ReplySerializer), change=True)
            return Response(conversation_json(dialogue))


@tagged
class ShowList(_InConversation):
    @extend_schema(summary="Skip the remaining questions", request=None, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.show_list()
            return Response(conversation_json(dialogue))


@tagged
class Recommendations(_InConversation):
    @extend_schema(
        summary="Recommend, at any point",
        parameters=[shapes.CountSerializer],
        responses=shapes.RecommendationsSerializer,
    )
    def get(self, request: Request, **_: Any) -> Response:
        """Items that fit every answer come first, and near misses after them."""
        with self.dialogue() as dialogue:
            limit = self.query(shapes.CountSerializer)["limit"]
            if dialogue.turn.is_list:
                dialogue.catch_up()
            found = presenting.recommendations(dialogue, dialogue.entries(limit))
            return Response({"results": list(map(shapes.recommendation_json, found))})


@tagged
class Feedback(_InConversation):
    @extend_schema(summary="React to an item", request=shapes.FeedbackSerializer, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """It counts at once, and is stored as the user's rating. A disliked or seen item leaves the open list."""
        with self.dialogue() as dialogue:
            given = self.body(shapes.FeedbackSerializer)
            [item] = items_named(dialogue.served.catalog, [given["item"]]).values()
            if given["reaction"] and not dialogue.could_show(item):
                raise RefusedError(f"Item {given['item']!r} is hidden, and is in none of this conversation's lists.")
            if given["reaction"] == "followed":
                dialogue.follow(item)
            else:
                dialogue.react(item, given["reaction"])
            return Response(conversation_json(dialogue))


@tagged
class Exclusions(_InConversation):
    @extend_schema(
        summary="Keep items out of this conversation",
        request=shapes.ExclusionsSerializer,
        responses=ConversationSerializer,
    )
    def post(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            items = items_named(dialogue.served.catalog, self.body(shapes.ExclusionsSerializer)["items"])
            dialogue.exclude(list(items.values()))
            return Response(conversation_json(dialogue))
