"""One source can't steer other people's lists, and many separate people can."""

import numpy as np
import pytest
from django.test import Client, RequestFactory

from conversations.catalog.models import Item
from conversations.common.sources import source_of
from conversations.training.ratings import MOST_FROM_A_SOURCE, Ratings
from tests.shop import PASSWORD, begin, train

PEOPLE = 12


@pytest.fixture
def obscure(api):
    """Ten items that a newcomer is far from seeing, by id and primary key."""
    ids = api.ids(api.start(questions=0), 100)[-10:]
    return dict(Item.objects.filter(external_id__in=ids).values_list("external_id", "pk"))


def pushed_into_a_newcomers_list(api, obscure):
    train("shop")
    return len(obscure.keys() & set(api.ids(api.start(questions=0))))


@pytest.mark.parametrize("signs_up", [False, True], ids=["guests", "members"])
@pytest.mark.parametrize(("addresses", "pushed"), [(1, 0), (PEOPLE, 10)])
def test_visitors_count_by_their_addresses(api, obscure, signs_up, addresses, pushed):
    for number in range(PEOPLE):
        client = Client(REMOTE_ADDR=f"192.0.2.{number % addresses}")
        begin(client, favourites=list(obscure.values())[:5])
        if signs_up:
            client.post("/account/sign-up/", {"username": f"m{number}", "password1": PASSWORD, "password2": PASSWORD})
        begin(client, favourites=list(obscure.values())[5:])

    assert pushed_into_a_newcomers_list(api, obscure) == pushed


@pytest.mark.parametrize(("named", "pushed"), [(False, 0), (True, 10)])
def test_users_named_through_a_key_are_separate_people(api, obscure, named, pushed):
    for number in range(PEOPLE):
        api.start(user=f"n{number}" if named else None, favourites=list(obscure))

    assert pushed_into_a_newcomers_list(api, obscure) == pushed


def test_a_source_counts_once_for_an_item_and_for_few_items():
    profiles, items = np.divmod(np.arange(2000 * 300), 300)
    sources = dict.fromkeys(range(3, 2000), "one") | {1: "two", 2: "three"}

    kept = Ratings(profiles, items, np.full(len(items), 5.0)).bounded(sources)

    assert np.bincount(np.minimum(kept.profile_ids, 3)).tolist() == [300] + [MOST_FROM_A_SOURCE] * 3
    assert np.bincount(kept.item_ids).max() == 4


def test_one_subscribers_addresses_are_one_source():
    addresses = ["2001:db8:1:1::1", "2001:db8:1:2::9", "2001:db8:2::1", "::ffff:192.0.2.1", "192.0.2.1", "192.0.2.2"]

    sources = [source_of(RequestFactory(REMOTE_ADDR=address).get("/")) for address in addresses]

    assert [sources.index(source) for source in sources] == [0, 0, 2, 3, 3, 5]
