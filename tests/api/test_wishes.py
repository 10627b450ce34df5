"""Saying what is wanted or refused, at the start or at any turn."""

import pytest

from tests.shop import PRODUCTS, begin, listed_items, transcript_of

pytestmark = pytest.mark.usefixtures("catalog")


def kinds(api, conversation, limit=100):
    return [PRODUCTS[item]["kind"][0] for item in api.ids(conversation, limit)]


@pytest.mark.parametrize("strategy", ["rfcr-plus", "rfcr"])
def test_a_refusal_is_a_must_until_it_is_softened_or_taken_back(api, strategy):
    refused = [api.attribute(kind) for kind in ("Tent", "Stove", "Boots")]
    conversation = api.act(api.act(api.start(user="u0", strategy=strategy), "list"), "wishes", unwanted=refused)
    path = f"conversations/{conversation['id']}/wishes"

    assert conversation["wishes"][0] == {"id": 1, "label": "not Tent", "must": True}
    assert (conversation["turn"]["kind"], kinds(api, conversation)) == ("list", ["Lamp"] * 48)
    assert api("PATCH", f"{path}/1/", {"must": False})["wishes"][0]["must"] is False
    assert set(kinds(api, conversation)) == {"Lamp", "Tent"}
    assert [wish["id"] for wish in api("DELETE", f"{path}/2/")["wishes"]] == [1, 3]
    assert "Stove" in kinds(api, conversation)


def test_two_musts_of_one_facet_mean_either(api):
    conversation = api.start(wanted=[api.attribute("Tent"), api.attribute("Lamp")])
    for wish in (1, 2):
        api("PATCH", f"conversations/{conversation['id']}/wishes/{wish}/", {"must": True})

    assert sorted(kinds(api, conversation)) == ["Lamp"] * 48 + ["Tent"] * 48


def test_a_must_also_removes_a_liked_card(api):
    conversation = api.act(api.start(user="ann", wanted=[api.attribute("Tent")]), "list")
    api.act(conversation, "feedback", item=api.ids(conversation)[0], reaction="like")

    changed = api.act(conversation, "wishes", unwanted=[api.attribute("Tent")])

    assert changed["wishes"] == [{"id": 1, "label": "not Tent", "must": True}]
    assert "Tent" not in kinds(api, conversation, 10)


def test_repeats_change_nothing_and_mistakes_are_named(api):
    tent, conversation = api.attribute("Tent"), api.start()
    path = f"conversations/{conversation['id']}/wishes"

    assert api.act(conversation, "wishes", wanted=[tent]) == api.act(conversation, "wishes", wanted=[tent])
    assert api("DELETE", f"{path}/1/") == api("DELETE", f"{path}/1/")
    api("DELETE", f"{path}/2/", status=404)
    assert "both" in api.act(conversation, "wishes", 400, wanted=[tent], unwanted=[tent])["error"]["message"]
    assert "no attribute 0" in api.act(conversation, "wishes", 400, wanted=[0])["error"]["message"]


def test_a_chip_on_the_page_makes_a_wish_a_must_and_removes_it(client, api):
    url = begin(client, wanted=[api.attribute("Tent")])
    listed_items(client, url)

    assert ">Must<" in client.post(f"{url}wishes/1/", {"change": "must"}, follow=True).text
    assert "Your wishes" not in client.post(f"{url}wishes/1/", {"change": "remove"}, follow=True).text
    assert transcript_of().wishes == {}
