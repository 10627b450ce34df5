"""Array types and the few array routines that the whole engine shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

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


def dense_rows(matrix: csr_array, rows: Indices) -> Floats:
    """A few rows. SciPy's own indexing takes longer to check its arguments than this does to finish."""
    dense = np.zeros((len(rows), matrix.shape[1]), matrix.dtype)
    for target, row in zip(dense, rows.tolist(), strict=True):
        stored = slice(matrix.indptr[row], matrix.indptr[row + 1])
        target[matrix.indices[stored]] = matrix.data[stored]
    return dense


def row_numbers(matrix: csr_array) -> Indices:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def padded(values: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """`values` lengthened, for items that were added after training."""
    if len(values) == length:
        return values
    return np.concatenate([values, np.full((length - len(values), *values.shape[1:]), fill, values.dtype)])


def top(scores: Floats, count: int) -> Indices:
    """Positions of the highest scores, best first, leaving out those of minus infinity."""
    floor = -np.inf
    if count and (rows := len(scores) // (16 * count)) > 1:
        # `count` groups have a score this high, so the best `count` are no lower. It is far quicker than a partition.
        floor = np.sort(scores[: rows * 16 * count].reshape(rows, -1).max(axis=0))[-count]
    contenders = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    # Equal scores go to the lower position, so that a list is the same every time.
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def ranks(scores: Floats) -> Indices:
    """Each score's rank, from 1 for the highest."""
    result = np.empty(len(scores), np.int64)
    result[np.argsort(-scores)] = np.arange(1, len(scores) + 1)
    return result


def thinned(belief: Floats, particles: int = 2048) -> tuple[Indices, Floats]:
    """At most so many items, with weights, that stand for a belief. Systematic resampling needs no random numbers."""
    cumulative = np.cumsum(belief, dtype=np.float64)
    drawn = np.searchsorted(cumulative, (np.arange(particles) + 0.5) * cumulative[-1] / particles)
    items, counts = np.unique(drawn, return_counts=True)
    return items, (counts / particles).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    """Softmax along the last axis; a row with no finite logit gives zeros."""
    shifted = logits - logits.max(axis=-1, keepdims=True, initial=-1e30)
    return normalised(np.exp(shifted, out=shifted))


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
    return shares


def centred(values: Any, library: Any = np) -> tuple[Any, Any]:
    """Less their mean along the last axis, and with their standard deviation. Given torch, it takes tensors."""
    offsets = values - values.mean(axis=-1, keepdims=True)
    return offsets, (library.linalg.vecdot(offsets, offsets)[..., None] / values.shape[-1]) ** 0.5


def standardised(values: Floats) -> Floats:
    """In standard deviations from the mean, along the last axis. Values that are all alike give zeros."""
    offsets, spreads = centred(values)
    deviations: Floats = np.divide(offsets, np.maximum(spreads, 1e-6), out=offsets)
    return deviations


def unit_length(vectors: Floats) -> Floats:
    """Along the last axis. Zeros stay zeros."""
    directions: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return directions


def entropy(shares: Floats) -> float:
    """In bits."""
    return max(0.0, -float(shares @ np.log2(np.maximum(shares, 1e-30))))


def binary_entropy(share: Floats) -> Floats:
    """In bits."""
    yes, no = np.maximum(share, 1e-30), np.maximum(1 - share, 1e-30)
    bits: Floats = -yes * np.log2(yes) - no * np.log2(no)
    return bits
