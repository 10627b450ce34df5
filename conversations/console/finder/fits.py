"""What an owner is told about one of their answers."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from conversations.catalog.models import OwnAnswer
from conversations.catalog.presenting import Card
from conversations.dialogue import own_answers
from conversations.dialogue.wishes import AnyWish, AttributeWish, exchange_of
from conversations.serving.served import ServedModel
from engine.arrays import Mask, top
from engine.replies import evidence_of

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
    return Fit(items, int(items.sum()), _in_words(meant, served), missing, served.cards(best.tolist()))


def _in_words(meant: list[AnyWish], served: ServedModel) -> list[str]:
    """An item must fit each of them. Values that are taken as alternatives are joined by "or"."""
    said = evidence_of(exchange_of(meant, served), served.graph)
    group_of = {served.attribute_ids[row]: one.attributes for one in said for row in one.attributes}
    groups: dict[object, list[str]] = defaultdict(list)
    for wish in meant:
        groups[(isinstance(wish, AttributeWish) and group_of.get(wish.attribute)) or wish.subject].append(wish.label)
    return [" or ".join(labels) for labels in groups.values()]
