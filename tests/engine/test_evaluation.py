import numpy as np
import pytest

from engine.conversation import Kind, Move, Stage
from engine.evaluation.metrics import estimate, list_metrics
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import random_split, sample_pairs
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings
from tests.engine.worlds import flat_model, graph_of, planted, trained_world


def test_list_metrics_on_a_worked_example():
    metrics = list_metrics((9, 1, 8, 2), target=3, relevant=np.array([1, 2, 3]))

    assert metrics == pytest.approx(
        {
            "hit@10": 0,
            "recall@10": 2 / 3,
            "map@10": (1 / 2 + 2 / 4) / 3,
            "mrr": 1 / 2,
            "ndcg@10": (1 / np.log2(3) + 1 / np.log2(5)) / (1 + 1 / np.log2(3) + 1 / 2),
        }
    )


def test_the_interval_counts_users_not_conversations():
    once = estimate([0, 1, 0, 1], np.arange(4))
    tenfold = estimate(np.repeat([0, 1, 0, 1], 10), np.repeat(np.arange(4), 10))

    assert once == pytest.approx(tenfold)
    assert once.margin == pytest.approx(1.96 * np.std([0, 1, 0, 1], ddof=1) / 2)


def test_the_split_is_a_partition_in_the_papers_proportions():
    dataset = planted()
    split = random_split(dataset)
    parts = split.train.ratings, split.validation, split.test

    assert (sum(parts) != dataset.ratings).nnz == 0
    assert [part.nnz / dataset.ratings.nnz for part in parts] == pytest.approx([0.7, 0.2, 0.1], abs=0.001)


def test_a_noisy_user_errs_at_the_given_rate():
    user = SimulatedUser(graph_of([[1]]), 0, [0], error_rate=0.1)

    replies = [user.reply(Move(Kind.YES_NO, Stage.GQS, (0,))).chosen for _ in range(2000)]

    assert replies.count(()) / 2000 == pytest.approx(0.1, abs=0.02)


def test_questions_raise_the_hit_rate():
    split, model = trained_world("rfcr-plus")
    simulation = Simulation(split.train.ratings, split.test, sample_pairs(split.test))

    silent, asking = (np.mean(simulation.run(RfcrPlus, model, Settings(q))["hit@10"]) for q in (0, 5))

    assert 0.2 < silent < 0.5
    assert asking > 0.9


@pytest.mark.parametrize(("target", "turns", "success"), [(3, 1, 1), (25, 3, 1), (139, 14, 1), (140, 15, 0)])
def test_multi_round_counts_actions_and_fifteen_for_a_failure(target, turns, success):
    """No question tells these items apart, so they are listed in order, ten at a time."""
    model = flat_model(graph_of(np.ones((200, 1))))
    nothing = planted(users=1, items=200).ratings * 0
    nothing.eliminate_zeros()
    simulation = Simulation(nothing, nothing, np.array([[0, target]]), Protocol.MULTI_ROUND)

    outcomes = simulation.run(RfcrPlus, model, Settings())

    assert (outcomes["average_turns"], outcomes["sr@15"]) == ([turns], [success])
