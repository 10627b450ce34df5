"""The admin's forms keep what was meant: edits, mappings and links."""

from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.accounts.models import ApiKey
from conversations.catalog import editing
from conversations.catalog.models import Catalog, Facet, Item
from conversations.catalog.records import ItemRecord
from tests.console.test_console import SHOP, as_shown, file
from tests.shop import contents, work

SOAPS = 'id,title,description,vegan,tags,maker\n1,Oat,"Mild.\nPale.",no,"calm, oaty","Lee, J."\n2,Tar,,yes,dark,Ito\n'


@pytest.fixture
def soap(load):
    load(items=SOAPS)
    return f"{SHOP}/items/{Item.objects.get(external_id='1').pk}/"


def field(facet):
    return f"facet-{Facet.objects.get(name=facet).pk}"


def test_edits_in_two_tabs_both_stand(soap, admin):
    tab = as_shown(admin.get(soap)) | {"description": "Mild.\r\nPale."}

    admin.post(soap, tab | {"title": "Oatmeal", "description": "Gentle.", field("maker"): "Roy", "price": "4"})
    admin.post(soap, tab | {"url": "https://soap.example/oat"})

    saved = contents()[0]["1"]
    assert (saved.title, saved.description, saved.url) == ("Oatmeal", "Gentle.", "https://soap.example/oat")
    assert (dict(saved.attributes)["maker"], saved.numbers) == ("Roy", (("price", 4),))


def test_two_edits_of_one_field_are_pointed_out_and_can_be_confirmed(soap, admin):
    tab = as_shown(admin.get(soap))
    admin.post(soap, tab | {"title": "Oatmeal", "price": "4"})

    refused = admin.post(soap, tab | {"title": "Porridge"})

    assert contents()[0]["1"].title == "Oatmeal"
    assert "This is now “Oatmeal”" in refused.text
    admin.post(soap, as_shown(refused))
    assert (contents()[0]["1"].title, contents()[0]["1"].numbers) == ("Porridge", (("price", 4),))


@pytest.mark.parametrize("remembered", [True, False])
def test_facets_are_read_as_their_columns_were(soap, admin, remembered):
    if not remembered:
        Catalog.objects.update(column_roles={})
    typed = {field("vegan"): "Yes", field("tags"): "calm, dark", field("maker"): "Roy, A."}

    admin.post(soap, as_shown(admin.get(soap)) | typed)

    assert contents()[0]["1"].attributes == (
        ("maker", "Roy, A."),
        ("tags", "calm"),
        ("tags", "dark"),
        ("vegan", "vegan"),
    )
    assert "Write yes or no" in admin.post(soap, as_shown(admin.get(soap)) | {field("vegan"): "mostly"}).text
    admin.post(soap, as_shown(admin.get(soap)) | {field("vegan"): "no"})
    assert "vegan" not in dict(contents()[0]["1"].attributes)


def test_choosing_an_encoding_keeps_the_mapping(admin):
    text = "id;Tytuł;Koszt własny;Smak\n1;Żurek;3;kwaśny\n2;Pączek;4;słodki\n"
    upload = SimpleUploadedFile("menu.csv", text.encode("cp1250"))
    preview = admin.post("/admin/new/", {"name": "Shop", "bundle": upload}).url
    chosen = {"encoding": "cp1250", "items-1": "title", "items-2": "ignore", "train": ""}

    admin.post(preview, as_shown(admin.get(preview)) | chosen)
    work()

    assert (contents()[0]["1"].title, contents()[0]["1"].attributes) == ("Żurek", (("smak", "kwaśny"),))


def test_a_catalogue_is_made_only_when_its_import_is_confirmed(admin, settings):
    left, kept = (admin.post("/admin/new/", {"name": "Shop", "bundle": file("s.csv", SOAPS)}).url for _ in range(2))
    assert "New catalogue: Shop" in admin.get(left).text
    assert not Catalog.objects.exists()

    form = as_shown(admin.get(kept))
    assert admin.post(kept, form).url == admin.post(kept, form).url
    assert [catalog.slug for catalog in Catalog.objects.all()] == ["shop"]

    admin.post(f"{SHOP}/delete/", {"slug": "shop"})
    assert [path.parts[-3] for path in Path(settings.MEDIA_ROOT).rglob("*.csv")] == [left.split("/")[-2]]


def test_pages_name_no_flags_of_the_command(soap, admin):
    def outcome(content):
        page = admin.post(f"{SHOP}/imports/", {"bundle": SimpleUploadedFile("s.csv", content)}, follow=True)
        if "/imports/" in (address := page.redirect_chain[-1][0]) and not address.endswith("/imports/"):
            report = admin.post(address, as_shown(page) | {"train": ""}).url
            work()
            return admin.get(report).text
        return page.text

    assert "Give it as ratings." in outcome(b"user,item\nu,1\n")
    assert "Say which sign is the decimal one." in outcome(b"id;price\n1;1.234\n")
    assert "import it again with its encoding." in outcome("id,title\n3,Crème fraîche\n".encode("cp1252"))


@pytest.mark.parametrize(
    ("export", "link"),
    [
        ("Handle,Title,Vendor,Variant Price\noat,Oat,Lee,4\n", "https://new.example/products/oat"),
        ("ID,Type,SKU,Name,Published,Regular price,Parent\n7,simple,,Oat,1,4,\n", "https://new.example/?p=7"),
    ],
)
def test_links_follow_the_shops_address(load, admin, export, link):
    load("--shop-url", "https://old.example", items=export)
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("z", "Other", "https://else.example/products/z")])

    admin.post(f"{SHOP}/settings/", as_shown(admin.get(f"{SHOP}/settings/")) | {"shop_url": "https://new.example"})

    assert {item.url for item in contents()[0].values()} == {link, "https://else.example/products/z"}
    assert Catalog.named("shop").shop_url == "https://new.example"


def test_revoking_a_key_that_is_gone_says_that_it_is_revoked(soap, admin):
    ApiKey.issue(Catalog.named("shop"))
    address = f"{SHOP}/keys/{ApiKey.objects.get().pk}/revoke/"
    ApiKey.objects.all().delete()

    assert "The key is revoked" in admin.post(address, follow=True).text
