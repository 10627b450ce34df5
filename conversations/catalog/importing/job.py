"""The import job: check everything, write it unseen, then switch."""

import io
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from conversations.catalog import curation, editing, locks
from conversations.catalog.importing.doubts import doubt_about
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.plan import ImportPlan
from conversations.catalog.importing.rating_changes import write_ratings
from conversations.catalog.importing.settling import pass_to_heirs, settle_contests
from conversations.catalog.importing.sources import Sources
from conversations.catalog.importing.tables import BadRow, write_bad_rows
from conversations.catalog.models import Catalog
from conversations.catalog.staging import Staging
from conversations.catalog.tasks import bad_rows_file
from conversations.common.errors import RefusedError
from conversations.common.files import local_path
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job

CHECKED = 0.3  # the share of the progress bar that reading and checking take


def run(attempt: Attempt) -> None:
    """The job's arguments are `catalog`, `options`, and either `paths` on this machine or `stored` files.

    A `guarded` import is held if it is implausible, or if whoever fetched its file had a `doubt` about that.
    """
    arguments = attempt.job.arguments
    with attempt.writing():
        # Waits for any edit in progress. Later ones see this job and are refused.
        catalog = Catalog.objects.select_for_update(no_key=True).get(pk=arguments["catalog"])
    with attempt.writing():
        # Waits for any rating in progress. Later ones see this job and leave it a notice.
        locks.stop_ratings(catalog)
    options, is_first = Options(**arguments["options"]), not catalog.generation
    paths = {slot: Path(path) for slot, path in arguments.get("paths", {}).items()}
    paths |= {slot: local_path(name) for slot, name in arguments.get("stored", {}).items()}

    attempt.report(0, "Reading the files")
    plan = ImportPlan.of(catalog, Sources(paths, options, catalog), options)
    batch, revision, ratings, changes = plan.batch, plan.revision, plan.ratings, plan.revision.changes()
    attempt.details |= plan.report()
    if bad_rows := batch.bad_rows():
        _store_bad_rows(attempt.job, bad_rows)
    plan.check()
    if arguments.get("guarded") and (doubt := doubt_about(plan) or arguments["doubt"]):
        attempt.details["held"] = True
        raise RefusedError(doubt)

    written, total = 0, 2 * len(changes) + len(ratings)

    def count(rows: int) -> None:
        nonlocal written
        written += rows
        attempt.report(CHECKED + (1 - CHECKED) * min(written / total, 1), "Storing")

    staging = Staging(catalog, attempt.writing, count)
    if catalog.staging:
        staging.discard()
    with attempt.writing():
        Catalog.objects.filter(pk=catalog.pk).update(staging=True)
    staging.write_items(revision, changes)
    keys = write_ratings(attempt.job, staging, revision, ratings)
    fields = batch.catalog_fields | {
        "column_roles": catalog.column_roles | batch.catalog_fields.get("column_roles", {})
    }
    if catalog.currency:
        fields.pop("currency", None)
    fields |= {
        name: value for name, value in (("shop_url", options.shop_url), ("currency", options.currency[:5])) if value
    }
    with attempt.finishing():
        locks.stop_ratings(catalog)
        if keys:
            settle_contests(attempt.job, staging, ratings, keys)
        staging.switch(**fields)
        pass_to_heirs(attempt.job, catalog, revision, ratings)
        attempt.job.notices.all().delete()
        curation.apply(catalog, plan.curation, is_first)
    staging.drop_replaced()


def clean_up(job: Job) -> None:
    """After an import that failed or was cancelled."""
    job.notices.all().delete()
    editing.discard_unfinished_import(job)


def _store_bad_rows(job: Job, bad_rows: list[BadRow]) -> None:
    content = io.BytesIO()
    write_bad_rows(content, bad_rows)
    default_storage.delete(bad_rows_file(job))
    default_storage.save(bad_rows_file(job), ContentFile(content.getvalue()))
