import re

import pytest
from django.test import Client

from conversations.accounts.models import User
from conversations.catalog.models import Item, Profile, Rating
from conversations.dialogue.models import Conversation
from tests.shop import PASSWORD, begin, listed_items

pytestmark = pytest.mark.usefixtures("catalog")

NEW = {"new_password1": "another long one", "new_password2": "another long one"}


def signs_in(password, name="member"):
    return Client().post("/account/sign-in/", {"username": name, "password": password}).status_code == 302


def like_something(client):
    url = begin(client)
    item = listed_items(client, url)[0]
    client.post(f"{url}react/", {"item": item, "reaction": "like"})
    return url, Item.objects.get(pk=item)


def test_signing_up_keeps_a_guests_history(client):
    url, item = like_something(client)

    account = client.post(
        "/account/sign-up/", {"username": "Ann", "password1": PASSWORD, "password2": PASSWORD}, follow=True
    )

    assert url in account.text
    assert item.external_id in client.get("/account/ratings/shop/").text
    client.post("/account/sign-out/")
    assert client.get(url).url.startswith("/account/sign-in/")
    elsewhere = Client()
    elsewhere.post("/account/sign-in/", {"username": "ann", "password": PASSWORD})
    assert elsewhere.get(url).status_code == 200
    assert item.pk not in listed_items(elsewhere, begin(elsewhere))


def test_signing_up_gives_no_role_and_no_imported_history(client):
    client.post("/account/sign-up/", {"username": "u0", "password1": PASSWORD, "password2": PASSWORD, "role": "admin"})

    assert User.objects.get().role == "member"
    assert client.get("/account/export/").json()["ratings"] == []


def test_editing_ratings(member):
    _, item = like_something(member)
    own = Rating.objects.filter(profile__external_id=member.user.visitor)

    member.post("/account/ratings/shop/", {"item": item.pk, "reaction": "dislike"})
    assert own.get().reaction == "dislike"
    member.post("/account/ratings/shop/", {"item": item.pk, "reaction": ""})
    assert not own.exists()


def test_export_and_deletion(member):
    url, item = like_something(member)

    exported = member.get("/account/export/").json()
    assert (exported["ratings"][0]["item"], exported["conversations"][0]["id"]) == (item.external_id, url.split("/")[2])

    assert "not your password" in member.post("/account/delete/", {"password": "wrong"}).text
    member.post("/account/delete/", {"password": PASSWORD})
    assert (User.objects.count(), Conversation.objects.count(), Profile.objects.count(), Rating.objects.count()) == (
        0,
        0,
        24,
        192,
    )


def test_the_last_admin_cannot_leave(admin):
    assert "only admin" in admin.post("/account/delete/", {"password": PASSWORD}).text


def test_changing_a_password(member):
    member.post("/account/password/", {"old_password": PASSWORD} | NEW)

    assert (signs_in(PASSWORD), signs_in("another long one")) == (False, True)


@pytest.mark.usefixtures("member")
def test_resetting_a_password_is_offered_only_with_mail(client, settings, mailoutbox):
    assert "Forgot" not in client.get("/account/sign-in/").text
    assert client.get("/account/reset/").status_code == 404
    settings.RFCR_SENDS_MAIL = True

    client.post("/account/reset/", {"email": "member@example.com"})
    client.post(client.get(re.search(r"/account/reset/\S+", mailoutbox[0].body)[0]).url, NEW)

    assert signs_in("another long one")


@pytest.mark.parametrize(
    ("scope", "address"), [("sign-in", "/account/sign-in/"), ("sign-up", "/account/sign-up/"), ("start", "/c/shop/")]
)
def test_rate_limits_ignore_a_forged_address(client, settings, scope, address):
    settings.RFCR_RATES = settings.RFCR_RATES | {scope: (2, 10**9)}

    statuses = [client.post(address, headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in range(3)]

    assert [status == 429 for status in statuses] == [False, False, True]
