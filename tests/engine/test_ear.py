import numpy as np
import pytest
import torch

from engine.collaborative.training.samples import Contexts, Examples, Sampler
from engine.conversation import Exchange, Kind, Move, Opening, Stage, Style
from engine.data import history_of
from engine.ear.embeddings import EarFm
from engine.ear.strategies import Ear, Scpr
from engine.evaluation.split import sample_pairs
from engine.registry import STRATEGIES
from engine.settings import Settings
from tests.engine.worlds import trained_world

pytestmark = pytest.mark.xdist_group("contract")


def begin(strategy=Ear, **settings):
    split, model = trained_world(*STRATEGIES)
    return strategy(model, Settings(**settings), [Opening(history_of(split.train.ratings, 0), 0)])


def say(batch, attribute, yes):
    batch.take(0, Exchange(Move(Kind.YES_NO, Stage.POLICY, (attribute,)), (attribute,) * yes))


def test_the_state_has_its_four_parts():
    batch = begin()
    say(batch, 5, True)
    say(batch, 6, False)
    batch.take(0, Exchange(Move(Kind.LIST, Stage.LIST, items=(1, 2))))
    candidates = batch.graph.links.toarray()[batch.candidates[0]]

    entropy, preference, history, length = np.split(batch.situation([0]).states[0], [18, 36, 51])

    share = candidates[:, 7].mean()
    assert candidates[:, 5].all()
    assert candidates[:, 6].any()  # a no does not filter
    assert entropy[[5, 6, 7]] == pytest.approx(
        [0, 0, -share * np.log2(share) - (1 - share) * np.log2(1 - share)], abs=1e-6
    )
    assert preference[[5, 6, 7]] == pytest.approx(
        [-1, -1, batch.preference(0) @ batch.model[EarFm].attributes[7]], abs=1e-6
    )
    assert history.tolist() == [1, 0, -1] + [0] * 12
    assert (10 < len(candidates) <= 50, length.tolist()) == (True, [0, 1, 0, 0, 0, 0, 0, 0])


def test_scpr_sees_the_candidate_count_in_binary():
    batch = begin(Scpr)
    say(batch, 5, False)

    history, digits = np.split(batch.situation([0]).states[0], [15])

    assert (history[0], digits @ 2 ** np.arange(20)) == (-1, batch.candidates[0].sum())


def test_reflection_lowers_rejected_items_in_this_conversation_alone():
    batch = begin()
    [move], before, own = [batch.list_move(0)], batch.item_scores(0), batch.openings[0].history.items

    batch.take(0, Exchange(move))

    change = batch.item_scores(0) - before
    assert change[list(move.items)].mean() < change[own].mean()
    assert (begin().item_scores(0) == before).all()


def test_an_enumerated_question_names_one_facet_and_all_its_answers_filter():
    batch = begin(style=Style.CHOICE)
    [move] = batch.next_moves([0])
    has = batch.graph.links.toarray()
    chosen = tuple(attribute for attribute in move.attributes if has[9, attribute])

    batch.take(0, Exchange(move, chosen))

    assert (move.kind, len(set(batch.graph.facets[list(move.attributes)]))) == (Kind.CHOICE, 1)
    assert has[batch.candidates[0]][:, chosen].all()


def test_the_two_kinds_of_negatives():
    split, _ = trained_world(*STRATEGIES)
    graph, random, pairs = split.train.graph, np.random.default_rng(0), sample_pairs(split.train.ratings)
    examples = Examples(
        Sampler(split.train, Contexts(graph, np.arange(160), random), random, torch.device("cpu")), pairs
    )
    has, (accepted, given) = graph.links.toarray() > 0, (tensor.numpy() for tensor in examples.accepted)

    fitting, anywhere = ([tensor.numpy() for tensor in examples.other_items(1, kind)] for kind in (True, False))

    assert has[pairs[:, 1:], accepted][given].all()
    assert has[fitting[0], accepted][given].all()
    assert not split.train.ratings.toarray()[pairs[:, :1], anywhere[0]][anywhere[1]].any()
    assert split.test.toarray()[pairs[:, :1], anywhere[0]][anywhere[1]].any()  # avoiding these would leak them
