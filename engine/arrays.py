"""Array types and the few array routines that the whole engine shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.special import entr

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def sparse(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1.0) -> csr_array:
    """A float32 matrix from coordinates that do not repeat."""
    coordinates = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    data = np.broadcast_to(np.asarray(values, np.float32), coordinates[0].shape)
    return csr_array((data, coordinates), shape=shape)


def entries(matrix: csr_array, row: int) -> Indices:
    """The columns that one row stores."""
    columns: Indices = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def row_numbers(matrix: csr_array) -> Indices:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def padded(values: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """`values` lengthened, for items that were added after training."""
    if len(values) == length:
        return values
    return np.concatenate([values, np.full(length - len(values), fill, values.dtype)])


def top(scores: Floats, count: int) -> Indices:
    """Positions of the highest scores, best first, leaving out those of minus infinity."""
    if count < len(scores):
        threshold = np.partition(scores, -count)[-count]
        contenders = np.flatnonzero(scores >= threshold if threshold > -np.inf else scores > threshold)
    else:
        contenders = np.flatnonzero(scores > -np.inf)
    # Equal scores go to the lower position, so that a list never depends on the partition's luck.
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def ranks(scores: Floats) -> Indices:
    """Each score's rank, from 1 for the highest."""
    result = np.empty(len(scores), np.int64)
    result[np.argsort(-scores)] = np.arange(1, len(scores) + 1)
    return result


def softmax(logits: Floats) -> Floats:
    """Softmax along the last axis; a row with no finite logit gives zeros."""
    shifted = logits - logits.max(axis=-1, keepdims=True, initial=-1e30)
    return normalised(np.exp(shifted, out=shifted))


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
    return shares


def entropy(shares: Floats) -> float:
    """In bits."""
    return max(0.0, -float(shares @ np.log2(np.maximum(shares, 1e-30))))


def binary_entropy(share: Floats) -> Floats:
    """In bits."""
    share = np.clip(share, 0, 1)
    bits: Floats = (entr(share) + entr(1 - share)) / np.log(2).astype(share.dtype)
    return bits
