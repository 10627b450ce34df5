"""Popularity, NCF (He et al. 2017), NGCF (Wang et al. 2019) and LightGCN (He et al. 2020)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, leaky_relu, normalize, softplus

from engine.collaborative import embeddings
from engine.collaborative.training.propagation import Propagation
from engine.collaborative.training.ranking import Ranker
from engine.collaborative.training.samples import Examples
from engine.training.run import Run

LAYERS = 3
NCF_NEGATIVES = 4


def count_popularity(run: Run) -> embeddings.Popularity:
    ratings = run.train.ratings
    return embeddings.Popularity(
        np.bincount(ratings.indices[ratings.data > 0], minlength=ratings.shape[1]).astype(np.float32)
    )


class NcfTrainer(Ranker[embeddings.NcfVectors]):
    kind = embeddings.NcfVectors

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        size = self.config.dimensions
        self._tables = [self.parameter(count, 2 * size, 0.03) for count in (self.user_count, self.item_count)]
        self._layers = [
            self.parameter(size, size // 2),
            self.parameter(1, size // 2),
            self.parameter(1, size + size // 2, 0.3),
        ]

    def vectors(self) -> Any:
        hidden, bias, output = self._layers
        fields: list[Any] = [*self._tables, hidden, bias[0], output[0]]
        return self.kind(*fields)

    def scores(self, vectors: Any, examples: Examples, items: Tensor) -> Tensor:
        logits: Tensor = vectors.logits(
            embedding(examples.users[:, None], vectors.users), embedding(items, vectors.items)
        )
        return logits

    def loss(self, vectors: Any, examples: Examples) -> Tensor:
        others = examples.other_items(NCF_NEGATIVES)
        logits = self.scores(vectors, examples, torch.cat([examples.items[:, None], others.ids], dim=1))
        cross_entropy = softplus(-logits[:, 0]) + (softplus(logits[:, 1:]) * others.valid).sum(dim=1)
        return cross_entropy.mean() + self.penalty(vectors, examples, others)


class LightGcnTrainer(Ranker[embeddings.Embeddings]):
    kind: type[embeddings.Embeddings] = embeddings.LightGcnVectors

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.neighbours = Propagation.symmetric(run.train, run.device)
        self.nodes = self.parameter(self.user_count + self.item_count)

    def propagated(self) -> Tensor:
        layer = total = self.nodes
        for _ in range(LAYERS):
            layer = self.neighbours(layer)
            total = total + layer
        return total / (LAYERS + 1)

    def vectors(self) -> Any:
        return self._as_part(self.propagated())

    def penalty(self, vectors: Any, examples: Examples, others: Any) -> Tensor:
        """On the parameters, not on what they propagate to."""
        return super().penalty(self._as_part(self.nodes), examples, others)

    def _as_part(self, nodes: Any) -> Any:
        return self.kind(*nodes.split([self.user_count, self.item_count]))


class NgcfTrainer(LightGcnTrainer):
    kind = embeddings.NgcfVectors

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        size = self.config.dimensions
        self._weights = [
            (self.parameter(size, scale=size**-0.5), self.parameter(size, scale=size**-0.5)) for _ in range(LAYERS)
        ]

    def propagated(self) -> Tensor:
        layer, outputs = self.nodes, [self.nodes]
        for summed, paired in self._weights:
            message = self.neighbours(layer)
            layer = leaky_relu((layer + message) @ summed + (layer * message) @ paired, 0.2)
            outputs.append(normalize(layer, dim=1))
        return torch.cat(outputs, dim=1)
