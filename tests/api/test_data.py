import pandas as pd
import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog import editing
from conversations.catalog.models import Item
from conversations.dialogue.models import Conversation
from tests.shop import ITEMS, PRODUCTS, Api, command, contents, train, work


def every_page(api, address):
    while address:
        page = api("GET", address)
        yield from page["results"]
        address = page["next"] and page["next"].partition("/api/v1/")[2]


def test_items_page_through_once_each(api):
    assert [item["id"] for item in every_page(api, "catalogs/shop/items/?page_size=50")] == list(PRODUCTS)


@pytest.mark.parametrize("few", [10, 10_000])
def test_a_catalogues_own_ratings_page_through_once_each(api, load, monkeypatch, few):
    monkeypatch.setattr("conversations.catalog.models.ratings.FEW_RATINGS", few)
    load(slug="other", items="id,title\nx,Elsewhere\n", ratings="user,item\nu0,x\n")

    listed = every_page(api, "catalogs/shop/ratings/?page_size=50")

    assert sorted((rating["user"], rating["item"]) for rating in listed) == sorted(contents()[1])


def test_an_item_reads_back_as_it_was_written(api):
    item = {
        "id": "a/b c",
        "title": "<b>Odd</b>",
        "url": "",
        "image": "",
        "description": "",
        "price": 5.5,
        "hidden": False,
        "hidden_by_admin": False,
    }
    item |= {"attributes": {"kind": ["Tent"]}, "numbers": {"weight": 2.0}}

    counts = [api("POST", "catalogs/shop/items/", {"items": [item]}) for _ in range(2)]

    assert counts == [{"added": 1, "changed": 0, "unchanged": 0}, {"added": 0, "changed": 0, "unchanged": 1}]
    assert api("GET", "catalogs/shop/items/a/b c/") == item


def test_hidden_items_sent_back_as_they_were_read_are_unchanged(api, catalog, load):
    load("--hide-missing", "--hide-sold-out", items="id,stock,hidden\np0,1,no\np1,0,no\np2,1,yes\n")
    editing.withhold(catalog, Item.objects.get(external_id="p0"), True)
    items = [api("GET", f"catalogs/shop/items/p{number}/") for number in range(4)]

    assert [(item["hidden"], item["hidden_by_admin"]) for item in items] == [(False, True), *[(True, False)] * 3]
    assert api("POST", "catalogs/shop/items/", {"items": items})["unchanged"] == 4


def test_a_hidden_item_that_was_never_listed_takes_no_feedback(api):
    api("POST", "catalogs/shop/items/", {"items": [{"id": "p0", "hidden": True}]})

    assert "is hidden" in api.act(api.start(), "feedback", 400, item="p0", reaction="chosen")["error"]["message"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("items", {"items": [{"id": "p0", "title": "x"}, {"id": "p0", "title": "y"}]}, "given twice"),
        ("items", {"items": [{"id": "p0", "title": "x"}, {"id": "new"}]}, "a new item needs a title"),
        ("items", {"items": [{"id": "p0", "title": "x"}, {"id": "p1", "url": "javascript:x"}]}, "not an http"),
        ("items", {"items": [{"id": "p0", "price": "dear"}]}, "items.0.price: "),
        (
            "ratings",
            {"ratings": [{"user": "u", "item": "p0"}, {"user": "u", "item": "nope"}]},
            "no item with the id 'nope'",
        ),
    ],
)
def test_a_bulk_upsert_is_all_or_nothing(api, path, body, cause):
    before = contents()

    assert cause in api("POST", f"catalogs/shop/{path}/", body, 400)["error"]["message"]
    assert contents() == before


def test_ratings(api):
    given = [{"user": "u0", "item": "p0", "rating": 1.5, "timestamp": 5}, {"user": "new", "item": "p0"}]

    assert api("POST", "catalogs/shop/ratings/", {"ratings": given}) == {"added": 1, "replaced": 1, "kept": 0}
    assert api("GET", "catalogs/shop/ratings/?user=u0&item=p0")["results"] == [given[0] | {"reaction": None}]
    api("DELETE", "catalogs/shop/ratings/?user=u0&item=p0", status=204)
    assert ("u0", "p0") not in contents()[1]


def test_a_deleted_item_takes_its_ratings_and_can_return(api):
    api("DELETE", "catalogs/shop/items/p0/", status=204)
    api("GET", "catalogs/shop/items/p0/", status=404)

    assert api("POST", "catalogs/shop/items/", {"items": [{"id": "p0", "title": "Back"}]})["added"] == 1
    assert not any(item == "p0" for _, item in contents()[1])


def test_a_user_is_listed_exported_and_erased(api):
    conversation = api.answer(api.start(user="u0"), answer="yes")
    api.start(user="u1")

    assert [found["id"] for found in api("GET", "catalogs/shop/conversations/?user=u0")["results"]] == [
        conversation["id"]
    ]
    exported = api("GET", "catalogs/shop/users/u0/")
    assert (len(exported["ratings"]), exported["conversations"][0]["turns"][0]["answer"]) == (8, "yes")
    api("DELETE", "catalogs/shop/users/u0/", status=204)
    api("GET", f"conversations/{conversation['id']}/", status=404)
    assert Conversation.objects.count() == 1


def test_training_is_started_and_watched(api):
    job = api("POST", "catalogs/shop/training-jobs/", {}, 202)
    assert api("POST", "catalogs/shop/training-jobs/", {}, 202)["id"] == job["id"]

    work()

    done = api("GET", f"catalogs/shop/training-jobs/{job['id']}/")
    assert (job["status"], job["worker_running"], done["status"], done["version"]) == ("queued", False, "done", 2)


def test_keys_work_on_an_unpublished_catalogue_until_revoked(catalog):
    catalog.change(published=False)
    api = Api(command("create_api_key", "shop").splitlines()[-1])
    conversation = api.start()

    ApiKey.objects.all().delete()

    assert api.answer(conversation, 401, answer="yes")["error"]["code"] == "authentication_failed"


@pytest.mark.parametrize(
    ("path", "body", "content_type", "status"),
    [
        ("catalogs/shop/conversations/", "{", "application/json", 400),
        ("catalogs/shop/conversations/", "[]", "application/json", 400),
        pytest.param("catalogs/shop/conversations/", "[" * 100_000, "application/json", 400, id="deep"),
        pytest.param("catalogs/shop/conversations/", " " * 11 * 2**20, "application/json", 413, id="large"),
        ("catalogs/shop/conversations/", "a=1", "text/plain", 415),
        ("catalogs/shop/conversations", "{}", "application/json", 404),
        ("catalogs/shop/attributes/", "{}", "application/json", 405),
    ],
)
def test_every_error_has_one_shape(api, path, body, content_type, status):
    response = api.client.post(f"/api/v1/{path}", body, content_type)

    assert (response.status_code, list(response.json()["error"])) == (status, ["code", "message", "fields"])


def test_throttling(api, settings):
    settings.RFCR_RATES = settings.RFCR_RATES | {"api": (2, 10**9)}

    responses = [api.client.get("/api/v1/catalogs/shop/items/") for _ in range(3)]

    assert [response.status_code for response in responses] == [200, 200, 429]
    assert int(responses[-1]["Retry-After"]) > 0


def test_the_schema_is_valid_and_complete(db):
    assert "/api/v1/conversations/{id}/answers/" in command("spectacular", "--validate", "--fail-on-warn")


@pytest.mark.parametrize("way", ["files", "one file", "calls", "one call"])
@pytest.mark.parametrize(
    ("first", "second", "stays"),
    [((1, 10), (None, 20), 0), ((None, 20), (1, 10), 1), ((5, 20), (1, 10), 0), ((5, 10), (1, 20), 1)],
    ids=["a later purchase", "an earlier grade", "an older grade", "a newer grade"],
)
def test_an_opinion_beats_an_event_and_otherwise_the_later_wins(api, load, way, first, second, stays):
    rows = [{"user": "ann", "item": "p0", "rating": rating, "timestamp": time} for rating, time in (first, second)]

    for part in [rows] if way.startswith("one") else [rows[:1], rows[1:]]:
        if "file" in way:
            load(ratings=pd.DataFrame(part).to_csv(index=False))
        else:
            api("POST", "catalogs/shop/ratings/", {"ratings": part})

    assert contents()[1]["ann", "p0"] == (rows[stays]["rating"], "", rows[stays]["timestamp"])


def test_the_first_grades_of_a_catalogue_count_as_graded_before_any_retraining(load):
    load(slug="shop", items=ITEMS)
    api = Api(ApiKey.issue(train("shop")))
    load(ratings="user,item,rating\nlow,p0,1\nhigh,p1,10\nhigh,p2,5\n")

    api.start(user="low")

    assert Conversation.objects.get().starting_history.likings == [0.5]
