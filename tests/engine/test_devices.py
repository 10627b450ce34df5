"""Training gives the same results on a GPU as on a CPU."""

import weakref
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.data import DISLIKE, History, history_of
from engine.devices import HOST
from engine.ear.config import PolicyConfig
from engine.errors import EngineError
from engine.evaluation.split import random_split
from engine.registry import STRATEGIES
from engine.rfcr.qmf import Qmf
from engine.rfcr_plus.prior import Priors
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training import blending
from engine.rfcr_plus.training.calibration import calibrated
from engine.rfcr_plus.training.guesses import guessed_labels
from engine.text.texts import TextIndex, Texts
from engine.training import pipeline
from engine.training.tensors import TorchDevice, giving_back_gpu_memory
from tests.engine.pretend_gpu import CUDA, PretendGpu
from tests.engine.worlds import QUICK, planted, trained_world


@pytest.fixture
def device():
    """A real GPU if there is one."""
    with nullcontext() if torch.cuda.is_available() else PretendGpu():
        yield TorchDevice(CUDA)


class AnyEncoder:
    dimensions = 8


def world():
    """With meanings, and with items that are newer than the factors."""
    split, model = trained_world("rfcr-plus")
    taste, count = model[Taste], model.graph.item_count
    vectors = np.random.default_rng(0).standard_normal((count, 8), np.float32)
    texts = replace(Texts.absent(), vectors=vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    older = replace(taste, factors=taste.factors[:-3], liked=taste.liked[:, :-3], popularity=taste.popularity[:-3])
    histories = [history_of(split.train.ratings, user) for user in range(12)]
    histories += [History(), histories[0].subset(np.arange(2))]
    histories += [History(np.array([4, count - 1]), np.array([first, DISLIKE], np.float32)) for first in (5, DISLIKE)]
    return older, replace(model.graph, texts=TextIndex(count, texts, encoder=AnyEncoder())), histories


def logits(priors, histories):
    return np.array([prior.logits for prior in priors.of(histories)])


def test_priors_in_small_batches_equal_those_worked_out_alone(monkeypatch):
    taste, graph, histories = world()
    alone = [logits(Priors(taste, graph), [history])[0] for history in histories]
    monkeypatch.setattr(HOST, "batch_cells", 1000)

    np.testing.assert_allclose(logits(Priors(taste, graph), histories), alone, atol=0.02)


def test_every_part_trains(device):
    split = random_split(planted(users=30))
    brief = replace(QUICK, ranker=replace(QUICK.ranker, epochs=2), policy=PolicyConfig(8, 8, bandit_episodes=2))
    everything, run = planted(users=30).ratings, pipeline.start(split.train, split.validation, brief, "cpu")

    theirs = pipeline.model_to_serve(replace(run, device=CUDA, _parts={}, _shared={}), STRATEGIES, everything)

    ours = pipeline.model_to_serve(run, ["rfcr-plus", "rfcr"], everything)
    assert theirs.is_finite()
    for kind, name in ((Taste, "factors"), (Qmf, "items")):
        first, second = (getattr(model[kind], name) for model in (ours, theirs))
        np.testing.assert_allclose(second @ second.T, first @ first.T, atol=0.02)


def test_the_pretended_gpu_refuses_what_a_real_one_would():
    with PretendGpu():
        there = torch.ones(2).to(CUDA) + 1
        for mistake in (there.numpy, lambda: there * torch.ones(2), lambda: torch.ones(3)[there.long()]):
            with pytest.raises(AssertionError):
                mistake()
        assert there.cpu().numpy().tolist() == [2, 2]


def test_priors_agree(device):
    taste, graph, histories = world()

    ours, theirs = (logits(Priors(taste, graph, where), histories) for where in (HOST, device))

    np.testing.assert_allclose(theirs, ours, atol=0.02)


def test_calibrations_agree(device, monkeypatch):
    monkeypatch.setattr(blending, "ITERATIONS", 4)
    monkeypatch.setattr(blending, "TARGETS_PER_UNIT", 20)
    split, model = trained_world("rfcr-plus")

    ours, theirs = (calibrated(model[Taste], split.train, split.validation, 0, where) for where in (HOST, device))

    assert ours.output.any()
    np.testing.assert_allclose(theirs.weights, ours.weights, atol=0.02)
    np.testing.assert_allclose(theirs.output, ours.output, atol=0.02)


def test_guesses_agree(device):
    graph, taste = random_split(planted()).train.graph, trained_world("rfcr-plus")[1][Taste]

    ours, theirs = (guessed_labels(graph, np.arange(4), taste.popularity + 1, taste, where) for where in (HOST, device))

    np.testing.assert_allclose(theirs, ours, atol=1e-3)


def test_the_blends_gradient_is_the_slope_of_its_loss(monkeypatch):
    split, model = trained_world("rfcr-plus")
    monkeypatch.setattr(blending, "TARGETS_PER_UNIT", 20)
    search, slopes = blending.minimize, []

    def check(loss, start, **options):
        point, direction = start + np.random.default_rng(0).normal(0, 0.1, (2, len(start))) * (start == 0)
        for way in (direction - start, start):
            slopes.append(((loss(point + 0.01 * way)[0] - loss(point - 0.01 * way)[0]) / 0.02, loss(point)[1] @ way))
        return search(loss, start, **options)

    monkeypatch.setattr(blending, "minimize", check)
    calibrated(model[Taste], split.train, split.validation, 0, HOST)

    measured, written_out = np.array(slopes).T
    assert written_out == pytest.approx(measured, rel=0.02)


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")]
)
def test_a_full_gpu_is_reported_plainly_and_its_tensors_are_let_go(error):
    held = []

    @giving_back_gpu_memory()
    def job():
        factors = torch.ones(3)
        held.append(weakref.ref(factors))
        raise error

    with pytest.raises(EngineError, match="The GPU ran out of memory"):
        job()

    assert held[0]() is None
