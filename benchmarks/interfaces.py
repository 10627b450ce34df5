"""The part of the scale benchmark that runs inside the site: a turn, and every kind of page and API call."""

import json
from functools import partial
from statistics import fmean, median
from typing import Any

import numpy as np
from django.test import Client

from benchmarks.report import seconds
from conversations.accounts.models import ApiKey, User
from conversations.catalog import editing
from conversations.catalog.models import Catalog
from conversations.catalog.records import ItemRecord
from conversations.dialogue import starting
from engine.rfcr_plus.taste import Taste

ADMIN = (
    "",
    "items/",
    "items/?q=item+77",
    "items/1/",
    "questions/",
    "questions/attributes/",
    "imports/",
    "training/",
    "settings/",
)
API = (
    "items/",
    "items/77/",
    "items/?search=item+77",
    "ratings/",
    "ratings/?user=7",
    "users/7/",
    "attributes/?search=tag12",
    "conversations/",
)


def measure_big() -> None:
    catalog = Catalog.named("big")
    found = {"First conversation, loading the model": 1000 * seconds(partial(starting.start, catalog, person="0"))}
    turns, products = list[float](), list[float]()
    for person in range(1, 9):
        dialogue = starting.start(catalog, person=str(person), style="yes_no")
        factors = dialogue.replay.strategy.model[Taste].factors
        while not dialogue.turn.is_list:
            turns.append(seconds(partial(dialogue.answer, dialogue.turn.number, ["yes", "no"][len(turns) % 2])))
            products.append(seconds(partial(np.dot, factors, factors[0].copy())))
    found |= {"A turn, ms": 1000 * fmean(turns), "A product, ms": 1000 * fmean(products)}

    # After an edit, every row must be checked for a newer one, as on any site in use.
    editing.upsert_items(catalog, [ItemRecord("8", "Renamed")])
    client = Client(headers={"Authorization": f"Api-Key {ApiKey.issue(catalog)}"})
    client.force_login(User.objects.create_superuser("admin"))
    talk = client.post("/c/big/", {"converse_as": "1"})["Location"]
    client.post(f"{talk}list/")
    pictures, api = f"/dashboard/conversations/{dialogue.id}/", "/api/v1/catalogs/big"
    pages = [
        "/",
        "/c/big/",
        talk,
        pictures,
        f"{pictures}why-not/?item=77",
        "/dashboard/catalogs/big/",
        f"/api/v1/conversations/{dialogue.id}/recommendations/",
    ]
    for page in (*pages, *(f"/admin/catalogs/big/{tab}" for tab in ADMIN), *(f"{api}/{call}" for call in API)):
        found[page.replace(str(dialogue.id), "ID").replace(talk, "/talk/ID/")] = _timed(partial(client.get, page))

    def post(call: str, body: Any) -> float:
        return _timed(lambda: client.post(f"{api}/{call}/", body(), "application/json"))

    titles = iter(range(100))
    found["POST a search for favourites"] = _timed(
        partial(client.post, "/c/big/", {"search": "", "item_search": "item 77"})
    )
    found["POST a new conversation"] = post("conversations", lambda: {"user": "5"})
    found["POST a rating"] = post("ratings", lambda: {"ratings": [{"user": "5", "item": "9"}]})
    found["POST an item"] = post("items", lambda: {"items": [{"id": "9", "title": f"Renamed {next(titles)}"}]})
    start = partial(client.post, f"{api}/conversations/", {}, "application/json")
    found["First conversation after that"] = 1000 * seconds(partial(_succeeding, start))
    print(json.dumps(found))


def _timed(request: Any) -> float:
    _succeeding(request)
    return 1000 * median(seconds(partial(_succeeding, request)) for _ in range(3))


def _succeeding(request: Any) -> None:
    assert request().status_code < 300
