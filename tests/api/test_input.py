"""Odd ids, numbers and parameters either work or are refused on the way in."""

from urllib.parse import quote

import numpy as np
import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog, Item
from conversations.dialogue.models import StartingHistory
from tests.shop import Api, contents, train

SHOP = "catalogs/shop"


@pytest.fixture
def small_api(load):
    load(items="id,title,kind\na,A,x\nb,B,x\nc,C,y\nd,D,y\n", ratings="user,item\nann,a\nann,b\nbob,a\n")
    return Api(ApiKey.issue(Catalog.named("shop")))


def post_rating(api, status=200, **rating):
    return api("POST", f"{SHOP}/ratings/", {"ratings": [{"user": "cy", "item": "a"} | rating]}, status)


@pytest.mark.parametrize("user", ["two\nlines", "a/b\r\n/c/", " padded\n", "50% ?#"])
def test_any_user_that_is_stored_can_be_read_and_erased(small_api, user):
    before, address = contents(), f"{SHOP}/users/{quote(user)}/"
    post_rating(small_api, user=user, rating=4)

    assert [rating["rating"] for rating in small_api("GET", address)["ratings"]] == [4]
    small_api("DELETE", address, status=204)
    assert contents() == before


def test_an_item_with_a_line_break_in_its_id_can_be_read_and_deleted(load):
    load(items="id,title\nodd,Odd\nplain,Plain\n")
    Item.objects.filter(external_id="odd").update(external_id="two\nlines")  # as release 0.1.0 let in
    api = Api(ApiKey.issue(Catalog.named("shop")))

    assert api("GET", f"{SHOP}/items/two%0Alines/")["title"] == "Odd"
    api("DELETE", f"{SHOP}/items/two%0Alines/", status=204)
    assert list(contents()[0]) == ["plain"]


def test_what_no_database_can_hold_is_refused(small_api):
    for field, value in [("user", "a\0b"), ("user", "a\ud800"), ("user", " "), ("rating", "nan"), ("rating", "-inf")]:
        assert list(post_rating(small_api, 400, **{field: value})["error"]["fields"]) == [f"ratings.0.{field}"]
    small_api("DELETE", f"{SHOP}/users/a%00b/", status=400)
    small_api("DELETE", f"{SHOP}/users/a%ED%A0%80/", status=404)


def test_the_smallest_ratings_are_stored_and_used(small_api):
    post_rating(small_api, rating=5e-324)
    post_rating(small_api, item="b", rating=-5e-324)
    train("shop")

    small_api.start(user="cy")

    assert contents()[1]["cy", "a"][0] == 5e-324
    assert np.sign(StartingHistory.objects.get().likings).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("method", "path", "parameter"),
    [
        ("GET", "ratings/?user_id=ann", "user_id"),
        ("GET", "ratings/?user=ann&user=bob", "user"),
        ("GET", "conversations/?User=ann", "User"),
        ("GET", "items/?q=A", "q"),
        ("DELETE", "ratings/?user=ann&item=a&rating=5", "rating"),
        ("DELETE", "users/ann/?item=a", "item"),
    ],
)
def test_a_parameter_that_would_be_ignored_is_refused(small_api, method, path, parameter):
    before = contents()

    assert list(small_api(method, f"{SHOP}/{path}", status=400)["error"]["fields"]) == [parameter]
    assert contents() == before
