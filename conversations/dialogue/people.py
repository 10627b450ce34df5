"""Everything that is kept about one person: handing it to an account, exporting it and erasing it."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from conversations.accounts.models import User
from conversations.catalog import ratings
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.presenting import cards_of, labels_of
from conversations.dialogue.models import Conversation
from conversations.dialogue.presenting import turn_text


def profiles_of(visitor: str) -> QuerySet[Profile]:
    # Naming the catalogues lets the database use the index on catalogue and external id.
    return Profile.objects.filter(catalog__in=Catalog.objects.order_by(), external_id=visitor).select_related("catalog")


@transaction.atomic
def adopt(guest: str, member: User) -> None:
    """A guest's conversations and ratings become the member's."""
    for old in profiles_of(guest):
        [new] = ratings.profiles_for(old.catalog, [member.visitor], old.source).values()
        current = Rating.objects.current(old.catalog)
        said_at = dict(current.filter(profile=new).values_list("item", "timestamp"))
        own = (
            ratings.Verdict(*row)
            for row in current.filter(profile=old).values_list("item", "value", "reaction", "timestamp")
        )
        ratings.rate(
            old.catalog, member.visitor, [one for one in own if (one.timestamp or 0) >= (said_at.get(one.item_id) or 0)]
        )
        old.conversations.update(profile=new, step=F("step") + 1, count_after=timezone.now())
        old.delete()
    Conversation.objects.filter(visitor=guest).update(visitor=member.visitor, step=F("step") + 1)


@transaction.atomic
def erase(visitor: str) -> None:
    """Trained models forget at their next training, and for good once the older versions are pruned."""
    Conversation.objects.filter(visitor=visitor).delete()
    profiles_of(visitor).delete()
    User.objects.filter(visitor=visitor).delete()


def export_member(member: User) -> dict[str, Any]:
    profiles = profiles_of(member.visitor)
    own = Conversation.objects.filter(Q(visitor=member.visitor) | Q(profile__in=profiles, visitor=""))
    return {
        "account": {
            "username": member.username,
            "email": member.email,
            "role": member.role,
            "joined": member.joined_at,
        },
        "ratings": [rating for profile in profiles for rating in export_ratings(profile)],
        "conversations": export_conversations(own),
    }


def export_ratings(profile: Profile) -> list[dict[str, Any]]:
    own = list(Rating.objects.current(profile.catalog).filter(profile=profile).select_related("item"))
    cards = cards_of(profile.catalog, [rating.item_id for rating in own])
    return [
        {
            "catalog": profile.catalog.slug,
            "item": rating.item.external_id,
            "title": cards[rating.item_id].title if rating.item_id in cards else None,
            "rating": rating.value,
            "reaction": rating.reaction or None,
            "timestamp": rating.timestamp,
        }
        for rating in own
    ]


def export_conversations(conversations: QuerySet[Conversation]) -> list[dict[str, Any]]:
    return list(map(_exported, conversations.select_related("catalog").prefetch_related("turns", "feedback")))


def _exported(conversation: Conversation) -> dict[str, Any]:
    turns, feedback = conversation.turns.all(), conversation.feedback.all()
    labels = labels_of(conversation.catalog, {pk for turn in turns for pk in turn.attributes})
    cards = cards_of(
        conversation.catalog, {pk for turn in turns for pk in turn.items} | {one.item_id for one in feedback}
    )
    return {
        "id": conversation.id,
        "catalog": conversation.catalog.slug,
        "started": conversation.started_at,
        "turns": [
            {
                "text": turn_text(turn, labels),
                "options": [str(labels[pk]) for pk in turn.attributes],
                "items": [cards[pk].title for pk in turn.items if pk in cards],
                "answer": turn.answer,
                "chosen": [str(labels[pk]) for pk in turn.chosen or ()],
            }
            for turn in turns
        ],
        "feedback": [
            {"item": cards[one.item_id].title, "reaction": one.reaction} for one in feedback if one.item_id in cards
        ],
    }
