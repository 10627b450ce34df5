"""A catalogue's ratings as columns, and which of them a training may learn from or is judged on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from conversations.training.id_index import IdIndex
from engine.arrays import Floats, Indices, Mask, sparse
from engine.data import LOW_GRADE, PLAIN_LIKING

HELD_OUT_ONE_IN = 10
MOST_FROM_A_SOURCE = 200
FEWEST_SOURCES = 3


@dataclass(frozen=True)
class Ratings:
    """By database id, so that they can be laid out for any model version."""

    profile_ids: Indices
    item_ids: Indices
    likings: Floats

    def __len__(self) -> int:
        return len(self.likings)

    def __getitem__(self, keep: Mask | Indices) -> "Ratings":
        return Ratings(self.profile_ids[keep], self.item_ids[keep], self.likings[keep])

    def with_plain(self, profile_ids: Indices, item_ids: Indices) -> "Ratings":
        """These pairs count as a purchase does, unless the person has rated the item."""
        theirs, new = self[np.isin(self.profile_ids, profile_ids)], pd.MultiIndex.from_arrays([profile_ids, item_ids])
        new = new.difference(pd.MultiIndex.from_arrays([theirs.profile_ids, theirs.item_ids]))
        return Ratings(
            np.append(self.profile_ids, new.get_level_values(0).to_numpy(np.int64)),
            np.append(self.item_ids, new.get_level_values(1).to_numpy(np.int64)),
            np.append(self.likings, np.full(len(new), PLAIN_LIKING, self.likings.dtype)),
        )

    def held_out(self) -> Mask:
        """These are kept from the factors. Every version holds out the same pairs."""
        held: Mask = self._lots % HELD_OUT_ONE_IN == 0
        return held

    def scored(self) -> Mask:
        """The half of the held-out ratings that gives a version its score. Only the other half is fitted to."""
        scored: Mask = self._lots == 0
        return scored

    def bounded(self, sources: dict[int, str]) -> "Ratings":
        """Without what one source could use to steer other people's lists. `sources` is by profile id.

        Anyone can make any number of profiles, so all those of a source together count as one person: once for each
        item, and for so many items at most. Even one person would decide the lists of a catalogue with no other
        ratings, so such a rating counts only once several sources agree on it.
        """
        self_made = np.flatnonzero(np.isin(self.profile_ids, list(sources)))
        theirs = self[self_made]
        columns = {"profile": theirs.profile_ids, "item": theirs.item_ids, "liked": theirs.likings > LOW_GRADE}
        rows = pd.DataFrame(columns, index=self_made).sort_values(["profile", "item"], ascending=False)
        rows = rows.assign(source=rows["profile"].map(sources)).drop_duplicates(["source", "item"])
        rows = rows[rows.groupby(["item", "liked"])["source"].transform("size") >= FEWEST_SOURCES]
        keep = np.ones(len(self), bool)
        keep[self_made] = False
        keep[rows.groupby("source").head(MOST_FROM_A_SOURCE).index] = True
        return self[keep]

    def matrix(self, id_index: IdIndex) -> csr_array:
        shape = len(id_index.profile_ids), len(id_index.item_ids)
        return sparse(id_index.profiles.rows(self.profile_ids), id_index.items.rows(self.item_ids), shape, self.likings)

    @cached_property
    def _lots(self) -> np.ndarray:
        """A hash of profile and item, by SplitMix64's mixer."""
        mixed: np.ndarray = self.profile_ids.astype(np.uint64) << np.uint64(32) ^ self.item_ids.astype(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
        mixed %= np.uint64(2 * HELD_OUT_ONE_IN)
        return mixed.astype(np.uint8)
