"""The product of a few vectors with every item's, which is most of what a request costs in a large catalogue."""

import numpy as np

from engine.arrays import Floats

FEW_VECTORS = 10
BLOCK_BYTES = 2**18  # it stays in a core's cache


def products(vectors: Floats, matrix: Floats, length: int) -> Floats:
    """`vectors @ matrix.T`, for one vector or for rows of them, with zeros added up to that `length`.

    Before BLAS multiplies two matrices it rearranges them, so two vectors would take three times as long as one.
    Here each block of the matrix is read from memory once, and is multiplied with one vector after another.
    """
    result, whole = np.zeros((*vectors.shape[:-1], length), np.float32), 0
    if not matrix.size:
        return result
    if vectors.ndim == 2 and 1 < len(vectors) <= FEW_VECTORS:
        size = BLOCK_BYTES // matrix[0].nbytes
        whole = len(matrix) - len(matrix) % size
        by_block = result[:, :whole].reshape((len(vectors), -1, size), copy=False).swapaxes(0, 1)
        np.matvec(matrix[:whole].reshape(-1, 1, size, matrix.shape[1]), vectors, out=by_block, order="C")
    np.matmul(vectors, matrix[whole:].T, out=result[..., whole : len(matrix)])
    return result
