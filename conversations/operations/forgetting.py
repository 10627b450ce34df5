"""Takes erased people out of every model file within RFCR_ERASE_DAYS.

A version's files never change, so a version that holds such a person is replaced by training, and then pruned.
"""

import logging
from datetime import datetime, timedelta

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.catalog.models import Catalog, Profile
from conversations.common.bulk import fetch
from conversations.common.files import delete_folder, folders_in
from conversations.experiments.arms import end
from conversations.experiments.tasks import cancel_evaluation
from conversations.jobs.models import Job
from conversations.training import files, versions
from conversations.training.id_index import IdIndex
from conversations.training.learned import Learned
from conversations.training.models import ModelVersion
from conversations.training.tasks import TRAIN, queue_training
from engine.arrays import Indices

logger = logging.getLogger(__name__)

# As shares of the time allowed. Waiting lets one training serve many erasures, or a scheduled one do the work.
# The time left at the end covers the gaps between rounds of housekeeping, and other machines' copies.
RETRAIN_AFTER, RETRY_AFTER, DELETE_AFTER = 0.5, 0.1, 0.85


def forget_erased(catalog: Catalog) -> None:
    _notice_erasures(catalog)
    kept = catalog.versions.filter(pruned=False)
    due = kept.filter(erasure_seen_at__lt=_ago(DELETE_AFTER))
    successor = kept.filter(erasure_seen_at=None, finite=True, damage="").order_by("-active", "-number").first()
    if serving := versions_to_replace().filter(catalog=catalog).first():
        trainings = Job.objects.filter(kind=TRAIN.name, subject=catalog.subject)
        if not trainings.filter(created_at__gt=serving.erasure_seen_at).exists():
            due = due.exclude(pk=serving.pk)  # the site was off meanwhile, so training gets its chance first
        if not trainings.filter(created_at__gt=_ago(RETRY_AFTER)).exists():
            queue_training(catalog)
    if due_ids := list(due.values_list("pk", flat=True)):
        _retire(catalog, due_ids, successor)
    _drop_evaluation_data(catalog)


def versions_to_replace() -> QuerySet[ModelVersion]:
    """The active versions that have held an erased person for so long that it is time to retrain."""
    return ModelVersion.objects.filter(active=True, erasure_seen_at__lt=_ago(RETRAIN_AFTER)).select_related("catalog")


def deadline_of(version: ModelVersion) -> datetime | None:
    return version.erasure_seen_at and version.erasure_seen_at + timedelta(DELETE_AFTER * settings.RFCR_ERASE_DAYS)


def people_in(version: ModelVersion) -> Indices:
    """The profiles from whose ratings, answers or requests it learned about items."""
    return np.union1d(files.load(version, IdIndex).profile_ids, files.load(version, Learned).profile_ids)


def _ago(share: float) -> datetime:
    return timezone.now() - timedelta(share * settings.RFCR_ERASE_DAYS)


def _notice_erasures(catalog: Catalog) -> None:
    # Versions are read before people, or someone who came just in time for the newest would seem erased.
    if not (unmarked := list(catalog.versions.filter(pruned=False, erasure_seen_at=None))):
        return
    people = Profile.objects.filter(catalog=catalog).values_list("pk")
    present = np.fromiter((pk for rows in fetch(people) for (pk,) in rows), np.int64)
    for version in unmarked:
        try:
            holds_erased = not np.isin(people_in(version), present).all()
        except files.DamagedModelError as error:
            versions.report_damage(version, error)
            holds_erased = True  # there is no telling whom its other files hold
        if holds_erased:
            catalog.versions.filter(pk=version.pk).update(erasure_seen_at=timezone.now())


@transaction.atomic
def _retire(catalog: Catalog, version_ids: list[int], successor: ModelVersion | None) -> None:
    """Marks the versions as pruned. The successor takes over from an active one, even if it was held back."""
    catalog.change()
    retired = catalog.versions.filter(pk__in=version_ids)
    if successor and retired.filter(active=True).exists():
        versions.switch_to(successor)
    retired.update(pruned=True, active=False)
    logger.info("%s versions of %s held erased people, and were pruned", len(version_ids), catalog.slug)
    for experiment in catalog.experiments.filter(ended_at=None, arms__version__in=version_ids).distinct():
        arms = experiment.arms.all()
        # Two strategies on one version can go on being compared on another. Two versions can't.
        shares_a_version = len({arm.version_id for arm in arms}) == 1
        if successor and shares_a_version and all(arm.strategy in successor.strategies for arm in arms):
            arms.update(version=successor)
        else:
            end(experiment)


def _drop_evaluation_data(catalog: Catalog) -> None:
    """An evaluation's frozen ratings name nobody, so none are kept for longer than an erased person's may be."""
    stored = folders_in(f"{catalog.folder}/evaluations")
    for evaluation in catalog.evaluations.all():
        if evaluation.folder in stored:
            is_overdue = evaluation.created_at < _ago(DELETE_AFTER)
            if is_overdue:
                cancel_evaluation(evaluation)
            if is_overdue or not any(job.is_active for job in evaluation.jobs()):
                delete_folder(evaluation.folder)
