"""What conversations' calls take and give."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rest_framework import serializers as s

from conversations.catalog import limits
from conversations.catalog.models import QuestionStyle, Reaction
from conversations.dialogue.dialogue import MOST_EXCLUSIONS
from conversations.dialogue.replies import Answer
from conversations.dialogue.requests import LONGEST_TEXT
from conversations.dialogue.starting import MOST_FAVOURITES, MOST_WANTED
from engine.conversation import LIST_LENGTH, Kind, Stage
from engine.registry import STRATEGIES


class StrictSerializer(s.Serializer[Any]):
    """A misspelled field is refused, since ignoring it would quietly do something else than was meant."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown(data, self.fields.keys(), "field")
        return super().to_internal_value(data)


def refuse_unknown(given: Iterable[str], known: Collection[str], noun: str) -> None:
    if unknown := sorted(set(given) - set(known)):
        advice = f"Known: {', '.join(known)}." if known else "This call takes none."
        raise s.ValidationError({ascii(unknown[0])[1:-1][:100]: [f"Unknown {noun}. {advice}"]})


def external_id(**options: Any) -> s.CharField:
    return s.CharField(max_length=limits.ID_LENGTH, **options)


class LimitSerializer(StrictSerializer):
    facet = s.CharField(max_length=limits.FACET_LENGTH, help_text="Its name, or that of a span, such as `players`.")
    at_least = s.FloatField(min_value=-1e15, max_value=1e15, required=False, allow_null=True)
    at_most = s.FloatField(min_value=-1e15, max_value=1e15, required=False, allow_null=True)


class WishesSerializer(StrictSerializer):
    """What a person can say unasked, at the start or at any turn."""

    text = s.CharField(max_length=LONGEST_TEXT, allow_blank=True, default="", help_text="In the person's own words.")
    wanted = s.ListField(
        child=s.IntegerField(), max_length=MOST_WANTED, default=list, help_text="Attribute ids, as preferences."
    )
    unwanted = s.ListField(
        child=s.IntegerField(), max_length=MOST_WANTED, default=list, help_text="Attribute ids, refused as musts."
    )
    limits = s.ListField(child=LimitSerializer(), max_length=MOST_WANTED, default=list, help_text="As musts.")


class LaterWishesSerializer(WishesSerializer):
    like = external_id(required=False, help_text="An item's id, for “more like this”.")


class WishChangeSerializer(StrictSerializer):
    must = s.BooleanField(help_text="A listed item never violates a must.")


class StartSerializer(WishesSerializer):
    user = external_id(required=False, allow_null=True, help_text="An unknown user is a newcomer.")
    strategy = s.ChoiceField(list(STRATEGIES), required=False)
    questions = s.IntegerField(min_value=0, max_value=limits.QUESTIONS, required=False)
    question_style = s.ChoiceField(QuestionStyle.choices, required=False)
    favourites = s.ListField(
        child=external_id(), max_length=MOST_FAVOURITES, default=list, help_text="Stored as likes."
    )
    exclude = s.ListField(child=external_id(), max_length=MOST_EXCLUSIONS, default=list, help_text="Item ids.")


class ReplySerializer(StrictSerializer):
    answer = s.ChoiceField(Answer.values, required=False, help_text="`none` also turns a list down.")
    chosen = s.ListField(child=s.IntegerField(), max_length=MOST_WANTED, required=False, help_text="Attribute ids.")


class AnswerSerializer(ReplySerializer):
    turn = s.IntegerField(min_value=1)


class FeedbackSerializer(StrictSerializer):
    item = external_id()
    reaction = s.ChoiceField(
        [*Reaction.values, "followed"],
        allow_null=True,
        help_text="`chosen` is “this is it”, `followed` says that its link was opened, and null takes a reaction back.",
    )


class ExclusionsSerializer(StrictSerializer):
    items = s.ListField(child=external_id(), max_length=MOST_EXCLUSIONS)


class CountSerializer(s.Serializer[Any]):
    limit = s.IntegerField(min_value=1, max_value=100, default=LIST_LENGTH)


class PlainSerializer(s.Serializer[Any]):
    """For an object whose attributes are JSON values already. A conversation has scores of such, as options."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {name: getattr(instance, name) for name in self._declared_fields}


class AttributeSerializer(PlainSerializer):
    id = s.IntegerField()
    facet = s.CharField()
    value = s.CharField()
    label = s.CharField(help_text="For a button.")  # type: ignore[assignment]
    at_least = s.FloatField(allow_null=True, help_text="Of an option about a number; null where it is open.")
    at_most = s.FloatField(allow_null=True)


class OptionSerializer(AttributeSerializer):
    picture = s.CharField(allow_blank=True)


class VerdictSerializer(AttributeSerializer):
    id = s.IntegerField(allow_null=True, help_text="Null unless it is about one attribute.")
    text = s.CharField(help_text="What is true of the item, such as by how much it misses a limit.")
    wanted = s.BooleanField(help_text="What the person said of the attribute.")


class WishSerializer(PlainSerializer):
    id = s.IntegerField()
    label = s.CharField(help_text="The wish as it was understood.")  # type: ignore[assignment]
    must = s.BooleanField()


class TitleSerializer(s.Serializer[Any]):
    id = s.CharField(source="external_id")
    title = s.CharField()


class TurnSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    kind = s.ChoiceField([kind.value for kind in (Kind.YES_NO, Kind.CHOICE, Kind.LIST)])
    stage = s.ChoiceField([stage.value for stage in Stage])
    text = s.CharField()
    single = s.BooleanField(help_text="Only one option may be chosen.")
    help = s.CharField(allow_blank=True)
    attributes = OptionSerializer(many=True, source="options")


class AnsweredTurnSerializer(TurnSerializer):
    answer = s.CharField(help_text="yes, no, unsure, none, or some.")
    chosen = s.ListField(child=s.IntegerField(), allow_null=True)


class ProgressSerializer(PlainSerializer):
    answered = s.IntegerField(help_text="Since the last list.")
    most = s.IntegerField()


class ConversationSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    catalog = s.CharField(source="served.catalog.slug")
    strategy = s.CharField(source="conversation.strategy")
    model_version = s.IntegerField(source="served.version.number")
    turn = TurnSerializer(help_text="The open turn.")
    answers = AnsweredTurnSerializer(many=True, source="transcript.answered")
    wishes = WishSerializer(many=True, source="transcript.standing_wishes", help_text="All that was volunteered.")
    understood = s.ListField(
        child=s.CharField(),
        source="transcript.understood",
        allow_null=True,
        help_text="The labels of the wishes that the latest `text` was read as. Empty if nothing was understood.",
    )
    progress = ProgressSerializer()
    leaders = TitleSerializer(many=True)
    found = s.BooleanField(source="transcript.is_found")


class FactSerializer(PlainSerializer):
    facet = s.CharField()
    value = s.CharField(help_text="In words, with its unit.")
    number = s.FloatField(allow_null=True)


class RecommendationSerializer(s.Serializer[Any]):
    id = s.CharField(source="card.external_id")
    title = s.CharField(source="card.title")
    description = s.CharField(allow_blank=True)
    quote = s.CharField(allow_null=True, help_text="The part of the description that matches what was typed.")
    facts = FactSerializer(many=True, help_text="The facets that are shown on cards, with exact values.")
    score = s.FloatField()
    matches = VerdictSerializer(many=True)
    misses = VerdictSerializer(many=True)
    because = TitleSerializer(many=True, help_text="The person's own items that led to it.")
    url = s.CharField(source="card.url", allow_blank=True)
    image = s.CharField(source="card.image", allow_blank=True)
    price = s.CharField(source="card.price", allow_blank=True, help_text="As shown on the site.")
    reaction = s.CharField(allow_null=True)


class ObstacleSerializer(s.Serializer[Any]):
    wish = WishSerializer()
    frees = s.IntegerField(help_text="How many items there are without it.")


class RecommendationsSerializer(s.Serializer[Any]):
    obstacle = ObstacleSerializer(allow_null=True, help_text="The must to drop, when the musts leave nothing.")
    results = RecommendationSerializer(many=True)
