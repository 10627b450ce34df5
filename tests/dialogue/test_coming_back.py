"""Sessions that end, tokens that expire, and the ways back in."""

import time
from uuid import uuid4

import pytest
from django.contrib.auth.base_user import AbstractBaseUser
from django.core import signing
from django.test import Client

from conversations.accounts.models import User
from conversations.dialogue.models import Conversation
from tests.shop import PASSWORD, begin

HTMX = {"HX-Request": "true"}


def sign_in(client, address, name="member"):
    return client.post(address, {"username": name, "password": PASSWORD}, follow=True)


def test_a_session_stays_ended_when_its_member_may_sign_in_again(member, admin):
    for switch in ({}, {"is_active": "on"}):
        admin.post(f"/admin/people/{member.user.pk}/", {"username": "member", "role": "member"} | switch)

    assert member.get("/account/").status_code == 302
    assert "<h1>member</h1>" in sign_in(member, "/account/sign-in/?next=/account/").text


def test_other_sessions_keep_the_hash_that_django_gave_them(member, admin):
    admin.post(f"/admin/people/{member.user.pk}/", {"username": "member", "role": "analyst", "is_active": "on"})

    assert member.get("/dashboard/").status_code == 200
    assert member.session["_auth_user_hash"] == AbstractBaseUser.get_session_auth_hash(member.user)


@pytest.mark.parametrize("form", ["/account/sign-up/", "/admin/people/new/"])
def test_a_name_that_is_taken_after_the_check_is_an_error_on_the_form(admin, monkeypatch, form):
    check = User.validate_constraints

    def be_overtaken(user, *args, **kwargs):
        check(user, *args, **kwargs)
        User.objects.get_or_create(username="ANN")

    monkeypatch.setattr(User, "validate_constraints", be_overtaken)
    passwords = dict.fromkeys(["password1", "password2", "new_password"], PASSWORD)

    assert "That name is taken" in admin.post(form, {"username": "ann", "role": "member"} | passwords).text


def test_a_member_sees_and_changes_their_email(member):
    def change(email, password=PASSWORD):
        return member.post("/account/email/", {"email": email, "password": password}, follow=True).text

    assert "not your password" in change("thief@example.com", "a guess")
    assert "valid email" in change("no address")
    assert "member@example.com" in member.get("/account/").text
    assert "Your email is new@example.com" in change("new@example.com")
    assert "given no email" in change("")


def test_signed_out_a_conversation_asks_for_a_sign_in_whether_or_not_it_exists(catalog, member):
    real, missing = begin(member).split("/")[2], uuid4()
    for page in ("/talk/{}/", "/dashboard/conversations/{}/"):
        client, theirs = Client(), page.format(real)
        for address in (page.format(missing), theirs):
            assert client.get(address).url == f"/account/sign-in/?next={address}"

        back = sign_in(client, client.get(theirs).url)

        assert (back.status_code, back.redirect_chain) == (200, [(theirs, 302)])
        assert client.get(page.format(missing)).status_code == 404


def test_a_panel_that_polls_while_signed_out_takes_the_whole_page_to_sign_in(db, client):
    page = "/admin/catalogs/shop/training/"

    response = client.get(page, headers=HTMX | {"HX-Current-URL": f"http://testserver{page}?page=2"}, follow=True)

    assert response["HX-Redirect"] == f"/account/sign-in/?next={page}%3Fpage%3D2"


def test_an_embedded_conversation_that_has_expired_or_is_deleted_starts_afresh(catalog, client, monkeypatch):
    catalog.change(embed_origins=["https://shop.example"])
    url = client.post("/embed/shop/").url
    without_slug = f"/embed/talk/{signing.dumps(Conversation.objects.get().pk.hex, salt='embedded conversation')}/"
    assert "Question 1" in client.get(without_slug).text

    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda now=time.time(): now + 8 * 24 * 3600)  # noqa: B008
        pages = [client.get(address, follow=True) for address in (url, without_slug)]
        assert client.post(f"{url}list/", headers=HTMX)["HX-Redirect"] == "/embed/shop/?expired=1"
    Conversation.objects.all().delete()

    for page in (*pages, client.get(url, follow=True)):
        assert "has expired" in page.text
        assert "frame-ancestors https://shop.example" in page["Content-Security-Policy"]
