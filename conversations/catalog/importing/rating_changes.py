"""Works out which ratings an import changes, and stages them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from conversations.catalog import notices
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.checking import known_by_title, of_known_items
from conversations.catalog.importing.tables import per_value
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.ratings import Precedence
from conversations.catalog.revising import Revision
from conversations.catalog.staging import ROWS_PER_TRANSACTION, Row, Staging
from conversations.catalog.text import spelling_key
from conversations.common.bulk import chunks, fetch
from conversations.jobs.models import Job

RATING_CONTENT = ["value", "reaction", "timestamp"]
MOST_TRANSACTIONS = 50


@dataclass(frozen=True)
class RatingChanges:
    rows: pd.DataFrame  # user and item by external id, RATING_CONTENT, and `replaces`: an old rating's id, or NaN
    unchanged: int

    def counts(self) -> dict[str, int]:
        changed = int(self.rows["replaces"].count())
        return {"added": len(self.rows) - changed, "changed": changed, "unchanged": self.unchanged}


def revise_ratings(catalog: Catalog, batch: Batch, revision: Revision) -> RatingChanges:
    if not batch.ratings:
        return RatingChanges(pd.DataFrame(columns=["user", "item", *RATING_CONTENT, "replaces"]), 0)
    table, given = batch.ratings
    given = of_known_items(table, given.assign(item=_respelt(given["item"], revision)), revision, batch)
    # Of several rows for one user and item, the latest opinion counts, or else the latest event.
    pair = pd.factorize(given["user"])[0] * (len(given) + 1) + pd.factorize(given["item"])[0]
    order = np.lexsort((given["timestamp"].fillna(-np.inf), _standing(given).is_opinion, pair))
    rows = given.iloc[order[np.diff(pair[order], append=-1) != 0]]
    batch.repeats["ratings"] += len(given) - len(rows)

    old = _stored_ratings(catalog)
    if old.empty:
        return RatingChanges(rows.assign(replaces=np.nan), 0)
    profile_ids = dict(Profile.objects.current(catalog).values_list("external_id", "pk"))
    keys = [rows["user"].map(profile_ids).fillna(0), rows["item"].map(revision.item_ids).fillna(0)]
    old = old.reindex(pd.MultiIndex.from_arrays([key.astype(np.int64) for key in keys])).set_axis(rows.index)
    same = old["pk"].notna()
    for name in RATING_CONTENT:
        same &= (old[name] == rows[name]) | (old[name].isna() & rows[name].isna())
    same |= old["pk"].notna() & _standing(old).outlasts(_standing(rows))
    return RatingChanges(rows.assign(replaces=old["pk"])[~same], int(same.sum()))


def _standing(ratings: pd.DataFrame) -> Precedence:
    reacted = ratings["reaction"].notna() & (ratings["reaction"] != "")
    return Precedence(ratings["value"].notna().to_numpy(), reacted.to_numpy(), ratings["timestamp"].to_numpy(float))


def _respelt(items: pd.Series, revision: Revision) -> pd.Series:
    """Where titles serve as ids, people type them in any case."""
    by_spelling = defaultdict(list)
    for key in known_by_title(revision):
        by_spelling[spelling_key(key)].append(key)
    meant = {spelling: keys[0] for spelling, keys in by_spelling.items() if len(keys) == 1}
    if not meant:
        return items
    return per_value(items, lambda item: item if revision.holds(item) else meant.get(spelling_key(item), item))


def _stored_ratings(catalog: Catalog) -> pd.DataFrame:
    columns = ["profile_id", "item_id", "pk", *RATING_CONTENT]
    chunks = fetch(Rating.objects.current(catalog).values_list(*columns))
    frames = [pd.DataFrame(rows, columns=columns).astype({"value": float, "timestamp": float}) for rows in chunks]
    return pd.concat(frames).set_index(["profile_id", "item_id"]) if frames else pd.DataFrame()


def write_ratings(job: Job, staging: Staging, revision: Revision, changes: RatingChanges) -> pd.DataFrame:
    """Stages the rows of everyone who is still there. Returns them, with `user` and `item` as primary keys."""
    rows = changes.rows
    if rows.empty:
        return rows
    users = rows["user"].map(_write_profiles(job, staging, rows["user"].unique()))
    rows = rows.assign(user=users, item=rows["item"].map(revision.item_ids))[users.notna()].astype({"user": np.int64})
    # In the order of the unique index, which then only grows at its end.
    rows = rows.sort_values(["user", "item"])
    columns = ("since", "profile_id", "item_id", "value", "reaction", "timestamp")
    # A transaction rewrites much of the index of items, so their number is capped to keep the time linear.
    size = max(ROWS_PER_TRANSACTION, len(rows) // MOST_TRANSACTIONS)
    staging.write(Rating, columns, _rating_rows(rows, staging.generation, size), size, _of_remaining_profiles)
    staging.replaces(Rating, replaced_ids(rows["replaces"]))
    return rows


def replaced_ids(replaces: pd.Series) -> list[int]:
    return replaces.dropna().astype(int).tolist()


def _write_profiles(job: Job, staging: Staging, users: Iterable[str]) -> dict[str, int]:
    """Stages the unknown users. Returns the primary keys of the catalogue's profiles, except of those who have gone."""
    profiles = Profile.objects.filter(catalog=staging.catalog).values_list("external_id", "pk")
    known = dict(profiles)
    # Any rating may create some of these profiles at the same moment, and does so in the same order.
    for chunk in chunks(sorted(user for user in users if user not in known)):
        with staging.transaction():
            departed = notices.departures(job)
            staying = (user for user in chunk if user not in departed)
            new = (Profile(catalog=staging.catalog, since=staging.generation, external_id=user) for user in staying)
            Profile.objects.bulk_create(new, ignore_conflicts=True)
    known = dict(profiles.all())
    # An erased person may have come back under the same id, and must start afresh.
    for person in notices.departures(job):
        known.pop(person, None)
    return known


def _of_remaining_profiles(rows: list[Row]) -> list[Row]:
    gone = set(map(itemgetter(1), rows))
    for chunk in chunks(list(gone)):
        gone.difference_update(Profile.objects.filter(pk__in=chunk).values_list("pk", flat=True))
    return [row for row in rows if row[1] not in gone] if gone else rows


def _rating_rows(rows: pd.DataFrame, generation: int, size: int) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(rows), size):
        part = rows.iloc[start : start + size].sort_values("item", kind="stable").astype({"timestamp": "Int64"})
        columns = part[["user", "item", *RATING_CONTENT]].to_numpy(object, na_value=None).T  # type: ignore[arg-type]
        yield from zip([generation] * len(part), *columns, strict=True)
