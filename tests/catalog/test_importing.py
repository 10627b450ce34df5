import csv
import zipfile

import pytest
from django.core.management import CommandError

from conversations.catalog import editing, ratings
from conversations.catalog.importing import job as import_job
from conversations.catalog.models import ON_OFFER, Attribute, Catalog, Facet, Item, Listing, Profile, Rating
from conversations.catalog.records import ItemRecord
from conversations.catalog.staging import Stage
from conversations.common.errors import ConflictError
from conversations.jobs import queue
from conversations.jobs.models import Job
from tests.shop import ITEMS, RATINGS, command, contents

MOVIELENS = {
    "movies.csv": 'movieId,title,genres\n1,"Matrix, The (1999)",Action|Sci-Fi\n2,Untold,(no genres listed)\n',
    "ratings.csv": "userId,movieId,rating,timestamp\n7,1,4.5,964982703\n",
    "tags.csv": "userId,movieId,tag,timestamp\n7,1,sci-fi,1\n7,2,Bit  Dark,1\n8,1,bit dark,1\n9,1,bit dark,1\n",
    "links.csv": "movieId,imdbId,tmdbId\n1,0133093,603\n",
}
UPDATE = {
    "items": "id,title,brand\np0,Renamed,Newco\nnew,Brand new,Acme\n",
    "ratings": "user,item,rating\nu0,p0,1\nfresh,new,5\n",
}


def row_counts():
    return [model.objects.count() for model in (Item, Listing, Attribute, Facet, Profile, Rating)]


@pytest.mark.parametrize("packed", [True, False])
def test_movielens(db, tmp_path, packed):
    with zipfile.ZipFile(tmp_path / "ml.zip", "w") as archive:
        for name, text in MOVIELENS.items():
            archive.writestr(f"ml/{name}", text)
        archive.extractall(tmp_path)

    command("import_catalog", "shop", tmp_path / ("ml.zip" if packed else "ml"))

    items, rated = contents()
    assert (items["1"].title, items["1"].url) == ("The Matrix (1999)", "https://www.imdb.com/title/tt0133093/")
    assert items["1"].attributes == (
        ("decade", "1990s"),
        ("genre", "Action"),
        ("genre", "Sci-Fi"),
        ("tag", "bit dark"),
    )
    assert items["2"].attributes == (("tag", "bit dark"),)
    assert rated == {("7", "1"): (4.5, "", 964982703)}
    assert not Catalog.named("shop").published


def test_the_proposal_tells_columns_apart(load):
    rows = (
        f'SKU-{n},Thing {n},"Words that run on and on, about thing {n} here",{n * 7.5},{1950 + 2 * n},'
        f'"{"red, blue" if n % 2 else "blue, green"}","Surname{n % 9}, Name{n % 4}",shop,50{n:05},label {n},Unknown\n'
        for n in range(40)
    )
    header = "Product Code,Name,About,Weight,Year,Shades,Maker,Source,Barcode,Slogan,Origin\n"

    shown = load("--dry-run", items=header + "".join(rows))

    assert [line.strip() for line in shown.splitlines()[1:]] == [
        "Product Code=id",
        "Name=title",
        "About=description",
        "Weight=ranges",
        "Year=ranges",
        "Shades=list",
        "Maker=values",
        "Source=ignore (the same for every item)",
        "Barcode=ignore (codes, different for each item)",
        "Slogan=ignore (different for each item)",
        "Origin=ignore (empty)",
    ]
    assert not Catalog.objects.exists()


def test_spellings_merge_and_placeholders_are_reported(load):
    report = load(items="id,title,genre\n1,a,Film Noir\n2,b,film  noir\n3,c,Film Noir\n4,d,Unknown\n")

    assert [str(attribute) for attribute in Attribute.objects.all()] == ["genre: Film Noir"]
    assert "Placeholders were left out: genre: Unknown" in report


def test_importing_again_doubles_nothing(load):
    load(items=ITEMS, ratings=RATINGS)
    before, rows = contents(), row_counts()

    report = load(items=ITEMS, ratings=RATINGS)

    assert "Items: 0 added, 0 changed, 192 unchanged\nRatings: 0 added, 0 changed, 192 unchanged" in report
    assert (contents(), row_counts()) == (before, rows)


def test_an_update_changes_only_what_it_names(load):
    load(items=ITEMS, ratings=RATINGS)

    report = load(**UPDATE)

    items, rated = contents()
    assert "Items: 1 added, 1 changed, 0 unchanged\nRatings: 1 added, 1 changed, 0 unchanged" in report
    assert (items["p0"].title, items["p0"].url) == ("Renamed", "https://shop.example/p0")
    assert items["p0"].attributes == (("brand", "Newco"), ("kind", "Tent"))
    assert rated["u0", "p0"][0] == 1
    assert (Listing.objects.count(), Rating.objects.count()) == (193, 193)


def test_the_latest_of_repeated_ratings_counts_and_an_older_file_undoes_nothing(load):
    load(items=ITEMS, ratings="user,item,rating,timestamp\nu,p0,5,2000000\nu,p0,1,1000000\n")
    load(ratings="user,item,rating,timestamp\nu,p0,2,1500000\n")

    assert contents()[1] == {("u", "p0"): (5, "", 2000000)}


def test_missing_and_sold_out_items_are_hidden_on_request_and_come_back(load):
    full = "id,title,stock\n1,a,5\n2,b,0\n3,c,1\n"
    load(items=full)
    editing.withhold(Catalog.named("shop"), Item.objects.get(external_id="1"), True)

    load("--hide-missing", "--hide-sold-out", items="id,title,stock\n1,a,5\n2,b,0\n")
    assert [content.availability for content in contents()[0].values()] == ["shown", "sold-out", "missing"]

    load(items=full.replace(",0", ",2"))
    offered = Listing.objects.current(Catalog.named("shop")).filter(ON_OFFER)
    assert sorted(offered.values_list("title", flat=True)) == ["b", "c"]


def test_a_bad_row_stops_everything_unless_skipped(load, tmp_path):
    load(items=ITEMS)
    before, bad = contents(), 'user,item,rating\nu,p0,5\nu,=nope,5\nu,p1,great\n"u"x,p2,1\n'

    with pytest.raises(CommandError, match=r"(?s)3 rows are bad.*line 3: there is no item.*line 4: the rating 'great'"):
        load(items=UPDATE["items"], ratings=bad)
    assert contents() == before

    assert "Skipped rows: 3" in load("--skip-bad-rows", "--bad-rows", tmp_path / "bad.csv", ratings=bad)
    with (tmp_path / "bad.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == [
            "ratings.csv",
            "3",
            "there is no item with the id '=nope'",
            "u",
            "'=nope",
            "5",
        ]
    assert list(contents()[1]) == [("u", "p0")]


def test_storing_nothing_is_no_success_and_leaves_no_catalogue(load):
    with pytest.raises(CommandError, match="every row is bad"):
        load("--skip-bad-rows", ratings="user,item\nu,nope\n")
    assert not Catalog.objects.exists()


@pytest.fixture
def before_the_switch(monkeypatch):
    """Calls a function when an import has written all its rows but not yet switched to them."""

    def arrange(interruption):
        write = import_job._write_ratings
        monkeypatch.setattr(import_job, "_write_ratings", lambda *arguments: (write(*arguments), interruption()))

    return arrange


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_an_unfinished_import_is_never_seen_and_leaves_nothing(load, before_the_switch, ending):
    load(items=ITEMS, ratings=RATINGS)
    before, rows = contents(), row_counts()

    def interrupt():
        assert contents() == before
        assert row_counts() != rows
        if ending == "failed":
            raise OSError(28, "No space left on device")
        queue.cancel(Job.objects.first())

    before_the_switch(interrupt)
    with pytest.raises(CommandError, match="disk is full" if ending == "failed" else "cancelled"):
        load(**UPDATE)

    assert (contents(), row_counts(), Job.objects.first().status) == (before, rows, ending)


def test_during_an_import_ratings_are_kept_and_item_edits_wait(load, before_the_switch):
    load(items=ITEMS, ratings=RATINGS)
    catalog = Catalog.named("shop")

    def meanwhile():
        ratings.rate(catalog, "fresh", [ratings.Verdict(Item.objects.get(external_id="p9").pk, 3.0, timestamp=None)])
        with pytest.raises(ConflictError, match="import is running"):
            editing.upsert_items(catalog, [ItemRecord("p1", "Edited")])
        queue.cancel(Job.objects.first())

    before_the_switch(meanwhile)
    with pytest.raises(CommandError, match="cancelled"):
        load(**UPDATE)

    assert {pair: own for pair, own in contents()[1].items() if pair[0] == "fresh"} == {("fresh", "p9"): (3, "", None)}


def test_rows_left_by_an_import_killed_after_its_switch_stay_unseen(load, monkeypatch):
    load(slug="tidy", items=ITEMS, ratings=RATINGS)
    load(slug="tidy", **UPDATE)
    load(items=ITEMS, ratings=RATINGS)
    monkeypatch.setattr(Stage, "drop_replaced", lambda stage: None)

    load(**UPDATE)
    load(items="id,title\np5,Borea\n")
    load(slug="tidy", items="id,title\np5,Borea\n")

    assert contents() == contents("tidy")


def test_an_export_imports_to_the_same_catalogue(load, tmp_path):
    rows = "".join(
        f'{n},"=SUM(A1), no. {n}",{n * 3.5},{1960 + n},{"yes" if n == 3 else "no"},-dash|x{n % 3}\n' for n in range(30)
    )
    load(items="id,title,price,year,hidden,tag\n" + rows, ratings="user,item,rating\n@u,1,-2.5\nv,2,\n")
    catalog = Catalog.named("shop")
    ratings.rate(catalog, "w", [ratings.Verdict(Item.objects.get(external_id="4").pk, reaction="dislike")])
    editing.withhold(catalog, Item.objects.get(external_id="5"), True)
    editing.allow_asking(catalog, Attribute.objects.get(value="x1"), False)
    Facet.objects.filter(name="tag").update(question="Fancy {value}?")
    catalog.change(questions=7)

    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    command("export_catalog", "copy", tmp_path / "copy.zip")

    assert contents("copy") == contents("shop")
    with zipfile.ZipFile(tmp_path / "shop.zip") as first, zipfile.ZipFile(tmp_path / "copy.zip") as second:
        assert first.read("catalog.json") == second.read("catalog.json")
        assert b'"\'=SUM(A1), no. 0"' in first.read("items.csv")


def test_an_undated_file_never_undoes_what_a_person_has_said(load):
    load(items=ITEMS, ratings="user,item,rating\nu,p0,2\nu,p1,5\n")
    ratings.rate(
        Catalog.named("shop"), "u", [ratings.Verdict(Item.objects.get(external_id="p0").pk, None, "dislike", 9)]
    )

    load(ratings="user,item,rating\nu,p0,2\nu,p1,\n")

    assert contents()[1] == {("u", "p0"): (None, "dislike", 9), ("u", "p1"): (5, "", None)}


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (RATINGS, "looks like a file of ratings"),
        ("Stock Key,title\np0,Acme Tent p0\n", "can't be matched to this catalogue's items"),
        ("id,price\np0,5\nnew,6\n", "line 3: the item 'new' is new, and the file has no title"),
    ],
    ids=["ratings", "no ids", "no titles"],
)
def test_a_file_that_would_spoil_the_catalogue_is_refused(load, items, message):
    load(items=ITEMS)

    with pytest.raises(CommandError, match=message):
        load(items=items)


def test_a_price_list_updates_prices_and_keeps_the_ranges_that_were_asked_about(load):
    load(items="id,title,price\n" + "".join(f"{n},Thing,{13 + 3 * n}\n" for n in range(30)))
    edges = Facet.objects.get().edges

    load(items="id,price\n" + "".join(f"{n},{3 + n}\n" for n in range(18, 26)))

    assert Facet.objects.get().edges == edges
    assert contents()[0]["20"][::5] == ("Thing", (("price", "under 30"),))


def test_guesses_from_a_short_file_do_not_stick(load):
    load(items="id,title,weight,style,material\n1,a,1,rock,\n2,b,2,pop,\n")

    load(
        items="id,title,weight,style,material\n"
        + "".join(f'{n},a,{n},"{["rock, pop", "pop, rock"][n % 2]}",{"xy"[n % 2]}z\n' for n in range(60))
    )

    assert [facet for facet, _ in contents()[0]["7"].attributes] == ["material", "style", "style", "weight"]
    assert Facet.objects.get(name="weight").edges


def test_yes_no_columns_units_and_pictures(load):
    rows = (f"{n},Tea,{['no', 'Yes'][n % 2]},{25 * n} g,https://img.example/{n}.jpg\n" for n in range(1, 30))

    load(items="id,title,Organic,Weight,Image 1\n" + "".join(rows))

    tea = contents()[0]["1"]
    assert (tea.image, tea.numbers, tea.attributes[0]) == (
        "https://img.example/1.jpg",
        (("weight in g", 25),),
        ("organic", "organic"),
    )


def test_an_encoding_that_cannot_be_told_is_reported_and_can_be_named(load):
    content = "id,title\n1,Żółta łódź\n".encode("cp1250")

    assert "is not Unicode" in load(items=content)
    load("--encoding=cp1250", items=content)
    assert contents()[0]["1"].title == "Żółta łódź"


def test_ids_that_lost_their_zeros_do_not_double_the_catalogue(load):
    def books(width):
        return "id,title\n" + "".join(f"{n:0{width}},Book {n}\n" for n in range(95, 120))

    load(items=books(3))

    with pytest.raises(CommandError, match="5 items would be there twice: 'Book 95', for one, has the id '095' here"):
        load(items=books(1))
    assert len(contents()[0]) == 25
    assert "1 added" in load(items="id,title\nlarge-print,Book 95\n")
    assert "5 added" in load("--same-titles", items=books(1))


def test_an_export_keeps_why_each_item_is_hidden(load, tmp_path):
    load(items="id,title\n1,a\n2,b\n3,c\n")
    load("--hide-missing", "--hide-sold-out", items="id,stock,hidden\n1,5,yes\n2,0,no\n")
    command("export_catalog", "shop", tmp_path / "shop.zip")

    assert "0 changed, 3 unchanged" in command("import_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    assert [item.availability for item in contents("copy")[0].values()] == ["hidden", "sold-out", "missing"]


@pytest.mark.parametrize(("options", "name"), [([], "Shop"), (["--name=Copy"], "Copy")])
def test_an_export_names_only_a_catalogue_that_was_given_no_name(load, tmp_path, options, name):
    load(items=ITEMS)
    command("export_catalog", "shop", tmp_path / "shop.zip")

    command("import_catalog", "copy", tmp_path / "shop.zip", *options)

    assert Catalog.named("copy").name == name


def test_columns_that_are_not_what_their_names_or_commas_suggest(load):
    rows = (
        f"{n};Thing;{['S, M, L', 'M', 'XL', 'S,M'][n % 4]};{['500 g', '1,2 kg', '2 kg'][n % 3]};img{n}.jpg;"
        f"{['hardback', 'paperback'][n % 2]};{'torn' * (n < 3)};{'c. ' * (n < 9)}{1950 + 2 * n}\n"
        for n in range(30)
    )

    load(items="id;title;Size;Weight;Photo;Cover;Notes;Year\n" + "".join(rows))

    thing = contents()[0]["4"]
    assert (thing.image, thing.description, thing.numbers) == ("", "", (("year", 1958),))
    assert thing.attributes[:-1] == (
        ("cover", "hardback"),
        ("size", "L"),
        ("size", "M"),
        ("size", "S"),
        ("weight", "1,2 kg"),
    )
    assert not Facet.objects.filter(name__in=["notes", "photo"]).exists()


def test_titles_that_serve_as_ids_may_be_typed_in_any_case(load):
    load(items="title,genre\nPersuasion,a\nIt,b\nIT,c\n", ratings="user,item\nu,persuasion\nu,IT\n")

    assert sorted(contents()[1]) == [("u", "IT"), ("u", "Persuasion")]
    with pytest.raises(CommandError, match="no item with the id 'it'"):
        load(ratings="user,item\nu,it\n")
