"""Budgets and needs, on a small sheet of laptops with no ratings."""

import itertools
import re

import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog
from tests.shop import Api, begin, open_turn, train, transcript_of

LAPTOPS = {
    f"l{number}": {"brand": brand, "memory": memory, "price": 300 + 17 * number + 20 * memory, "weight": weight}
    for number, (weight, memory, brand) in enumerate(
        itertools.product((1.1, 1.4, 1.9, 2.3, 2.8), (4, 8, 16, 32), ("Acme", "Borea", "Cirrus", "Dune"))
    )
}
SHEET = "id,title,brand,memory,price,weight\n" + "".join(
    f"{key},Laptop {key},{has['brand']},{has['memory']} GB,{has['price']},{has['weight']} kg\n"
    for key, has in LAPTOPS.items()
)
GAMES = "id,title,min players,max players\n" + "".join(
    f"g{number},Game {number},{1 + number % 3},{1 + number % 3 + number % 5}\n" for number in range(60)
)


def shop_of(load, sheet):
    load("--publish", items=sheet)
    Catalog.named("shop").change(currency="€")
    return Api(ApiKey.issue(train("shop")))


@pytest.fixture
def api(load):
    return shop_of(load, SHEET)


def until_asked(api, conversation, facet):
    while not conversation["turn"]["attributes"][0]["facet"].startswith(facet):
        conversation = api.answer(conversation, answer="unsure")
    return conversation


def test_a_budget_comes_early_and_each_facet_is_asked_once(api):
    conversation, facets = api.start(), []
    while (turn := conversation["turn"])["kind"] != "list":
        facets.append({option["facet"].split()[0] for option in turn["attributes"]})
        conversation = api.answer(conversation, answer="unsure")

    assert {"price"} in facets[:2]
    assert sorted(facet for [facet] in facets[:4]) == ["brand", "memory", "price", "weight"]


def test_a_need_of_8_gb_does_not_count_against_16(api):
    conversation = until_asked(api, api.start(), "memory")
    turn = conversation["turn"]
    assert (turn["kind"], turn["single"]) == ("choice", True)
    assert [(option["at_least"], option["at_most"]) for option in turn["attributes"]] == [
        (8, None),
        (16, None),
        (32, None),
    ]
    assert "only one" in api.answer(conversation, 400, chosen=[o["id"] for o in turn["attributes"]])["error"]["message"]

    results = api.results(api.answer(conversation, chosen=[turn["attributes"][0]["id"]]), 100)

    assert {result["id"] for result in results if not result["misses"]} == {
        key for key, has in LAPTOPS.items() if has["memory"] >= 8
    }


def test_cuts_follow_what_has_been_said(api):
    def cuts(**wishes):
        return [option["at_most"] for option in until_asked(api, api.start(**wishes), "price")["turn"]["attributes"]]

    assert min(cuts(limits=[{"facet": "weight", "at_least": 2.5}])) > cuts()[1]
    assert all(cut % 50 == 0 for cut in cuts())


def test_near_misses_are_ranked_by_how_near_they_are_and_say_so(api):
    conversation = api.start(limits=[{"facet": "Price", "at_most": 420}], questions=0)
    assert conversation["wishes"] == [{"id": 1, "label": "up to €420", "must": True}]
    assert sorted(api.ids(conversation)) == ["l0", "l1", "l2"]

    results = api.results(api("PATCH", f"conversations/{conversation['id']}/wishes/1/", {"must": False}))

    prices = [LAPTOPS[result["id"]]["price"] for result in results[3:]]
    assert (prices, results[3]["misses"][0]["text"]) == (sorted(prices), "€431 (€11 over)")


def test_a_must_holds_when_a_listed_item_changes_or_has_no_number(api):
    conversation = api.start(limits=[{"facet": "price", "at_most": 420}], questions=0)

    api("POST", "catalogs/shop/items/", {"items": [{"id": "l0", "price": 999}, {"id": "odd", "title": "No price"}]})

    assert sorted(api.ids(conversation)) == ["l1", "l2"]


def test_musts_that_leave_nothing_say_which_to_drop(api, client):
    limits = [{"facet": "price", "at_most": 500}, {"facet": "memory", "at_least": 32}]
    conversation = api.start(limits=limits)

    found = api("GET", f"conversations/{conversation['id']}/recommendations/")

    assert (conversation["turn"]["kind"], found["results"]) == ("list", [])
    assert found["obstacle"] == {"wish": conversation["wishes"][0], "frees": 20}


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ({"facet": "colour", "at_most": 1}, "no facet of numbers called 'colour'. There are: "),
        ({"facet": "price"}, "needs at_least, at_most or both"),
        ({"facet": "price", "at_least": 5, "at_most": 1}, "lower end above"),
        ({"facet": "price", "at_most": "nan"}, "valid number"),
    ],
)
def test_a_limit_that_makes_no_sense_is_refused(api, limit, cause):
    assert cause in api("POST", "catalogs/shop/conversations/", {"limits": [limit]}, 400)["error"]["message"]


def test_the_yes_no_style_asks_only_yes_or_no(api):
    conversation, texts = api.start(question_style="yes_no", questions=4), []
    while (turn := conversation["turn"])["kind"] == "yes_no":
        texts.append(turn["text"])
        conversation = api.answer(conversation, answer="yes")

    assert turn["kind"] == "list"
    assert any(re.fullmatch(r"Are you looking to spend up to €[\d,]+\?", text) for text in texts)


def test_a_visitor_types_their_own_budget(api, client):
    url = begin(client)
    while "budget" not in client.get(url).text:
        client.post(f"{url}answer/", {"turn": open_turn(client, url), "answer": "unsure"})

    page = client.post(f"{url}answer/", {"turn": open_turn(client, url), "limit": "640"}, follow=True).text

    assert [(wish.label, wish.must) for wish in transcript_of().standing_wishes] == [("up to €640", True)]
    assert "What is your budget" not in page


def test_a_min_and_a_max_column_are_one_question(load):
    api = shop_of(load, GAMES)
    conversation = api.start()
    options = {option["label"]: option["id"] for option in conversation["turn"]["attributes"]}
    assert conversation["turn"]["text"] == "For how many players?"

    results = api.results(api.answer(conversation, chosen=[options["for 5 players"]]), 100)

    fitting = {f"g{number}" for number in range(60) if 1 + number % 3 + number % 5 >= 5}
    assert {result["id"] for result in results if not result["misses"]} == fitting
    assert set(api.ids(api.start(limits=[{"facet": "players", "at_least": 5, "at_most": 5}]), 100)) == fitting


def test_a_span_is_one_fact_and_a_screen_that_got_no_preference_is_not_shown_again(load):
    rows = (f"g{n},Game {n},{1 + n % 3},{4 + n % 3},Maker {n % 20}\n" for n in range(60))
    api = shop_of(load, "id,title,min players,max players,brand\n" + "".join(rows))
    conversation = api.start()
    while conversation["turn"]["kind"] != "list":
        conversation = api.answer(conversation, answer="unsure")

    assert sorted(turn["attributes"][0]["facet"] for turn in conversation["answers"]) == ["brand", "players"]
    [facts] = (result["facts"] for result in api.results(conversation, 60) if result["id"] == "g1")
    assert [fact["value"] for fact in facts if fact["facet"] == "players"] == ["2 to 5 players"]
