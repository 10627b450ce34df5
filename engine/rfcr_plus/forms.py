"""Which form a question takes, and how likely a person is to have an answer to it.

Information alone would never ask for a budget: a limit tells fewer bits than a screen of brands. But a list that
breaks someone's limit is useless to them, however well it suits their taste, so limits count for more than they tell.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.belief import Belief
from engine.conversation import Exchange, Kind, Move, Stage, Style
from engine.evidence import Evidence, LimitEvidence
from engine.graph import Graph
from engine.numbers import Ask
from engine.rfcr_plus.limits import limit_question

LIMIT_WEIGHT = 1.5
BUDGET_WEIGHT = 5.0  # enough to come before any other question
PRICES_VARY = 1.5  # the ratio of a dear item's price to a cheap one's from which a budget matters
OPENING_LIMIT_SHARE = 0.6  # what someone is looking for comes first, since it decides which prices to offer
UNSURE_OF_A_VALUE = 0.5  # what is left of a facet's worth after "not sure" of one value; a screen closes the facet
UNSURE_OF_WORDS = 0.7  # and of every other facet that is asked in words: some people know only their needs
WORTH_A_SCREEN = 1.3  # times the information of a yes/no question
LEAST_BITS = 0.1
PARTICLES = 2048  # items that stand for the belief, when numbers are cut


class Candidate(NamedTuple):
    move: Move
    worth: float


def patience(graph: Graph, transcript: Sequence[Exchange]) -> Floats | float:
    """For each attribute, the share of its worth that is left after this person's "not sure" answers."""
    unsure = [move for move, chosen in transcript if chosen is None and move.attributes]
    if not unsure:
        return 1.0
    shares = np.full(graph.attribute_count, UNSURE_OF_WORDS ** len(unsure), np.float32)
    for move in unsure:
        shares[graph.facets == graph.facets[move.attributes[0]]] *= UNSURE_OF_A_VALUE
    return shares


def best_limit(
    graph: Graph,
    belief: Belief,
    answerable: dict[int, float],
    transcript: Sequence[Exchange],
    evidence: Sequence[Evidence],
    style: Style,
) -> Candidate | None:
    """The question about a number that is worth most, of those that have been neither asked nor spoken of.

    `answerable` has the facets that may be asked, each with the share of people who answer.
    """
    asked = (limit for move, _ in transcript for limit in move.limits)
    settled = {one.facet for one in (*evidence, *asked) if isinstance(one, LimitEvidence)}
    if not (facets := [facet for facet in answerable if facet not in settled]) or not belief.chances.any():
        return None
    (items, weights), candidates = belief.thinned(PARTICLES), []
    for facet in facets:
        question = limit_question(graph, facet, items, weights, single=style == Style.YES_NO)
        if not question or question.bits < LEAST_BITS:
            continue
        is_budget = graph.limits[facet] == Ask.BUDGET and question.ratio >= PRICES_VARY
        if transcript:
            weight = BUDGET_WEIGHT if is_budget else LIMIT_WEIGHT
        else:
            weight = OPENING_LIMIT_SHARE * (LIMIT_WEIGHT if is_budget else 1)
        kind = Kind.CHOICE if len(question.options) > 1 else Kind.YES_NO
        reason = (
            f"Its cuts split the belief into parts worth {question.bits:.2f} bits. That counts {weight:g} times, "
            "since a list must keep to a limit, and no other question was worth as much."
        )
        candidates.append(
            Candidate(
                Move(kind, Stage.GQS, limits=question.options, reason=reason),
                answerable[facet] * weight * question.bits,
            )
        )
    return max(candidates, key=lambda candidate: candidate.worth, default=None)


def screen_or_yes_no(graph: Graph, screen: Candidate | None, yes_no: Candidate | None) -> Candidate | None:
    """A screen takes longer to read, so it must tell clearly more. But nobody is asked about brands one by one."""
    if screen and yes_no:
        margin = WORTH_A_SCREEN if graph.opinions[yes_no.move.attributes[0]] else 0.99
        return screen if screen.worth >= margin * yes_no.worth else yes_no
    return screen or yes_no
