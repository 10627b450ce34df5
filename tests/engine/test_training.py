from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from engine.data import DISLIKE, Dataset, history_of
from engine.errors import EngineError
from engine.evaluation.split import random_split
from engine.rfcr.config import QmfConfig
from engine.rfcr.qmf import Qmf
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.prior import Priors
from engine.rfcr_plus.taste import Blend, Taste, observations
from engine.rfcr_plus.training.als import Als
from engine.training import pipeline
from engine.training.config import TrainingConfig
from engine.training.tensors import Pattern, pick_device
from tests.engine.worlds import QUICK, graph_of, planted, train, trained_world

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


@pytest.mark.parametrize("device", DEVICES)
@given(rows=st.integers(1, 9), columns=st.integers(1, 9), width=st.integers(1, 20), density=st.floats(0, 1))
def test_the_sparse_products_equal_dense_ones(device, rows, columns, width, density):
    random = np.random.default_rng(0)
    dense = (random.normal(size=(rows, columns)) * (random.random((rows, columns)) < density)).astype(np.float32)
    left, right = (random.standard_normal((count, width), np.float32) for count in (rows, columns))
    pattern = Pattern.of(matrix := csr_array(dense), torch.device(device))

    def product(method, *arrays):
        return method(*(torch.from_numpy(array).to(device) for array in arrays)).cpu().numpy()

    assert product(pattern.sums, matrix.data, right) == pytest.approx(dense @ right, abs=1e-4)
    assert product(pattern.sums, matrix.data, right[:, 0].copy()) == pytest.approx(dense @ right[:, 0], abs=1e-4)
    assert product(pattern.dots, left, right) == pytest.approx((left @ right.T)[dense != 0], abs=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_als_descends_to_the_ridge_solution_and_reports_the_true_loss(device, monkeypatch):
    monkeypatch.setattr("engine.training.tensors.block_rows", lambda device: 7)
    ratings, config = planted().ratings, TasteConfig(dimensions=4, regularisation=2)
    als = Als(ratings, config, seed=0, device=pick_device(device))

    losses = [als.sweep() for _ in range(60)]

    users, items = als.factors()
    targets, weights = np.zeros(ratings.shape), np.ones(ratings.shape)
    targets[ratings.nonzero()], extra = observations(ratings.data, config.observed_weight)
    weights[ratings.nonzero()] += extra
    loss = (weights * (targets - users @ items.T) ** 2).sum() + 2 * ((users**2).sum() + (items**2).sum())
    assert losses[-1] == pytest.approx(loss / ratings.nnz, rel=1e-4)
    assert (np.diff(losses) < 1e-5).all()
    exact = np.linalg.solve(users.T * weights[:, 0] @ users + 2 * np.eye(4), users.T @ (weights * targets)[:, 0])
    assert items[0] == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_qmf_follows_autograd_on_equation_3(device, monkeypatch):
    monkeypatch.setattr("engine.training.tensors.block_rows", lambda device: 7)
    split, config = random_split(planted()), QmfConfig(dimensions=4, iterations=0)

    def fit(iterations):
        short = replace(QUICK, qmf=replace(config, iterations=iterations))
        return pipeline.start(split.train, split.validation, short, device).part(Qmf)

    start, ratings = fit(0), torch.tensor(split.train.ratings.toarray())
    users, items, p = parameters = [torch.tensor(a, requires_grad=True) for a in (start.users, start.items, start.p)]
    adam = torch.optim.Adam(parameters, config.learning_rate)
    for _ in range(20):
        adam.zero_grad()
        errors = (ratings > 0) * (ratings - (users * p) @ items.T)
        ((errors**2).sum() / 2 + 0.1 / 2 * sum((tensor**2).sum() for tensor in parameters)).backward()
        adam.step()

    fitted = fit(20)
    for ours, expected in zip((fitted.users, fitted.items, fitted.p), parameters, strict=True):
        np.testing.assert_allclose(ours, expected.detach(), atol=1e-4)


def test_a_large_catalogue_takes_few_long_steps_that_go_as_far(monkeypatch):
    split, steps = random_split(planted()), []

    def fit(iterations):
        config = TrainingConfig(qmf=QmfConfig(dimensions=32, iterations=iterations))
        return pipeline.start(split.train, split.validation, config, report=steps.append).part(Qmf).items

    start, by_adam = fit(0), fit(100)
    monkeypatch.setattr("engine.rfcr.training.qmf.WORK_BUDGET", 10)
    hurried = fit(100)

    assert (steps[-1].total, np.abs(hurried - start).max()) == (8, pytest.approx(0.1))
    assert np.corrcoef((hurried - start).ravel(), (by_adam - start).ravel())[0, 1] > 0.8


def test_a_refit_reaches_the_loss_of_a_whole_fit_in_few_sweeps():
    everything, whole, refitted = planted().ratings, [], []
    split = random_split(planted())
    pipeline.start(planted(), split.validation, QUICK, report=whole.append).part(Taste)

    run = pipeline.start(split.train, split.validation, QUICK, report=refitted.append)
    pipeline.model_to_serve(run, ["rfcr-plus"], everything)

    assert refitted[-1].total < whole[-1].total / 2
    assert refitted[-1].loss == pytest.approx(whole[-1].loss, rel=0.02)


def test_calibration_makes_held_out_items_likelier():
    split, model = trained_world("rfcr-plus")

    def log_likelihood(taste):
        total = 0
        for user in range(split.test.shape[0]):
            own = history_of(split.train.ratings, user)
            logits = Priors(taste, model.graph).of([own])[0].logits.copy()
            logits[own.items] = -np.inf
            total += (logits - np.logaddexp.reduce(logits))[history_of(split.test, user).items].sum()
        return total

    assert log_likelihood(model[Taste]) > log_likelihood(replace(model[Taste], **vars(Blend.default())))


@pytest.mark.parametrize("users", [0, 3])
def test_trains_with_no_ratings(users):
    graph = planted().graph
    split = random_split(Dataset(graph, csr_array((users, graph.item_count), dtype=np.float32)))

    assert all(part.is_finite() for part in train(split, ["rfcr-plus", "rfcr"]).parts.values())


def test_trains_only_what_is_needed():
    assert list(trained_world("rfcr-plus")[1].parts) == [Taste, Opinions, Precedents]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_asking_for_a_missing_gpu_says_what_to_do():
    with pytest.raises(EngineError, match="RFCR_DEVICE"):
        pick_device("cuda")


@settings(max_examples=80)
@example(users=5, items=60, rated=[], everyone_rates=1, likings=[5], seed=0)
@given(
    users=st.integers(1, 12),
    items=st.sampled_from([1, 2, 5, 60]),
    rated=st.lists(st.tuples(st.integers(0, 11), st.integers(0, 3)), max_size=14),
    everyone_rates=st.integers(0, 2),
    likings=st.lists(st.sampled_from([DISLIKE, 0.25, 4, 5]), min_size=1, max_size=3),
    seed=st.integers(0, 20),
)
def test_tiny_and_degenerate_ratings_train_to_finite_values(users, items, rated, everyone_rates, likings, seed):
    observed = np.zeros((users, items), bool)
    observed[:, :everyone_rates] = True
    for user, item in rated:
        observed[user % users, item % items] = True
    ratings = csr_array((observed * np.resize(likings, observed.shape)).astype(np.float32))
    split = random_split(Dataset(graph_of(np.arange(items)[:, None] % 3 == np.arange(3)), ratings), seed)
    run = pipeline.start(split.train, split.validation, TrainingConfig(qmf=QmfConfig(4, iterations=2), seed=seed))

    model = pipeline.model_to_serve(run, ["rfcr-plus", "rfcr"], ratings)

    assert all(part.is_finite() for part in (*model.parts.values(), run.part(Taste)))
    for user in range(users):
        assert np.isfinite(Priors.for_model(model).of([history_of(ratings, user)])[0].logits).all()
