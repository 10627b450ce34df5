"""Which model version serves, and which are kept."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.common.commands import alone
from conversations.common.errors import ConflictError, RefusedError
from conversations.common.files import delete_folder, drop_orphaned_copies, folders_in
from conversations.jobs.models import ACTIVE, Job
from conversations.training import files
from conversations.training.models import ModelVersion

logger = logging.getLogger(__name__)

VERSIONS_KEPT = 5
KEPT_FOR_CONVERSATIONS = 3  # further versions, those whose open conversations were used last
DELETING_FILES = "model-files"  # the lock that a backup holds, so that no file goes while it is being copied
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
        files.check_all(version)
    except files.DamagedModelError as error:
        report_damage(version, error)
        raise RefusedError(f"Version {version.number} can't serve. {error}") from error
    switch_to(version)


@transaction.atomic
def switch_to(version: ModelVersion) -> None:
    version.catalog.change()  # first, so that two switches take turns
    if version.catalog.versions.filter(pk=version.pk, pruned=True).exists():
        raise RefusedError(f"Version {version.number} can't serve: its files were pruned.")
    version.catalog.versions.filter(active=True).update(active=False)
    version.active, version.activated_at, version.damage = True, timezone.now(), ""
    logger.info("Version %s of %s is now active", version.number, version.catalog.slug)
    version.save(update_fields=["active", "activated_at", "damage"])


@transaction.atomic
def report_damage(version: ModelVersion, error: files.DamagedModelError) -> None:
    """If it was serving, the last good version takes over. The admin's pages say so."""
    logger.error("Version %s of %s can't be loaded. %s", version.number, version.catalog.slug, error)
    version.catalog.change()
    version.catalog.versions.filter(pk=version.pk).update(damage=str(error), active=False)
    _fall_back(version.catalog)


def recheck_damaged(catalog: Catalog) -> None:
    """Versions whose files are whole again can serve again."""
    for version in catalog.versions.filter(pruned=False).exclude(damage=""):
        with suppress(files.DamagedModelError):
            files.check_all(version)
            catalog.versions.filter(pk=version.pk).update(damage="")
    _fall_back(catalog)


def _fall_back(catalog: Catalog) -> None:
    good = catalog.versions.filter(activated_at__isnull=False, pruned=False, damage="").order_by("-activated_at")
    if not catalog.versions.filter(active=True).exists() and (last_good := good.first()):
        switch_to(last_good)


def folder_for(catalog: Catalog, job: Job) -> str:
    return f"{catalog.folder}/models/{job.pk}-{job.attempt}"


def prune(catalog: Catalog) -> None:
    """Deletes the files of old versions, and any that a failed training left."""
    kept = catalog.versions.filter(pruned=False)
    if unneeded := _unneeded(catalog):
        with transaction.atomic():
            catalog.change()  # takes turns with a switch, and moves open conversations on
            kept.filter(pk__in=unneeded, active=False).update(pruned=True)

    with alone(DELETING_FILES, wait=False) as may_delete:
        if not may_delete:
            return  # the next pruning deletes them
        # In this order, a training that ends meanwhile is seen either as a job or as a version.
        stored = folders_in(f"{catalog.folder}/models")
        in_use = {folder_for(catalog, job) for job in Job.objects.filter(subject=catalog.subject, status__in=ACTIVE)}
        for folder in stored - in_use - set(kept.values_list("folder", flat=True)):
            delete_folder(folder)
    drop_orphaned_copies()


def _unneeded(catalog: Catalog) -> set[int]:
    kept = catalog.versions.filter(pruned=False).values_list("pk", flat=True)
    old = set(kept[VERSIONS_KEPT:])
    old -= set(kept.filter(activated_at__isnull=False).order_by("-activated_at")[:2])
    old -= set(kept.filter(arms__isnull=False, arms__experiment__ended_at=None))
    in_conversations = (
        kept.filter(pk__in=old, conversations__updated_at__gt=timezone.now() - OPEN_FOR, conversations__found=None)
        .alias(used_at=Max("conversations__updated_at"))
        .order_by("-used_at")
    )
    return old - set(in_conversations[:KEPT_FOR_CONVERSATIONS])


def clean_up(job: Job) -> None:
    if catalog := Catalog.objects.filter(pk=job.arguments["catalog"]).first():
        prune(catalog)
    else:  # it was deleted during the training, which may have saved files since
        delete_folder(Catalog(pk=job.arguments["catalog"]).folder)
