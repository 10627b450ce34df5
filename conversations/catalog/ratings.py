"""Ratings that arrive from visitors or the API. They never wait for an import."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from django.db import transaction

from conversations.catalog.models import Catalog, Profile, Rating
from conversations.common.bulk import chunks


@dataclass(frozen=True)
class Verdict:
    item_id: int
    value: float | None = None
    reaction: str = ""
    timestamp: int | None = field(default_factory=lambda: int(time.time()))


@transaction.atomic
def profiles_for(catalog: Catalog, external_ids: Collection[str]) -> dict[str, int]:
    """Their primary keys. Unknown ones are made, and all stay locked until the caller's transaction ends."""
    new = (Profile(catalog=catalog, external_id=external_id) for external_id in sorted(external_ids))
    # An import may have staged one of them. With `since` at 0, it outlives that import's failure.
    profiles = Profile.objects.bulk_create(
        new, update_conflicts=True, unique_fields=["catalog", "external_id"], update_fields=["since"]
    )
    return {profile.external_id: profile.pk for profile in profiles}


def rate(catalog: Catalog, person: str, verdicts: Iterable[Verdict]) -> None:
    rate_many(catalog, {person: verdicts})


@transaction.atomic
def rate_many(catalog: Catalog, by_person: Mapping[str, Iterable[Verdict]]) -> int:
    """Keyed by profiles' external ids. Returns how many earlier ratings these replace."""
    profiles = profiles_for(catalog, by_person)
    latest = {(profiles[person], one.item_id): one for person, verdicts in by_person.items() for one in verdicts}
    generation = Catalog.objects.values_list("generation", flat=True).get(pk=catalog.pk)
    earlier = Rating.objects.filter(profile__in=profiles.values(), since__lte=generation)
    replaced = [
        (pk, (profile, item))
        for pk, profile, item in earlier.values_list("pk", "profile", "item")
        if (profile, item) in latest
    ]
    for chunk in chunks(replaced):
        Rating.objects.filter(pk__in=[pk for pk, _ in chunk]).delete()
    Rating.objects.bulk_create(
        Rating(profile_id=profile, since=generation, **vars(verdict)) for (profile, _), verdict in latest.items()
    )
    return len({pair for _, pair in replaced})


def unrate(catalog: Catalog, profile: Profile, item_ids: Iterable[int]) -> None:
    profile.ratings.filter(item__in=list(item_ids), since__lte=catalog.current_generation()).delete()
