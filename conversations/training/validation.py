"""Scores a version on the stable hold-out, and compares it with the active one on the same conversations."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conversations.catalog.models import Catalog
from conversations.common.errors import ConflictError
from conversations.training import files, structure, versions
from conversations.training.id_index import IdIndex
from conversations.training.ratings import Ratings
from engine.arrays import Floats
from engine.evaluation.metrics import Estimate, estimate
from engine.evaluation.protocols import Simulation
from engine.graph import Graph
from engine.model import Model
from engine.settings import Settings
from engine.strategy import Strategy

FEWEST_CONVERSATIONS = 100
MOST_CONVERSATIONS = 1500
WORK_BUDGET = 20_000_000  # conversations × items
# Few questions, so that the score says more about the model than about the attributes.
QUESTIONS = 2
CLEAR_DROP = 0.1  # as a share of the active version's score


class Validation(NamedTuple):
    score: Estimate | None = None
    objection: str = ""


def validate(
    catalog: Catalog, strategy: type[Strategy], id_index: IdIndex, probe: Model, ratings: Ratings
) -> Validation:
    held = ratings.held_out()
    wanted = (ratings.likings > 0) & probe.graph.on_offer[id_index.items.rows(ratings.item_ids)]
    targets = ratings[ratings.scored() & wanted]
    if len(targets) < FEWEST_CONVERSATIONS:
        return Validation()
    count = np.clip(WORK_BUDGET // probe.graph.item_count, 2 * FEWEST_CONVERSATIONS, MOST_CONVERSATIONS)
    targets = targets[np.sort(np.random.default_rng(0).permutation(len(targets))[:count])]

    def hits(its_ids: IdIndex, model: Model) -> Floats:
        grown = replace(its_ids, profile_ids=its_ids.profiles.extended(ratings.profile_ids).ids)
        pairs = np.column_stack([grown.profiles.rows(targets.profile_ids), grown.items.rows(targets.item_ids)])
        known = grown.items.rows(ratings.item_ids) >= 0
        train, held_out = (ratings[part & known].matrix(grown) for part in (~held, held))
        simulation = Simulation(train, held_out, pairs, trained_users=len(its_ids.profile_ids))
        return np.array(simulation.run(strategy, model, Settings(QUESTIONS))["hit@10"])

    new = hits(id_index, probe)
    score = estimate(new, targets.profile_ids)
    if not (incumbent := _active_probe(catalog, strategy)):
        return Validation(score)
    old = hits(*incumbent)
    change = estimate(new - old, targets.profile_ids)
    if -change.mean <= max(change.margin, CLEAR_DROP * old.mean()):
        return Validation(score)
    return Validation(
        score, f"It is clearly worse than the active version: hit@10 {new.mean():.3f} against {old.mean():.3f}."
    )


def _active_probe(catalog: Catalog, strategy: type[Strategy]) -> tuple[IdIndex, Model] | None:
    try:
        version = versions.active(catalog)
        if all(files.has(version, kind, files.PROBE) for kind in strategy.needs):
            trained = structure.Structure(files.load(version, IdIndex), files.load(version, Graph))
            id_index, graph = structure.updated(catalog, trained, version.generation)
            return id_index, Model(graph, (files.load(version, kind, files.PROBE) for kind in strategy.needs))
    except (ConflictError, files.DamagedModelError):
        pass  # with nothing sound to compare with, the new version is the best there is
    return None
