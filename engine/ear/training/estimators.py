"""The factorisation machines of CRM and EAR, and FPAN's graph network."""

from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import embedding, leaky_relu

from engine.collaborative.training.propagation import Propagation
from engine.collaborative.training.ranking import Ranker, bpr, dots
from engine.collaborative.training.samples import Drawn, Examples
from engine.ear import embeddings
from engine.training.run import Run

ATTRIBUTE_TASK_WEIGHT = 0.1  # the published rates are 0.01 for items and 0.001 for attributes
SAGE_LAYERS = 2
HARDEST_OF_ITEMS, HARDEST_OF_ATTRIBUTES = 16, 8
REJECTION_SHARE, MADE_UP_REJECTIONS = 0.8, 4


class FmTrainer(Ranker[embeddings.AttributeEmbeddings]):
    """The poster's FM: one negative from all items."""

    kind: type[embeddings.AttributeEmbeddings] = embeddings.PlainFm
    takes_contexts = True
    learns_attributes: ClassVar[bool] = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.sizes = [self.user_count, self.item_count, run.train.graph.attribute_count]
        self.nodes = self.parameter(sum(self.sizes), scale=0.03)

    def vectors(self) -> Any:
        tables: Any = self.nodes.split(self.sizes)
        return self.kind(*tables)

    def preference(self, vectors: Any, examples: Examples, user_moves: bool = True) -> Tensor:
        user = embedding(examples.users, vectors.users)
        return (user if user_moves else user.detach()) + _looked_up(vectors, examples.accepted).sum(dim=1)

    def scores(self, vectors: Any, examples: Examples, items: Tensor) -> Tensor:
        return dots(self.preference(vectors, examples), embedding(items, vectors.items))

    def loss(self, vectors: Any, examples: Examples) -> Tensor:
        preference, anywhere = self.preference(vectors, examples), examples.other_items(1)
        target = dots(preference, embedding(examples.items[:, None], vectors.items))
        squares = _looked_up(vectors, examples.accepted).square().sum() / len(target)
        loss = self.penalty(vectors, examples, anywhere) + self.config.regularisation * squares
        for others in (anywhere, examples.other_items(1, fitting=True))[: 1 + self.ranks_candidates]:
            loss = loss + bpr(target, dots(preference, embedding(others.ids, vectors.items)), others.valid)
        if self.learns_attributes:
            preference = self.preference(vectors, examples, user_moves=False)
            loss = loss + ATTRIBUTE_TASK_WEIGHT * _attribute_loss(vectors, examples, preference, hardest_of=1)
        return loss


class AttributeAwareFmTrainer(FmTrainer):
    """FM+A: a second negative, from the items that fit the accepted attributes."""

    ranks_candidates = True


class MultiTaskFmTrainer(AttributeAwareFmTrainer):
    """FM+A+MT, which EAR uses."""

    kind = embeddings.EarFm
    learns_attributes = True


class FpanTrainer(MultiTaskFmTrainer):
    kind = embeddings.FpanVectors  # type: ignore[assignment]

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        size = self.config.dimensions
        self._neighbours = Propagation.mean_with_attributes(run.train, run.device)
        self._layers = [self.parameter(2 * size, scale=(2 * size) ** -0.5) for _ in range(SAGE_LAYERS)]
        self._gates = [self.parameter(3 * size, scale=(3 * size) ** -0.5) for _ in range(2)]

    def vectors(self) -> Any:
        layers = [self.nodes]
        for weights in self._layers:
            layers.append(leaky_relu(torch.cat([layers[-1], self._neighbours(layers[-1])], dim=1) @ weights))
        gates = (gate.view(3, self.config.dimensions, -1) for gate in self._gates)
        return self.kind(*torch.stack(layers).mean(dim=0).split(self.sizes), *gates)

    def preference(self, vectors: Any, examples: Examples, user_moves: bool = True, rejections: float = 0) -> Tensor:
        refused, rejected = (
            examples.lacking_attributes(MADE_UP_REJECTIONS),
            examples.other_items(MADE_UP_REJECTIONS, fitting=True),
        )
        kept = examples.coin(rejections) & examples.coin(0.6, 2 * MADE_UP_REJECTIONS)
        refused, shares = Drawn(refused.ids, refused.valid & kept[:, ::2]), (rejected.valid & kept[:, 1::2]).float()
        accepted_mean, refused_mean = (
            _looked_up(vectors, drawn).sum(dim=1) / drawn.valid.sum(dim=1, keepdim=True).clamp(min=1)
            for drawn in (examples.accepted, refused)
        )
        user, items = embedding(examples.users, vectors.users), embedding(rejected.ids, vectors.items)
        shares = shares / shares.sum(dim=1, keepdim=True).clamp(min=1)
        preference: Tensor = vectors.preference(user, accepted_mean, refused_mean, items, shares, torch.sigmoid)
        return preference

    def loss(self, vectors: Any, examples: Examples) -> Tensor:
        preference = self.preference(vectors, examples, rejections=REJECTION_SHARE)
        target = dots(preference, embedding(examples.items[:, None], vectors.items))
        loss = ATTRIBUTE_TASK_WEIGHT * _attribute_loss(vectors, examples, preference, HARDEST_OF_ATTRIBUTES)
        for fitting in (False, True):
            hardest = _hardest(preference, vectors.items, examples.other_items(HARDEST_OF_ITEMS, fitting))
            loss = loss + bpr(target, dots(preference, embedding(hardest.ids, vectors.items)), hardest.valid)
        return loss + self.penalty(vectors, examples, hardest)


def _looked_up(vectors: Any, attributes: Drawn) -> Tensor:
    """Zeros where a draw doesn't count."""
    if not len(vectors.attributes):
        return torch.zeros(*attributes.ids.shape, vectors.items.shape[1], device=attributes.ids.device)
    return embedding(attributes.ids, vectors.attributes) * attributes.valid[..., None]


def _hardest(preference: Tensor, table: Tensor, drawn: Drawn) -> Drawn:
    with torch.no_grad():
        scores = torch.bmm(embedding(drawn.ids, table), preference[:, :, None])[..., 0]
        best = scores.masked_fill(~drawn.valid, -torch.inf).argmax(dim=1, keepdim=True)
    return Drawn(drawn.ids.gather(1, best), drawn.valid.gather(1, best))


def _attribute_loss(vectors: Any, examples: Examples, preference: Tensor, hardest_of: int) -> Tensor:
    if not len(vectors.attributes):
        return torch.zeros((), device=preference.device)
    having, lacking = (
        examples.unrevealed_attribute(),
        _hardest(preference, vectors.attributes, examples.lacking_attributes(hardest_of)),
    )
    better, worse = (dots(preference, embedding(drawn.ids, vectors.attributes)) for drawn in (having, lacking))
    return bpr(better, worse, having.valid & lacking.valid)
