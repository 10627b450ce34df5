"""How well each item fits a request: a weighted sum of signs, which is added to the belief's logits.

The default weights were fitted to real requests for films and for recipes. A catalogue's own past requests move them.
"""

import math

import numpy as np

from engine.arrays import Floats
from engine.data import Request
from engine.evidence import Evidence
from engine.graph import Graph
from engine.model import Model
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.prior import Prior, Priors
from engine.rfcr_plus.signs import Signs, Values, share_of_each

DEFAULT_WEIGHTS = {
    # What any request favours, beyond the person's prior
    "guest prior": 0.0,
    "log popularity": -0.2,
    "log age": -0.95,  # likes pile up over the years, so they overstate how much an old item is asked for
    "log likes of its year": -0.55,  # nor does every year have as many people who rate it
    "described": 0.55,
    # The words
    "meaning": 0.65,
    "meaning of the leaders": 0.25,
    "keywords": 0.55,
    "without the refused": 0.15,
    "less of the unwelcome": 0.6,
    # The items that are named
    "liked meaning": 0.6,
    "liked taste": 0.2,
    "liked kind": 0.5,
    "liked attributes": 0.15,
    "disliked meaning": -0.4,
    "disliked kind": -0.4,
    # How typical an item is of the opinions that are named
    "typical meaning": 0.3,
    "typical taste": 0.25,
    # Past requests: all of them, and those that are like this one
    "found": 0.6,
    "named": 0.35,
    "found after similar": 0.2,
    "named in similar": 0.35,
    "meaning after similar": 0.4,
}


def request_logits(request: Request, model: Model, prior: Prior) -> Floats:
    """What any request favours gives way as the person's history grows, since their own prior then knows better."""
    signs, precedents = model.shared(signs_of), model[Precedents]
    its_own = {name: values for name, values in signs.of(request, precedents).items() if name not in signs.usual}
    return _weighed(its_own, model) + np.float32(prior.shortness) * model.shared(_usual_logits)


def _usual_logits(model: Model) -> Floats:
    return _weighed(model.shared(signs_of).usual, model)


def _weighed(signs: Values, model: Model) -> Floats:
    weights, logits = DEFAULT_WEIGHTS | model[Precedents].weights, np.zeros(model.graph.item_count, np.float32)
    for name, values in signs.items():
        logits += np.float32(weights[name]) * values
    return logits


def signs_of(model: Model) -> Signs:
    return Signs(model.shared(Priors.for_model))


def share_of(evidence: Evidence, request: Request, graph: Graph) -> float:
    """How much of its usual weight one piece of a request has. Who names four genres seldom wants them all at once."""
    if evidence.must or not evidence.wanted or not graph.opinions[list(evidence.attributes)].any():
        return 1
    return share_of_each(request, graph) / math.sqrt(max(int(graph.opinions[list(request.attributes)].sum()), 1))
