"""One trainer for every embedding model: Adam on sampled negatives, stopped early on validation pairs."""

from abc import ABC, abstractmethod
from dataclasses import fields, replace
from statistics import fmean
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, softplus

from engine.arrays import Indices
from engine.collaborative.embeddings import Embeddings
from engine.collaborative.training.samples import Contexts, Drawn, Examples, Sampler
from engine.evaluation.split import sample_pairs
from engine.part import Part
from engine.training.config import Step
from engine.training.run import Run
from engine.training.tensors import random_normal

E = TypeVar("E", bound=Embeddings)
P = TypeVar("P", bound=Part)

VALIDATION_PAIRS, VALIDATION_NEGATIVES = 3000, 60


class Ranker(ABC, Generic[E]):
    """While it trains, the fields of its part hold tensors."""

    kind: type[E]
    takes_contexts: ClassVar[bool] = False
    ranks_candidates: ClassVar[bool] = False  # and so is validated against items that fit the context

    def __init__(self, run: Run) -> None:
        self.run, self.config = run, run.config.ranker
        self.random = np.random.default_rng(run.config.seed)
        self.parameters: list[Tensor] = []
        self.user_count, self.item_count = run.train.ratings.shape

    def parameter(self, rows: int, columns: int | None = None, scale: float = 0.1) -> Tensor:
        tensor = random_normal(rows, columns or self.config.dimensions, scale, self.random, self.run.device)
        self.parameters.append(tensor.requires_grad_())
        return tensor

    @abstractmethod
    def vectors(self) -> Any:
        """The part, as the parameters now give it."""

    def scores(self, vectors: Any, examples: Examples, items: Tensor) -> Tensor:
        """Examples × items."""
        return dots(embedding(examples.users, vectors.users), embedding(items, vectors.items))

    def loss(self, vectors: Any, examples: Examples) -> Tensor:
        others = examples.other_items(1)
        scores = self.scores(vectors, examples, torch.cat([examples.items[:, None], others.ids], dim=1))
        return bpr(scores[:, :1], scores[:, 1:], others.valid) + self.penalty(vectors, examples, others)

    def penalty(self, vectors: Any, examples: Examples, others: Drawn) -> Tensor:
        used = (examples.users, vectors.users), (examples.items, vectors.items), (others.ids[:, 0], vectors.items)
        squares = torch.stack([embedding(ids, table).square().sum() for ids, table in used]).sum()
        return self.config.regularisation * squares / len(examples.users)

    def fit(self) -> tuple[E, float]:
        """The best checkpoint, and its mean reciprocal rank among sampled negatives on validation pairs."""
        run, config = self.run, self.config
        pairs, held_out = sample_pairs(run.train.ratings), sample_pairs(run.validation, VALIDATION_PAIRS)
        contexts = run.shared("contexts", lambda: _contexts(run)) if self.takes_contexts else None
        sampler = Sampler(run.train, contexts, self.random, run.device)
        adam = torch.optim.Adam(self.parameters, config.learning_rate, fused=True)
        checks = Examples(sampler, held_out)
        rivals = checks.other_items(VALIDATION_NEGATIVES, self.ranks_candidates)
        best, best_score, best_epoch = frozen(self.vectors()), -np.inf, 0
        for epoch in range(1, config.epochs + 1 if len(pairs) else 0):
            losses = []
            for batch in np.array_split(self.random.permutation(pairs), 1 + len(pairs) // config.batch_size):
                adam.zero_grad()
                loss = self.loss(self.vectors(), Examples(sampler, batch))
                loss.backward()
                adam.step()
                losses.append(loss.item())
            run.report(Step(self.kind.name, epoch, config.epochs, fmean(losses)))
            with torch.no_grad():
                vectors = self.vectors()
                score = (1 / self.ranks(vectors, checks, rivals)).mean().item() if len(held_out) else -fmean(losses)
            if score > best_score:
                best, best_score, best_epoch = frozen(vectors), score, epoch
            elif epoch - best_epoch >= config.patience:
                break
        return best, float(best_score)

    def ranks(self, vectors: Any, examples: Examples, rivals: Drawn) -> Tensor:
        scores = self.scores(vectors, examples, torch.cat([examples.items[:, None], rivals.ids], dim=1))
        return 1 + ((scores[:, 1:] >= scores[:, :1]) & rivals.valid).sum(dim=1)

    @classmethod
    def train(cls, run: Run) -> E:
        return cls(run).fit()[0]


def dots(vectors: Tensor, others: Tensor) -> Tensor:
    """Each of n vectors with each of its own k others."""
    return (vectors[:, None, :] * others).sum(dim=-1)


def bpr(better: Tensor, worse: Tensor, valid: Tensor) -> Tensor:
    return (softplus(worse - better) * valid).sum() / len(valid)


def frozen(part: P) -> P:
    """With its tensors copied into arrays."""
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    return replace(
        part,
        **{name: value.detach().cpu().numpy().copy() for name, value in values.items() if isinstance(value, Tensor)},
    )


def _contexts(run: Run) -> Contexts:
    items: Indices = np.union1d(run.train.ratings.indices, run.validation.indices)
    return Contexts(run.train.graph, items, np.random.default_rng(run.config.seed))
