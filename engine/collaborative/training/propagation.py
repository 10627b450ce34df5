"""Passing vectors along the edges of the training graph. Held-out pairs are no part of it."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import block_array, csr_array, diags_array
from torch import Tensor

from engine.data import Dataset
from engine.training.tensors import Pattern


class Propagation:
    def __init__(self, matrix: csr_array, device: torch.device) -> None:
        # With the transpose at hand, the backward pass need not build it at every step.
        self._sides = [
            (Pattern.of(side, device), torch.tensor(side.data, dtype=torch.float32, device=device))
            for side in (matrix.tocsr().sorted_indices(), matrix.T.tocsr())
        ]

    @classmethod
    def symmetric(cls, train: Dataset, device: torch.device) -> "Propagation":
        """Over users, then items, with each edge weighted by 1 / √(both ends' degrees)."""
        liked = (train.ratings > 0).astype(np.float32)
        edges = block_array([[None, liked], [liked.T, None]], format="csr")
        scale = diags_array(np.maximum(edges.sum(axis=1), 1) ** -0.5)
        return cls(scale @ edges @ scale, device)

    @classmethod
    def mean_with_attributes(cls, train: Dataset, device: torch.device) -> "Propagation":
        """Over users, items, then attributes: the mean of each node's neighbours."""
        liked, links = (train.ratings > 0).astype(np.float32), train.graph.links
        edges = block_array([[None, liked, None], [liked.T, None, links], [None, links.T, None]], format="csr")
        return cls(diags_array(1 / np.maximum(edges.sum(axis=1), 1)) @ edges, device)

    def __call__(self, vectors: Tensor) -> Tensor:
        product: Tensor = _Product.apply(vectors, self._sides)  # type: ignore[no-untyped-call]
        return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, sides: list[tuple[Pattern, Tensor]]) -> Tensor:
        (pattern, weights), context.transposed = sides
        return pattern.sums(weights, vectors)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[Tensor, None]:
        pattern, weights = context.transposed
        return pattern.sums(weights, gradients[0].contiguous()), None
