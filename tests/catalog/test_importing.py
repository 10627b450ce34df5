import csv
import zipfile

import pytest
from django.core.management import CommandError

from conversations.catalog import editing, ratings
from conversations.catalog.importing import job as import_job
from conversations.catalog.models import ON_OFFER, Attribute, Catalog, Facet, Item, Listing, Profile, Rating
from conversations.catalog.records import ItemRecord
from conversations.catalog.staging import Staging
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
        write = import_job.write_ratings
        monkeypatch.setattr(import_job, "write_ratings", lambda *arguments: (write(*arguments), interruption())[0])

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

    assert {pair: row for pair, row in contents()[1].items() if pair[0] == "fresh"} == {("fresh", "p9"): (3, "", None)}


def test_rows_left_by_an_import_killed_after_its_switch_stay_unseen(load, monkeypatch):
    load(slug="tidy", items=ITEMS, ratings=RATINGS)
    load(slug="tidy", **UPDATE)
    load(items=ITEMS, ratings=RATINGS)
    monkeypatch.setattr(Staging, "drop_replaced", lambda staging: None)

    load(**UPDATE)
    load(items="id,title\np5,Borea\n")
    load(slug="tidy", items="id,title\np5,Borea\n")

    assert contents() == contents("tidy")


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
    item = contents()[0]["20"]
    assert (item.title, item.attributes, len(item.numbers)) == ("Thing", (), 1)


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


def test_titles_that_serve_as_ids_may_be_typed_in_any_case(load):
    load(items="title,genre\nPersuasion,a\nIt,b\nIT,c\n", ratings="user,item\nu,persuasion\nu,IT\n")

    assert sorted(contents()[1]) == [("u", "IT"), ("u", "Persuasion")]
    with pytest.raises(CommandError, match="no item with the id 'it'"):
        load(ratings="user,item\nu,it\n")
