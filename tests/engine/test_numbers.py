from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.conversation import Opening, Style, naming, volunteering
from engine.evidence import AttributeEvidence, LimitEvidence
from engine.library.frames import read_frames
from engine.numbers import Bounds, edges_for, ranges_between
from engine.rfcr_plus.strategy import RfcrPlus
from engine.settings import Settings
from tests.engine.worlds import flat_model, history


def priced(prices, **columns):
    return read_frames(pd.DataFrame({"price": prices, **columns}), None)[1]


def begin(graph, opening=None, **settings):
    return RfcrPlus(flat_model(graph), Settings(**settings), [opening or Opening()])


@given(st.lists(st.floats(-1e9, 1e9) | st.integers(0, 12), min_size=1, max_size=60))
def test_every_number_lies_in_a_range(numbers):
    numbers = np.array(numbers, float)
    whole = bool((numbers == numbers.round()).all())

    ranges = ranges_between(edges_for(numbers), whole)

    counts = sum((bounds.distances(numbers) == 0 for bounds in ranges), np.zeros(len(numbers)))
    assert set(counts) <= ({0} if len(set(numbers)) == 1 else {1} if whole else {1, 2})


def test_ranges_stay_while_they_serve_and_follow_the_numbers_when_they_do_not():
    prices = np.arange(5.0, 105)

    assert edges_for(prices + 3, kept=edges_for(prices)) == edges_for(prices)
    assert edges_for(prices, kept=[6]) == edges_for(prices, kept=[50]) == edges_for(prices)


def test_a_miss_is_ranked_by_how_near_it_is():
    batch = begin(priced([300, 105, 20, 26, 25]))

    batch.take(0, volunteering(LimitEvidence(facet=0, bounds=(Bounds(at_most=25),))))

    assert batch.rank(0).items.tolist() == [2, 4, 3, 1, 0]
    assert batch.snapshot(0).candidates == 2


def test_a_range_keeps_its_meaning_when_it_is_no_longer_one_of_the_facets():
    graph = priced(np.arange(40.0))
    recut = replace(graph, ranges=np.zeros_like(graph.ranges)).with_ranges_linked()
    batch = begin(recut)

    batch.take(0, naming((0,)))

    assert recut.links.nnz == 0
    assert batch.snapshot(0).candidates == graph.bounds_of(0).at_most + 1


def test_a_must_is_never_violated_and_an_unknown_number_satisfies_no_limit():
    batch = begin(priced([10, 10, 50, None], nuts=["yes", None, None, None]))
    nuts = batch.graph.attribute_count - 1

    batch.take(0, volunteering(LimitEvidence(facet=0, bounds=(Bounds(at_most=25),), must=True)))
    assert batch.places(0, np.arange(4)) == [1, 2, None, None]
    batch.take(0, volunteering(AttributeEvidence(attributes=(nuts,), wanted=False, must=True)))
    assert batch.rank(0).items.tolist() == [1]


@pytest.mark.parametrize("likings", [{}, {0: 5, 1: 5, 15: 5}], ids=["stranger", "with history"])
def test_a_screen_of_ranges_leaves_out_none(likings):
    graph = priced(np.arange(60.0) + 0.5)

    [screen] = begin(graph, Opening(history(likings)), style=Style.CHOICE).next_moves([0])

    assert sorted(screen.attributes) == np.flatnonzero(graph.ranges).tolist()
