"""Ratings that arrive from visitors or the API. They wait for no import, only for the moment of its switch."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction

from conversations.catalog import locks, notices
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.notices import Change, Pair
from conversations.common.bulk import chunks


@dataclass(frozen=True)
class Verdict:
    item_id: int
    value: float | None = None
    reaction: str = ""
    timestamp: int | None = field(default_factory=lambda: int(time.time()))


class Precedence(NamedTuple):
    """What decides between two ratings of one pair. The fields are single values, or columns of them."""

    graded: Any
    reacted: Any
    timestamp: Any  # NaN if unknown

    @classmethod
    def of(cls, verdict: Verdict | Rating) -> "Precedence":
        timestamp = np.nan if verdict.timestamp is None else verdict.timestamp
        return cls(np.bool_(verdict.value is not None), np.bool_(verdict.reaction), np.float64(timestamp))

    @property
    def is_opinion(self) -> Any:
        return self.graded | self.reacted

    def outlasts(self, new: "Precedence") -> Any:
        """An opinion beats a plain event, and otherwise the later wins. An undated row never undoes a reaction."""
        later = (self.timestamp > new.timestamp) | (self.reacted & ~new.reacted & np.isnan(new.timestamp))
        return np.where(self.is_opinion == new.is_opinion, later, self.is_opinion)


@transaction.atomic
def profiles_for(catalog: Catalog, external_ids: Collection[str], source: str = "") -> dict[str, int]:
    """Their primary keys. Unknown ones are made, with `source`. All stay locked until the caller's transaction ends."""
    locks.share_ratings(catalog)
    new = (Profile(catalog=catalog, external_id=external_id, source=source) for external_id in sorted(external_ids))
    # An import may have staged one of them. With `since` at 0, it outlives that import's failure.
    profiles = Profile.objects.bulk_create(
        new, update_conflicts=True, unique_fields=["catalog", "external_id"], update_fields=["since"]
    )
    return {profile.external_id: profile.pk for profile in profiles}


@transaction.atomic
def rate(catalog: Catalog, person: str, verdicts: Iterable[Verdict]) -> None:
    """What the person says now, which replaces whatever was stored."""
    profile = profiles_for(catalog, [person])[person]
    _store(catalog, {(profile, verdict.item_id): verdict for verdict in verdicts})


@transaction.atomic
def merge(catalog: Catalog, by_person: Mapping[str, Iterable[Verdict]]) -> dict[str, int]:
    """Another system's records, by profiles' external ids. Counts the pairs added, replaced and kept."""
    profiles = profiles_for(catalog, by_person)
    given = [((profiles[person], one.item_id), one) for person, verdicts in by_person.items() for one in verdicts]
    pairs, theirs = {pair for pair, _ in given}, Rating.objects.of_profiles(catalog, profiles.values())
    rows = theirs.values_list("profile", "item", "value", "reaction", "timestamp")
    stored = {
        (profile, item): Verdict(item, value, reaction, timestamp)
        for profile, item, value, reaction, timestamp in rows
        if (profile, item) in pairs
    }
    winners: dict[Pair, Verdict] = {}
    for pair, verdict in given:
        rival = winners.get(pair) or stored.get(pair)
        if not rival or not Precedence.of(rival).outlasts(Precedence.of(verdict)):
            winners[pair] = verdict
    _store(catalog, winners)
    replaced = len(winners.keys() & stored.keys())
    return {"added": len(winners) - replaced, "replaced": replaced, "kept": len(stored) - replaced}


@transaction.atomic
def unrate(catalog: Catalog, profile: Profile, item_ids: Iterable[int]) -> None:
    locks.hold_profile(catalog, profile.pk)
    _store(catalog, {(profile.pk, item): None for item in item_ids})


@transaction.atomic
def take_back(catalog: Catalog, profile: Profile, item_id: int, earlier: Verdict | None) -> None:
    """Undoes a reaction, and puts back the rating that it replaced, if there was one."""
    if locks.hold_profile(catalog, profile.pk):
        _store(catalog, {(profile.pk, item_id): earlier}, Change.TAKEN_BACK)


def _store(catalog: Catalog, latest: Mapping[Pair, Verdict | None], change: Change = Change.DECIDED) -> None:
    """None deletes a pair's rating. The caller holds the profiles."""
    generation = Catalog.objects.values_list("generation", flat=True).get(pk=catalog.pk)
    earlier = Rating.objects.filter(profile__in={profile for profile, _ in latest}, since__lte=generation)
    replaced = [pk for pk, profile, item in earlier.values_list("pk", "profile", "item") if (profile, item) in latest]
    for chunk in chunks(replaced):
        Rating.objects.filter(pk__in=chunk).delete()
    Rating.objects.bulk_create(
        Rating(profile_id=profile, since=generation, **vars(verdict))
        for (profile, _), verdict in latest.items()
        if verdict
    )
    notices.tell_of_ratings(catalog, change, latest)
