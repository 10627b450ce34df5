"""A second import loses nothing, doubles nothing, and says what it did."""

import json
import zipfile

import pytest
from django.core.management import CommandError

from conversations.catalog import editing, ratings, staging
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Profile, Rating
from conversations.catalog.ranges import Cut
from conversations.catalog.records import ItemRecord
from conversations.common.errors import RefusedError
from tests.shop import ITEMS, command, contents

JAMS = ("Plum", "Fig", "Sloe", "Quince", "Lime")


def sheet(header="no,title,margin", jams=JAMS):
    return f"{header}\n" + "".join(f"{n},{jam} jam,{('low', 'high')[n % 2]}\n" for n, jam in enumerate(jams, 1))


def facets_of_items():
    return {pair[0] for item in contents()[0].values() for pair in (*item.attributes, *item.numbers)}


def facets():
    return set(Facet.objects.current(Catalog.named("shop")).values_list("name", flat=True))


@pytest.mark.parametrize("removed", ["Plum", "Quince"])
def test_ids_that_take_other_items_titles_stop_the_import(load, removed):
    load("--map=no=id", items=sheet())
    before, shifted = contents(), sheet(jams=[jam for jam in JAMS if jam != removed])

    with pytest.raises(CommandError, match="would pass to other items"):
        load(items=shifted)
    assert contents() == before
    assert "0 added" in load("--same-titles", items=shifted)


@pytest.mark.parametrize("row", ["Fig, ripe,2,x", "Fig,2,x,y", '"Fig"s,2,x', ",2,x"])
def test_a_skipped_rows_item_is_not_missing(load, row):
    load(items="title,id,kind\nPlum,1,x\nFig,2,x\nSloe,3,x\n")

    load("--skip-bad-rows", "--hide-missing", items=f"title,id,kind\nPlum,1,x\n{row}\n")

    assert [item.availability for item in contents()[0].values()] == ["shown", "shown", "missing"]


def test_a_title_that_serves_as_an_id_may_change_its_case(load):
    load(items="title,kind\nFig jam,a\nSloe jam,b\n", ratings="user,item\nu,Fig jam\n")

    for title in ("Fig Jam", "FIG JAM"):
        load(items=f"title,kind\n{title},a\nSloe jam,b\n")

    assert {key: item.title for key, item in contents()[0].items()} == {"Fig jam": "FIG JAM", "Sloe jam": "Sloe jam"}


def test_a_column_that_is_left_out_is_gone(catalog, api, load):
    conversation = api.answer(api.start(wanted=[api.attribute("Acme")]), answer="unsure")

    report = load("--map=brand=ignore", items="".join(ITEMS.splitlines(True)[:3]))

    assert "The facet “brand” was taken off every item" in report
    assert facets() == facets_of_items() == {"kind", "feature"}
    assert api("GET", "catalogs/shop/attributes/?search=Acme")["results"] == []
    assert "brand" not in api("GET", "catalogs/shop/items/p100/")["attributes"]
    assert api.read(conversation)["answers"]
    load("--map=brand=values", items=ITEMS)
    assert "brand" in facets() & facets_of_items()


def test_numbers_with_a_unit_and_a_description_can_be_left_out_too(load):
    items = "id,title,description,weight\n" + "".join(f"{n},T{n},Private,{n} g\n" for n in range(1, 12))
    load(items=items)

    load("--map=weight=ignore", "--map=description=ignore", items=items)

    assert (facets_of_items(), contents()[0]["1"].description) == (set(), "")


def test_a_guess_removes_no_facet_and_hides_no_change(load):
    load(items=ITEMS)

    load(items="id,brand\n" + "".join(f"p{n},Zephyr\n" for n in range(30)))

    items = contents()[0]
    assert (dict(items["p0"].attributes)["brand"], dict(items["p40"].attributes)["brand"]) == ("Zephyr", "Cirrus")


def test_a_renamed_column_leaves_no_twin(load):
    load(items=sheet("id,title,margin"))
    Facet.objects.update(asked=False)

    report = load(items=sheet("id,title,markup", JAMS[:4]))

    assert "“margin” is now called “markup”" in report
    assert facets() == facets_of_items() == {"markup"}
    assert contents()[0]["5"].attributes == (("markup", "high"),)
    assert not Facet.objects.get(name="markup").asked


def test_a_new_column_that_says_something_else_is_no_renaming(load):
    load(items=sheet("id,title,margin"))

    report = load(items=sheet("id,title,sugar").replace("low", "high"))

    assert facets_of_items() == {"margin", "sugar"}
    assert "brings “sugar” and lacks “margin”" in report


def test_an_admin_deletes_a_facet_and_it_stays_deleted(load, admin):
    load(items=sheet("id,title,margin"))
    page = f"/admin/catalogs/shop/questions/{Facet.objects.get().pk}/"
    assert f"{page}delete/" in admin.get(page).text

    assert "Deleted facets" in admin.post(f"{page}delete/", follow=True).text
    load(items=sheet("id,title,margin"))
    assert facets() == facets_of_items() == set()
    assert "No attribute matches" in admin.get("/admin/catalogs/shop/questions/attributes/").text

    admin.post(f"{page}restore/")
    load(items=sheet("id,title,margin"))
    assert facets() == facets_of_items() == {"margin"}


def test_asking_again_under_a_facet_that_is_never_asked_claims_nothing(load, admin):
    load(items=sheet("id,title,margin"))
    Facet.objects.update(asked=False)
    address = f"/admin/catalogs/shop/questions/attributes/{Attribute.objects.first().pk}/ask/"

    page = admin.post(address, {"asked": "yes"}, follow=True).text

    assert "still won’t be asked" in page
    assert "Never ask<" not in page


def test_the_report_names_what_is_missing_and_what_was_hidden(load):
    load(items=sheet("id,title,margin"))
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("own", "Gift box")])
    fewer = sheet("id,title,margin", JAMS[:4])

    assert "which stay as they were (2): “Gift box”, “Lime jam”." in load(items=fewer)
    assert "because the file lacks them (2): “Gift box”, “Lime jam”." in load("--hide-missing", items=fewer)


@pytest.mark.parametrize("items", ["id,stock\n1,\n", "id,hidden\n1,no\n"])
def test_only_news_of_stock_ends_being_sold_out(load, items):
    load("--hide-sold-out", items="id,title,stock\n1,Fig,0\n")

    load("--hide-sold-out", items=items)

    assert contents()[0]["1"].availability == "sold-out"


@pytest.mark.parametrize("as_released", [False, True])
def test_an_export_imports_to_the_same_text(load, tmp_path, as_released):
    load(items="id,title\n1,Fig\n")
    record = ItemRecord("1", "B&amp;Q", description="Write <i> or\n&lt;p&gt;", values={"kind": ["R&amp;B"]})
    editing.upsert_items(Catalog.named("shop"), [record])
    command("export_catalog", "shop", tmp_path / "shop.zip")
    zipfile.ZipFile(tmp_path / "shop.zip").extractall(tmp_path / "export")
    if as_released:
        path = tmp_path / "export" / "catalog.json"
        described = json.loads(path.read_text())
        path.write_text(json.dumps({key: described[key] for key in list(described)[:5]}))

    command("import_catalog", "copy", tmp_path / "export")

    assert contents("copy") == contents("shop")


def test_an_export_keeps_who_made_their_own_profile(load, tmp_path):
    load(items="id,title\n1,Fig\n", ratings="user,item\nregular,1\n")
    catalog = Catalog.named("shop")
    ratings.profiles_for(catalog, ["stranger"], source="abc123")
    ratings.rate(catalog, "stranger", [ratings.Verdict(Item.objects.get().pk, reaction="like")])

    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")

    sources = Profile.objects.filter(catalog__slug="copy").values_list("external_id", "source")
    assert dict(sources) == {"regular": "", "stranger": "abc123"}


def test_a_tag_that_many_people_gave_is_one_attribute(db, tmp_path):
    (tmp_path / "movies.csv").write_text("movieId,title,genres\n1,Fog,Drama\n")
    (tmp_path / "tags.csv").write_text("userId,movieId,tag\n" + "".join(f"{n},1,t{n % 2}\n" for n in range(5002)))

    command("import_catalog", "shop", tmp_path)

    assert contents()[0]["1"].attributes == (("genre", "Drama"), ("tag", "t0"), ("tag", "t1"))


def test_a_rating_far_above_the_scale_gets_a_note(load):
    grades = "user,item,rating\n" + "".join(f"u{n},1,{1 + n % 5}\n" for n in range(9))

    assert "line 11: the rating 44 is far above" in load(items="id,title\n1,Fig\n", ratings=grades + "v,1,44\n")
    assert "far above" not in load(ratings=grades + "v,1,44\nw,1,8\nx,1,300\n")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (ItemRecord("a\nb", "Fig"), "line break"),
        (ItemRecord("a", "Fig", numbers={"mass": 5e-324}), "too near 0"),
        (ItemRecord("a", "Fig", values={"İ" * 100: ["x"]}), "longer than 100"),
        (ItemRecord("a", "Fig", values={"kind": ["\u0958" * 300]}), "longer than 300"),
    ],
    ids=["id", "number", "facet", "value"],
)
def test_what_could_not_be_stored_or_read_back_is_refused(load, record, cause):
    load(items="id,title\n1,Fig\n")

    with pytest.raises(RefusedError, match=cause):
        editing.upsert_items(Catalog.named("shop"), [record])


def test_files_may_have_no_line_breaks_in_ids(load):
    with pytest.raises(CommandError, match=r"(?s)the id 'a\\nb' has a line break.*the user 'u\\nv' has a line break"):
        load(items='id,title\n1,Fig\n"a\nb",Sloe\n', ratings='user,item\n"u\nv",1\n')


def test_a_facets_wording_fits_however_its_name_grows(load):
    load(items=f"id,title,{'ß' * 100}\n1,Fig,x\n")

    assert len(Facet.objects.get().question) <= 200


def test_tiny_numbers_that_are_already_stored_can_be_cut_into_ranges():
    assert Cut.of("mass", None, [0, 5e-324], []).edges == [5e-324]


def test_ratings_are_compared_and_replaced_across_blocks_of_people(load, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_PER_TRANSACTION", 4)
    old = {(f"u{user}", item): 1 for user in range(12) for item in "abc"}
    new = {(f"u{user}", item): 1 + user % 2 for item in "dcb" for user in range(6, 15)}

    def rows(grades):
        return "".join(f"{user},{item},{grade}\n" for (user, item), grade in grades.items())

    load(items="id,title\na,A\nb,B\nc,C\nd,D\n", ratings=f"user,item,rating\n{rows(old)}")
    printed = load(ratings=f"user,item,rating\nu9,b,5\n{rows(new)}")

    assert "Ratings: 15 added, 6 changed, 6 unchanged" in printed
    assert {pair: rating[0] for pair, rating in contents()[1].items()} == old | new
    assert Rating.objects.count() == len(old | new)
