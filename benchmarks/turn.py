"""The time of one turn on MovieLens, beside the dense form of Eq. 5, on one thread."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.report import Figure, seconds
from benchmarks.trials import trained
from engine.conversation import Opening, Stage
from engine.data import history_of
from engine.evaluation.protocols import Simulation
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import Split, random_split, sample_pairs
from engine.model import Model
from engine.rfcr.qmf import Qmf
from engine.rfcr.strategy import Rfcr
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings
from engine.strategy import Strategy
from tests.engine.dense import DenseSession

CONVERSATIONS = 20


def run() -> Iterator[Figure]:
    """A turn takes the reply, ranks every item and chooses the next move. The dense turn is the update alone."""
    split = random_split(datasets.movielens())
    model = trained(split, Rfcr.name, RfcrPlus.name)
    threadpool_limits(1)
    times: dict[str, list[float]] = {"dense": [], Rfcr.name: [], RfcrPlus.name: []}
    difference = 0.0
    for user, target in sample_pairs(split.test, CONVERSATIONS).tolist():
        opening = Opening(history_of(split.train.ratings, user), user)
        plus, paper = (kind(model, Settings(), [opening]) for kind in (RfcrPlus, Rfcr))
        for batch in (plus, paper):
            times[batch.name] += _turn_times(batch, SimulatedUser(model.graph, target, [0]))

        dense = {stage: DenseSession(model[Qmf], opening) for stage in (Stage.LQS, Stage.GQS)}
        for move, chosen in paper.transcripts[0]:
            agreeing = model.graph.links[:, move.attributes].toarray()[:, 0] == bool(chosen)
            times["dense"].append(seconds(partial(dense[move.stage].update, agreeing)))
        share = paper.count(0, Stage.LQS) / len(paper.transcripts[0])
        local, global_ = dense.values()
        expected = (share * local.V + (1 - share) * global_.V) @ (share * local.U + (1 - share) * global_.U)[user]
        difference = max(difference, np.abs(paper.scores(0) - expected).max())

    dense_ms = 1000 * fmean(times["dense"])
    for name, target in ((Rfcr.name, 50), (RfcrPlus.name, 100)):
        own_ms = 1000 * fmean(times[name])
        yield Figure(
            f"A turn of {name}, times faster", dense_ms / own_ms, f"{own_ms:.2f} ms against {dense_ms:.0f} ms", target
        )
    yield Figure("Largest difference between rfcr's scores and the dense ones", difference, at_most=1e-8)
    yield from _batches(split, model)


def _batches(split: Split, model: Model) -> Iterator[Figure]:
    simulation, outcomes = Simulation(split.train.ratings, split.test, sample_pairs(split.test)), []
    batched, single = (
        seconds(lambda size=size: outcomes.append(simulation.run(RfcrPlus, model, Settings(), batch_size=size)))  # type: ignore[misc]
        for size in (None, 1)
    )
    yield Figure(
        "Evaluating every test pair in batches, times faster",
        single / batched,
        f"{batched:.1f} s against {single:.1f} s",
        3,
    )
    differing = np.not_equal(outcomes[0]["hit@10"], outcomes[1]["hit@10"]).sum()
    beside = "a product for many people rounds otherwise, which can swap near ties"
    yield Figure(f"Conversations whose hit differs, of {len(simulation.pairs):,}", float(differing), beside)


def _turn_times(batch: Strategy, user: SimulatedUser) -> list[float]:
    moves, times = batch.next_moves([0]), []

    def turn() -> None:
        batch.take(0, user.reply(moves[-1]))
        batch.rank(0)
        moves.extend(batch.next_moves([0]))

    while moves[-1].is_question:
        times.append(seconds(turn))
    return times
