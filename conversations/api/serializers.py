"""What conversations' calls take and give."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rest_framework import serializers as s

from conversations.catalog import limits
from conversations.catalog.models import QuestionStyle, Reaction
from conversations.catalog.presenting import Card, Label
from conversations.dialogue import presenting
from conversations.dialogue.dialogue import MOST_EXCLUSIONS, Dialogue
from conversations.dialogue.models import Turn
from conversations.dialogue.replies import Answer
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


class StartSerializer(StrictSerializer):
    user = external_id(required=False, allow_null=True, help_text="An unknown user is a newcomer.")
    strategy = s.ChoiceField(list(STRATEGIES), required=False)
    questions = s.IntegerField(min_value=0, max_value=limits.QUESTIONS, required=False)
    question_style = s.ChoiceField(QuestionStyle.choices, required=False)
    wanted = s.ListField(child=s.IntegerField(), max_length=MOST_WANTED, default=list, help_text="Attribute ids.")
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


class AttributeSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    facet = s.CharField()
    value = s.CharField()
    label = s.CharField(help_text="For a button.")  # type: ignore[assignment]


class WishSerializer(AttributeSerializer):
    wanted = s.BooleanField(help_text="What the person said of the attribute.")


class TitleSerializer(s.Serializer[Any]):
    id = s.CharField()
    title = s.CharField()


class TurnSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    kind = s.ChoiceField([kind.value for kind in Kind])
    stage = s.ChoiceField([stage.value for stage in Stage])
    text = s.CharField()
    attributes = AttributeSerializer(many=True)


class AnsweredTurnSerializer(TurnSerializer):
    answer = s.CharField(help_text="yes, no, unsure, none, or some.")
    chosen = s.ListField(child=s.IntegerField(), allow_null=True)


class ProgressSerializer(s.Serializer[Any]):
    answered = s.IntegerField(help_text="Since the last list.")
    most = s.IntegerField()


class ConversationSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    catalog = s.CharField()
    strategy = s.CharField()
    model_version = s.IntegerField()
    turn = TurnSerializer(help_text="The open turn.")
    answers = AnsweredTurnSerializer(many=True)
    progress = ProgressSerializer()
    leaders = TitleSerializer(many=True)
    found = s.BooleanField()


class RecommendationSerializer(TitleSerializer):
    score = s.FloatField()
    matches = WishSerializer(many=True)
    misses = WishSerializer(many=True)
    because = TitleSerializer(many=True, help_text="The person's own items that led to it.")
    url = s.CharField(allow_blank=True)
    image = s.CharField(allow_blank=True)
    price = s.CharField(allow_blank=True, help_text="As shown on the site.")
    reaction = s.CharField(allow_null=True)


class RecommendationsSerializer(s.Serializer[Any]):
    results = RecommendationSerializer(many=True)


# Responses are built directly, which is ten times faster than through their serializers. Tests hold the two together.


def conversation_json(dialogue: Dialogue) -> dict[str, Any]:
    conversation, labels = dialogue.conversation, dialogue.served.labels
    return {
        "id": str(dialogue.id),
        "catalog": dialogue.served.catalog.slug,
        "strategy": conversation.strategy,
        "model_version": dialogue.served.version.number,
        "turn": _turn_json(dialogue.turn, labels),
        "answers": [
            _turn_json(turn, labels) | {"answer": turn.answer, "chosen": turn.chosen}
            for turn in dialogue.turns
            if turn.answer
        ],
        "progress": presenting.progress(dialogue)._asdict(),
        "leaders": list(map(_title_json, presenting.leaders(dialogue))),
        "found": conversation.found_id is not None,
    }


def recommendation_json(recommendation: presenting.Recommendation) -> dict[str, Any]:
    card = recommendation.card
    return _title_json(card) | {
        "score": recommendation.score,
        "matches": [attribute_json(wish.label) | {"wanted": wish.wanted} for wish in recommendation.matches],
        "misses": [attribute_json(wish.label) | {"wanted": wish.wanted} for wish in recommendation.misses],
        "because": list(map(_title_json, recommendation.because)),
        "url": card.url,
        "image": card.image,
        "price": card.price,
        "reaction": recommendation.reaction,
    }


def attribute_json(label: Label) -> dict[str, Any]:
    return {"id": label.pk, "facet": label.facet, "value": label.value, "label": label.text}


def _title_json(card: Card) -> dict[str, str]:
    return {"id": card.external_id, "title": card.title}


def _turn_json(turn: Turn, labels: Mapping[int, Label]) -> dict[str, Any]:
    attributes = [attribute_json(labels[pk]) for pk in turn.attributes]
    text = presenting.turn_text(turn, labels)
    return {"number": turn.number, "kind": turn.kind, "stage": turn.stage, "text": text, "attributes": attributes}
