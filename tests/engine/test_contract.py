"""What every strategy must do."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.collaborative.embeddings import Popularity
from engine.conversation import Exchange, Opening, Style
from engine.data import Dataset, history_of
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import random_split, sample_pairs
from engine.graph import Graph
from engine.model import Model
from engine.registry import STRATEGIES, parts_needed
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.settings import Settings
from tests.engine.worlds import QUICK, graph_of, history, planted, train, trained_world

pytestmark = pytest.mark.xdist_group("contract")

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES.values(), ids=STRATEGIES)


def transcript(strategy, model, opening, target, style=Style.YES_NO):
    """A dozen turns with someone who turns every list down."""
    batch, user = strategy(model, Settings(3, style=style), [opening]), SimulatedUser(model.graph, target, [0])
    for _ in range(12):
        [move] = batch.next_moves([0])
        assert batch.next_moves([0]) == [move]
        snapshot = batch.snapshot(0)
        assert np.isfinite([snapshot.entropy, *batch.rank(0).scores]).all()
        assert snapshot.chances is None or (np.diff(snapshot.chances) <= 0).all()
        assert batch.places(0, snapshot.leaders) == list(range(1, len(snapshot.leaders) + 1))
        assert bool(move.reason) == move.is_question
        batch.take(0, user.reply(move))
    asked, listed = (
        [entry for move, _ in batch.transcripts[0] for entry in getattr(move, name)] for name in ("attributes", "items")
    )
    assert len(set(asked)) == len(asked)
    assert len(set(listed)) == len(listed) > 0
    assert not {*opening.history.items, *opening.excluded, *np.flatnonzero(~model.graph.on_offer)} & set(listed)
    assert model.graph.askable[asked].all()
    return batch.transcripts[0]


def same(part, other):
    return all(np.array_equal(tensor, other.tensors()[name]) for name, tensor in part.tensors().items())


def test_the_registry_has_every_strategy_of_the_design():
    assert " ".join(STRATEGIES) == (
        "rfcr-plus rfcr rfcr-r-l rfcr-r-g rfcr-w-l rfcr-w-g rfcr-linucb rfcr-conts max-entropy qrec "
        "ear crm abs-greedy scpr fpan popular qmf ncf ngcf lightgcn"
    )


def test_training_depends_on_the_seed_and_never_on_the_test_ratings():
    """Whoever changes the ratings that fall into the test split changes the evaluation, and no trained part."""
    split, model = trained_world(*STRATEGIES)
    changed = planted().ratings + split.test * 0.25
    other_tests = random_split(Dataset(split.train.graph, changed))
    assert (other_tests.test != split.test).nnz == split.test.nnz

    again, reseeded = train(other_tests, STRATEGIES), train(split, STRATEGIES, replace(QUICK, seed=1))

    for kind in parts_needed(STRATEGIES):
        assert same(again[kind], model[kind]), kind.name
        assert same(reseeded[kind], model[kind]) == (kind in (Popularity, Opinions, Precedents)), kind.name


@every_strategy
@pytest.mark.parametrize("shared_from", [0, 2**30], ids=["mapped", "read"])
def test_the_same_after_saving_and_loading(strategy, tmp_path, monkeypatch, shared_from):
    monkeypatch.setattr("engine.part.SHARED_FROM_BYTES", shared_from)
    split, model = trained_world(*STRATEGIES)
    for part in (model.graph, *(model[kind] for kind in strategy.needs)):
        (tmp_path / part.name).write_bytes(part.to_bytes())
    loaded = Model(Graph.load(tmp_path / "graph"), (kind.load(tmp_path / kind.name) for kind in strategy.needs))
    opening = Opening(history_of(split.train.ratings, 3), 3, seed=5, excluded=(7,))

    for style in strategy.styles:
        assert transcript(strategy, loaded, opening, 11, style) == transcript(strategy, model, opening, 11, style)


@every_strategy
@pytest.mark.parametrize("opening", [Opening(), Opening(history({1: 5, 2: -1}))], ids=["stranger", "newcomer"])
def test_an_unknown_user_who_wants_an_item_without_attributes(strategy, opening):
    _, model = trained_world(*STRATEGIES)

    assert not any(chosen for _, chosen in transcript(strategy, model, opening, target=159))


@every_strategy
def test_a_catalogue_that_has_changed_since_training(strategy):
    _, model = trained_world(*STRATEGIES)
    has = np.pad(model.graph.links.toarray(), (0, 2))
    has[160, :], has[::2, 18] = 1, 1
    graph = graph_of(has, np.arange(20) // 4)
    graph.on_offer[:40], graph.askable[:3] = False, False

    assert transcript(strategy, Model(graph, model.parts.values()), Opening(history({161: 5, 50: 4}), 0), target=160)


@cache
def tiny(has, ratings):
    dataset = Dataset(graph_of(has), csr_array(np.array(ratings, np.float32).reshape(-1, len(has))))
    return train(random_split(dataset), STRATEGIES)


@every_strategy
@pytest.mark.parametrize(
    ("has", "ratings"),
    [(((1, 0), (1, 1), (0, 0)), ((5, 0, 1), (0, 3, 4))), (((1,), (0,)), ()), (((),), ((5,),))],
    ids=["three items", "no ratings", "one item and no attributes"],
)
def test_a_tiny_catalogue(strategy, has, ratings):
    for style in strategy.styles:
        listed = [
            item for move, _ in transcript(strategy, tiny(has, ratings), Opening(), 0, style) for item in move.items
        ]

        assert sorted(listed) == list(range(len(has)))


@every_strategy
def test_not_sure_is_taken(strategy):
    batch = strategy(trained_world(*STRATEGIES)[1], Settings(), [Opening()])

    while (move := batch.next_moves([0])[0]).is_question:
        batch.take(0, Exchange(move, None))

    assert (len(move.items), batch.snapshot(0).candidates) == (10, 160)


@every_strategy
def test_it_beats_chance_where_there_is_something_to_learn(strategy):
    split, model = trained_world(*STRATEGIES)
    if strategy.name == "popular":  # it knows nothing of the tribes, so it gets a world with bestsellers
        bestsellers = np.random.default_rng(0).random((80, 160)) < np.where(np.arange(160) < 20, 0.6, 0.03)
        split = random_split(Dataset(split.train.graph, csr_array(5 * bestsellers.astype(np.float32))))
        model = train(split, [strategy.name])
    pairs = sample_pairs(split.test, 120)
    fixed, rounds = (
        Simulation(split.train.ratings, split.test, pairs, kind).run(strategy, model, Settings()) for kind in Protocol
    )

    # Chance is 10 in about 145, or 0.07, with a standard error of 0.023.
    assert np.mean(fixed["hit@10"]) > 0.12
    assert np.mean(rounds["sr@15"]) >= np.mean(fixed["hit@10"]) / 2
