"""Saying it in one's own words, on the pages and through the API. These tests run without the encoder."""

import logging
import re

import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog, Facet, Item
from conversations.dialogue.models import StoredEvent
from conversations.dialogue.quoting import quote
from tests.shop import Api, begin, open_turn, train, transcript_of

DISHES = {
    "Walnut Brownies": ("dessert", 6, "Dark chocolate squares with walnuts."),
    "Lemon Tart": ("dessert", 5, "A sharp lemon filling in a crisp pastry case."),
    "Cashew Fudge": ("dessert", 4, "Soft and very sweet."),
    "Nutmeg Custard": ("dessert", 3, "Baked slowly, with nutmeg <b>on top</b>."),
    "Chocolate Mousse": ("dessert", 7, "Whipped dark chocolate, light as air."),
    "Tomato Soup": ("starter", 4, "Roasted tomatoes and basil."),
    "Onion Soup": ("starter", 5, "Slow onions under melted cheese."),
    "Beef Stew": ("main", 14, "A warming pot for winter evenings."),
    "Fish Pie": ("main", 16, "Smoked haddock under mashed potato."),
    "Bean Chilli": ("main", 11, "Smoky and hot."),
    "Roast Duck": ("main", 24, "With cherries."),
    "Lobster Roll": ("main", 29, "Buttered, in a soft bun."),
}
MENU = "id,title,course,price,description\n" + "".join(
    f'{title},{title},{course},{price},"{description}"\n' for title, (course, price, description) in DISHES.items()
)


@pytest.fixture
def api(load):
    load("--publish", items=MENU)
    Catalog.named("shop").change(currency="£", embed_origins=["https://shop.example"], examples="A dessert, no nuts")
    return Api(ApiKey.issue(train("shop")))


def labels(conversation):
    return {wish["label"]: wish["must"] for wish in conversation["wishes"]}


def test_a_request_is_shown_as_wishes_and_is_not_asked_again(api):
    conversation = api.start(text="Hi! I'd love a desert under £7 please, I'm allergic to nuts")

    assert labels(conversation) == {"dessert": False, "up to £7": True, "no nuts": True}
    assert {option["facet"] for option in conversation["turn"]["attributes"]} <= {"course"}
    assert all(option["value"] != "dessert" for option in conversation["turn"]["attributes"])
    listed = api.ids(conversation)
    assert set(listed[:3]) == {"Lemon Tart", "Nutmeg Custard", "Chocolate Mousse"}
    assert not {"Walnut Brownies", "Cashew Fudge", "Beef Stew"} & set(listed)


def test_a_card_says_what_is_known_about_a_refusal(api, client):
    url = begin(client, text="no starter, no nuts")
    page = client.post(f"{url}list/", follow=True).text

    assert set(re.findall(r'<span class="badge">(.*?)</span>', page)) == {"not starter", "no mention of “nuts”"}


def test_descriptions_are_searched_and_quoted(api):
    first = api.results(api.start(text="something warming for winter"))[0]

    assert (first["id"], first["quote"]) == ("Beef Stew", "A warming pot for winter evenings.")
    assert first["facts"] == [{"facet": "price", "value": "£14", "number": 14}]


def test_small_talk_and_nonsense_do_no_harm_and_are_owned_up_to(api, client):
    plain = api.start()
    for text in ("hello, how are you?", "zzxqy vvkj"):
        conversation = api.start(text=text)
        assert (conversation["understood"], conversation["turn"]) == ([], plain["turn"])

    url = begin(client)
    page = client.post(f"{url}wishes/", {"text": "zzxqy"}, follow=True).text

    assert (plain["understood"], "nothing in that matches" in page, open_turn(client, url)) == (None, True, 1)
    assert "nothing in that matches" in client.get(begin(client, text="zzxqy")).text


def test_more_like_this_and_cheaper(api, client):
    conversation = api.act(api.act(api.start(), "list"), "wishes", like="Onion Soup")
    assert (labels(conversation), api.ids(conversation)[0]) == ({"like Onion Soup": False}, "Tomato Soup")
    assert "Onion Soup" not in api.ids(conversation)
    api("PATCH", f"conversations/{conversation['id']}/wishes/1/", {"must": True}, 400)

    url = begin(client)
    before = client.post(f"{url}list/", follow=True).text
    assert '<button name="text" value="Cheaper"' in before
    after = client.post(f"{url}wishes/", {"text": "Cheaper"}, follow=True).text

    def prices(page):
        return list(map(float, re.findall(r'class="price">£([\d.]+)', page.split("Near misses")[0])))

    assert max(prices(after)) < max(prices(before))


def test_an_example_and_a_favourite_that_was_not_ticked_both_count(api, client):
    assert 'name="example" value="A dessert, no nuts"' in client.get("/c/shop/").text

    page = client.get(begin(client, example="A dessert, no nuts", item_search="lemon tart")).text

    assert {wish.label for wish in transcript_of().standing_wishes} == {"dessert", "no nuts", "like Lemon Tart"}
    assert "goes by what the catalogue lists" in page


def test_typing_works_in_a_frame(api, client):
    url = client.post("/embed/shop/", {"text": "soup"}).url

    page = client.post(f"{url}wishes/", {"text": "no cheese"}, follow=True).text

    assert "no cheese" in page
    assert "Onion Soup" not in client.post(f"{url}list/", follow=True).text


def test_typed_text_stays_text_and_stays_personal(api, member, analyst, caplog):
    text = "=1+1 <script>alert(1)</script> nutmeg secretword"
    with caplog.at_level(logging.DEBUG):
        url = begin(member, text=text)
        page = member.post(f"{url}list/", follow=True).text
    dashboard = f"/dashboard/conversations/{url.split('/')[2]}/"

    assert "<mark>nutmeg</mark>" in page
    assert not any("<script>alert" in html or "<b>on" in html for html in (page, analyst.get(dashboard).text))
    assert "secretword" not in caplog.text
    assert f"Typed “{text}”" in member.get("/account/export/").json()["conversations"][0]["events"]
    api("DELETE", f"catalogs/shop/users/{member.user.visitor}/", status=204)
    assert not StoredEvent.objects.exists()


def test_a_text_that_is_too_long_is_refused(api, client):
    assert "1000" in api("POST", "catalogs/shop/conversations/", {"text": "a" * 1001}, 400)["error"]["message"]
    assert client.post(f"{begin(client)}wishes/", {"text": "a" * 1001}).status_code == 400


def test_a_hidden_item_cannot_be_named_by_its_key(api, client):
    api("POST", "catalogs/shop/items/", {"items": [{"id": "Roast Duck", "hidden": True}]})
    hidden = Item.objects.get(external_id="Roast Duck").pk

    assert client.post(f"{begin(client)}wishes/", {"like": hidden}).status_code == 404
    assert "like Roast Duck" not in labels(api.start(text="like Roast Duck"))


def test_a_quote_is_the_passage_with_most_of_the_words():
    description = "Lemon. " + "word " * 40 + "Then lemons and honey meet. " + "word " * 40

    found = quote(description, {"lemon": 1, "honey": 1})

    assert [text for text, matched in found.pieces if matched] == ["lemons", "honey"]
    assert (str(found)[0], str(found)[-1], quote(description, {"lime": 1})) == ("…", "…", None)


def test_a_period_that_no_decade_lies_in_leaves_nothing(load):
    load(items="id,title,decade\n" + "".join(f"{n},Film {n},{1970 + n % 3 * 10}s\n" for n in range(12)))
    api = Api(ApiKey.issue(train("shop")))

    assert api.ids(api.start(text="after 2030")) == []
    assert api.start(text="under 100 minutes")["understood"] == []


def test_a_facet_that_is_only_shown_can_still_be_refused(api):
    Facet.objects.filter(name="course").update(asked=False, shown=True)
    Catalog.named("shop").change()

    assert not {"Lemon Tart", "Cashew Fudge"} & set(api.ids(api.start(text="no dessert"), 20))
