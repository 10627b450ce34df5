"""Brings the running totals up to date with the conversations that have changed. Pages and Celery beat both do this."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np
from django.db import connection, transaction
from django.db.models import Avg, Count, F, Min, Q, QuerySet
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.common.bulk import insert, taking_turns
from conversations.common.errors import ConflictError
from conversations.common.queries import select
from conversations.dashboard import topics
from conversations.dashboard.facts import ABOUT_REQUESTS, Measure, Unmet, facts_of, packed, unmet_demand, unpacked
from conversations.dashboard.models import ArmTotal, Bucket, Gap, Mention, Participant, Tally
from conversations.dialogue.models import IDLE, Conversation
from conversations.dialogue.storage import transcripts_of
from conversations.experiments import arms
from conversations.experiments.models import Experiment

BATCH = 250
BATCHES_BEFORE_ENDING = 40
NO_SUMS = [0.0] * 7
_LEADS_TO_CONVERSATIONS = (
    Measure.ASKED,
    Measure.QUIT,
    Measure.UNMET,
    Measure.CHOSEN,
    Measure.RECOMMENDED,
    *ABOUT_REQUESTS,
)

_BucketKey = tuple[str, date, str, int]


def catch_up(catalog: Catalog, batches: int) -> bool:
    """Whether everything is counted now."""
    for _ in range(batches):
        if not _due(catalog).exists():
            return True
        with taking_turns(transaction.atomic):
            _lock(catalog)
            _tally(catalog, list(_due(catalog).select_for_update(skip_locked=True, no_key=True)[:BATCH]))
    return not _due(catalog).exists()


def end_experiment(experiment: Experiment) -> None:
    """Its totals never change again, so all that has happened until now is counted first."""
    catalog, now = experiment.catalog, timezone.now()
    catch_up(catalog, BATCHES_BEFORE_ENDING)
    with transaction.atomic():
        _lock(catalog)
        if _due(catalog).filter(arm__experiment=experiment, count_after__lte=now).exists():
            raise ConflictError("The experiment’s conversations are still being counted. End it in a moment.")
        arms.end(experiment)


def _due(catalog: Catalog) -> QuerySet[Conversation]:
    return catalog.conversations.filter(count_after__lte=timezone.now()).order_by()


def _lock(catalog: Catalog) -> None:
    """One process counts at a time. On SQLite, its transaction already sees to that."""
    if connection.vendor == "postgresql":
        select("SELECT pg_advisory_xact_lock(%s)", catalog.pk)


def _tally(catalog: Catalog, conversations: list[Conversation]) -> None:
    transcripts = transcripts_of(conversations)
    facts = {conversation: facts_of(conversation, transcripts[conversation.pk]) for conversation in conversations}
    demands = {one: unmet for one in conversations if (unmet := unmet_demand(transcripts[one.pk]))}
    gaps = _gaps(catalog, demands.values())
    for conversation, unmet in demands.items():
        facts[conversation][Measure.UNMET.key(gaps[unmet])] = 1
    requested = topics.record(catalog, transcripts)
    for conversation, counted in facts.items():
        counted.update(requested[conversation.pk])

    buckets = _buckets(catalog, set(map(_bucket_key, conversations)))
    changes: dict[int, Counter[int]] = defaultdict(Counter)
    earlier = Tally.objects.filter(conversation__in=conversations)
    people = {conversation.profile_id for conversation in conversations if conversation.arm_id}
    for bucket, counts, profile in earlier.values_list("bucket", "counts", "profile_id"):
        people.add(profile)
        changes[bucket].subtract(unpacked(counts))
    for conversation, counted in facts.items():
        changes[buckets[_bucket_key(conversation)]].update(counted)
    changed = list(Bucket.objects.filter(pk__in=changes))
    for row in changed:
        changes[row.pk].update(unpacked(row.counts))
        row.counts = packed(changes[row.pk])
    Bucket.objects.bulk_update(changed, ["counts"])

    earlier.delete()
    Tally.objects.bulk_create(
        Tally(
            conversation=one,
            bucket_id=buckets[_bucket_key(one)],
            profile_id=one.profile_id if one.arm_id else None,
            counts=packed(counted),
        )
        for one, counted in facts.items()
    )
    _index(facts)
    if any(people) and (running := catalog.experiments.filter(ended_at=None).first()):
        _tally_people(running, {profile for profile in people if profile})
    # One that may yet be left is looked at again when it would count as left.
    settled = [conversation.pk for conversation in conversations if conversation.found_id or conversation.was_left]
    Conversation.objects.filter(pk__in=settled).update(count_after=None)
    Conversation.objects.filter(pk__in=list(transcripts)).exclude(pk__in=settled).update(
        count_after=F("updated_at") + IDLE
    )


def _bucket_key(conversation: Conversation) -> _BucketKey:
    return (
        conversation.origin,
        timezone.localdate(conversation.started_at),
        conversation.strategy,
        conversation.version_id,
    )


def _buckets(catalog: Catalog, keys: set[_BucketKey]) -> dict[_BucketKey, int]:
    names = ("origin", "day", "strategy", "version_id")
    new = (Bucket(catalog=catalog, counts=b"", **dict(zip(names, key, strict=True))) for key in keys)
    Bucket.objects.bulk_create(new, ignore_conflicts=True)
    found = Bucket.objects.filter(catalog=catalog, day__in={day for _, day, _, _ in keys})
    return {
        (origin, day, strategy, version): pk
        for pk, origin, day, strategy, version in found.values_list("pk", "origin", "day", "strategy", "version")
    }


def _gaps(catalog: Catalog, demands: Iterable[Unmet]) -> dict[Unmet, int]:
    by_digest = {_digest(catalog, unmet): unmet for unmet in demands}
    new = (Gap(catalog=catalog, digest=digest, **unmet._asdict()) for digest, unmet in by_digest.items())
    Gap.objects.bulk_create(new, ignore_conflicts=True)
    return {
        by_digest[digest]: pk for digest, pk in Gap.objects.filter(digest__in=by_digest).values_list("digest", "pk")
    }


def _digest(catalog: Catalog, unmet: Unmet) -> str:
    """Digests are stored, so empty parts at the end are left out. Ids tell catalogues apart, and words don't."""
    parts = unmet[: 5 if unmet.alternatives or unmet.others else 3]
    key = (*parts, catalog.pk) if any(parts[2:]) else parts[:2]
    return hashlib.sha256(repr(key).encode()).hexdigest()


def _index(facts: dict[Conversation, Counter[int]]) -> None:
    Mention.objects.filter(conversation__in=facts).delete()
    rows = []
    for conversation, counted in facts.items():
        stored = (
            Conversation._meta.pk.get_db_prep_value(conversation.pk, connection),
            connection.ops.adapt_datetimefield_value(conversation.started_at),
        )
        rows += [(key, *stored) for key in counted if Measure.of(key) in _LEADS_TO_CONVERSATIONS]
    insert(Mention, ("key", "conversation_id", "started_at"), rows)


def _tally_people(experiment: Experiment, profiles: set[int]) -> None:
    earlier = list(Participant.objects.filter(profile_id__in=profiles, arm__experiment=experiment))
    rows = list(
        Conversation.objects.filter(profile__in=profiles, arm__experiment=experiment)
        .values_list("arm", "profile", "profile__external_id")
        .annotate(Count("pk"), Count("found"), length=Avg("found_after", filter=Q(found__isnull=False)))
        .annotate(began=Min("started_at"))
        .order_by("-began")
    )
    # Someone who is not enrolled yet stays where they began, which is their last row.
    arm_of = arms.enrol(experiment, {person: arm for arm, _, person, *_ in rows})
    now = []
    for arm, profile, external_id, count, successes, turns, _ in rows:
        if arm != arm_of[external_id]:
            continue  # what they did as a guest, before they signed in
        rate, turn_sums = successes / count, [1, turns, turns**2] if successes else [0, 0, 0]
        now.append(Participant(arm_id=arm, profile_id=profile, sums=[count, 1, rate, rate**2, *turn_sums]))
    changes: dict[int, np.ndarray] = defaultdict(lambda: np.array(NO_SUMS))
    for sign, people in ((-1, earlier), (1, now)):
        for person in people:
            changes[person.arm_id] += sign * np.array(person.sums)
    for total in ArmTotal.objects.filter(arm__in=changes):
        changes[total.arm_id] += total.sums
    totals = [ArmTotal(arm_id=arm, sums=sums.tolist()) for arm, sums in changes.items()]
    ArmTotal.objects.bulk_create(totals, update_conflicts=True, unique_fields=["arm"], update_fields=["sums"])
    Participant.objects.filter(pk__in=[person.pk for person in earlier]).delete()
    Participant.objects.bulk_create(now)
