"""Files as people save them give the same catalogue as a clean one, or a message that names the cause."""

import csv
import io
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from conversations.catalog import limits
from conversations.catalog.importing import cells, packing, tables
from conversations.catalog.importing.tables import read_table
from conversations.common.errors import RefusedError
from conversations.common.spreadsheets import write_csv
from tests.shop import command, contents

ROWS = [
    ["id", "title", "price", "genre"],
    ["007", 'Café "Müller", Köln', "1234.50", "Drama|Comedy"],
    ["8", "Crème brûlée", "9.99", "Drama"],
]


def saved(rows, separator=",", encoding="utf-8", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def with_prices(*prices):
    return [ROWS[0], *([*row[:2], price, row[3]] for row, price in zip(ROWS[1:], prices, strict=True))]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(saved(ROWS, ";", "cp1252", "\r\n"), id="windows"),
        pytest.param(saved(ROWS, "\t", "utf-16"), id="unicode text"),
        pytest.param(saved(ROWS, encoding="utf-8-sig", newline="\r"), id="old mac"),
        pytest.param(saved([["Our range, spring"], [], *ROWS[:2], ["", "", "", ""], ROWS[2]]), id="title and gaps"),
        pytest.param(saved([[" ID", "Title ", "PRICE", "Genre"], *ROWS[1:]]), id="header case"),
        pytest.param(saved([[*row, "", ""] for row in ROWS]), id="padding columns"),
        pytest.param(saved([*ROWS[:2], ROWS[0], ROWS[2]]), id="header twice"),
        pytest.param(saved(with_prices("1.234,50", "9,99"), ";"), id="decimal comma"),
        pytest.param(saved(with_prices("$1,234.50", "$9.99")), id="currency"),
        pytest.param(
            workbook([[], ROWS[0], ["007", ROWS[1][1], 1234.5, ROWS[1][3]], [8, ROWS[2][1], 9.99, "Drama"]]), id="xlsx"
        ),
    ],
)
def test_same_result_however_it_is_saved(load, content):
    load(slug="clean", items=saved(ROWS))
    load(items=content)

    assert contents() == contents("clean")
    assert contents()[0]["007"].title == 'Café "Müller", Köln'
    assert contents()[0]["007"].numbers == (("price", 1234.5),)


@pytest.mark.parametrize("text", ["Geë Tövü-Boçlîlé", "Teli 👩‍🔬 ✅", "跪惫朝撅", "Досу"])
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    table = read_table("x.csv", saved([["id", "title"], *([n, text] for n in range(7))]), {"id", "title"})

    assert set(table.column("title")) == {text}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1706745600", "1706745600000"], [1706745600] * 2),
        (["2024-02-01", "2024-02-01T01:00:00+01:00", "1 Feb 2024"], [1706745600] * 3),
        (["01/02/2024", "13/02/2024"], [1706745600, 1707782400]),
        (["02/01/2024", "02/13/2024"], [1706745600, 1707782400]),
        (["20240201"], [1706745600]),
        (["45323", "45335"], [1706745600, 1707782400]),
    ],
)
def test_dates(load, written, expected):
    load(
        items=saved(ROWS),
        ratings=saved([["user", "item", "date"], *([n, "8", cell] for n, cell in enumerate(written))]),
    )

    assert [timestamp for _, (_, _, timestamp) in sorted(contents()[1].items())] == expected


@pytest.mark.parametrize(
    ("files", "message", "remedy"),
    [
        (
            {"ratings": "user,item,date\nu,8,01/02/2024\n"},
            "ratings.csv, line 2: in '01/02/2024' the day",
            "--dates=day-first",
        ),
        (
            {"items": "id;title;price\n1;A;1.234\n"},
            "items.csv, line 2: '1.234' could be 1.234 or 1234",
            "--decimal=comma",
        ),
        ({"ratings": "5,8,4\n6,8,3\n"}, "ratings.csv seems to have no header", "--ratings-columns=user,item,rating"),
        ({"ratings": "who,item\nu,8\n"}, "no column is called 'user'", "--map=who=user"),
    ],
)
def test_what_is_ambiguous_is_asked_about(load, files, message, remedy):
    load(items=saved(ROWS))

    with pytest.raises(CommandError, match=message):
        load(**files)
    assert "1 added" in load(remedy, **files) or "ratings-columns" in remedy


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "items.csv is empty"),
        (b"id,title\n", "the files have no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not a text file"),
        (b"PK\x03\x04 broken", "can't be opened as a workbook"),
        (b"id,title,Title\n1,a,b\n", "line 1: two columns are called 'title'"),
        (b'id,title\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark"),
        (b'id,title\n1,"two\nlines"\n2,b,c\n', "line 4: the row has 3 cells but the header has 2"),
        (b"id,title\n1,a\n1,b\n", "line 3: the id '1' is already used"),
        (b"id,title\n1,\n", "line 2: the title is empty"),
        (b"id,title,price\n1,a,ask us\n", "line 2: the price 'ask us' is not a number"),
        (b"id,title,url\n1,a,javascript:alert(1)\n", "line 2: the url 'javascript:alert.1.' is not an http"),
        (b"id,title,hidden\n1,a,maybe\n", "line 2: hidden must be yes or no"),
        pytest.param(b"id,title\n1," + b"x" * 200_000, "line 2: a cell is longer than 131,072", id="long cell"),
        pytest.param(b"id,title" + b"".join(b",c%d" % n for n in range(600)), "more than 500 columns", id="wide"),
        pytest.param(b"id,title,tag\n1,a," + b"t|" * 6000, "more than 5,000 attributes", id="many attributes"),
    ],
)
def test_bad_files_are_named_with_line_and_cause(load, content, message):
    with pytest.raises(CommandError, match=message):
        load(items=content)


def test_too_many_rows_and_a_zip_that_unpacks_too_large_are_refused(load, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "ROWS", 1)
    with pytest.raises(CommandError, match="more than 1 rows"):
        load(items=saved(ROWS))

    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("movies.csv", "0" * 20_000)
    with pytest.raises(CommandError, match=r"movies\.csv is larger than"):
        command("import_catalog", "shop", tmp_path / "bomb.zip")


_CELL = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"], include_characters="\n'=\""), max_size=12)


@given(st.lists(st.tuples(_CELL, _CELL), min_size=1, max_size=6))
def test_what_is_written_is_read_back(rows):
    content = io.BytesIO()
    write_csv(
        content, ["id", "title", "note"], ([number, *(cell.strip() for cell in row)] for number, row in enumerate(rows))
    )

    table = read_table("x.csv", content.getvalue(), {"id", "title"})

    assert list(zip(table.column("title"), table.column("note"), strict=True)) == [
        (a.strip(), b.strip()) for a, b in rows
    ]


@given(st.binary(max_size=200) | st.text('id,title;"\n\t 1', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_refusal(content):
    try:
        outcome = len(read_table("x.csv", content, {"id", "title"}).names) >= 0
    except RefusedError as error:
        outcome = "x.csv" in str(error)
    assert outcome


@given(st.decimals(-(10**7), 10**7, places=2))
def test_numbers_in_either_style(number):
    english = f"{number:,.2f}"

    assert cells.readings(english)["point"] == float(number)
    assert cells.readings(english.translate(str.maketrans(",.", ".,")))["comma"] == float(number)


def test_a_table_of_many_parts_is_judged_as_one(load, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_PART", 2)
    monkeypatch.setattr(packing, "IN_MEMORY", 10)
    ratings = (
        "user,item,rating,timestamp\n"
        "ann,007,1,01/02/2024\n\nann,8,2,2024-03-01\nbo,007,3,\nbo,8,4,soon\ncy,9,5,1700000000\ncy,8,5,13/02/2024\n"
    )
    printed = load("--skip-bad-rows", items=saved(ROWS), ratings=ratings)

    assert "line 6: the timestamp 'soon' is not a date" in printed
    assert "line 7: there is no item with the id '9'" in printed
    assert contents()[1] == {
        ("ann", "007"): (1, "", 1706745600),
        ("ann", "8"): (2, "", 1709251200),
        ("bo", "007"): (3, "", None),
        ("cy", "8"): (5, "", 1707782400),
    }
    table = read_table("ratings.csv", ratings.encode(), {"user", "item"})
    assert [table.row(7), table.row(2)] == [["cy", "9", "5", "1700000000"], ["ann", "007", "1", "01/02/2024"]]


@pytest.mark.parametrize("odd", ["0", "007", "", "-7", " 8", "7 8", "7.0", "\u0667", "9" * 18, "9" * 19])
def test_ids_that_are_numbers_stay_as_they_are_written(odd):
    for ids in ([odd], [odd, "7"], ["7", odd, "7"], ["7", odd]):
        table = tables.Table("ratings").fill(["item"], ((line, [key]) for line, key in enumerate(ids)))
        assert table.categories("item").tolist() == [key.strip() for key in ids]
