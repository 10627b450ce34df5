"""What an import would do. Nothing here writes, so a dry run and the import itself can't disagree."""

from dataclasses import dataclass
from typing import Any

from conversations.catalog import curation
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.checking import revise_items
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.rating_changes import RatingChanges, revise_ratings
from conversations.catalog.importing.sources import Sources
from conversations.catalog.models import Catalog
from conversations.catalog.revising import Revision
from conversations.common.errors import RefusedError

BAD_ROWS_LISTED = 20


@dataclass(frozen=True)
class ImportPlan:
    options: Options
    batch: Batch
    curation: dict[str, Any]
    revision: Revision
    ratings: RatingChanges

    @classmethod
    def of(cls, catalog: Catalog, sources: Sources, options: Options) -> "ImportPlan":
        batch, curated = sources.batch(), curation.checked(sources.curation)
        revision = revise_items(catalog, batch, options, curated.get("edges", {}))
        return cls(options, batch, curated, revision, revise_ratings(catalog, batch, revision))

    def report(self) -> dict[str, Any]:
        """For the job's details, from which the command and the console show it."""
        revision, bad_rows = self.revision, self.batch.bad_rows()
        return {
            "items": revision.counts(set(self.batch.records)),
            "hidden": sum(
                revision.holds(key) and content.availability != "shown" for key, content in revision.after.items()
            ),
            "ratings": self.ratings.counts(),
            "notes": self._notes(),
            "exported_name": self.curation.get("settings", {}).get("name"),
            "bad_row_count": len(bad_rows),
            "bad_rows": list(map(str, bad_rows[:BAD_ROWS_LISTED])),
        }

    def check(self) -> None:
        """Refuses an import that has bad rows which may not be skipped, or no good row."""
        bad_rows = self.batch.bad_rows()
        if bad_rows and not self.options.skip_bad_rows:
            count = "1 row is" if len(bad_rows) == 1 else f"{len(bad_rows):,} rows are"
            raise RefusedError(f"{count} bad, so nothing was imported.")
        if not (self.batch.records or len(self.ratings.rows) or self.ratings.unchanged):
            raise RefusedError(f"Nothing was imported: {'every row is bad' if bad_rows else 'the files have no rows'}.")

    def _notes(self) -> list[str]:
        batch, vocabulary = self.batch, self.revision.vocabulary
        notes = list(batch.notes)
        if placeholders := [name for name, _ in vocabulary.placeholders.most_common() if not name.endswith(": ")]:
            notes.append(f"Placeholders were left out: {'; '.join(placeholders[:10])}.")
        if batch.repeats["items"]:
            notes.append(f"Rows of variants or repeats that were merged into their items: {batch.repeats['items']:,}.")
        if batch.repeats["ratings"]:
            notes.append(f"Ratings that repeat a user and an item, of which one counts: {batch.repeats['ratings']:,}.")
        return notes
