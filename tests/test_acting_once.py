"""A form that is sent twice acts once, whether or not the browser saw the first answer."""

import re
from copy import deepcopy
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.accounts.models import ApiKey, User
from conversations.catalog import lifecycle
from conversations.common.models import Receipt
from conversations.console.models import Upload
from conversations.dialogue.models import Conversation
from tests.shop import ITEMS, PASSWORD, begin

KEYS, NEW_CATALOG, SIGN_UP = "/admin/catalogs/tea/keys/", "/admin/new/", "/account/sign-up/"
ANN = {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}

either_way = pytest.mark.parametrize("seen", [False, True], ids=["first answer lost", "first answer seen"])


@pytest.fixture
def tea(db):
    return lifecycle.create("tea")


def form_on(client, page):
    """Opens the page, and returns a function that sends its form."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
    client.handler.enforce_csrf_checks = True
    return lambda action=page, **fields: client.post(action, {"csrfmiddlewaretoken": token} | fields, follow=True)


def double_click(client, click, seen):
    cookies = deepcopy(client.cookies)
    click()
    if not seen:
        client.cookies = cookies
    return click()


def upload(text=ITEMS):
    return SimpleUploadedFile("items.csv", text.encode())


@either_way
def test_signing_up(catalog, client, seen):
    url = begin(client)
    send = form_on(client, SIGN_UP)

    page = double_click(client, lambda: send(**ANN), seen)

    assert "<h1>ann</h1>" in page.text
    assert url in page.text
    assert "Sign in" in form_on(client, "/account/")("/account/sign-out/").text


@either_way
def test_changing_a_password(member, seen):
    send, new = form_on(member, "/account/password/"), "another long one"

    page = double_click(member, lambda: send(old_password=PASSWORD, new_password1=new, new_password2=new), seen)

    assert (page.text.count("Your password is changed"), "<h1>member</h1>" in page.text) == (1, True)


@either_way
def test_making_and_revoking_a_key(tea, admin, seen):
    send = form_on(admin, KEYS)

    key = re.search(r"<pre>(.+)</pre>", double_click(admin, lambda: send(name="till"), seen).text)[1]

    assert ApiKey.objects.get().digest == ApiKey.digest_of(key)
    assert key[11:] not in str(Receipt.objects.values().get())
    assert key not in admin.get(KEYS).text
    send, revoke = form_on(admin, KEYS), f"{KEYS}{ApiKey.objects.get().pk}/revoke/"
    assert double_click(admin, lambda: send(revoke), seen).text.count("The key is revoked") == 1


def test_a_new_key_is_never_in_the_session(tea, admin):
    key = admin.post(KEYS).cookies["new_key"].value.partition(":")[0]

    assert key not in str(dict(admin.session))
    assert key in admin.get(KEYS).text


def test_uploading_twice_and_then_another_file_of_that_name(admin):
    send = form_on(admin, NEW_CATALOG)

    first, second = (send(name="Tents", bundle=upload()).redirect_chain for _ in range(2))
    assert (Upload.objects.count(), first) == (1, second)

    assert "Lump" in send(name="Tents", bundle=upload(ITEMS.replace("Tent", "Lump"))).text


@pytest.mark.parametrize("page", ["/c/shop/", "/embed/shop/"])
def test_starting_a_conversation(catalog, client, page):
    catalog.change(embed_origins=["https://shop.example"])

    assert "Question 1" in double_click(client, form_on(client, page), seen=False).text
    assert Conversation.objects.count() == 1
    assert bool(client.cookies) == (page == "/c/shop/")


def test_a_form_that_was_refused_can_be_sent_again(db, client):
    send, rival = form_on(client, SIGN_UP), User.objects.create_user("ann")
    assert "errorlist" in send(**ANN).text
    rival.delete()

    assert "<h1>ann</h1>" in send(**ANN).text


def test_a_changed_form_a_new_page_or_a_later_press_acts_again(tea, admin):
    send = form_on(admin, KEYS)
    for name in ("till", "till", "app", "till"):
        send(name=name)
    Receipt.objects.update(expires_at=timezone.now())
    send(name="till")
    form_on(admin, KEYS)(name="till")

    assert [key.name for key in ApiKey.objects.order_by("pk")] == ["till", "app", "till", "till", "till"]


def test_another_browser_or_a_signed_out_one_is_not_given_the_outcome(db, client):
    send = form_on(client, SIGN_UP)
    send(**ANN)
    cookies, client.cookies = client.cookies, Client().get(SIGN_UP).cookies
    assert send(**ANN).status_code == 403

    client.cookies = cookies
    form_on(client, "/account/")("/account/sign-out/")
    assert send(**ANN).status_code == 403


def test_one_receipt_is_kept_for_a_browser_and_not_for_long(tea, admin):
    Receipt.objects.create(pk="old", browser="another", expires_at=timezone.now() - timedelta(hours=1))
    for name in "abc":
        form_on(admin, KEYS)(name=name)

    assert Receipt.objects.count() == 1


def test_a_repeat_that_outwaits_the_first_is_refused(tea, admin, monkeypatch):
    monkeypatch.setattr("conversations.common.once.WAIT_SECONDS", 0)
    send = form_on(admin, KEYS)
    send()
    Receipt.objects.update(outcome="")

    assert (send().status_code, ApiKey.objects.count()) == (409, 1)


def test_without_a_database_a_form_is_refused_cleanly(tea, admin, monkeypatch):
    def fail(*_):
        raise OperationalError

    monkeypatch.setattr("conversations.common.submissions.Submission.claim", fail)

    assert (form_on(admin, KEYS)().status_code, ApiKey.objects.count()) == (503, 0)


def test_an_answer_needs_no_receipt(catalog, client):
    url = begin(client)
    send = form_on(client, url)

    with CaptureQueriesContext(connection) as queries:
        assert "Question 2" in send(f"{url}answer/", turn=1, answer="no").text

    assert "receipt" not in str(queries.captured_queries)
