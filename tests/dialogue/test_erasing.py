"""Erasing a person in the middle of work that is about them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import QuerySet
from django.test import Client

from conversations.accounts.models import ApiKey
from conversations.catalog import ratings
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.catalog.staging import Staging
from conversations.dialogue import people
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation, StoredEvent
from conversations.dialogue.recent import forget_conversations
from conversations.training import data
from tests.shop import Api, contents, train

SHOP = "catalogs/shop"


@pytest.fixture
def after(monkeypatch):
    """Calls a function once, straight after the next call of another."""

    def arrange(owner, name, action, only=lambda result: True):
        original, pending = getattr(owner, name), [action]

        def followed(*arguments, **options):
            result = original(*arguments, **options)
            if pending and only(result):
                pending.pop()()
            return result

        monkeypatch.setattr(owner, name, followed)

    return arrange


def test_requests_and_a_training_that_are_under_way_bring_nothing_back(api, member, after):
    after(Dialogue, "begin", lambda: people.erase("u0"))
    api("POST", f"{SHOP}/conversations/", {"user": "u0", "favourites": ["p100"]}, 409)

    after(Dialogue, "begin", lambda: people.erase(member.user.visitor))
    assert member.post("/c/shop/").status_code == 409

    conversation = api.start(user="u1")
    forget_conversations()
    after(QuerySet, "first", lambda: people.erase("u1"), only=lambda row: isinstance(row, Conversation))
    api.act(conversation, "feedback", 404, item="p100", reaction="like")

    after(data, "read", lambda: people.erase("u2"))
    assert train("shop").versions.count() == 2

    assert not Profile.objects.filter(external_id__in=["u0", "u1", "u2", member.user.visitor]).exists()
    assert not Conversation.objects.exists()


def test_the_api_erases_in_its_own_catalogue_alone(load):
    for slug in ("shop", "other"):
        load(slug=slug, items="id,title\na,A\n", ratings="user,item\nann,a\n")

    Api(ApiKey.issue(Catalog.named("shop")))("DELETE", f"{SHOP}/users/ann/", status=204)

    assert (list(contents()[1]), list(contents("other")[1])) == ([], [("ann", "a")])


def in_thread(work, *arguments):
    try:
        return work(*arguments)
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_erasing_during_the_person_s_own_traffic_fails_no_request(catalog):
    key, statuses, done = ApiKey.issue(catalog), set(), threading.Event()

    def call(method, path, body=None):
        client = Client(raise_request_exception=False, headers={"Authorization": f"Api-Key {key}"})
        response = getattr(client, method)(f"/api/v1/{path}", body, content_type="application/json")
        statuses.add(response.status_code)
        return response

    def visit(item):
        while not done.is_set():
            call("post", f"{SHOP}/ratings/", {"ratings": [{"user": "u0", "item": item, "rating": 3}]})
            if started := call("post", f"{SHOP}/conversations/", {"user": "u0", "favourites": [item]}).json().get("id"):
                call("post", f"conversations/{started}/feedback/", {"item": item, "reaction": "dislike"})
                call("post", f"conversations/{started}/answers/", {"turn": 1, "answer": "yes"})

    with ThreadPoolExecutor(3) as pool:
        visits = [pool.submit(in_thread, visit, item) for item in ("p1", "p2", "p3")]
        erased = 0
        while erased < 10 and not any(visit.done() for visit in visits):
            done.wait(0.06)
            erased += call("delete", f"{SHOP}/users/u0/").status_code == 204
        done.set()
        for finished in visits:
            finished.result()
    call("delete", f"{SHOP}/users/u0/")

    assert {200, 201, 204} <= statuses <= {200, 201, 204, 404, 409}
    assert (StoredEvent.objects.count(), Rating.objects.count()) == (0, 23 * 8)


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_a_switch_waits_for_a_rating_that_is_being_written(load, after):
    load(items="id,title\na,A\n", ratings="user,item,rating,timestamp\nann,a,1,100\n")
    catalog, written, switched = Catalog.named("shop"), threading.Event(), threading.Event()
    dislike = ratings.Verdict(Rating.objects.get().item_id, None, "dislike", 300)

    with ThreadPoolExecutor(1) as pool:
        after(ratings, "_store", lambda: (written.set(), switched.wait(0.5)))
        after(
            Staging,
            "write_items",
            lambda: (pool.submit(in_thread, ratings.rate, catalog, "ann", [dislike]), written.wait()),
        )
        after(Staging, "switch", switched.set)
        load(ratings="user,item,rating,timestamp\nann,a,5,200\n")

    assert contents()[1] == {("ann", "a"): (None, "dislike", 300)}
