"""What an import would do. Nothing here writes, so a dry run and the import itself can't disagree."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from conversations.catalog import curation
from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.checking import revise_items
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.rating_changes import RatingChanges, revise_ratings
from conversations.catalog.importing.shops.products import PERIOD, Product, lowest
from conversations.catalog.importing.sources import Sources
from conversations.catalog.models import Availability, Catalog
from conversations.catalog.revising import Revision
from conversations.common.errors import RefusedError

BAD_ROWS_LISTED = 20
_NOT_HIDDEN = (Availability.SHOWN, Availability.DELETED)
_WHY_HIDDEN = {
    Availability.MISSING: "the file lacks them",
    Availability.SOLD_OUT: "they are sold out",
    Availability.HIDDEN: "the file says so",
}


@dataclass(frozen=True)
class ImportPlan:
    options: Options
    batch: Batch
    curation: dict[str, Any]
    revision: Revision
    ratings: RatingChanges
    begun_at: float

    @classmethod
    def of(cls, catalog: Catalog, sources: Sources, options: Options) -> "ImportPlan":
        begun_at = time.time()
        batch, curated = sources.batch(), curation.checked(sources.curation)
        batch.is_export = bool(curated)
        revision = revise_items(catalog, batch, options, curated)
        for part, field in (("products", "shop_facts"), ("passages", "passages")):
            for key in curated.get(part, {}).keys() & batch.named:
                revision.after[key] = revision.after[key]._replace(**{field: curated[part][key]})
        curated |= {"deleted_facets": revision.deleted_facets(), "refiled": revision.refiled}
        return cls(options, batch, curated, revision, revise_ratings(catalog, batch, revision), begun_at)

    def report(self) -> dict[str, Any]:
        """For the job's details, from which the command and the console show it."""
        revision, bad_rows = self.revision, self.batch.bad_rows()
        return {
            "items": revision.counts(self.batch.named),
            "hidden": sum(content.availability not in _NOT_HIDDEN for content in revision.after.values()),
            "ratings": self.ratings.counts(),
            "notes": self._notes(),
            "prices_change_at": self._next_price_change(),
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
        if not (self.batch.named or len(self.ratings) or self.ratings.unchanged):
            raise RefusedError(f"Nothing was imported: {'every row is bad' if bad_rows else 'the files have no rows'}.")

    def _next_price_change(self) -> float | None:
        """When a sale next starts or ends. One may have done so while the files were read."""
        dated = (content for content in self.revision.after.values() if PERIOD in content.shop_facts)
        return lowest(Product.of(content).next_price_change(self.begun_at) for content in dated)

    def _missing_and_hidden(self) -> Iterator[str]:
        """Items added last come first, since one that was added by hand is the likeliest to be missed."""
        revision, in_file = self.revision, self.batch.ids_in_file
        shown = (key for key, content in revision.before.items() if content.availability == Availability.SHOWN)
        gone = (
            key
            for key in shown
            if revision.after[key].availability != Availability.SHOWN or (in_file is not None and key not in in_file)
        )
        titles: dict[str, list[str]] = defaultdict(list)
        for key in sorted(gone, key=revision.item_ids.__getitem__, reverse=True):
            titles[revision.after[key].availability].append(revision.after[key].title)
        if lacking := titles[Availability.SHOWN]:
            yield f"Items missing from the file, which stay as they were ({len(lacking):,}): {listed(lacking)}."
        for availability, reason in _WHY_HIDDEN.items():
            if hidden := titles[availability]:
                yield f"Items now hidden because {reason} ({len(hidden):,}): {listed(hidden)}."

    def _notes(self) -> list[str]:
        batch, vocabulary = self.batch, self.revision.vocabulary
        notes = [*batch.notes, *self._missing_and_hidden()]
        if placeholders := [name for name, _ in vocabulary.placeholders.most_common() if not name.endswith(": ")]:
            notes.append(f"Placeholders were left out: {'; '.join(placeholders[:10])}.")
        if batch.repeats["items"]:
            notes.append(f"Rows of variants or repeats that were merged into their items: {batch.repeats['items']:,}.")
        if batch.repeats["ratings"]:
            notes.append(f"Ratings that repeat a user and an item, of which one counts: {batch.repeats['ratings']:,}.")
        return notes
