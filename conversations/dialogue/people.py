"""Everything that is kept about one person: handing it to an account, exporting it and erasing it."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from conversations.accounts.models import User
from conversations.catalog import locks, notices, ratings
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.presenting import cards_of
from conversations.common.bulk import chunks
from conversations.dialogue.models import Conversation
from conversations.dialogue.narrating import narrated
from conversations.dialogue.storage import transcripts_of
from conversations.dialogue.transcript import Transcript


def profiles_of(visitor: str) -> QuerySet[Profile]:
    # Naming the catalogues lets the database use the index on catalogue and external id.
    return Profile.objects.filter(catalog__in=Catalog.objects.order_by(), external_id=visitor).select_related("catalog")


def hold_account(visitor: str) -> bool:
    """Keeps the member's account from being erased until the transaction ends. Returns whether there is one."""
    return User.objects.filter(visitor=visitor).select_for_update(no_key=True).exists()


@transaction.atomic
def adopt(guest: str, member: User) -> None:
    """A guest's conversations and ratings become the member's."""
    if guest == member.visitor or not hold_account(member.visitor):
        return
    guest_profiles = list(profiles_of(guest).order_by("catalog_id"))
    _hold_catalogs([profile.catalog for profile in guest_profiles])
    for old in guest_profiles:
        _hand_over(old, member)
    _locked(Conversation.objects.filter(visitor=guest)).update(visitor=member.visitor, step=F("step") + 1)


@transaction.atomic
def erase(person: str, catalog: Catalog | None = None) -> bool:
    """Deletes the person's ratings and conversations in one catalogue; or in all, together with their account.

    `person` is an external id. An import that is under way leaves them out. Returns whether they had a profile.
    """
    if not catalog:
        hold_account(person)
    catalogs = [catalog] if catalog else list(Catalog.objects.order_by("pk"))
    _hold_catalogs(catalogs)
    for one in catalogs:
        notices.tell_of_departure(one, person)
    found = Profile.objects.filter(catalog__in=catalogs, external_id=person).order_by("catalog_id")
    profiles = list(found.select_for_update().values_list("pk", flat=True))
    theirs = Q(profile__in=profiles) if catalog else Q(profile__in=profiles) | Q(visitor=person)
    _locked(Conversation.objects.filter(theirs)).delete()
    Profile.objects.filter(pk__in=profiles).delete()
    if not catalog:
        User.objects.filter(visitor=person).delete()
    return bool(profiles)


def _hand_over(old: Profile, member: User) -> None:
    catalog = old.catalog
    # Another request may have taken the guest's profile since it was read. It is then made again, empty.
    held = ratings.profiles_for(catalog, [old.external_id, member.visitor], old.source)
    guest_id, member_id = held[old.external_id], held[member.visitor]
    current = Rating.objects.current(catalog)
    said_at = dict(current.filter(profile=member_id).values_list("item", "timestamp"))
    rows = current.filter(profile=guest_id).values_list("item", "value", "reaction", "timestamp")
    verdicts = (ratings.Verdict(*row) for row in rows)
    later = [one for one in verdicts if (one.timestamp or 0) >= (said_at.get(one.item_id) or 0)]
    ratings.rate(catalog, member.visitor, later)
    conversations = _locked(Conversation.objects.filter(profile=guest_id))
    conversations.update(profile=member_id, step=F("step") + 1, count_after=timezone.now())
    Profile.objects.filter(pk=guest_id).delete()
    notices.tell_of_departure(catalog, old.external_id, heir=member.visitor)


def _hold_catalogs(catalogs: list[Catalog]) -> None:
    """Takes the locks that come before those on profiles, in the order that `locks` gives."""
    for lock in (locks.pause_import, locks.share_ratings):
        for catalog in catalogs:
            lock(catalog)


def _locked(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Waits for the answers that are being stored, so that no turn is added to a conversation as it is deleted."""
    list(conversations.order_by("pk").select_for_update().values_list("pk"))
    return conversations


def export_member(member: User) -> dict[str, Any]:
    profiles = profiles_of(member.visitor)
    theirs = Conversation.objects.filter(Q(visitor=member.visitor) | Q(profile__in=profiles, visitor=""))
    return {
        "account": {
            "username": member.username,
            "email": member.email,
            "role": member.role,
            "joined": member.joined_at,
        },
        "ratings": [rating for profile in profiles for rating in export_ratings(profile)],
        "conversations": export_conversations(theirs),
        "uploads": [
            {"catalog": profile.catalog.slug, "service": one.service, "uploaded": one.created_at, "rows": one.rows}
            for profile in profiles
            for one in profile.uploads.order_by("pk")
        ],
    }


def export_ratings(profile: Profile) -> list[dict[str, Any]]:
    rated = list(Rating.objects.current(profile.catalog).filter(profile=profile).select_related("item"))
    cards = cards_of(profile.catalog, [rating.item_id for rating in rated])
    return [
        {
            "catalog": profile.catalog.slug,
            "item": rating.item.external_id,
            "title": cards[rating.item_id].title if rating.item_id in cards else None,
            "rating": rating.value,
            "reaction": rating.reaction or None,
            "timestamp": rating.timestamp,
        }
        for rating in rated
    ]


def export_conversations(conversations: QuerySet[Conversation]) -> list[dict[str, Any]]:
    return [
        _exported(conversation, transcripts[conversation.pk])
        for chunk in chunks(conversations.select_related("catalog"), 500)
        for transcripts in [transcripts_of(chunk)]
        for conversation in chunk
        if conversation.pk in transcripts
    ]


def _exported(conversation: Conversation, transcript: Transcript) -> dict[str, Any]:
    return {
        "id": conversation.id,
        "catalog": conversation.catalog.slug,
        "started": conversation.started_at,
        "turns": [
            {
                "text": turn.text,
                "options": list(map(str, turn.options)),
                "items": [entry.title for entry in turn.entries],
                "answer": turn.answer,
                "chosen": [str(option) for option in turn.options if option.id in (turn.chosen or ())],
            }
            for turn in transcript.turns
        ],
        "typed": [typed.text for typed in transcript.typed],
        "wishes": [{"label": wish.label, "must": wish.must} for wish in transcript.wishes.values()],
        "feedback": [
            {"item": transcript.titles[item].text, "reaction": reaction}
            for item, reaction in transcript.reactions.items()
        ],
        "events": [line.sentence for line in narrated(transcript.events)],
    }
