import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.catalog import editing, ratings
from conversations.catalog.importing.histories import diaries
from conversations.catalog.models import Catalog, Item, Profile
from conversations.catalog.records import ItemRecord
from conversations.dialogue import people, uploads
from conversations.dialogue.candidates import candidates_for
from conversations.dialogue.models import HistoryUpload, StartingHistory
from tests import shop
from tests.catalog.test_histories import FILMS

HEADER = "Date,Name,Year,Letterboxd URI"
RATED = f"{HEADER},Rating\n2024-01-01,The Matrix,1999,u,4.5\n2024-01-01,Heat,1993,u,2\n2024-01-01,Up,2009,u,3\n"
PAGE = "/account/history/shop/"


@pytest.fixture
def films(load):
    load("--publish", items=FILMS, ratings="user,item,rating\na,1,10\na,2,8\nb,2,7\nb,3,2\n")
    return Catalog.named("shop")


def upload(client, content, name="ratings.csv"):
    file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
    return client.post("/account/history/", {"catalog": "shop", "file": file}, follow=True)


def change(client, **fields):
    return client.post(PAGE, {"upload": HistoryUpload.objects.last().pk, **fields})


def theirs(client):
    return {
        item: rest[0] or rest[1] for (user, item), rest in shop.contents()[1].items() if user == client.user.visitor
    }


def pk(key):
    return Item.objects.get(external_id=key).pk


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_upload_settle_and_undo(films, member):
    ratings.rate(films, member.user.visitor, [ratings.Verdict(pk("1"), reaction="dislike", timestamp=5)])
    assert "1 of your 3 titles matched" in upload(member, RATED).text
    assert theirs(member) == {"1": 9}
    change(member, **{"row-1": pk("3")})  # not one of those offered
    change(member, **{"row-1": pk("2")})
    assert theirs(member) == {"1": 9, "2": 4}
    ratings.rate(films, member.user.visitor, [ratings.Verdict(pk("2"), reaction="like")])
    change(member, undo="")
    assert theirs(member) == {"1": "dislike", "2": "like"}


def test_a_letterboxd_zip_is_the_members_own_and_goes_with_the_account(films, member):
    strada, heat = (f"{HEADER}\n2024-01-01,{film},u\n" for film in ("La Strada,1954", "Heat,1986"))
    files = {"ratings.csv": RATED, "watched.csv": strada, "watchlist.csv": heat, "deleted/watched.csv": heat}
    upload(member, zipped(files), "export.zip")
    assert theirs(member) == {"1": 9, "4": ""}
    assert Profile.objects.get(external_id=member.user.visitor).source
    assert member.get("/account/export/").json()["uploads"][0]["service"] == "Letterboxd"
    people.erase(member.user.visitor)
    assert not HistoryUpload.objects.exists()


def test_an_upload_leads_to_a_personal_conversation(catalog, member):
    item = next(iter(shop.contents()[0].values()))
    upload(member, f"{HEADER},Rating\n2024-01-01,{item.title},,u,5\n")
    shop.begin(member)
    assert len(StartingHistory.objects.get().by_item()) == 1


def test_uploads_are_bounded(films, member, settings):
    settings.RFCR_RATES = settings.RFCR_RATES | {"history": (4, 10**9)}
    assert "MB at most" in upload(member, zipped({"ratings.csv": " " * (uploads.MOST_BYTES + 1)}), "a.zip").text
    assert "rows at most" in upload(member, HEADER + "\n2024-01-01,Up,2009,u" * (uploads.MOST_ROWS + 1)).text
    assert "is not a Letterboxd" in upload(member, "a,b\nc,d\n").text
    assert "yet to be seen" in upload(member, RATED, "watchlist.csv").text
    assert upload(member, RATED).status_code == 429
    assert not theirs(member)


def test_a_trained_catalogue_loads_only_the_items_that_could_match(catalog):
    titles = {
        "a": "Strada, La (1954)",
        "b": "Tyler Perry's Big Trip (2009)",
        "tt0133093": "Matrice",
        "c": "Heat (1995)",
    }
    editing.upsert_items(catalog, [ItemRecord(key, title) for key, title in titles.items()])
    catalog.refresh_from_db()
    diary = (
        "Const,Your Rating,Date Rated,Title,Year\ntt0047528,8,2024-01-01,La Strada,1954\n"
        "tt0000001,8,2024-01-01,Big Trip,2009\ntt0133093,9,2024-01-01,The Matrix,1999\n"
    )
    [table] = uploads._tables("ratings.csv", diary.encode())

    assert candidates_for(catalog, list(diaries.entries_in(table))) == {"a", "b", "tt0133093"}
