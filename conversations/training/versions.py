"""Which model version serves, and which are kept."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.common.errors import ConflictError, RefusedError
from conversations.common.files import delete_folder
from conversations.jobs.models import ACTIVE, Job
from conversations.training import files
from conversations.training.models import ModelVersion

logger = logging.getLogger(__name__)

VERSIONS_KEPT = 5
OPEN_FOR = timedelta(days=30)  # a conversation left for longer carries on with the active version


def active(catalog: Catalog) -> ModelVersion:
    if version := catalog.versions.filter(active=True).first():
        return version
    raise ConflictError(
        f"{catalog} has no trained model yet. An admin can press Retrain, or run the command: train {catalog.slug}"
    )


def default_strategy(catalog: Catalog, version: ModelVersion) -> str:
    """After a rollback, the catalogue's default may be one that the version was not trained for."""
    return catalog.strategy if catalog.strategy in version.strategies else str(version.strategies[0])


def activate(version: ModelVersion) -> None:
    """Also rolls back."""
    if version.pruned or not version.finite:
        raise RefusedError(f"Version {version.number} can't serve: {version.held_back or 'its files were pruned.'}")
    try:
        for name in version.checksums:
            files.check(version, name)
    except files.DamagedModelError as error:
        report_damage(version, error)
        raise RefusedError(f"Version {version.number} can't serve. {error}") from error
    switch_to(version)


@transaction.atomic
def switch_to(version: ModelVersion) -> None:
    version.catalog.change()  # first, so that two switches take turns
    version.catalog.versions.filter(active=True).update(active=False)
    version.active, version.activated_at, version.damage = True, timezone.now(), ""
    logger.info("Version %s of %s is now active", version.number, version.catalog.slug)
    version.save(update_fields=["active", "activated_at", "damage"])


@transaction.atomic
def report_damage(version: ModelVersion, error: files.DamagedModelError) -> None:
    """If it was serving, the last good version takes over. The admin's pages say so."""
    logger.error("Version %s of %s can't be loaded. %s", version.number, version.catalog.slug, error)
    version.catalog.change()
    versions = version.catalog.versions
    versions.filter(pk=version.pk).update(damage=str(error), active=False)
    good = versions.filter(activated_at__isnull=False, pruned=False, damage="").order_by("-activated_at")
    if not versions.filter(active=True).exists() and (last_good := good.first()):
        switch_to(last_good)


def folder_for(catalog: Catalog, job: Job) -> str:
    return f"{catalog.folder}/models/{job.pk}-{job.attempt}"


def prune(catalog: Catalog) -> None:
    """Deletes the files of old versions, and any that a failed training left."""
    kept = catalog.versions.filter(pruned=False)
    last_to_serve = kept.filter(activated_at__isnull=False).order_by("-activated_at")[:2]
    in_conversations = kept.filter(conversations__updated_at__gt=timezone.now() - OPEN_FOR, conversations__found=None)
    in_experiments = kept.filter(arms__isnull=False, arms__experiment__ended_at=None)
    needed = {
        version.pk
        for group in (kept[:VERSIONS_KEPT], last_to_serve, in_conversations.distinct(), in_experiments)
        for version in group
    }
    kept.exclude(pk__in=needed).exclude(active=True).update(pruned=True)

    with suppress(FileNotFoundError):
        # In this order, a training that ends meanwhile is seen either as a job or as a version.
        names, _ = default_storage.listdir(f"{catalog.folder}/models")
        in_use = {folder_for(catalog, job) for job in Job.objects.filter(subject=catalog.subject, status__in=ACTIVE)}
        in_use |= set(kept.values_list("folder", flat=True))
        for folder in {f"{catalog.folder}/models/{name}" for name in names} - in_use:
            delete_folder(folder)


def clean_up(job: Job) -> None:
    for catalog in Catalog.objects.filter(pk=job.arguments["catalog"]):
        prune(catalog)
