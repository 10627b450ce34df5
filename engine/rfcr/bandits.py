"""What the bandit variants of `rfcr` learn."""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.part import Part


@dataclass(frozen=True, eq=False)
class SplitBandit(Part):
    """LinUCB's estimate of the NDCG that each split of the questions gives a user."""

    name = "split-bandit"

    coefficients: Floats  # splits × (D + 1)


@dataclass(frozen=True, eq=False)
class AttributeArms(Part):
    """For ConTS: each attribute as the mean of its items' QMF vectors, of unit length."""

    name = "attribute-arms"

    vectors: Floats
