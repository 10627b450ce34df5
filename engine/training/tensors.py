"""Devices, and the two sparse products from which both factorisations are built."""

import warnings
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from engine.errors import EngineError

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def pick_device(name: str = "auto") -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise EngineError(f"The device must be auto, cpu or cuda, not {name!r}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise EngineError("CUDA was asked for, but torch finds no GPU here. Set RFCR_DEVICE to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


def random_normal(rows: int, columns: int, scale: float, random: np.random.Generator, device: torch.device) -> Tensor:
    """Drawn by NumPy, so that a seed starts from the same point on every device."""
    return torch.from_numpy(random.standard_normal((rows, columns), np.float32)).to(device).mul_(scale)


class Pattern(NamedTuple):
    """The observed pairs of a matrix. Neither product makes a temporary of pairs × D."""

    starts: Tensor
    columns: Tensor
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: csr_array, device: torch.device) -> "Pattern":
        starts, columns = (torch.tensor(array, device=device) for array in (matrix.indptr, matrix.indices))
        return cls(starts, columns, matrix.shape)

    def dots(self, left: Tensor, right: Tensor) -> Tensor:
        """left[i] · right[j] for each pair (i, j)."""
        blank = self._matrix(torch.zeros(len(self.columns), device=left.device))
        dots: Tensor = torch.sparse.sampled_addmm(blank, left, right.T, beta=0).values()
        return dots

    def sums(self, weights: Tensor, right: Tensor) -> Tensor:
        """For each row i, the sum over its pairs of weight × right[j]."""
        if right.is_cuda or right.dim() == 1:
            return self._matrix(weights) @ right
        # The same product, in half the time on a CPU.
        return embedding_bag(
            self.columns, right, self.starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )

    def _matrix(self, values: Tensor) -> Tensor:
        return torch.sparse_csr_tensor(self.starts, self.columns, values, self.shape, check_invariants=False)


def transposition(matrix: csr_array, device: torch.device) -> tuple[csr_array, Tensor]:
    """The transpose's pattern, and the order in which it has the matrix's stored values."""
    transposed = csr_array((np.arange(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape).T.tocsr()
    return transposed, torch.from_numpy(transposed.data).to(device)
