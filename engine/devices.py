"""Where work on many people and all items is done: here in NumPy, or on a GPU in torch.

Such work is written once, against a Device, with the functions that the two libraries spell alike. Web processes and
CPU trainings use the one below. NumPy sorts and reduces several times faster than torch on a CPU, and is quick to load.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import sparray
from threadpoolctl import ThreadpoolController

from engine.arrays import Floats
from engine.products import products

T = TypeVar("T")
R = TypeVar("R")

Array = Any  # a NumPy array or a tensor
Multiplier = Callable[[Array], Array]

MOST_THREADS = 4  # each holds a batch in memory


class Device:
    library: Any = np
    batch_cells = 160_000  # people × items at a time, so that a batch's arrays stay in the processor's cache

    def put(self, array: np.ndarray | sparray) -> Array:
        return array

    def get(self, array: Array) -> np.ndarray:
        return np.asarray(array)

    def zeros(self, *shape: int) -> Array:
        return np.zeros(shape, np.float32)

    def cast(self, array: Array, dtype: Any) -> Array:
        """To one of the library's types."""
        return array.astype(dtype)

    def multiplier(self, matrix: Floats | sparray) -> Multiplier:
        """A function that takes rows, and gives their products with each row of the matrix."""
        if isinstance(matrix, np.ndarray):
            return lambda rows: products(rows, matrix, len(matrix))
        return lambda rows: np.ascontiguousarray((matrix @ rows.T).T)

    def map(self, work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
        """NumPy uses one core for all but its dense products, so the batches take a core each instead."""
        if len(batches) < 2:
            return list(map(work, batches))
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        with _using_all_cores, _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, batches))


HOST = Device()
_thread_pools = cache(ThreadpoolController)
_using_all_cores = Lock()  # BLAS's limit is the whole process's, so two jobs would restore each other's
