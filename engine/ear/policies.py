from dataclasses import dataclass
from typing import Any

from engine.arrays import Floats, Indices
from engine.part import Part


@dataclass(frozen=True, eq=False)
class Policy(Part):
    """One hidden ReLU layer from a state to a value for each action. The last action is to recommend."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    facets: Indices  # of each attribute that it was trained with

    def values(self, states: Any) -> Any:
        return (states @ self.hidden + self.hidden_bias).clip(min=0) @ self.output + self.output_bias


class EarPolicy(Policy):
    name = "ear-policy"


class EarFacetPolicy(Policy):
    name = "ear-facet-policy"


class CrmPolicy(Policy):
    name = "crm-policy"


class FpanPolicy(Policy):
    name = "fpan-policy"


class ScprPolicy(Policy):
    name = "scpr-policy"
