"""What a person's own ratings do to their list, before and after a retraining."""

import pytest

from tests.shop import PRODUCTS, train

TENTS, STOVES = [f"p{number}" for number in range(0, 40, 5)], ["p50", "p70"]


def first_kinds(api, ratings, retrain):
    rows = [{"user": "new", "item": item, "rating": rating} for item, rating in ratings.items()]
    api("POST", "catalogs/shop/ratings/", {"ratings": rows})
    if retrain:
        train("shop")
    return [PRODUCTS[item]["kind"][0] for item in api.ids(api.start(user="new", questions=0))]


@pytest.mark.parametrize("retrain", [False, True])
def test_low_grades_count_against_their_kind(api, retrain):
    assert "Tent" not in first_kinds(api, dict.fromkeys(TENTS, 1), retrain)
    assert set(first_kinds(api, dict.fromkeys(TENTS, 2) | dict.fromkeys(STOVES, 5), retrain)[:8]) == {"Stove"}


@pytest.mark.parametrize(("grade", "leads"), [(5, True), (1, False)])
def test_an_item_that_everyone_graded_low_is_not_popular(api, grade, leads):
    rows = [{"user": f"u{user}", "item": "p9", "rating": grade} for user in range(24)]
    api("POST", "catalogs/shop/ratings/", {"ratings": rows})
    train("shop")

    assert (api.ids(api.start(questions=0))[0] == "p9") == leads
