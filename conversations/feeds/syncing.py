"""Fetches the sources that are due, and hands changed files to the importer."""

import hashlib
import logging
import os
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.catalog.tasks import IMPORT, active_import
from conversations.common.errors import REFUSALS, ConflictError
from conversations.common.files import delete_folder, store
from conversations.feeds.models import Source
from conversations.jobs import queue
from conversations.jobs.models import Job, Status

logger = logging.getLogger(__name__)

_HABITS = ("encoding", "decimal", "dates")  # what an earlier import settled, beside the columns' roles
_CUT_SHORT = "It stops in the middle of a line, unlike the last file, so it may be cut short."


def fetch_due() -> None:
    for source in Source.objects.filter(due_at__lte=timezone.now()).select_related("catalog"):
        if active_import(source.catalog).exists():
            continue
        # Of all the workers that find it due, one wins. If that one dies, the source falls due again.
        lease = timezone.now() + timedelta(seconds=2 * settings.RFCR_FETCH_SECONDS)
        if Source.objects.filter(pk=source.pk, due_at=source.due_at).update(due_at=lease, tried_at=None):
            _fetch(source, Source.objects.filter(pk=source.pk, due_at=lease))


def accept(source: Source, job: int) -> None:
    """Imports the very file that was held, in the job that the admin read about."""
    with transaction.atomic():
        source = Source.objects.select_for_update().get(pk=source.pk)
        if not (source.job and source.is_held and source.job.pk == job and source.tried_at):
            raise ConflictError("That file is no longer waiting. Look at the latest fetch.")
        source.job = _queue_import(source, source.job.arguments | {"guarded": False})
        source.save(update_fields=["job"])


def stop(source: Source) -> None:
    if source.job:
        queue.cancel(source.job)
    source.delete()
    delete_folder(source.folder)


def after_import(job: Job, **_: Any) -> None:
    for source in Source.objects.filter(job=job):
        delete_folder(job.arguments["folder"])
        Source.objects.filter(pk=source.pk, job=job).update(**job.arguments["marks"])


def _fetch(source: Source, row: QuerySet[Source]) -> None:
    """`row` is empty once an admin has stepped in, and the outcome is then dropped."""
    from conversations.catalog.importing.fetching import fetched  # web processes start faster without it

    def end(**outcome: Any) -> None:
        now = timezone.now()
        row.update(
            tried_at=now, due_at=now + timedelta(hours=source.hours), **{"job": None, "fetch_error": ""} | outcome
        )

    try:
        with fetched(source.address) as path:
            marks = _marks_of(path)
            arguments = None if marks["digest"] == source.digest else _stored(source, path, marks)
        with transaction.atomic():
            if not arguments:
                end(**marks)
            elif row.select_for_update().first():
                end(job=_queue_import(source, arguments))
    except ConflictError:
        row.update(due_at=timezone.now())
    except Exception as error:  # whatever it is, the admin must hear of it, and other sources must have their turn
        cause = str(error) if isinstance(error, REFUSALS) else f"Something went wrong ({type(error).__name__})."
        logger.warning("The source of %s was not fetched. %s", source.catalog.slug, cause)
        end(fetch_error=cause)


def _marks_of(path: Path) -> dict[str, Any]:
    """What the source remembers of a file, once the catalogue matches it."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(-1, os.SEEK_END)
        return {"digest": digest, "ends_line": file.read() in b"\r\n", "fresh_at": timezone.now().isoformat()}


def _stored(source: Source, path: Path, marks: dict[str, Any]) -> dict[str, Any]:
    """Puts the file where any worker finds it, in place of a held one. Returns its import's arguments."""
    from conversations.catalog.importing import xml_feeds
    from conversations.catalog.importing.options import FileKind, Options

    delete_folder(source.folder)
    folder = f"{source.folder}/{uuid4().hex}"
    with path.open("rb") as file:
        is_xml = xml_feeds.is_xml(file.read(1000))  # which shows by itself whether it is whole
        file.seek(0)
        store(f"{folder}/{path.name}", file)
    last = Job.objects.filter(kind=IMPORT.name, subject=source.catalog.subject, status=Status.DONE).first()
    habits = {name: last.arguments["options"].get(name, "") for name in _HABITS} if last else {}
    options = Options(
        skip_bad_rows=True, hide_missing=source.hide_missing, hide_sold_out=source.hide_sold_out, **habits
    )
    return {
        "catalog": source.catalog_id,
        "stored": {FileKind.ITEMS.value: f"{folder}/{path.name}"},
        "options": asdict(options),
        "files": f"the file from {source}",
        "guarded": True,
        "doubt": _CUT_SHORT if source.ends_line and not (marks["ends_line"] or is_xml) else "",
        "folder": folder,
        "marks": marks,
    }


def _queue_import(source: Source, arguments: dict[str, Any]) -> Job:
    job, is_new = queue.enqueue(IMPORT, source.catalog.subject, **arguments)
    if not is_new:
        raise ConflictError("Another import of this catalogue is under way. Try again when it has ended.")
    return job
