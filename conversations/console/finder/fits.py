"""What an owner is told about one of their answers."""

from dataclasses import dataclass

import numpy as np

from conversations.catalog.models import OwnAnswer
from conversations.catalog.presenting import Card
from conversations.dialogue import own_answers
from conversations.serving.served import ServedModel
from engine.arrays import Mask, top

EXAMPLES = 3


@dataclass(frozen=True)
class Fit:
    items: Mask
    count: int
    understood: list[str]
    missing: list[str]
    examples: list[Card]


def fit_of(answer: OwnAnswer, served: ServedModel) -> Fit:
    meant, missing = own_answers.read(answer, served)
    items = own_answers.fitting(meant, served)
    best = served.id_index.item_ids[top(np.where(items, served.popularity, -np.inf), EXAMPLES)]
    return Fit(items, int(items.sum()), [wish.label for wish in meant], missing, served.cards(best.tolist()))
