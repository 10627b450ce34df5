"""Values a question by the chance that the list will hold the wanted item, rather than by what it tells.

The two differ near the end: an even split of the belief is no use if one side has a few likely items and the other
has hundreds. With r questions to go, each answer leaves room for about ten times bʳ items.
"""

import numpy as np

from engine.arrays import Floats, Indices, top
from engine.conversation import LIST_LENGTH
from engine.graph import Graph
from engine.rfcr_plus.soft_answers import SoftAnswers

HORIZON = 4  # with more questions to go, information is the better guide
BRANCHING = 0.9  # b is 2 to the power of this share of the bits that the best question tells
CONTENDERS = 8  # the most informative attributes are compared, where answers are soft
DEPTH = 3  # items looked at, as a multiple of the room on one side


def room_after(questions: float, best_bits: float) -> int:
    """How many items can still be told apart, in lists of ten, by so many further questions."""
    return round(LIST_LENGTH * 2 ** (BRANCHING * best_bits * questions))


def hit_chances(graph: Graph, belief: Floats, room: int) -> Floats:
    """For each attribute, the belief in the best `room` items with it plus that in the best `room` without it.

    That is the chance of a hit if the question is asked and each answer leaves room for so many items. Sorting the
    items once for each attribute would cost attributes × items. Instead, the leaders are sorted once, and only their
    links are walked:

    1. The best `room` items *with* the attribute are those of its links whose place among its own items is below
       `room`. Their masses are added.
    2. The best `room` items *without* it are a prefix of the leaders, less the attribute's items inside that prefix.
       Each such item makes the prefix one longer, so its length is `room` plus their number, and its mass is a
       cumulative sum less their masses.

    Items past the leaders are left out, which only lowers the figure of attributes that nearly all or no items have.
    """
    leaders = top(belief, DEPTH * room + 100)
    masses, (places, attributes) = belief[leaders], graph.links_of(leaders)

    order = np.argsort(attributes.astype(np.min_scalar_type(graph.attribute_count)), kind="stable")  # a radix sort
    attributes, places = attributes[order], places[order]
    totals = np.bincount(attributes, minlength=graph.attribute_count)
    places_with = np.arange(len(attributes)) - (np.cumsum(totals) - totals)[attributes]  # among the attribute's items
    # An item that has the attribute and stands before the last one without it pushes that one further down.
    displaces = places - places_with < room

    reach = np.minimum(room + np.bincount(attributes[displaces], minlength=graph.attribute_count), len(leaders))
    changes = masses[places] * ((places_with < room) * 1 - displaces)
    chances: Floats = np.cumsum(masses)[reach - 1] + np.bincount(attributes, changes, graph.attribute_count)
    return chances


def soft_hit_chances(answers: SoftAnswers, attributes: Indices, belief: Floats, room: int) -> Floats:
    """The same where an answer only shifts belief: each item's mass is shared between yes and no by its chance.

    The items then stand in another order after each answer, so this is done for a few `attributes` only. Every other
    attribute has the chance that there is with no answer at all.
    """
    leaders = top(belief, DEPTH * room + 100)
    masses, room = belief[leaders], min(room, len(leaders))
    after_yes = masses * answers.with_slips(answers.views.among(attributes, leaders))
    chances = np.full(answers.graph.attribute_count, masses[:room].sum())
    chances[attributes] = np.partition([after_yes, masses - after_yes], -room)[..., -room:].sum(axis=(0, 2))
    return chances
