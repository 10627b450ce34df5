"""What people type reaches analysts and training, and remains their personal data."""

import csv
import io
import logging
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import mail
from django.core.management import CommandError
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog
from conversations.dialogue import requests
from conversations.dialogue.models import Conversation
from conversations.operations import tasks
from conversations.training import hearing
from rfcr_site.logs import RedactingFormatter
from tests.dialogue.test_typing import MENU
from tests.shop import Api, begin, listed_items, train

HOME = "/dashboard/catalogs/shop"
SECRET = "zebediah"


@pytest.fixture
def api(load):
    load("--publish", items=MENU)
    Catalog.named("shop").change(currency="£", strategies=["rfcr-plus"])
    return Api(ApiKey.issue(train("shop")))


def choose(api, text, **fields):
    conversation = api.act(api.start(text=text, **fields), "list")
    api.act(conversation, "feedback", item=api.ids(conversation)[0], reaction="chosen")
    return conversation


def table(client, name, page="requests", **query):
    content = client.get(f"{HOME}/{page}/", {"csv": name, **query}).content.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(content)))[1:]


def tables_holding(word):
    def holds(model):
        cells = (cell for row in model._base_manager.values_list() for cell in row)
        return any(word in str(bytes(cell) if isinstance(cell, memoryview) else cell).lower() for cell in cells)

    return {model.__name__ for model in apps.get_models() if holds(model)}


def test_requests_are_grouped_by_what_was_understood(api, analyst):
    assert "No requests here yet" in analyst.get(f"{HOME}/requests/").text
    choose(api, "A dessert under £7")
    api.start(text="less than £7, a desert please")
    api.start(text="dessert under £5")
    found = choose(api, "hello")
    api.act(found, "wishes", text="dessert under £5")  # too late to have led to the find
    api.start(text="Zzxqy!")
    api.act(api.start(text="zzxqy"), "wishes", text="ZZXQY")
    api.act(api.start(text="a main"), "wishes", text="under £2")

    rows = {frozenset(row[0].split(", ")): row[1:3] for row in table(analyst, "requests")}
    assert rows[frozenset({"dessert", "up to £7"})] == ["2", "0.5"]
    assert rows[frozenset({"dessert", "up to £5"})] == ["2", "0.0"]
    assert [count for _, count in table(analyst, "not-understood")] == ["2", "1"]
    assert table(analyst, "nothing-fitted") == [["up to £2", "1"]]
    assert table(analyst, "requests", origin="trial") == table(analyst, "requests", end="2020-01-01") == []

    context = analyst.get(f"{HOME}/requests/").context
    for name, count, *_ in (row for one in (context["table"], *context["unmet"]) for row in one.rows):
        page = analyst.get(name.link)
        assert (len(page.context["table"].rows), name.value in page.context["about"]) == (count.value, True)
    assert len(table(analyst, "conversations", "conversations", q="PLEASE desert")) == 1


def test_the_page_takes_as_many_queries_for_many_requests_as_for_few(api, analyst):
    def queries(prices):
        for price in prices:
            api.start(text=f"a dessert under £{price}")
        analyst.get(f"{HOME}/requests/")
        with CaptureQueriesContext(connection) as captured:
            analyst.get(f"{HOME}/requests/")
        return len(captured)

    assert queries([10]) == queries(range(11, 41))


def test_unmet_demand_names_typed_wishes_without_their_words(api, analyst):
    api.start(text=f"like Fish Pie, under £2, no {SECRET}")

    assert table(analyst, "unmet", "questions") == [["a typed refusal, like Fish Pie, up to £2", "1"]]


def test_typed_text_stays_text(api, analyst):
    texts = ['=HYPERLINK("x") <script>alert(1)</script> dessert', "@zzxqy <img src=x>"]
    for text in texts:
        api.start(text=text)

    page = analyst.get(f"{HOME}/requests/")
    links = [one.rows[0][0].link for one in (page.context["table"], *page.context["unmet"]) if one.rows]

    for html in (page.text, *(analyst.get(link).text for link in links)):
        assert "<script>alert" not in html
        assert "<img src=x" not in html
    assert "&lt;script&gt;" in page.text
    cells = {cell for name in ("requests", "not-understood") for row in table(analyst, name) for cell in row}
    assert {f"'{text}" for text in texts} <= cells


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_typed_text_goes_with_its_conversation(api, client, member, analyst, settings, how):
    person = member if how == "erased" else client
    url = begin(person, text=f"warming {SECRET}")
    person.post(f"{url}react/", {"item": listed_items(person, url)[0], "reaction": "chosen"})
    for text in (SECRET, f"under £2, no {SECRET}"):
        person.post(f"{url}wishes/", {"text": text})
    assert SECRET in analyst.get(f"{HOME}/requests/").text
    train("shop")
    assert tables_holding(SECRET) == {"StoredEvent", "Wording", "Lesson"}

    if how == "erased":
        exports = member.get("/account/export/").json(), api("GET", f"catalogs/shop/users/{member.user.visitor}/")
        assert [export["conversations"][0]["typed"][:2] for export in exports] == [[f"warming {SECRET}", SECRET]] * 2
        api("DELETE", f"catalogs/shop/users/{member.user.visitor}/", status=204)
    else:
        Conversation.objects.update(updated_at=F("updated_at") - timedelta(settings.RFCR_GUEST_DAYS + 1))
        tasks.expire_old_data()

    assert tables_holding(SECRET) == set()
    assert "No requests here yet" in analyst.get(f"{HOME}/requests/").text
    assert table(analyst, "unmet", "questions")


def test_model_files_hold_no_typed_text(api, settings):
    choose(api, f"warming {SECRET}", user="ann")
    train("shop")

    files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]

    assert files
    assert not any(SECRET.encode() in path.read_bytes() for path in files)


def failing(text, *_):
    try:
        {}[text]
    except KeyError as error:
        raise ValueError(f"can't read {text}") from error


def test_errors_keep_typed_text_out_of_logs_mail_and_metrics(api, admin, settings, caplog, monkeypatch):
    settings.ADMINS = [("Owner", "owner@example.com")]
    caplog.handler.setFormatter(RedactingFormatter())
    visitor = Client(raise_request_exception=False)
    url = begin(visitor)
    api.client.raise_request_exception = False

    with caplog.at_level(logging.DEBUG), caplog.at_level(logging.DEBUG, "django"):
        for text, status in ((SECRET * 200, 400), (SECRET, 500)):
            monkeypatch.setattr(requests, "read", failing)
            refusal = api("POST", "catalogs/shop/conversations/", {"text": text}, status)
            assert SECRET not in str(refusal)
            assert visitor.post(f"{url}wishes/", {"text": text}).status_code == status

    assert all(word in caplog.text for word in ("Bad Request", "KeyError", "ValueError", "in failing"))
    assert SECRET not in caplog.text + admin.get("/metrics").text
    assert (mail.outbox, tables_holding(SECRET)) == ([], set())


def test_a_failed_training_does_not_quote_a_request(api, caplog, monkeypatch):
    caplog.handler.setFormatter(RedactingFormatter())
    choose(api, f"warming {SECRET}")
    monkeypatch.setattr(hearing, "stems_in", failing)

    with pytest.raises(CommandError, match="ValueError"):
        train("shop")

    assert (SECRET in caplog.text, "Job" in tables_holding(SECRET)) == (False, False)
