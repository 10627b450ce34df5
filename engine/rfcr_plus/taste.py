"""What `rfcr-plus` learns of long-term taste. prior.py turns it into one person's prior."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices
from engine.data import PLAIN_LIKING
from engine.devices import Array, Device
from engine.part import Part

# What the catalogue's own numbers say. These never enter the hidden layer, so more is always better or always worse.
MERIT_WEIGHTS = {
    "stated popularity": 1.0,
    "stated quality": 0.3,
    "stated popularity if unrated": 0.3,
    "stated quality if unrated": 0.2,
}
# What the items' texts say. These stay out of the hidden layer too, so a catalogue without any is fitted as if there
# were no such features.
TEXT_WEIGHTS = {
    "meaning": 0.3,  # how like those of the person's items its text is
    "meaning if unrated": 0.2,
    "liked meaning if unrated": 0.2,  # how like those of the items that people like, which is all that a guest has
}
# The prior's features, with the weights that they have until there are enough ratings to fit them.
# Add new ones at the end.
DEFAULT_WEIGHTS = {
    "score": 0.3,  # of the factorisation
    "log score": 0.0,
    "log rank": -0.3,
    "neighbours": 0.1,  # how much people with similar histories like the item
    "log popularity": 0.6,
    "unrated": 0.0,
    "similarity": 0.5,  # of its attributes to those of the person's items
    "similarity if unrated": 0.2,
    "lift": 0.0,  # how much more often than others the person picks its attributes
    "rare overlap": 0.0,
    "share owned": 0.0,  # of the items with its attributes: high for the next book of a series
    "log attribute count": 0.0,
    "mainstream": 0.0,  # the mean log popularity of the person's items, which acts through the hidden layer
    **MERIT_WEIGHTS,
    **TEXT_WEIGHTS,
}
# A guest, someone with a few favourites and a heavy user need different blends. Each length has its own
# weights, and a history between two lengths takes a mixture.
HISTORY_LENGTHS = (0, 3, 30, 500)
HALF_KNOWN = 5  # the likings at which an item's factors are half trusted


def observations(likings: Floats, observed_weight: float) -> tuple[Floats, Floats]:
    """Each rating's target, and its weight beyond the 1 that every pair has.

    A low rating still shows interest, but counts for less than a liking. A dislike pulls the other way.
    """
    return np.where(likings > 0, np.float32(1), np.float32(-0.5)), (observed_weight - 1) * strengths(likings)


def strengths(likings: Floats) -> Floats:
    return np.where(likings > 0, 0.5 + 0.5 * np.minimum(likings / PLAIN_LIKING, 1), 1).astype(np.float32)


def length_mixture(history_length: int) -> Floats:
    """How much each of HISTORY_LENGTHS' weights counts for a history of this length."""
    knots = np.arange(len(HISTORY_LENGTHS))
    position = np.interp(np.log1p(history_length), np.log1p(HISTORY_LENGTHS), knots)
    mixture: Floats = np.maximum(0, 1 - np.abs(knots - position)).astype(np.float32)
    return mixture


@dataclass(frozen=True, eq=False)
class Blend:
    """From features to logits: a linear part, and a hidden layer for how features depend on each other."""

    weights: Array  # HISTORY_LENGTHS × features
    hidden: Array  # units × features
    hidden_bias: Array  # HISTORY_LENGTHS × units
    output: Array  # units

    @classmethod
    def default(cls) -> "Blend":
        weights = np.tile(np.array(list(DEFAULT_WEIGHTS.values()), np.float32), (len(HISTORY_LENGTHS), 1))
        return cls(weights, weights[:0], weights[:, :0], weights[0, :0])

    def units(self, features: Array, mixtures: Array) -> Array:
        """People × units × items, from people × features × items."""
        units = self.hidden @ features
        units += (mixtures @ self.hidden_bias)[..., None]
        return units.clip(min=0)

    def logits(self, features: Array, mixtures: Array, units: Array = None) -> Array:
        """People × items."""
        units = self.units(features, mixtures) if units is None else units
        return ((mixtures @ self.weights)[:, None] @ features)[:, 0] + self.output @ units

    def to(self, device: Device) -> "Blend":
        return Blend(*map(device.put, vars(self).values()))


@dataclass(frozen=True, eq=False)
class Taste(Part):
    name = "taste"
    format: ClassVar[int] = 2

    factors: Floats  # items × D
    gram: Floats  # VᵀV + λI
    liked: csr_array  # users × items, of ones
    popularity: Floats  # its column sums
    observed_weight: float
    weights: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    features: list[str] = field(default_factory=lambda: list(DEFAULT_WEIGHTS))  # of the blend's columns

    @classmethod
    def upgraded(cls, values: dict[str, Any], stored_format: int) -> dict[str, Any]:
        """Format 1 had the first thirteen features, and did not name them."""
        return values | {"features": list(DEFAULT_WEIGHTS)[:13]}

    @cached_property
    def blend(self) -> Blend:
        """Over today's features. One that the model was not fitted with has its default weight."""
        columns = np.equal.outer(self.features, list(DEFAULT_WEIGHTS)).astype(np.float32)
        weights = np.where(columns.any(axis=0), self.weights @ columns, Blend.default().weights)
        return Blend(weights, self.hidden @ columns, self.hidden_bias, self.output)

    @cached_property
    def fans(self) -> csr_array:
        """Items × users."""
        return self.liked.T.tocsr()

    @cached_property
    def neighbour_weights(self) -> Floats:
        """For each user, what turns a squared overlap into a squared cosine, less for those who like everything."""
        lengths = np.maximum(np.diff(self.liked.indptr), 1).astype(np.float32)
        weights: Floats = 1 / (np.maximum(self.liked @ (1 / (self.popularity + 1)), 1e-9) * np.sqrt(lengths))
        return weights

    @property
    def trust(self) -> Floats:
        """From 0 to 1, how much the direction of each item's factors says of it."""
        trust: Floats = np.sqrt(self.popularity / (self.popularity + HALF_KNOWN))
        return trust

    def factors_of(self, items: Indices) -> Floats:
        trained = items < len(self.factors)
        return self.factors[np.where(trained, items, 0)] * trained[:, None]
