"""Tells an import that is queued or running what people have done since, so that its file doesn't undo it."""

from collections.abc import Iterable
from enum import StrEnum

from conversations.catalog.models import Catalog
from conversations.catalog.tasks import active_import
from conversations.jobs.models import Job, Notice

Pair = tuple[int, int]  # the primary keys of a profile and an item


class Change(StrEnum):
    DECIDED = "decided"  # a rating was written or deleted
    TAKEN_BACK = "taken back"  # a reaction gave way to what it had replaced


_DEPARTED = "departed"


def tell_of_ratings(catalog: Catalog, change: Change, pairs: Iterable[Pair]) -> None:
    _tell(catalog, change, list(pairs))


def tell_of_departure(catalog: Catalog, person: str, heir: str | None = None) -> None:
    """The person was erased, or was a guest whose history has gone to `heir`. Both are external ids."""
    _tell(catalog, _DEPARTED, [person, heir])


def changed_ratings(job: Job) -> dict[Pair, Change]:
    """The last change to each pair."""
    told = job.notices.filter(kind__in=list(Change)).order_by("pk").values_list("kind", "content")
    return {(profile, item): Change(kind) for kind, pairs in told for profile, item in pairs}


def departures(job: Job) -> dict[str, str | None]:
    """The people who have gone, each with their heir or None."""
    return dict(job.notices.filter(kind=_DEPARTED).order_by("pk").values_list("content", flat=True))


def _tell(catalog: Catalog, kind: str, content: list) -> None:
    if content and (job_id := active_import(catalog).values_list("pk", flat=True).first()):
        Notice.objects.create(job_id=job_id, kind=kind, content=content)
