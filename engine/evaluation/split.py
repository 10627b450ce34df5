from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Indices, Mask, row_numbers, sparse
from engine.data import Dataset


@dataclass(frozen=True, eq=False)
class Split:
    train: Dataset
    validation: csr_array
    test: csr_array

    def for_tuning(self, seed: int = 0) -> "Split":
        """Half of the validation ratings take the place of the test ones, so that none is both fitted to and scored."""
        scored = np.random.default_rng(seed).random(self.validation.nnz) < 0.5
        return Split(self.train, subset(self.validation, ~scored), subset(self.validation, scored))


def random_split(dataset: Dataset, seed: int = 0) -> Split:
    """The RFCR paper's 7:2:1 split of the ratings."""
    ratings = dataset.ratings
    position = np.random.default_rng(seed).permutation(ratings.nnz) / max(ratings.nnz, 1)
    train, validation, test = (
        subset(ratings, (low <= position) & (position < high)) for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1))
    )
    return Split(replace(dataset, ratings=train), validation, test)


def subset(ratings: csr_array, keep: Mask) -> csr_array:
    """`keep` has one entry for each stored rating."""
    return sparse(row_numbers(ratings)[keep], ratings.indices[keep], ratings.shape, ratings.data[keep])


def sample_pairs(held_out: csr_array, limit: int | None = None, seed: int = 0) -> Indices:
    """(user, target) rows, one for each conversation, in order of user. Nobody looks for what they dislike."""
    pairs: Indices = np.column_stack([row_numbers(held_out), held_out.indices])[held_out.data > 0]
    if limit is not None and limit < len(pairs):
        pairs = pairs[np.sort(np.random.default_rng(seed).choice(len(pairs), limit, replace=False))]
    return pairs
