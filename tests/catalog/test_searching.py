"""Every search box folds case and accents, finds all that matches, and looks at no more rows than it needs."""

import pytest
from django.db import connection

from conversations.accounts.models import ApiKey, User
from conversations.catalog.models import Item
from conversations.dialogue import starting
from conversations.serving import search, served
from conversations.serving.search import find_items
from conversations.serving.served import served_model
from tests import shop

FOREIGN = "id,title,mood\n1,Amélie,Légère\n2,СОЛЯРИС,Тихий\n3,Die Straße,Düster\n4,100% Wolf,Wild\n5,Up,Warm\n"


def numbered(count):
    return "id,title,kind\n" + "".join(f"{number},Item {number},kind {number % 7}\n" for number in range(count))


@pytest.mark.parametrize(
    ("title", "typed", "mood", "mood_typed"),
    [
        ("Amélie", "amelie", "Légère", "LEGERE"),
        ("Amélie", "AME\u0301LIE", "Légère", "lég"),
        ("СОЛЯРИС", "солярис", "Тихий", "тихий"),
        ("Die Straße", "strasse die", "Düster", "dÜs"),
        ("100% Wolf", "%", "Wild", "il"),
    ],
)
def test_case_and_accents_dont_matter(load, admin, title, typed, mood, mood_typed):
    load(items=FOREIGN)
    catalog = shop.train("shop")
    api = shop.Api(ApiKey.issue(catalog))

    def found(call, text):
        return api.client.get(f"/api/v1/catalogs/shop/{call}/", {"search": text}).json()["results"]

    def listed(page, text):
        return admin.get(f"/admin/catalogs/shop/{page}/", {"q": text}).context["page"]

    assert [item["title"] for item in found("items", typed)] == [title]
    assert [card.title for card in find_items(served_model(catalog), typed, 5)] == [title]
    assert [listing.title for listing in listed("items", typed)] == [title]
    assert [attribute["value"] for attribute in found("attributes", mood_typed)] == [mood]
    assert [attribute.value for attribute in listed("questions/attributes", mood_typed)] == [mood]


@pytest.mark.parametrize(("typed", "names"), [("élod", ["Élodie"]), ("e+", ["e+d"]), ("(", [])])
def test_people_are_found_in_any_case(admin, typed, names):
    for name in ("Élodie", "e+d"):
        User.objects.create_user(name)

    assert list(map(str, admin.get("/admin/people/", {"q": typed}).context["page"])) == names


def test_the_last_of_thousands_of_matches_is_found(load, analyst):
    fans = "user,item\n" + "".join(f"fan {fan},{item}\n" for fan in range(5) for item in range(2490, 2500))
    load(items=numbered(2500), ratings=fans)
    catalog = shop.train("shop")
    dialogue = starting.start(catalog, questions=0)

    favourites = find_items(served_model(catalog), "item", 10)
    page = analyst.get("/dashboard/catalogs/shop/conversations/", {"q": "item"})

    assert {int(card.external_id) for card in favourites} == set(range(2490, 2500))
    assert set(dialogue.turn.items) == {card.pk for card in favourites}
    assert str(dialogue.id) in page.text


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans from statistics")
def test_work_on_a_few_items_does_not_grow_with_the_catalogue(load, admin):
    def database_steps(slug, count):
        load(slug=slug, items=numbered(count), ratings="user,item\nann,7\n")
        catalog = shop.train(slug)
        api, item = shop.Api(ApiKey.issue(catalog)), Item.objects.get(catalog=catalog, external_id="7")
        dialogue, steps = starting.start(catalog, person="ann"), []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        for call in ("items/", "items/7/", "users/ann/"):
            api("GET", f"catalogs/{slug}/{call}")
        api("POST", f"catalogs/{slug}/ratings/", {"ratings": [{"user": "bob", "item": "8"}]})
        api("POST", f"catalogs/{slug}/items/", {"items": [{"id": "9", "title": "Renamed"}]})
        for page in (f"/admin/catalogs/{slug}/items/{item.pk}/", f"/dashboard/conversations/{dialogue.id}/"):
            assert admin.get(page).status_code == 200
        connection.connection.set_progress_handler(None, 0)
        return len(steps)

    assert database_steps("large", 3000) < 1.2 * database_steps("small", 150)


@pytest.mark.parametrize("typed", ["", "item", "item p1", "p191", "nothing"])
def test_a_large_catalogue_finds_the_same_items_with_few_cards_at_hand(catalog, monkeypatch, typed):
    expected = find_items(served_model(catalog), typed, 8)
    for module in (search, served):
        monkeypatch.setattr(module, "CARDS_LOADED", 10)
    served.forget_served_models()

    assert find_items(served_model(catalog), typed, 8) == expected
