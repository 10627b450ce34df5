import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from engine.conversation import Exchange, Kind, Opening, Stage
from engine.data import History, history_of
from engine.evaluation.protocols import converse
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import random_split
from engine.model import Model
from engine.rfcr.completion import completed_ratings
from engine.rfcr.qmf import Qmf
from engine.rfcr.strategy import Rfcr
from engine.settings import Settings
from engine.training.config import TrainingConfig
from tests.engine.dense import algorithm_1
from tests.engine.worlds import TRIBES, graph_of, history, planted, train, trained_world


def hold(model, settings, opening, target):
    batch = Rfcr(model, settings, [opening])
    converse(batch, [SimulatedUser(model.graph, target, [0])], ends=lambda user, move: move.kind == Kind.LIST)
    return batch


@given(
    user=st.integers(0, 79),
    target=st.integers(0, 159),
    q1=st.integers(0, 4),
    q2=st.integers(1, 3),
    who=st.sampled_from(["as trained", "changed since", "newcomer", "stranger"]),
)
def test_matches_the_dense_equations(user, target, q1, q2, who):
    split, model = trained_world("rfcr")
    own, other = history_of(split.train.ratings, user), history_of(split.validation, user)
    opening = {
        "as trained": Opening(own, user, seed=user),
        "changed since": Opening(other, user, seed=user),
        "newcomer": Opening(own, seed=user),
        "stranger": Opening(seed=user),
    }[who]
    completed = completed_ratings(model[Qmf], opening, model.graph.item_count)
    asked, scores = algorithm_1(model[Qmf], model.graph.links.toarray(), opening, completed, target, q1, q2)

    batch = hold(model, Settings(questions=q1 + q2, local_questions=q1), opening, target)

    assert [move.attributes[0] for move, _ in batch.transcripts[0]] == asked
    np.testing.assert_allclose(batch.scores(0), scores, atol=1e-9)


def test_example_worked_on_paper():
    """D = 1, p = q = γ = λ = 1. One user, u = 1, rated item 0 with 2. V = (1, 1, 1). Attribute 0 is on items 0, 1.

    LQS asks attribute 0 (one path). "Yes" gives y = (1, 1, 0), so
        u = (2 + 2) / (3 + 3 + 1) = 4/7,   V = (r + y) u / (2u² + 1) = (3, 1, 0) · 28/81.
    GQS starts afresh and asks attribute 1, on item 1. "Yes" gives y = (0, 1, 0), so
        u = (2 + 1) / 7 = 3/7,             V = (2, 1, 0) · 21/67.
    Fusion with λ = 1/2 gives u = 1/2, and the mean of the two V.
    """
    graph = graph_of([[1, 0], [1, 1], [0, 0]])
    qmf = Qmf(np.ones((1, 1)), np.ones((3, 1)), np.ones(1), csr_array(np.array([[2.0, 0, 0]])), 1.0)

    batch = hold(Model(graph, [qmf]), Settings(questions=2, local_questions=1), Opening(history({0: 2}), 0), target=1)

    assert [(move.stage, move.attributes) for move, _ in batch.transcripts[0]] == [("lqs", (0,)), ("gqs", (1,))]
    assert batch.local[0].user == pytest.approx([4 / 7])
    assert batch.global_[0].user == pytest.approx([3 / 7])
    fused = (np.array([3, 1, 0]) * 28 / 81 + np.array([2, 1, 0]) * 21 / 67) / 2
    assert batch.scores(0) == pytest.approx(fused / 2)
    # R* is 2 everywhere, so the ranks follow the items' order: α = (1, 1/2, 1/3), and Eq. 8 adds y.
    assert batch.belief(0) == pytest.approx(np.array([1, 3 / 2, 1 / 3]) / (17 / 6))
    assert batch.rank(0).items.tolist() == [1, 2]


def test_completion_blends_user_and_item_by_their_shares_of_ratings():
    ratings = csr_array(np.array([[5.0, 0, 0, 0], [0, 1, 0, 0]]))
    qmf = Qmf(np.ones((2, 1)), np.ones((4, 1)), np.ones(1), ratings, 0.1)

    # β for item 1 is (1/4) / (1/4 + 1/2); for an unrated item it is 1. Both deviations are zero.
    assert completed_ratings(qmf, Opening(history({0: 5})), 4) == pytest.approx([5, 5 / 3 + 2 / 3, 5, 5])
    draws = np.array([completed_ratings(qmf, Opening(History(), seed=seed), 4) for seed in range(500)])
    assert draws.mean(axis=0) == pytest.approx([5, 1, 3, 3], abs=0.3)
    assert draws.std(axis=0) == pytest.approx([0, 0, 2, 2], abs=0.3)


@pytest.mark.parametrize(("known", "stages"), [(True, "lqs lqs lqs lqs gqs"), (False, "gqs gqs gqs gqs gqs")])
def test_default_split_of_the_questions(known, stages):
    split, model = trained_world("rfcr")
    opening = Opening(history_of(split.train.ratings, 0), 0) if known else Opening()

    assert [move.stage for move, _ in hold(model, Settings(), opening, 3).transcripts[0]] == stages.split()


def test_not_sure_leaves_the_belief_alone():
    _, model = trained_world("rfcr")
    batch = Rfcr(model, Settings(), [Opening()])
    [move], before = batch.next_moves([0]), batch.belief(0)

    batch.take(0, Exchange(move, None))

    assert move.stage == Stage.GQS
    assert (batch.belief(0) == before).all()


def test_a_newcomer_gets_much_the_list_of_a_trained_person_with_their_ratings():
    split = random_split(planted())
    model = train(split, ["rfcr"], TrainingConfig())
    theirs = history_of(split.train.ratings, 1)

    trained, newcomer = (Rfcr(model, Settings(), [Opening(theirs, user)]).rank(0).items for user in (1, None))

    assert (trained % TRIBES == 1).sum() >= 9
    assert (newcomer % TRIBES == 1).sum() >= 9
