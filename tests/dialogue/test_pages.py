import re

import pytest
from django.test import Client

from conversations.catalog import editing
from conversations.catalog.models import Attribute, Item, Profile, Rating
from conversations.dialogue.models import Conversation
from tests.shop import begin, listed_items, open_turn, train, transcript_of

pytestmark = pytest.mark.usefixtures("catalog")


def answers():
    return [turn.answer for turn in transcript_of().answered]


def test_five_answers_give_ten_items(client):
    url = begin(client)
    for number in range(1, 6):
        assert f"Question {number} of up to 5" in client.get(url).text
        page = client.post(f"{url}answer/", {"turn": number, "answer": "no"}, follow=True).text

    assert page.count('<li class="card') == 10
    assert not re.search(
        "LQS|GQS|ntropy",
        page + client.get(f"/dashboard/conversations/{url.split('/')[2]}/").text.replace('"entropy"', ""),
    )


def test_a_double_click_counts_once_and_an_old_page_changes_its_answer(client):
    url = begin(client)
    for answer in ("yes", "yes"):
        client.post(f"{url}answer/", {"turn": 1, "answer": answer})
    client.post(f"{url}answer/", {"turn": 2, "answer": "unsure"})
    assert answers() == ["yes", "unsure"]

    assert 'aria-pressed="true">Yes' in client.get(f"{url}turns/1/").text
    assert "Your answer is changed" in client.post(f"{url}answer/", {"turn": 1, "answer": "no"}, follow=True).text
    assert answers() == ["no", "unsure"]

    assert "had moved on" in client.post(f"{url}answer/", {"turn": 3, "answer": "yes"}, follow=True).text
    assert answers() == ["no", "unsure"]


def test_choice_screens(client):
    url = begin(client, style="choice")
    options = re.findall(r'name="chosen" value="(\d+)"', client.get(url).text)

    client.post(f"{url}answer/", {"turn": 1, "chosen": options[:1]})
    client.post(f"{url}answer/", {"turn": open_turn(client, url), "chosen": options[1:2], "answer": "none"})

    assert 2 <= len(options) <= 6
    assert answers()[0] == "some"
    assert answers()[1] in ("none", "no")


def test_searching_on_the_start_page_keeps_what_was_picked(client):
    picked = {"favourites": Item.objects.get(external_id="p0").pk, "text": "a light tent"}

    page = client.post("/c/shop/", {"search": "", "item_search": "lamp p191"} | picked).text

    assert re.findall(r"<span>(.+?)(?: <small>|</span>)", page) == ["Acme Tent p0", "Cirrus Lamp p191"]
    assert 'value="a light tent"' in page
    assert not Conversation.objects.exists()


def test_near_misses_stand_apart_and_name_what_they_miss(client):
    url = begin(
        client,
        wanted=list(
            Attribute.objects.filter(value__in=["Tent", "Acme", "light", "rugged"]).values_list("pk", flat=True)
        ),
    )

    fits, near_misses = client.post(f"{url}list/", follow=True).text.split("<h2>Near misses</h2>")

    assert (fits.count('<li class="card'), fits.count("Differs:")) == (4, 0)
    assert near_misses.count('<li class="card') == near_misses.count("Differs:</span> not ") == 6


def test_following_a_link_is_a_success(client):
    url = begin(client)
    item = Item.objects.get(pk=listed_items(client, url)[0])

    assert client.get(f"{url}items/{item.pk}/").url == f"https://shop.example/{item.external_id}"
    assert Conversation.objects.get().found == item


def test_only_real_people_write_ratings(client, analyst, admin):
    before = Rating.objects.count()
    for who, fields in ((analyst, {}), (admin, {"converse_as": "u0"}), (client, {})):
        url = begin(who, favourites=[Item.objects.last().pk], **fields)
        assert (
            "You found it"
            in who.post(f"{url}react/", {"item": listed_items(who, url)[0], "reaction": "chosen"}, follow=True).text
        )

    assert Rating.objects.count() == before + 2


def test_who_may_converse_as_a_profile(catalog, client, analyst, admin):
    profile = Profile.objects.get(external_id="u0")

    def speaks_as(who, name):
        response = who.post("/c/shop/", {"converse_as": name})
        return response.status_code == 302 and Conversation.objects.first().profile == profile

    assert [speaks_as(who, "u0") for who in (client, analyst, admin)] == [False, False, True]
    assert [speaks_as(who, profile.pseudonym) for who in (client, analyst, admin)] == [False, True, True]
    catalog.change(simulated=True)
    assert not speaks_as(client, "u0")
    Profile.objects.update(simulated=True)
    assert speaks_as(client, "u0")


def test_a_conversation_is_its_visitors_alone(client):
    url, stranger = begin(client), Client()
    begin(stranger)

    for response in (stranger.get(url), stranger.post(f"{url}answer/", {"turn": 1, "answer": "no"})):
        assert response.url == f"/account/sign-in/?next={url}"
    assert transcript_of(url.split("/")[2]).answered == []


def test_users_text_stays_text(load, admin):
    trap = "<img src=x onerror=alert(1)>"
    load(slug="odd", items=f"id,title,{trap}\n1,{trap},{trap}{{value.__class__}}\n2,</script>{trap},other\n3,c,third\n")
    train("odd")
    url = begin(admin, "odd")
    pages = [url, "/c/odd/", *(f"/admin/catalogs/odd/{tab}/" for tab in ("items", "questions", "questions/attributes"))]
    texts = [admin.get(page).text for page in pages] + [admin.post(f"{url}list/", follow=True).text]
    dashboard = admin.get(f"/dashboard/conversations/{url.split('/')[2]}/").text

    assert all("onerror" in text and "<img src=x" not in text for text in [*texts[1:], dashboard])
    assert r"\u003Cimg" not in dashboard  # plotly would read that as a tag


def test_embedding_needs_an_allowed_origin_and_no_cookie(catalog):
    frame = Client(enforce_csrf_checks=True)
    assert frame.get("/embed/shop/").status_code == 404
    catalog.change(embed_origins=["https://shop.example"])

    url = frame.post("/embed/shop/").url
    response = frame.post(f"{url}answer/", {"turn": 1, "answer": "yes"}, follow=True)

    assert "Question 2" in response.text
    assert "frame-ancestors https://shop.example" in response["Content-Security-Policy"]
    assert "X-Frame-Options" not in response
    assert not frame.cookies
    assert frame.get(url[:-3] + "xx/").status_code == 404
    assert "frame-ancestors 'none'" in frame.get("/")["Content-Security-Policy"]
    catalog.change(published=False)
    assert frame.get(url).status_code == 404


def test_favourites_of_one_title_can_be_told_apart(client, load):
    load(items="id,title\np0,Twin\np16,Twin\n")

    page = client.post("/c/shop/", {"search": "", "item_search": "twin"}).text

    assert sorted(re.findall(r"Twin <small>(\w+)", page)) == ["Acme", "Borea"]


def test_going_on_with_nothing_ticked_refuses_nothing(client):
    client.post(f"{begin(client, style='choice')}answer/", {"turn": 1})

    assert answers() == ["unsure"]


def test_the_found_item_opens_when_hidden_and_is_explained_when_deleted(catalog, client):
    url = begin(client)
    item = Item.objects.get(pk=listed_items(client, url)[0])
    client.post(f"{url}react/", {"item": item.pk, "reaction": "chosen"})
    link = f"{url}items/{item.pk}/"

    editing.withhold(catalog, item, True)
    assert link in client.get(url).text
    assert client.get(link).url == f"https://shop.example/{item.external_id}"

    editing.delete_item(catalog, item)
    assert "no longer available" in client.get(link, follow=True).text
