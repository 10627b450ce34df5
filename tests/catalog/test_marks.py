"""An admin's correction stands whatever files and programs say, until an admin changes it."""

import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog import editing
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Mark
from tests.shop import Api, command, contents

FILMS = "id,title,genre,studio\n" + "".join(
    f"f{number},Film {number},{genre},{'North' if number % 2 else 'South'}\n"
    for number, genre in enumerate(["Drama|Noir", "Drama", "Comedy", "Comedy", "Drama"])
)


def correct(admin, item, value, present, slug="shop", status=302):
    given = {
        "item": Item.objects.get(catalog__slug=slug, external_id=item).pk,
        "attribute": Attribute.objects.get(catalog__slug=slug, value=value, facet__deleted=False).pk,
        "verdict": {True: "add", False: "remove", None: "undo"}[present],
    }
    assert admin.post(f"/dashboard/catalogs/{slug}/learned/correct/", given).status_code == status


def genres(item, slug="shop", facet="genre"):
    return {value for name, value in contents(slug)[0][item].attributes if name == facet}


@pytest.fixture(autouse=True)
def _corrected(load, admin):
    load(items=FILMS)
    correct(admin, "f0", "Comedy", True)
    correct(admin, "f0", "Noir", False)


def test_a_correction_outlasts_imports_and_the_api(load):
    assert genres("f0") == {"Drama", "Comedy"}
    before = contents()

    load(items=FILMS)
    assert contents() == before

    api = Api(ApiKey.issue(Catalog.named("shop")))
    api("POST", "catalogs/shop/items/", {"items": [{"id": "f0", "attributes": {"genre": ["Noir", "War"]}}]})
    assert genres("f0") == {"War", "Comedy"}


def test_a_correction_made_twice_is_undone_once(admin):
    correct(admin, "f0", "Comedy", True)
    assert admin.get("/dashboard/catalogs/shop/learned/").text.count(">Undo<") == 2

    correct(admin, "f0", "Comedy", None)
    correct(admin, "f0", "Noir", None)

    assert (genres("f0"), Mark.objects.count()) == ({"Drama", "Noir"}, 0)


@pytest.mark.parametrize(("facet", "now", "marks"), [("genre", {"Noir"}, 0), ("studio", {"Drama", "Comedy"}, 2)])
def test_editing_a_facet_in_the_form_replaces_its_marks(admin, facet, now, marks):
    address = f"/admin/catalogs/shop/items/{Item.objects.get(external_id='f0').pk}/"
    fields = {field.name: field.value() or "" for field in admin.get(address).context["form"]}

    admin.post(address, fields | {f"facet-{Facet.objects.get(name=facet).pk}": "Noir"})

    assert (genres("f0"), Mark.objects.count()) == (now, marks)


def test_marks_travel_in_an_export(load, tmp_path):
    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")

    load(slug="copy", items=FILMS)

    assert genres("f0", "copy") == {"Drama", "Comedy"}


def test_marks_follow_a_renamed_column(load, admin):
    films = FILMS + "".join(f"g{number},Other {number},{'War' if number % 2 else 'Epic'},West\n" for number in range(9))
    load(items=films)

    for _ in range(2):
        load(items=films.replace("genre", "style"))
        assert (genres("f0"), genres("f0", facet="style")) == (set(), {"Drama", "Comedy"})

    for value in ("Comedy", "Noir"):
        correct(admin, "f0", value, None)
    assert genres("f0", facet="style") == {"Drama", "Noir"}


@pytest.mark.parametrize("through_the_api", [False, True])
def test_undo_goes_back_to_the_latest_file(load, admin, through_the_api):
    if through_the_api:
        api = Api(ApiKey.issue(Catalog.named("shop")))
        api("POST", "catalogs/shop/items/", {"items": [{"id": "f0", "attributes": {"genre": ["Drama", "Comedy"]}}]})
    else:
        load(items=FILMS.replace("Drama|Noir", "Drama|Comedy"))
    load(items="id,title,studio\nf0,Film 0,West\n")  # says nothing of genres

    for value in ("Comedy", "Noir"):
        correct(admin, "f0", value, None)

    assert (genres("f0"), Mark.objects.count()) == ({"Drama", "Comedy"}, 0)


@pytest.mark.parametrize("slug", ["shop", "copy"])
def test_an_export_keeps_what_the_file_said(admin, tmp_path, slug):
    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", slug, tmp_path / "shop.zip")

    for value in ("Comedy", "Noir"):
        correct(admin, "f0", value, None, slug)

    assert genres("f0", slug) == {"Drama", "Noir"}


def infer(value, *items):
    ids = Item.objects.filter(external_id__in=items).values_list("pk", flat=True)
    editing.infer(Catalog.named("shop"), {Attribute.objects.get(value=value): list(ids)})


def test_an_inference_overwrites_neither_a_file_nor_the_owner(load):
    editing.correct(
        Catalog.named("shop"), Item.objects.get(external_id="f4"), Attribute.objects.get(value="Noir"), upheld=True
    )
    infer("Noir", "f0", "f1", "f4")
    infer("Comedy", "f1", "f2")
    load(items=FILMS)
    assert [genres(item) for item in ("f0", "f1", "f4")] == [
        {"Drama", "Comedy"},
        {"Drama", "Noir", "Comedy"},
        {"Drama"},
    ]

    infer("Comedy")
    assert [genres(item) for item in ("f0", "f1", "f2")] == [{"Drama", "Comedy"}, {"Drama", "Noir"}, {"Comedy"}]


def test_undo_brings_back_an_inference(admin):
    infer("Noir", "f1")
    correct(admin, "f1", "Noir", False)
    assert genres("f1") == {"Drama"}

    correct(admin, "f1", "Noir", None)
    assert genres("f1") == {"Drama", "Noir"}


def test_marks_go_with_their_item_or_facet(admin):
    catalog = Catalog.named("shop")
    correct(admin, "f1", "Comedy", True)

    editing.delete_item(catalog, Item.objects.get(external_id="f0"))
    assert Mark.objects.count() == 1
    correct(admin, "f0", "Comedy", True, status=409)

    editing.delete_facet(catalog, Facet.objects.get(name="genre"))
    assert Mark.objects.count() == 0


def test_another_catalogues_attribute_is_refused(load, admin):
    load(slug="other", items=FILMS)
    given = {"item": Item.objects.first().pk, "attribute": Attribute.objects.filter(catalog__slug="other").first().pk}

    assert admin.post("/dashboard/catalogs/shop/learned/correct/", given | {"verdict": "add"}).status_code == 400
