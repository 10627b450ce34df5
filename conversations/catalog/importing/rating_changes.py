"""Works out which ratings an import changes, and stages them.

Ten million rows leave no room for a second copy, so the work is done for a block of people at a time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from conversations.catalog import notices
from conversations.catalog.importing.batch import RATING_COLUMNS, Batch
from conversations.catalog.importing.checking import of_known_items, respelt
from conversations.catalog.models import Catalog, Profile, Rating, new_pseudonym
from conversations.catalog.ratings import Precedence
from conversations.catalog.revising import Revision
from conversations.catalog.staging import Ids, Row, Staging, rows_per_transaction
from conversations.common.bulk import chunks, fetch, insert
from conversations.jobs.models import Job

RATING_CONTENT = ["value", "reaction", "timestamp"]
_READ_COLUMNS = {"pk": int, "profile_id": int, "item_id": int, "value": float, "reaction": object, "timestamp": float}
_STORED_COLUMNS = ("profile_id", "item_id", *RATING_CONTENT, "since")

Places = NDArray[np.int32]  # of rows, among those that were given


class Block(NamedTuple):
    """The changes to some people's ratings."""

    places: Places
    replaces: Ids  # the old ratings' primary keys, or 0


@dataclass(frozen=True)
class RatingChanges:
    given: pd.DataFrame  # the good rows, with RATING_COLUMNS; users and items are named by their external ids
    blocks: list[Block]
    unchanged: int

    def __len__(self) -> int:
        return sum(len(block.places) for block in self.blocks)

    def counts(self) -> dict[str, int]:
        changed = sum(int(np.count_nonzero(block.replaces)) for block in self.blocks)
        return {"added": len(self) - changed, "changed": changed, "unchanged": self.unchanged}

    def of_people(self, users: Iterable[str]) -> Iterator[Row]:
        """Their rows, as RATING_COLUMNS."""
        is_theirs = self.given["user"].isin(users).to_numpy()
        for places, _ in self.blocks:
            yield from _as_rows(self.given.iloc[places[is_theirs[places]]])


class Keys:
    """The primary keys of the given rows' profiles and items, or 0 for those that have none."""

    def __init__(self, given: pd.DataFrame, profile_ids: dict[str, int], item_ids: dict[str, int]) -> None:
        self._columns = []
        for column, ids in ((given["user"].cat, profile_ids), (given["item"].cat, item_ids)):
            keys = np.array([ids.get(key, 0) for key in column.categories.tolist()], np.int64)
            self._columns.append((column.codes.to_numpy(), keys))

    def of(self, places: Places) -> list[Ids]:
        return [keys[codes[places]] for codes, keys in self._columns]


def pair_key(profile: Any, item: Any) -> Any:
    """One number for both. They are single numbers, or arrays of them."""
    return profile * 2**32 + item


def revise_ratings(catalog: Catalog, batch: Batch, revision: Revision) -> RatingChanges:
    if not batch.ratings:
        return RatingChanges(pd.DataFrame(columns=list(RATING_COLUMNS)), [], 0)
    table, read = batch.ratings
    given = read()
    given = of_known_items(table, given.assign(item=respelt(given["item"], revision)), revision, batch)
    profile_ids = dict(Profile.objects.current(catalog).values_list("external_id", "pk"))
    keys = Keys(given, profile_ids, revision.item_ids)
    blocks, unchanged = [], 0
    for theirs in _by_people(given["user"]):
        places = theirs[_deciding_rows(given.iloc[theirs])]
        batch.repeats["ratings"] += len(theirs) - len(places)
        replaces, same = _compared(catalog, given.iloc[places], *keys.of(places))
        blocks.append(Block(places[~same], replaces[~same]))
        unchanged += int(same.sum())
    return RatingChanges(given, blocks, unchanged)


def write_ratings(job: Job, staging: Staging, revision: Revision, changes: RatingChanges) -> Keys | None:
    """Stages the rows of everyone who is still there. Returns the keys that they were written under."""
    if not changes:
        return None
    users = {user for places, _ in changes.blocks for user in changes.given["user"].iloc[places].unique().tolist()}
    keys = Keys(changes.given, _write_profiles(job, staging, users), revision.item_ids)
    for places, _ in changes.blocks:
        profiles, items = keys.of(places)
        # By item, so that a transaction passes over the index of items only once.
        order = np.argsort(pair_key(items, profiles))
        profiles = profiles[order]
        rows = _as_rows(changes.given.iloc[places[order]].assign(user=profiles, item=items[order]), staging.generation)
        if len(order):
            with staging.transaction():
                insert(Rating, _STORED_COLUMNS, compress(rows, _are_still_there(profiles).tolist()))
            staging.on_rows(len(order))
    staging.replaces(Rating, [replaces for _, replaces in changes.blocks])
    return keys


def _by_people(users: pd.Series) -> Iterator[Places]:
    """The places of each block's rows. People come in the order of their ids, in which new profiles are made too."""
    codes, order = users.cat.codes.to_numpy(), users.cat.categories.argsort()
    sizes = np.bincount(codes, minlength=len(order))[order]
    numbers = np.empty(len(order), np.uint8)
    numbers[order] = (sizes.cumsum() - sizes) // rows_per_transaction(len(users))
    by_row = numbers[codes]
    return (np.flatnonzero(by_row == number).astype(np.int32) for number in np.unique(numbers))


def _deciding_rows(rows: pd.DataFrame) -> Ids:
    """Of several rows for one user and item, the latest opinion counts, or else the latest event."""
    pairs = pair_key(rows["user"].cat.codes.to_numpy(np.int64), rows["item"].cat.codes.to_numpy())
    if np.diff(np.sort(pairs)).all():
        return np.arange(len(rows))
    order = np.lexsort((rows["timestamp"].fillna(-np.inf), _standing(rows).is_opinion, pairs))
    return order.compress(np.diff(pairs[order], append=-1) != 0)


def _compared(catalog: Catalog, rows: pd.DataFrame, profiles: Ids, items: Ids) -> tuple[Ids, NDArray[np.bool_]]:
    """For each row, the primary key of the stored rating or 0, and whether that rating stays."""
    replaces, stays = np.zeros(len(rows), np.int64), np.zeros(len(rows), bool)
    pairs = pd.Index(np.where((profiles != 0) & (items != 0), pair_key(profiles, items), -1 - np.arange(len(rows))))
    for old in _stored_ratings(catalog, np.setdiff1d(profiles, [0]).tolist()):
        places = pairs.get_indexer(pair_key(old["profile_id"], old["item_id"]))
        old, places = old[places >= 0], places[places >= 0]
        new, is_same = rows.iloc[places], np.ones(len(places), bool)
        for name in RATING_CONTENT:
            before, after = old[name].to_numpy(), new[name].to_numpy()
            is_same &= (before == after) | (pd.isna(before) & pd.isna(after))
        replaces[places], stays[places] = old["pk"], is_same | _standing(old).outlasts(_standing(new))
    return replaces, stays


def _standing(ratings: pd.DataFrame) -> Precedence:
    reacted = ratings["reaction"] != ""
    return Precedence(ratings["value"].notna().to_numpy(), reacted.to_numpy(), ratings["timestamp"].to_numpy(float))


def _stored_ratings(catalog: Catalog, profiles: list[int]) -> Iterator[pd.DataFrame]:
    """What changes between two of these queries leaves the import a notice, like anything that changes after them."""
    fields = np.dtype(list(_READ_COLUMNS.items()))
    for chunk in chunks(profiles):
        for rows in fetch(Rating.objects.of_profiles(catalog, chunk).values_list(*_READ_COLUMNS)):
            yield pd.DataFrame(np.array(rows, fields))


def _write_profiles(job: Job, staging: Staging, users: Iterable[str]) -> dict[str, int]:
    """Stages the unknown users. Returns the primary keys of the catalogue's profiles, except of those who have gone."""
    profiles = Profile.objects.filter(catalog=staging.catalog).values_list("external_id", "pk")
    known, owner = dict(profiles), (staging.catalog.pk, staging.generation)
    # Any rating may create some of these profiles at the same moment, and does so in the same order.
    for chunk in chunks(sorted(user for user in users if user not in known)):
        with staging.transaction():
            departed = notices.departures(job)
            new = ((*owner, user, new_pseudonym(), False) for user in chunk if user not in departed)
            insert(Profile, ("catalog_id", "since", "external_id", "pseudonym", "simulated"), new, skip_existing=True)
    known = dict(profiles.all())
    # An erased person may have come back under the same id, and must start afresh.
    for person in notices.departures(job):
        known.pop(person, None)
    return known


def _are_still_there(profiles: Ids) -> NDArray[np.bool_]:
    stored = Profile.objects.values_list("pk", flat=True)
    found = [pk for chunk in chunks(pd.unique(profiles).tolist()) for pk in stored.filter(pk__in=chunk)]
    return np.isin(profiles, found)


def _as_rows(rows: pd.DataFrame, *more: object) -> Iterator[Row]:
    """With values that a database driver takes, and then `more` on every row."""
    columns = rows.astype({"timestamp": "Int64"}).items()
    values = (column.to_numpy(object, na_value=None).tolist() for _, column in columns)  # type: ignore[call-overload]
    return zip(*values, *map(repeat, more), strict=False)
