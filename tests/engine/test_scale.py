import numpy as np
import pytest

from engine.data import LOW_GRADE
from engine.scale import Scale


def likings(values):
    values = np.array(values, float)
    return Scale.of(values).likings(values)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 5, 10], [0.5, 2.5, 5]),
        ([1, 1], [4, 4]),
        ([np.nan, 2, 4], [4, 2.5, 5]),
        ([0, 1], [-1, 5]),
        ([-1, 1], [-1, 5]),
        ([-2, 0, 2], [-1, 2.5, 5]),
    ],
)
def test_ratings_on_any_scale(values, expected):
    assert likings(values).tolist() == expected


@pytest.mark.parametrize(
    ("values", "low_grades"),
    [
        ([1, 2, 3, 4, 5], {1, 2}),
        ([0.5, 2, 2.5, 4, 4.5], {0.5, 2}),
        ([1, 4, 5, 7, 8, 10], {1, 4}),
        ([4, 5, 7, 8, 9], {4}),
        ([15, 40, 41, 70, 75, 96], {15, 40}),
        ([1] * 18 + [5, 5], {1}),
        ([1] * 30 + [2] * 9 + [3] * 4 + [4, 5], set()),
        ([1, 1, 2, 2, 3, 7, 19, 240], set()),
        ([1, 10, 20, 30, 40, 50], set()),
    ],
)
def test_low_grades_count_against_and_low_counts_do_not(values, low_grades):
    assert {value for value, liking in zip(values, likings(values), strict=True) if liking <= LOW_GRADE} == low_grades
