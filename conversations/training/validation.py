"""Scores a version on the stable hold-outs of ratings and of conversations, and compares it with the active one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conversations.catalog.models import Catalog
from conversations.common.errors import ConflictError
from conversations.training import files, structure, texts, versions
from conversations.training.hearing import Hearing
from conversations.training.id_index import IdIndex
from conversations.training.ratings import Ratings
from engine.arrays import Floats
from engine.evaluation.metrics import Estimate, estimate
from engine.evaluation.protocols import Simulation
from engine.graph import Graph
from engine.model import Model
from engine.part import Part
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.soft_answers import log_loss
from engine.settings import Settings
from engine.strategy import Strategy

FEWEST_CONVERSATIONS = 100
MOST_CONVERSATIONS = 1500
WORK_BUDGET = 20_000_000  # conversations × items
# Few questions, so that the score says more about the model than about the attributes.
QUESTIONS = 2
CLEAR_DROP = 0.1  # as a share of the active version's score
FEWEST_SPEAKERS = 30  # whose held-out answers can hold a version back


class Validation(NamedTuple):
    score: Estimate | None = None
    objection: str = ""


def validate(
    catalog: Catalog, strategy: type[Strategy], id_index: IdIndex, probe: Model, ratings: Ratings
) -> Validation:
    wanted = (ratings.likings > 0) & probe.graph.on_offer[id_index.items.rows(ratings.item_ids)]
    targets = ratings[ratings.scored() & wanted]
    if len(targets) < FEWEST_CONVERSATIONS:
        return Validation()
    count = np.clip(WORK_BUDGET // probe.graph.item_count, 2 * FEWEST_CONVERSATIONS, MOST_CONVERSATIONS)
    random = np.random.default_rng(0)
    targets = targets[random.permutation(len(targets))[:count]]
    # Each person's conversations stand together, and the people in a random order.
    people, persons = np.unique(targets.profile_ids, return_inverse=True)
    targets = targets[np.argsort(random.permutation(len(people))[persons], kind="stable")]
    ratings = ratings[np.isin(ratings.profile_ids, people)]

    def hits(its_ids: IdIndex, model: Model, targets: Ratings) -> Floats:
        grown, held = replace(its_ids, profile_ids=its_ids.profiles.extended(people).ids), ratings.held_out()
        pairs = np.column_stack([grown.profiles.rows(targets.profile_ids), grown.items.rows(targets.item_ids)])
        known = grown.items.rows(ratings.item_ids) >= 0
        train, held_out = (ratings[part & known].matrix(grown) for part in (~held, held))
        simulation = Simulation(train, held_out, pairs, trained_users=len(its_ids.profile_ids))
        # Simulated people agree with the catalogue, so a version would lose here by learning where real ones don't.
        model = Model(model.graph, (model.parts | {Opinions: Opinions.absent()}).values(), probe.device)
        return np.array(simulation.run(strategy, model, Settings(QUESTIONS))["hit@10"])

    new = hits(id_index, probe, targets)
    score = estimate(new, targets.profile_ids)
    if not (incumbent := _active_probe(catalog, strategy.needs)):
        return Validation(score)
    # Two versions mostly agree, and then some of the conversations are enough to rule out a clear drop.
    first = np.arange(len(targets)) < max(len(targets) // 3, FEWEST_CONVERSATIONS)
    old = hits(*incumbent, targets[first])
    change = estimate(new[first] - old, targets.profile_ids[first])
    if change.margin - change.mean < CLEAR_DROP * old.mean():
        return Validation(score)
    old = np.append(old, hits(*incumbent, targets[~first]) if len(old) < len(new) else [])
    change = estimate(new - old, targets.profile_ids)
    if -change.mean <= max(change.margin, CLEAR_DROP * old.mean()):
        return Validation(score)
    return Validation(
        score, f"It is clearly worse than the active version: hit@10 {new.mean():.3f} against {old.mean():.3f}."
    )


def validate_opinions(catalog: Catalog, id_index: IdIndex, probe: Model, held_out: Hearing) -> str:
    """The objection, if the new version foresees the held-out answers clearly worse than the active one does."""
    on_opinions = held_out.answers["attribute"].isin(id_index.attribute_ids[probe.graph.opinions])
    held_out = replace(held_out, answers=held_out.answers[on_opinions])
    speakers = held_out.answers["speaker"]
    if speakers.nunique() < FEWEST_SPEAKERS or not (incumbent := _active_probe(catalog, [Opinions])):
        return ""
    new, old = (log_loss(model, held_out.heard(its_ids)) for its_ids, model in ((id_index, probe), incumbent))
    change = estimate(new - old, speakers.to_numpy())
    if change.mean <= max(change.margin, CLEAR_DROP * old.mean()):
        return ""
    return (
        "It foresees visitors’ answers clearly worse than the active version: "
        f"log loss {new.mean():.3f} against {old.mean():.3f}."
    )


def _active_probe(catalog: Catalog, needs: Sequence[type[Part]]) -> tuple[IdIndex, Model] | None:
    try:
        version = versions.active(catalog)
        if all(files.has(version, kind, files.PROBE) for kind in needs):
            trained = structure.Structure(files.load(version, IdIndex), files.load(version, Graph))
            id_index, graph = structure.updated(catalog, trained, version.generation)
            graph = texts.Overlay.empty(version, trained.id_index).updated(catalog, id_index).laid_over(graph)
            return id_index, Model(graph, (files.load(version, kind, files.PROBE) for kind in needs))
    except (ConflictError, files.DamagedModelError):
        pass  # with nothing sound to compare with, the new version is the best there is
    return None
