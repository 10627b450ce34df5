import re
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.accounts.models import User
from conversations.catalog.models import Attribute, Catalog, Facet, Item
from conversations.jobs.models import Job
from tests.shop import ITEMS, PASSWORD, contents, work

SHOP = "/admin/catalogs/shop"


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


def as_shown(response):
    """What a browser would send for the form on the page."""
    values = {field.html_name: field.value() for field in response.context["form"]}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def test_from_a_spreadsheet_to_a_published_finder(admin, client, settings):
    preview = admin.post("/admin/new/", {"name": "Shop", "bundle": file("my stock.csv", ITEMS)}).url
    report = admin.post(preview, as_shown(admin.get(preview)) | {"items-4": "ignore"}).url
    assert "No worker is running" in admin.get(report).text

    work()

    assert re.search(r"(?s)Items</th><td[^>]*>192<.*“brand” was left out.*Try the conversation", admin.get(report).text)
    assert client.get("/c/shop/").status_code == 404
    admin.post(f"{SHOP}/publish/", {"published": "yes"})
    assert client.post("/c/shop/").status_code == 302
    assert not list(Path(settings.MEDIA_ROOT).rglob("*.csv"))


def test_bad_rows_are_shown_and_can_be_skipped(catalog, admin):
    preview = admin.post(f"{SHOP}/imports/", {"ratings": file("r.csv", "7;p1;4\n8;nope;5\n")}).url
    assert "seems to have no header" in admin.get(preview).text
    report = admin.post(preview, as_shown(admin.get(preview))).url
    work()

    assert "r.csv, line 2: there is no item" in admin.get(report).text
    assert b"8,nope,5" in admin.get(f"{report}bad-rows/").getvalue()

    admin.post(preview, as_shown(admin.get(preview)) | {"skip_bad_rows": "on"})
    work()
    assert contents()[1]["7", "p1"][0] == 4


def test_an_unreadable_upload_says_why(catalog, admin):
    response = admin.post(f"{SHOP}/imports/", {"bundle": file("x.zip", "not a zip")}, follow=True)

    assert "x.zip is not a zip file" in response.text


def test_pressing_retrain_twice_queues_one_job(catalog, admin):
    for _ in range(2):
        admin.post(f"{SHOP}/training/start/")

    assert Job.objects.filter(status="queued").count() == 1
    work()
    assert 'data-figure="loss-taste"' in admin.get(f"{SHOP}/training/").text


def test_curation_reaches_open_conversations(api, admin):
    asking, listed = api.start(), api.act(api.start(), "list")
    [attribute], first = asking["turn"]["attributes"], api.ids(listed)[0]
    facet = Facet.objects.get(name=attribute["facet"])

    admin.post(
        f"{SHOP}/questions/{facet.pk}/",
        {"question": "Fancy {value}?", "prompt": "Which?", "kind": "fact", "asked": "on"},
    )
    assert api.start()["turn"]["text"] == f"Fancy {attribute['value']}?"
    assert api.read(asking)["turn"] == asking["turn"]  # an open question keeps the words that were shown

    admin.post(f"{SHOP}/questions/attributes/{attribute['id']}/ask/", {"asked": "no"})
    assert api.read(asking)["turn"]["attributes"] != [attribute]

    admin.post(f"{SHOP}/questions/{facet.pk}/", {"question": "Fancy {value}?", "prompt": "Which?", "kind": "fact"})
    assert all(turn["attributes"][0]["facet"] != facet.name for turn in api.look_for("p9", api.read(asking))["answers"])

    admin.post(f"{SHOP}/items/{Item.objects.get(external_id=first).pk}/hide/", {"hidden": "yes"})
    assert first not in api.ids(listed)
    assert first in admin.get(f"{SHOP}/items/?hidden=on").text


def test_editing_and_adding_items(catalog, admin):
    address, brand = (
        f"{SHOP}/items/{Item.objects.get(external_id='p1').pk}/",
        f"facet-{Facet.objects.get(name='brand').pk}",
    )

    admin.post(address, as_shown(admin.get(address)) | {"title": "Better", brand: "borea | Dune", "price": "12.5"})
    admin.post(f"{SHOP}/items/new/", {"id": "n", "title": "New", brand: "Dune"})

    items = contents()[0]
    assert (items["p1"].title, items["p1"].numbers) == ("Better", (("price", 12.5),))
    assert items["p1"].attributes == (("brand", "Borea"), ("brand", "Dune"), ("feature", "light"), ("kind", "Tent"))
    assert items["n"].attributes == (("brand", "Dune"),)
    assert "Another item has this id" in admin.post(f"{SHOP}/items/new/", {"id": "n", "title": "Again"}).text
    assert Attribute.objects.filter(value="Dune").count() == 1


def test_settings_apply_to_new_conversations_only(api, admin):
    before, form = api.start(), as_shown(admin.get(f"{SHOP}/settings/"))

    refused = admin.post(f"{SHOP}/settings/", form | {"origins": "https://a.example; script-src *"})
    admin.post(
        f"{SHOP}/settings/", form | {"questions": 2, "question_style": "choice", "origins": "https://A.example/"}
    )

    assert "is not an origin" in refused.text
    assert (api.read(before)["progress"]["most"], api.start()["turn"]["kind"]) == (5, "choice")
    assert api.start(strategy="rfcr")["turn"]["kind"] == "yes_no"
    assert Catalog.named("shop").embed_origins == ["https://a.example"]


def test_why_not_this_item(api, analyst):
    conversation = api.start(user="u0", wanted=[api.attribute("tent")])

    def explanation(item):
        return analyst.get(f"/dashboard/conversations/{conversation['id']}/why-not/", {"item": item}).text

    assert "ranked <strong>2</strong> of 184" in explanation(api.ids(conversation)[1])
    assert "not Tent" in explanation("p191")
    assert "already rated it" in explanation("p0")


def test_managing_people(admin):
    admin.post("/admin/people/new/", {"username": "bo", "role": "analyst", "is_active": "on", "new_password": PASSWORD})
    admin.post(f"/admin/people/{admin.user.pk}/", {"username": "admin", "role": "member"})

    assert User.objects.get(username="bo").check_password(PASSWORD)
    assert dict(User.objects.values_list("username", "role")) == {"admin": "admin", "bo": "analyst"}


def test_deleting_a_catalogue_needs_its_name(api, admin, settings):
    api.look_for("p1", api.start())
    admin.post(f"{SHOP}/delete/", {"slug": "shoop"})
    assert Catalog.objects.exists()

    admin.post(f"{SHOP}/delete/", {"slug": "shop"})
    assert not Catalog.objects.exists()
    assert not list(Path(settings.MEDIA_ROOT).rglob("*.safetensors"))


def test_the_overview_counts_ratings_unless_there_are_very_many(admin, api, monkeypatch):
    def figures():
        return re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", admin.get(f"{SHOP}/").text)

    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "new", "item": "p1"}]})
    api("POST", "catalogs/shop/items/", {"items": [{"id": "p2", "hidden": True}]})
    assert figures()[::3] == [("Items on offer", "191 <small>of 192</small>"), ("Ratings", "193")]

    monkeypatch.setattr("conversations.console.views.catalogs.RATINGS_COUNTED", 100)
    assert figures()[3] == ("Ratings in version 1", "192")


def test_the_next_upload_still_hides_what_is_sold_out_but_not_what_is_missing(load, admin):
    load("--hide-sold-out", "--hide-missing", items=ITEMS)

    shown = as_shown(admin.get(admin.post(f"{SHOP}/imports/", {"bundle": file("few.csv", "id,stock\np0,0\n")}).url))

    assert {"hide_sold_out", "hide_missing"} & set(shown) == {"hide_sold_out"}
