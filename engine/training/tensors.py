"""Devices, and the two sparse products from which both factorisations are built."""

import gc
import re
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, sparray
from torch import Tensor
from torch.nn.functional import embedding_bag

from engine.arrays import Floats
from engine.devices import HOST, Device, Multiplier, R, T
from engine.errors import EngineError

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")

GPU_FULL = "The GPU ran out of memory. Free some of it, use fewer dimensions, or set the worker's RFCR_DEVICE to cpu."
# CUDA and its libraries also allocate for themselves, past torch.
_NO_ROOM = re.compile("CUDA error: out of memory|STATUS_ALLOC_FAILED")


def pick_device(name: str = "auto") -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise EngineError(f"The device must be auto, cpu or cuda, not {name!r}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise EngineError("CUDA was asked for, but torch finds no GPU here. Set RFCR_DEVICE to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def giving_back_gpu_memory() -> Iterator[None]:
    """A decorator for a job. However that ends, a worker then holds none of its memory and can take the next one."""
    try:
        yield
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # their variables hold tensors
        if isinstance(error, torch.OutOfMemoryError) or (
            isinstance(error, RuntimeError) and _NO_ROOM.search(str(error))
        ):
            raise EngineError(GPU_FULL) from None
        raise
    finally:
        if torch.cuda.is_initialized():
            gc.collect()
            torch.cuda.empty_cache()


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


def random_normal(rows: int, columns: int, scale: float, random: np.random.Generator, device: torch.device) -> Tensor:
    """Drawn by NumPy, so that a seed starts from the same point on every device."""
    return torch.from_numpy(random.standard_normal((rows, columns), np.float32)).to(device).mul_(scale)


def block_rows(device: torch.device) -> int:
    """Rows of factors at a time. A CPU's blocks stay in its cache, and no temporary is as large as all the factors."""
    return 4096 if device.type == "cpu" else 2**20


class Pattern(NamedTuple):
    """The observed pairs of a matrix. Neither product makes a temporary of pairs × D."""

    starts: Tensor
    columns: Tensor
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: csr_array, device: torch.device) -> "Pattern":
        starts, columns = (torch.tensor(array, device=device) for array in (matrix.indptr, matrix.indices))
        return cls(starts, columns, matrix.shape)

    def blocks(self) -> list["Block"]:
        size, blocks = block_rows(self.starts.device), []
        for first in range(0, self.shape[0], size):
            starts = self.starts[first : first + size + 1]
            pairs = slice(int(starts[0]), int(starts[-1]))
            pattern = Pattern(starts - pairs.start, self.columns[pairs], (len(starts) - 1, self.shape[1]))
            blocks.append(Block(slice(first, first + size), pairs, pattern))
        return blocks

    def dots(self, left: Tensor, right: Tensor) -> Tensor:
        """left[i] · right[j] for each pair (i, j)."""
        blank = self.matrix(left.new_zeros(len(self.columns)))
        dots: Tensor = torch.sparse.sampled_addmm(blank, left, right.T, beta=0).values()
        return dots

    def sums(self, weights: Tensor, right: Tensor) -> Tensor:
        """For each row i, the sum over its pairs of weight × right[j]."""
        if right.is_cuda or right.dim() == 1:
            return self.matrix(weights) @ right
        # The same product, in a fraction of the time on a CPU.
        return embedding_bag(
            self.columns, right, self.starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )

    def totals(self, values: Tensor) -> Tensor:
        """For each row, the sum of its pairs' values."""
        return torch.segment_reduce(values, "sum", offsets=self.starts, unsafe=True)

    def matrix(self, values: Tensor) -> Tensor:
        return torch.sparse_csr_tensor(self.starts, self.columns, values, self.shape, check_invariants=False)


class Block(NamedTuple):
    """Some neighbouring rows of a pattern."""

    rows: slice
    pairs: slice
    pattern: Pattern


def transposition(matrix: csr_array, device: torch.device) -> tuple[Pattern, Tensor]:
    """The transpose's pattern, and the order in which it has the matrix's stored values."""
    places = np.arange(matrix.nnz, dtype=matrix.indices.dtype)
    transposed = csr_array((places, matrix.indices, matrix.indptr), shape=matrix.shape).T.tocsr()
    return Pattern.of(transposed, device), torch.from_numpy(transposed.data).to(device)


def inverse_of(order: Tensor) -> Tensor:
    places = torch.arange(len(order), dtype=order.dtype, device=order.device)
    return places.scatter(0, order.long(), places)


class TorchDevice(Device):
    """A GPU, in practice. It takes the batches in turn, and each is large enough to keep it busy."""

    library = torch
    batch_cells = 20_000_000

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def put(self, array: np.ndarray | sparray) -> Tensor:
        if isinstance(array, np.ndarray):
            return torch.tensor(array, device=self._device)
        rows = array.tocsr()
        return Pattern.of(rows, self._device).matrix(self.put(rows.data))

    def get(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, device=self._device)

    def cast(self, array: Tensor, dtype: torch.dtype) -> Tensor:
        return array.to(dtype)

    def multiplier(self, matrix: Floats | sparray) -> Multiplier:
        tensor = self.put(matrix)
        return lambda rows: (tensor @ rows.T).T.contiguous()

    def map(self, work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
        return list(map(work, batches))


def batch_device(device: torch.device) -> Device:
    return HOST if device.type == "cpu" else TorchDevice(device)
