"""Runs one job, in a worker or in a command."""

import errno
import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from conversations.common.errors import DELETED_MEANWHILE, REFUSALS, is_from_bucket
from conversations.jobs.attempt import Attempt, StoppedError, Watcher
from conversations.jobs.heartbeat import Heartbeat
from conversations.jobs.kinds import kind_named
from conversations.jobs.models import Job, Status
from conversations.jobs.signals import job_done
from rfcr_site.logs import summary_of

logger = logging.getLogger(__name__)

DISK_FULL = "The disk is full. Free some space and try again."
_USUAL_THRESHOLD = gc.get_threshold()[0]


def claim(job_id: int) -> Job | None:
    """Of all the workers that get a job's message, one wins this update."""
    claimed = Job.objects.filter(pk=job_id, status=Status.QUEUED).update(
        status=Status.RUNNING, attempt=F("attempt") + 1, touched_at=timezone.now()
    )
    return Job.objects.get(pk=job_id) if claimed else None


def run(job: Job, watcher: Watcher | None = None) -> None:
    attempt = Attempt(job, watcher)
    heartbeat = Heartbeat(lambda: attempt.row.update(touched_at=timezone.now()))
    heartbeat.start()
    logger.info("Started %s on %s", job, job.subject)
    try:
        with _seldom_collecting():
            import_string(kind_named(job.kind).handler)(attempt)
        logger.info("Finished %s", job)
        job_done.send_robust(Job, job=job)
    except StoppedError:
        if _was_deleted(job):
            _clean_up(job)
        end(attempt.row, Status.CANCELLED)
    except KeyboardInterrupt:
        end(attempt.row, Status.CANCELLED)
        raise
    except Exception as error:
        if _lost_the_database(error) and job.attempt < job.attempts_allowed:
            # Left as running with no heartbeat, it is retried like the job of a dead worker.
            logger.warning("%s lost its database: %s", job, error)
        elif _was_deleted(job):
            _clean_up(job)
        else:
            end(attempt.row, Status.FAILED, error=_in_plain_words(error), details=attempt.details)
    finally:
        heartbeat.stop()


def end(rows: QuerySet[Job], status: Status, **fields: object) -> None:
    """Ends jobs that did not finish, unless something else changes them first."""
    for job in list(rows):
        ended = rows.filter(pk=job.pk).update(status=status, note="", finished_at=timezone.now(), **fields)
        if ended:
            logger.info("%s ended as %s. %s", job, status, fields.get("error", ""))
            _clean_up(job)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A job makes millions of objects and hardly any cycles, and the collector would walk them over and over."""
    gc.set_threshold(100 * _USUAL_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(_USUAL_THRESHOLD)


def _clean_up(job: Job) -> None:
    if clean_up := kind_named(job.kind).clean_up:
        try:
            import_string(clean_up)(job)
        except Exception as error:  # the storage may be away, and housekeeping will come by later
            logger.warning("The files of %s could not be deleted: %s", job, error)


def _was_deleted(job: Job) -> bool:
    """A job is deleted with its catalogue. Unlike a read, an update waits for a deletion that is under way."""
    return not Job.objects.filter(pk=job.pk).update(kind=job.kind)


def _lost_the_database(error: Exception) -> bool:
    if isinstance(error, OperationalError | InterfaceError) and connection.vendor != "sqlite":
        connection.close()
        return True
    return False


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, REFUSALS):
        return str(error)
    if isinstance(error, ObjectDoesNotExist):
        return DELETED_MEANWHILE
    if is_from_bucket(error):
        return f"The storage can't be used: {error}"
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "disk is full" in str(error):
        return DISK_FULL
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in ("out of memory", "allocate memory")):
        return "The machine ran out of memory. Use less data or fewer dimensions, or a larger machine."
    logger.error("A job failed", exc_info=error)
    return f"Something unexpected went wrong ({summary_of(error)}). The log has the details."
