from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from conversations.api.serializers import (
    AnswerSerializer,
    AttributeSerializer,
    ConversationSerializer,
    CountSerializer,
    ExclusionsSerializer,
    FeedbackSerializer,
    LaterWishesSerializer,
    RecommendationsSerializer,
    ReplySerializer,
    StartSerializer,
    WishChangeSerializer,
    external_id,
)
from conversations.api.views.base import KeyView, respond
from conversations.catalog.customers import stored_id
from conversations.catalog.editing import items_named
from conversations.common.errors import RefusedError
from conversations.common.languages import speaking
from conversations.dialogue import presenting, recent, requests, starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.events import Option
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
    user = external_id(required=False)


class SearchSerializer(CountSerializer):
    search = serializers.CharField(max_length=100, allow_blank=True, default="")


class AttributesSerializer(serializers.Serializer[Any]):
    results = AttributeSerializer(many=True)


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
            found = found.filter(profile__catalog=catalog, profile__external_id=stored_id(catalog, user))
        return self.get_paginated_response(SummarySerializer(self.paginate_queryset(found), many=True).data)

    @extend_schema(summary="Start a conversation", request=StartSerializer, responses={201: ConversationSerializer})
    def post(self, request: Request, slug: str) -> Response:
        catalog, given = self.catalog(), self.body(StartSerializer)
        dialogue = starting.start(
            catalog,
            person=stored_id(catalog, given.get("user") or ""),
            strategy=given.get("strategy"),
            questions=given.get("questions"),
            style=given.get("question_style"),
            request=requests.Request(given["text"], given["wanted"], given["unwanted"], given["limits"]),
            favourites=list(items_named(catalog, given["favourites"]).values()),
            excluded=list(items_named(catalog, given["exclude"]).values()),
        )
        with speaking(catalog.language):
            response = respond(ConversationSerializer, dialogue, 201)
        recent.keep(dialogue)
        return response


@tagged
class Attributes(KeyView):
    @extend_schema(
        summary="Find attributes to start from", parameters=[SearchSerializer], responses=AttributesSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        catalog, given = self.catalog(), self.query(SearchSerializer)
        labels = find_attributes(served_model(catalog), given["search"], given["limit"])
        return respond(AttributesSerializer, {"results": map(Option.of, labels)})


class _InConversation(KeyView):
    @contextmanager
    def dialogue(self) -> Iterator[Dialogue]:
        with recent.opened(self.kwargs["id"]) as dialogue:
            if dialogue.conversation.catalog_id != self.catalog_id:
                raise Http404
            with speaking(dialogue.language):
                yield dialogue


@tagged
class Detail(_InConversation):
    @extend_schema(summary="Read a conversation", responses=ConversationSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.catch_up()
            return respond(ConversationSerializer, dialogue)


@tagged
class Answers(_InConversation):
    @extend_schema(summary="Answer the open turn", request=AnswerSerializer, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """The same answer again changes nothing. Another answer to a past turn gets 409."""
        with self.dialogue() as dialogue:
            given = self.body(AnswerSerializer)
            dialogue.answer(given.pop("turn"), **given)
            return respond(ConversationSerializer, dialogue)


@tagged
class PastAnswer(_InConversation):
    @extend_schema(summary="Change an earlier answer", request=ReplySerializer, responses=ConversationSerializer)
    def put(self, request: Request, turn: int, **_: Any) -> Response:
        """The other answers stand. The open turn is withdrawn, and a new one takes the next number."""
        with self.dialogue() as dialogue:
            dialogue.answer(turn, **self.body(ReplySerializer), change=True)
            return respond(ConversationSerializer, dialogue)


@tagged
class Wishes(_InConversation):
    @extend_schema(
        summary="Say what is wanted, at any turn", request=LaterWishesSerializer, responses=ConversationSerializer
    )
    def post(self, request: Request, **_: Any) -> Response:
        """The open turn is withdrawn, and a new one takes the next number. The same wish again changes nothing."""
        with self.dialogue() as dialogue:
            given = self.body(LaterWishesSerializer)
            if "like" in given:
                [given["like"]] = items_named(dialogue.served.catalog, [given["like"]]).values()
                if not dialogue.could_show(given["like"]):
                    raise RefusedError("That item is hidden, and is in none of this conversation's lists.")
            dialogue.wish(requests.Request(**given))
            return respond(ConversationSerializer, dialogue)


@tagged
class OneWish(_InConversation):
    @extend_schema(
        summary="Make a wish a must or a preference", request=WishChangeSerializer, responses=ConversationSerializer
    )
    def patch(self, request: Request, wish: int, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.insist(wish, **self.body(WishChangeSerializer))
            return respond(ConversationSerializer, dialogue)

    @extend_schema(summary="Take a wish back", responses={200: ConversationSerializer})
    def delete(self, request: Request, wish: int, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.unwish(wish)
            return respond(ConversationSerializer, dialogue)


@tagged
class ShowList(_InConversation):
    @extend_schema(summary="Skip the remaining questions", request=None, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            dialogue.show_list()
            return respond(ConversationSerializer, dialogue)


@tagged
class Recommendations(_InConversation):
    @extend_schema(
        summary="Recommend, at any point",
        parameters=[CountSerializer],
        responses=RecommendationsSerializer,
    )
    def get(self, request: Request, **_: Any) -> Response:
        """Items that fit every answer come first, and near misses after them."""
        with self.dialogue() as dialogue:
            limit = self.query(CountSerializer)["limit"]
            dialogue.catch_up()
            found = presenting.recommendations(dialogue, dialogue.entries(limit), described=True)
            return respond(RecommendationsSerializer, {"results": found, "obstacle": presenting.obstacle(dialogue)})


@tagged
class Feedback(_InConversation):
    @extend_schema(summary="React to an item", request=FeedbackSerializer, responses=ConversationSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """It counts at once, and is stored as the user's rating. A disliked or seen item leaves the open list."""
        with self.dialogue() as dialogue:
            given = self.body(FeedbackSerializer)
            [item] = items_named(dialogue.served.catalog, [given["item"]]).values()
            if given["reaction"] and not dialogue.could_show(item):
                raise RefusedError(f"Item {given['item']!r} is hidden, and is in none of this conversation's lists.")
            if given["reaction"] == "followed":
                dialogue.follow(item)
            else:
                dialogue.react(item, given["reaction"])
            return respond(ConversationSerializer, dialogue)


@tagged
class Exclusions(_InConversation):
    @extend_schema(
        summary="Keep items out of this conversation",
        request=ExclusionsSerializer,
        responses=ConversationSerializer,
    )
    def post(self, request: Request, **_: Any) -> Response:
        with self.dialogue() as dialogue:
            items = items_named(dialogue.served.catalog, self.body(ExclusionsSerializer)["items"])
            dialogue.exclude(list(items.values()))
            return respond(ConversationSerializer, dialogue)
