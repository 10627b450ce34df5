"""The needs protocol: shoppers who have a budget and one or two other limits, and no opinion on anything else.

It needs no ratings. The score is the share of the top five items that meet all of a shopper's needs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Mask
from engine.conversation import Exchange, Move, Opening, volunteering
from engine.errors import EngineError
from engine.evaluation.metrics import Outcomes
from engine.evaluation.protocols import BATCH_CELLS
from engine.evidence import LimitEvidence
from engine.graph import Graph
from engine.model import Model
from engine.numbers import Ask, Bounds
from engine.replies import TICK_WEIGHT
from engine.settings import Settings
from engine.strategy import Strategy

TOP = 5
LOOSEST = 0.8  # a limit that more of the items keep to is no need
TRIES = 50  # for each shopper

Needs = tuple[LimitEvidence, ...]


def draw_needs(graph: Graph, count: int, seed: int = 0) -> list[Needs]:
    """Each limit is some item's own number, and at least five items meet all of one shopper's."""
    random = np.random.default_rng(seed)
    budgets = [facet for facet, ask in graph.limits.items() if ask == Ask.BUDGET][:1]
    others = [facet for facet in graph.limits if facet not in budgets]
    shoppers: list[Needs] = []
    for _ in range(TRIES * count if graph.limits else 0):
        facets = [*budgets, *random.permutation(others)[: random.integers(1, 3) + (not budgets)].tolist()]
        needs = tuple(filter(None, (_draw_limit(graph, facet, random) for facet in facets)))
        if len(needs) == len(facets) and np.count_nonzero(_meeting(needs, graph)) >= TOP:
            shoppers.append(needs)
        if len(shoppers) == count:
            break
    if not shoppers:
        raise EngineError("The needs protocol takes facets of numbers on which people set a limit, such as a price.")
    return shoppers


def simulate_needs(
    strategy: type[Strategy],
    model: Model,
    settings: Settings,
    shoppers: Sequence[Needs],
    may_type: bool = True,
    on_progress: Callable[[int], object] = lambda done: None,
) -> Outcomes:
    """A shopper who `may_type` gives their own number when no option is just what they need. That takes the turn."""
    shares, size, guest = [], max(1, BATCH_CELLS // model.graph.item_count), Opening()
    for start in range(0, len(shoppers), size):
        group = shoppers[start : start + size]
        batch, rows = strategy(model, settings, [guest] * len(group)), list(range(len(group)))
        while rows:
            moves = {row: move for row, move in zip(rows, batch.next_moves(rows), strict=True) if move.is_question}
            for row, move in moves.items():
                for exchange in _replies(move, group[row], model.graph, may_type):
                    batch.take(row, exchange)
            rows = list(moves)
        for row, needs in enumerate(group):
            shares.append(float(_meeting(needs, model.graph)[batch.rank(row).items[:TOP]].sum()) / TOP)
        on_progress(len(shares))
    return {"needs_met": shares}


def _draw_limit(graph: Graph, facet: int, random: np.random.Generator) -> LimitEvidence | None:
    ask = graph.limits[facet]
    ends = np.concatenate(graph.span_of(facet)) if ask == Ask.SPAN else graph.numbers_of(facet)
    if not len(known := ends[np.isfinite(ends)]):
        return None
    number = float(random.choice(known))
    bounds = {Ask.SPAN: Bounds(number, number), Ask.AT_LEAST: Bounds(at_least=number)}.get(ask, Bounds(at_most=number))
    limit = LimitEvidence(facet=facet, bounds=(bounds,), of_span=ask == Ask.SPAN)
    return limit if np.count_nonzero(_meeting([limit], graph)) <= LOOSEST * graph.offer_count else None


def _meeting(needs: Sequence[LimitEvidence], graph: Graph) -> Mask:
    meeting: Mask = graph.on_offer & ~np.any([need.violators(graph) for need in needs], axis=0)
    return meeting


def _replies(move: Move, needs: Needs, graph: Graph, may_type: bool) -> list[Exchange]:
    facet = move.limits[0].facet if move.limits else graph.facets[move.attributes[0]]
    if not (need := next((need for need in needs if need.facet == facet), None)):
        return [Exchange(move, None)]
    [needed] = need.bounds
    if not move.limits:
        return [Exchange(move, tuple(one for one in move.attributes if _is_within(graph.bounds_of(one), needed)))]
    offered = [limit.bounds[0] for limit in move.limits]
    if may_type and needed not in offered:
        return [Exchange(move, None), volunteering(replace(need, must=True, weight=TICK_WEIGHT))]
    safe = [place for place, bounds in enumerate(offered) if _is_within(bounds, needed)]
    loosest = sorted(safe, key=lambda place: (offered[place].at_least, -offered[place].at_most))[:1]
    return [Exchange(move, tuple(loosest) or None)]


def _is_within(inner: Bounds, outer: Bounds) -> bool:
    return outer.at_least <= inner.at_least and inner.at_most <= outer.at_most
