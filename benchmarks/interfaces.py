"""The part of the scale benchmark that runs inside the site: a turn, and every kind of page and API call."""

import json
import random
import re
from collections.abc import Callable
from functools import partial
from statistics import fmean, median
from typing import Any
from uuid import UUID

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from benchmarks.report import seconds
from conversations.accounts.models import ApiKey, User
from conversations.catalog import editing
from conversations.catalog.models import Attribute, Catalog, Facet, Topic
from conversations.catalog.records import ItemRecord
from conversations.console.finder.forms import Menu
from conversations.dialogue import starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.views.results import sharing_address
from engine.conversation import Style
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.views import Views

CONSOLE, DASHBOARD, API = "/admin/catalogs/big/", "/dashboard/catalogs/big/", "/api/v1/catalogs/big/"
PAGES = {
    "/": ("", "c/big/", "account/", "account/history/", "account/email/"),
    CONSOLE: (
        *("", "items/", "items/?q=item+77", "items/1/", "questions/", "questions/attributes/", "imports/", "feed/"),
        *("finder/", "finder/trial/", "finder/questions/new/", "finder/topics/", "look/", "training/", "settings/"),
    ),
    DASHBOARD: ("", "questions/", "requests/", "learned/", "conversations/"),
    API: (
        *("items/", "items/77/", "items/?search=item+77", "ratings/", "ratings/?user=7", "users/7/"),
        *("attributes/?search=theme12", "conversations/"),
    ),
}
SLOWER_AT_FIRST = 100  # ms, from which a page's first showing is what is reported


class Timer:
    """A client that notes how long each request takes, in ms, with any redirect that follows it."""

    def __init__(self, catalog: Catalog) -> None:
        self.found: dict[str, float] = {}
        self.client = Client(headers={"Authorization": f"Api-Key {ApiKey.issue(catalog)}"})
        self.client.force_login(User.objects.create_superuser("admin"))

    def get(self, page: str, name: str = "") -> None:
        """Some pages work something out once for each revision of the catalogue, and a person waits for that too."""
        name = name or re.sub(r"[0-9a-f-]{36}", "ID", page)
        first, *later = (_milliseconds(partial(self.client.get, page, follow=True)) for _ in range(4))
        self.found[name] = first if first - median(later) > SLOWER_AT_FIRST else median(later)

    def post(self, what: str, address: str, fields: dict[str, Any] | None = None) -> None:
        self.found[f"POST {what}"] = _milliseconds(partial(self.client.post, address, fields, follow=True))

    def call(self, what: str, address: str, body: dict[str, Any], method: str = "POST") -> None:
        request = partial(self.client.generic, method, address, json.dumps(body), "application/json")
        self.found[f"POST {what}"] = _milliseconds(request)


def measure_big() -> None:
    catalog = Catalog.named("big")
    found = {"First conversation, loading the model": 1000 * seconds(partial(starting.start, catalog, person="0"))}
    found["A turn, ms"], found["A product, ms"] = _turns(catalog, Style(catalog.question_style))
    found["A yes/no turn, ms"], _ = _turns(catalog, Style.YES_NO)

    # After an edit, every row must be checked for a newer one, as on any site in use.
    editing.upsert_items(catalog, [ItemRecord("8", "Renamed")])
    timer = Timer(catalog)
    _as_a_visitor(timer, catalog)
    for root, pages in PAGES.items():
        for page in pages:
            timer.get(root + page)
    _as_a_program(timer)
    _as_an_owner(timer, catalog)
    print(json.dumps(found | timer.found))


def _turns(catalog: Catalog, style: Style) -> tuple[float, float]:
    """The mean ms of an answer, with its storing and any list that follows, and of a product with the factors."""
    turns, products, chance = list[float](), list[float](), random.Random(0)
    for person in range(1, 9):
        dialogue = starting.start(catalog, person=str(person), style=style)
        model = dialogue.replay.strategy.model
        factors, soft = model[Taste].factors, model.derived(Views, Opinions).soft
        while not (turn := dialogue.turn).is_list:
            assert all(soft[dialogue.served.attribute_rows[attribute]] for attribute in turn.attributes)
            chosen = [chance.choice(turn.attributes)][: len(turns) % 2]
            turns.append(seconds(partial(dialogue.answer, turn.number, chosen=chosen)))
            products.append(seconds(partial(np.dot, factors, factors[0].copy())))
    return 1000 * fmean(turns), 1000 * fmean(products)


def _as_a_visitor(timer: Timer, catalog: Catalog) -> None:
    talk = timer.client.post("/c/big/", {"converse_as": "1"})["Location"]
    timer.post("a search for favourites", "/c/big/", {"search": "", "item_search": "item 77"})
    timer.post("the first typed request", "/c/big/", {"text": "genre2 for a rainy day"})
    timer.post("a typed request", "/c/big/", {"text": "genre3 like Item 77, but no theme5"})
    timer.post("“Show me now”", f"{talk}list/")
    timer.post("a wish at a list", f"{talk}wishes/", {"text": "genre4"})
    timer.post("a wish made a must", f"{talk}wishes/1/", {"change": "must"})
    timer.post("“Show more”", f"{talk}more/", {"length": 20})
    dialogue = Dialogue.load(UUID(talk.split("/")[-2]))
    first, second, third, *_ = items = dialogue.turn.items
    timer.get(talk)
    timer.get(f"{talk}compare/?item={first}&item={second}&item={third}", "/talk/ID/compare/")
    timer.get(sharing_address(catalog, items), "/c/big/picks/TOKEN/")
    timer.post("a dislike", f"{talk}react/", {"item": second, "reaction": "dislike"})
    timer.post("“More like this”", f"{talk}wishes/", {"like": first})
    timer.get(f"/dashboard/conversations/{dialogue.id}/")
    timer.get(f"/dashboard/conversations/{dialogue.id}/why-not/?item=77")

    diary = "Date,Name,Year,Letterboxd URI\n" + "".join(f"2024-01-01,Item {number},,\n" for number in range(100, 600))
    export = SimpleUploadedFile("watched.csv", diary.encode())
    timer.post("a history of 500 titles", "/account/history/", {"catalog": "big", "file": export})
    timer.get("/account/history/big/")


def _as_a_program(timer: Timer) -> None:
    started = timer.client.post(f"{API}conversations/", {"user": "6"}, "application/json")
    talk = f"/api/v1/conversations/{started.json()['id']}/"
    timer.get(f"{talk}recommendations/")
    timer.call("a wish by API", f"{talk}wishes/", {"text": "genre4, no theme7"})
    timer.call("a wish taken back by API", f"{talk}wishes/1/", {}, "DELETE")
    timer.call("a new conversation", f"{API}conversations/", {"user": "5"})
    timer.call("a rating", f"{API}ratings/", {"ratings": [{"user": "5", "item": "9"}]})
    timer.call("an item", f"{API}items/", {"items": [{"id": "9", "title": "Renamed again"}]})
    timer.call("a new conversation after that", f"{API}conversations/", {})


def _as_an_owner(timer: Timer, catalog: Catalog) -> None:
    """Each of these changes the catalogue, so the page that follows it is worked out afresh."""
    genre, tag = (Facet.objects.get(catalog=catalog, name=name) for name in ("genre", "tag"))
    timer.get(f"{CONSOLE}questions/{tag.pk}/merge/", f"{CONSOLE}questions/ID/merge/")
    question = {"text": "What for?", "placement": "first", "answers-TOTAL_FORMS": 2, "answers-INITIAL_FORMS": 0}
    for place, value in enumerate(("genre1", "genre2")):
        question |= {f"answers-{place}-label": value, f"answers-{place}-attributes": Menu.value_key("genre", value)}
    timer.post("a draft of an own question", f"{CONSOLE}finder/questions/new/", question)
    timer.post("an own question", f"{CONSOLE}finder/questions/new/", question | {"save": ""})
    assert catalog.own_questions.exists()
    timer.post("when a facet is asked", f"{CONSOLE}finder/facets/{genre.pk}/", {"when": "first"})
    timer.post("what cards show", f"{CONSOLE}finder/cards/", {"shown": genre.pk})
    timer.post("a look", f"{CONSOLE}look/", {"language": "en", "accent": "#226644"})
    timer.post("a topic", f"{CONSOLE}finder/topics/new/", {"name": "rainy days"})
    timer.post("a topic’s mark", f"{CONSOLE}finder/topics/{Topic.objects.get().pk}/mark/", {"item": 5, "answer": "yes"})
    correction = {"item": 6, "attribute": Attribute.objects.get(facet=genre, value="genre1").pk, "verdict": "add"}
    timer.post("a correction", f"{DASHBOARD}learned/correct/", correction)
    timer.post("a merge of two tags", f"{CONSOLE}questions/{tag.pk}/merge/", {"value": ["theme1", "theme2"]})


def _milliseconds(request: Callable[[], Any]) -> float:
    def succeed() -> None:
        assert request().status_code < 300

    return 1000 * seconds(succeed)
