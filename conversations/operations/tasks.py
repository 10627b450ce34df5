"""Housekeeping, run by Celery beat."""

import logging
from collections.abc import Container
from datetime import timedelta
from typing import Any

from celery import signals
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from conversations.accounts.models import User
from conversations.catalog.models import Catalog, Profile
from conversations.catalog.tasks import IMPORT, bad_rows_file
from conversations.common.bulk import chunks, taking_turns
from conversations.common.errors import RefusedError
from conversations.common.files import reading_storage
from conversations.console.models import Upload
from conversations.dialogue.models import Conversation, Origin
from conversations.jobs.heartbeat import Heartbeat
from conversations.jobs.models import Job
from conversations.operations import broker, forgetting, upkeep
from conversations.training import files, versions
from rfcr_site.celery import app

logger = logging.getLogger(__name__)

UPLOADS_KEPT = timedelta(days=7)


@app.task
def expire_old_data() -> None:
    """Guests' ratings stay, since they train the model, and so do the dashboard's counts."""
    now, members = timezone.now(), User.objects.values("visitor")
    guests = Profile.objects.exclude(source="").exclude(external_id__in=members)
    old = Conversation.objects.filter(updated_at__lt=now - timedelta(settings.RFCR_GUEST_DAYS))
    trials_by_guests = Q(origin=Origin.TRIAL) & ~Q(visitor__in=members)
    _delete(old.filter(Q(origin=Origin.REAL, profile__in=guests) | trials_by_guests))
    for catalog in Catalog.objects.all():
        _delete_unless_in_models(catalog, guests.filter(catalog=catalog, ratings=None, conversations=None))

    for upload in Upload.objects.filter(created_at__lt=now - UPLOADS_KEPT):
        upload.discard()
    for job in Job.objects.filter(kind=IMPORT.name, finished_at__lt=now - UPLOADS_KEPT, details__bad_row_count__gt=0):
        default_storage.delete(bad_rows_file(job))
    SessionStore.clear_expired()


def _delete_unless_in_models(catalog: Catalog, profiles: QuerySet[Profile]) -> None:
    """An empty profile stays while a model names it. Otherwise expiry would pass for erasure, and force trainings."""
    if not profiles.exists():
        return
    try:
        named = [forgetting.people_in(version) for version in catalog.versions.filter(pruned=False, damage="")]
    except (RefusedError, files.DamagedModelError) as error:
        logger.warning("The empty profiles of %s were not deleted this time. %s", catalog.slug, error)
    else:
        _delete(profiles, but_for={pk for people in named for pk in people.tolist()})


def _delete(rows: QuerySet[Any], but_for: Container[int] = ()) -> None:
    for ids in chunks([pk for pk in rows.order_by().values_list("pk", flat=True) if pk not in but_for], 500):
        with taking_turns(transaction.atomic):
            rows.filter(pk__in=ids).delete()


@app.task
def prune_models() -> None:
    for catalog in Catalog.objects.all():
        try:
            with reading_storage():
                versions.recheck_damaged(catalog)
                forgetting.forget_erased(catalog)
                versions.prune(catalog)
        except (RefusedError, Catalog.DoesNotExist) as error:
            logger.warning("The models of %s were not pruned this time. %s", catalog.slug, error)


@signals.beat_init.connect
def start_trimming_broker(**_: Any) -> None:
    """This is no task, since messages pile up also while no worker takes any."""
    Heartbeat(broker.trim, every=20).start()


signals.beat_init.connect(upkeep.show_that_beat_lives)
signals.worker_ready.connect(upkeep.start_dropping_copies)
