"""The import job: check everything, write it unseen, then switch."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from conversations.catalog import curation
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.checking import RATING_CONTENT, RatingChanges, revise_items, revise_ratings
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.sources import Sources
from conversations.catalog.importing.tables import BadRow
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.revising import Revision
from conversations.catalog.staging import ROWS_PER_TRANSACTION, Stage
from conversations.catalog.tasks import bad_rows_file
from conversations.common.bulk import chunks
from conversations.common.errors import RefusedError
from conversations.common.files import local_path
from conversations.common.spreadsheets import write_csv
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job

BAD_ROWS_LISTED = 20
MOST_TRANSACTIONS = 50
CHECKED = 0.3  # the share of the progress bar that reading and checking take


def run(attempt: Attempt) -> None:
    """The job's arguments are `catalog`, `options`, and either `paths` on this machine or `stored` files."""
    arguments = attempt.job.arguments
    with attempt.writing():
        # Waits for any edit in progress. Later ones see this job and are refused.
        catalog = Catalog.objects.select_for_update(no_key=True).get(pk=arguments["catalog"])
    options, is_first = Options(**arguments["options"]), not catalog.generation
    paths = {slot: Path(path) for slot, path in arguments.get("paths", {}).items()}
    paths |= {slot: local_path(name) for slot, name in arguments.get("stored", {}).items()}

    attempt.report(0, "Reading the files")
    sources = Sources(paths, options, catalog)
    batch, settings = sources.batch(), curation.checked(sources.curation)
    attempt.report(CHECKED / 2, "Checking the rows")
    revision = revise_items(catalog, batch, options, settings.get("edges", {}))
    ratings, changes = revise_ratings(catalog, batch, revision), revision.changes()
    attempt.details |= _report(batch, revision, ratings) | {"exported_name": settings.get("settings", {}).get("name")}
    _judge(attempt, batch, options, has_good_rows=bool(batch.records or len(ratings.rows) or ratings.unchanged))

    written, total = 0, 2 * len(changes) + len(ratings.rows)

    def count(rows: int) -> None:
        nonlocal written
        written += rows
        attempt.report(CHECKED + (1 - CHECKED) * min(written / total, 1), "Storing")

    stage = Stage(catalog, attempt.writing, count)
    if catalog.staging:
        stage.discard()
    with attempt.writing():
        Catalog.objects.filter(pk=catalog.pk).update(staging=True)
    stage.write_items(revision, changes)
    _write_ratings(stage, revision, ratings)
    fields = batch.catalog_fields | {
        "column_roles": catalog.column_roles | batch.catalog_fields.get("column_roles", {})
    }
    if catalog.currency:
        fields.pop("currency", None)
    fields |= {
        name: value for name, value in (("shop_url", options.shop_url), ("currency", options.currency[:5])) if value
    }
    with attempt.finishing():
        stage.switch(**fields)
        curation.apply(catalog, settings, is_first)
    stage.drop_replaced()


def _report(batch: Batch, revision: Revision, ratings: RatingChanges) -> dict[str, Any]:
    notes = list(batch.notes)
    if placeholders := [name for name, _ in revision.vocabulary.placeholders.most_common() if not name.endswith(": ")]:
        notes.append(f"Placeholders were left out: {'; '.join(placeholders[:10])}.")
    if batch.repeats["items"]:
        notes.append(f"Rows of variants or repeats that were merged into their items: {batch.repeats['items']:,}.")
    if batch.repeats["ratings"]:
        notes.append(f"Ratings that repeated a user and an item, of which one counts: {batch.repeats['ratings']:,}.")
    return {
        "items": revision.counts(set(batch.records)),
        "hidden": sum(
            revision.holds(key) and content.availability != "shown" for key, content in revision.after.items()
        ),
        "ratings": ratings.counts(),
        "notes": notes,
    }


def _judge(attempt: Attempt, batch: Batch, options: Options, has_good_rows: bool) -> None:
    bad_rows = batch.bad_rows()
    attempt.details |= {"bad_row_count": len(bad_rows), "bad_rows": list(map(str, bad_rows[:BAD_ROWS_LISTED]))}
    if bad_rows:
        _store_bad_rows(attempt.job, bad_rows)
    if bad_rows and not options.skip_bad_rows:
        count = "1 row is" if len(bad_rows) == 1 else f"{len(bad_rows):,} rows are"
        raise RefusedError(f"{count} bad, so nothing was imported.")
    if not has_good_rows:
        raise RefusedError(f"Nothing was imported: {'every row is bad' if bad_rows else 'the files have no rows'}.")


def _store_bad_rows(job: Job, bad_rows: list[BadRow]) -> None:
    content = io.BytesIO()
    write_csv(content, ["file", "line", "cause", "cells"], ([*row[:3], *row.cells] for row in bad_rows))
    default_storage.delete(bad_rows_file(job))
    default_storage.save(bad_rows_file(job), ContentFile(content.getvalue()))


def _write_ratings(stage: Stage, revision: Revision, changes: RatingChanges) -> None:
    if changes.rows.empty:
        return
    catalog, rows = stage.catalog, changes.rows
    profiles = Profile.objects.filter(catalog=catalog).values_list("external_id", "pk")
    known = dict(profiles)
    for users in chunks(user for user in rows["user"].unique() if user not in known):
        with stage.transaction():
            # A visitor's rating may create one of these profiles at any moment.
            new = (Profile(catalog=catalog, since=stage.generation, external_id=user) for user in users)
            Profile.objects.bulk_create(new, ignore_conflicts=True)
    rows = rows.assign(user=rows["user"].map(dict(profiles.all())), item=rows["item"].map(revision.item_ids))
    columns = ("since", "profile_id", "item_id", "value", "reaction", "timestamp")
    # A transaction rewrites much of the index of items, so their number is capped to keep the time linear.
    size = max(ROWS_PER_TRANSACTION, len(rows) // MOST_TRANSACTIONS)
    # In the order of the unique index, which then only grows at its end.
    stage.write(Rating, columns, _rating_rows(rows.sort_values(["user", "item"]), stage.generation, size), size)
    stage.replaces(Rating, rows["replaces"].dropna().astype(int).tolist())


def _rating_rows(rows: pd.DataFrame, generation: int, size: int) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(rows), size):
        part = rows.iloc[start : start + size].sort_values("item", kind="stable").astype({"timestamp": "Int64"})
        columns = part[["user", "item", *RATING_CONTENT]].to_numpy(object, na_value=None).T  # type: ignore[arg-type]
        yield from zip([generation] * len(part), *columns, strict=True)
