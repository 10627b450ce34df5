"""The catalogue's own numbers in the prior, and variety in lists."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.first_day import with_merits
from engine.conversation import Exchange, Kind, Move, Opening, Stage
from engine.data import Dataset
from engine.evaluation.split import random_split
from engine.merits import Merit
from engine.model import Model
from engine.rfcr_plus.prior import BOOST, Priors
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Blend, Taste
from engine.settings import Settings
from tests.engine.worlds import flat_model, graph_of, history, planted, train

COUNTS = np.arange(1.0, 101) ** 2


def guest_logits(model):
    return Priors.for_model(model).guest.logits


def logits(columns, likes=None):
    return guest_logits(flat_model(with_merits(graph_of([[1]] * 100), columns), likes))


def test_only_the_order_of_counts_matters():
    by_count = logits({Merit.POPULARITY: COUNTS})

    assert (np.diff(by_count) > 0).all()
    np.testing.assert_allclose(logits({Merit.POPULARITY: np.r_[np.log(COUNTS[:-1]), 1e14]}), by_count)
    np.testing.assert_allclose(logits({-Merit.POPULARITY: np.arange(100.0, 0, -1)}), by_count)


def test_an_item_with_no_numbers_is_neither_first_nor_last():
    counts = np.r_[np.nan, COUNTS[1:]]

    found = logits({Merit.POPULARITY: counts, Merit.QUALITY: counts, Merit.BOOST: np.full(100, np.nan)})

    assert found.min() < found[0] < found.max()


def test_five_stars_from_one_vote_count_for_little():
    grades = np.r_[5.0, np.tile([3.5, 4.0, 4.6], 33)]

    gains = logits({Merit.POPULARITY: COUNTS, Merit.QUALITY: grades}) - logits({Merit.POPULARITY: COUNTS})

    assert 0 < 10 * gains[0] < gains[99]


def test_ratings_take_over_but_for_the_unrated():
    likes = np.r_[0, np.full(98, 200), 0]

    first_day, later = logits({Merit.POPULARITY: COUNTS}), logits({Merit.POPULARITY: COUNTS}, likes)

    assert later[98] - later[1] < 0.05 * (first_day[98] - first_day[1])
    assert later[99] - later[0] > 0.25 * (first_day[99] - first_day[0])


def test_training_corrects_a_misleading_popularity_but_never_a_boost():
    dataset = planted()
    disliked = -np.diff(dataset.ratings.tocsc().indptr).astype(float)
    boosted = disliked > np.median(disliked)
    graph = with_merits(dataset.graph, {Merit.POPULARITY: disliked, Merit.BOOST: boosted})
    model = train(random_split(Dataset(graph, dataset.ratings)), ["rfcr-plus"])
    unboosted = Model(replace(graph, merits=np.array([Merit.POPULARITY, Merit.NONE])), model.parts.values())

    column = model[Taste].features.index("stated popularity")
    assert model[Taste].weights[2, column] < Blend.default().weights[2, column] / 2
    assert guest_logits(model) - guest_logits(unboosted) == pytest.approx(BOOST * boosted, abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.sampled_from([0, 1, 5, 60])), min_size=1, max_size=60))
def test_variety_costs_no_fitting_item_and_places_agree_with_lists(items):
    families, fits, likes = map(np.array, zip(*items, strict=True))
    plain = graph_of(fits[:, None])
    varied, unvaried = (
        RfcrPlus(flat_model(graph, likes), Settings(), [Opening(history({}))])
        for graph in (replace(plain, families=families), plain)
    )
    for strategy in (varied, unvaried):
        strategy.take(0, Exchange(Move(Kind.YES_NO, Stage.GQS, (0,)), (0,)))

    order = varied.rank(0, len(items)).items

    assert fits[order].tolist() == fits[unvaried.rank(0, len(items)).items].tolist()
    assert varied.places(0, order) == list(range(1, len(items) + 1))
    assert varied.rank(0).items.tolist() == order[:10].tolist()
    sizes = np.bincount(families[fits], minlength=4)
    before_any_third = order[fits[order]][: sizes[0] + np.minimum(sizes[1:], 2).sum()]
    assert np.bincount(families[before_any_third], minlength=4)[1:].max() <= 2
