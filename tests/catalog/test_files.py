"""Zips, workbooks, encodings and spellings as they arrive, and a dry run that says what the import would do."""

import codecs
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError

from conversations.catalog import limits
from conversations.catalog.models import Catalog
from conversations.jobs.models import Job
from tests.shop import command, contents

JAMS = "id,title,fruit\n1,Plum jam,plum\n2,Fig jam,fig\n"


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_read_as_its_only_table(db, tmp_path):
    jams = zipped(tmp_path / "a.zip", {"out/jams_1.csv": JAMS, "__MACOSX/._jams_1.csv": "\0", "README.txt": "Hello"})
    sales = zipped(tmp_path / "b.zip", {"sales.csv": "user,item\nu,2\n"})

    command("import_catalog", "shop", jams, "--ratings", sales)

    assert (contents()[0]["2"].title, list(contents()[1])) == ("Fig jam", [("u", "2")])
    with pytest.raises(CommandError, match=r"several tables \(a.csv, b.csv\)"):
        command("import_catalog", "shop", zipped(tmp_path / "c.zip", {"a.csv": JAMS, "b.csv": JAMS}))


@pytest.mark.parametrize(
    "day", ["2023/05/1{}", "1{} May 2023", "May 1{}, 2023", "1{}-May-23", "5/1{}/23", "1{}-05-2023", "4505{}"]
)
def test_dates_in_any_spelling_are_not_asked_about(load, day):
    report = load(items=f"id;title;added;blend\n1;a;{day.format(1)};Mayan 12\n2;b;{day.format(2)};10-10-10\n")

    assert "“added” was left out: dates" in report
    assert contents()[0]["2"].attributes == (("blend", "10-10-10"),)


def test_a_few_numbers_with_decimal_commas_are_those_with_points(load):
    load(items="id;title;strength;jar;maker\n1;a;4,5;0,5 l;Lee, J.\n2;b;5;1,25 l;Ito, K.\n")

    assert contents()[0]["1"].attributes == (("jar", "0.5 l"), ("maker", "Lee, J."), ("strength", "4.5"))


def test_a_byte_order_mark_is_no_part_of_a_name(load):
    load(items=codecs.BOM_UTF8 + "fruit,id,title\nmûre,1,Gelée de mûres\npêche,2,Pêche rôtie\n".encode("cp1252"))

    assert contents()[0]["1"].attributes == (("fruit", "mûre"),)


def test_a_shared_text_counts_for_each_cell_that_shows_it(load, monkeypatch):
    def workbook(rows):
        cells = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>{min(n - 1, 1)}</v></c></row>' for n in range(1, rows + 2))
        parts = {
            "_rels/.rels": '<Relationships><Relationship Id="a" Target="xl/workbook.xml" Type="http://schemas.'
            'openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="worksheets/s.xml" Type="http:'
            '//schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>',
            "xl/sharedStrings.xml": f"<sst><si><t>title</t></si><si><t>{'x' * 200}</t></si></sst>",
            "xl/worksheets/s.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        }
        return zipped(io.BytesIO(), parts).getvalue()

    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 20_000)

    assert "Items: 1 added" in load(items=workbook(10))
    with pytest.raises(CommandError, match="unpacks to over"):
        load(items=workbook(100))


def test_a_dry_run_gives_the_imports_report_and_changes_nothing(load, settings):
    for items in (JAMS, JAMS.replace("Fig jam", "Fig paste") + "3,Quince jelly,quince\n"):
        files = {"items": items, "ratings": "user,item\nu,1\nu,9\n"}
        before = [(catalog.revision, contents()) for catalog in Catalog.objects.all()], Job.objects.count()
        stored = list(Path(settings.MEDIA_ROOT).rglob("*"))

        foretold = load("--dry-run", "--skip-bad-rows", **files)

        assert ([(catalog.revision, contents()) for catalog in Catalog.objects.all()], Job.objects.count()) == before
        assert list(Path(settings.MEDIA_ROOT).rglob("*")) == stored
        assert foretold.endswith(load("--skip-bad-rows", **files).partition("Next:")[0])
    assert "Items: 1 added, 1 changed, 1 unchanged" in foretold


@pytest.mark.parametrize(
    ("slug", "items", "cause"),
    [
        ("shop", "id,Sorte,Bezeichnung\n1,a,b\n", "no column is called 'title'"),
        ("shop", "Sorte,Bezeichnung\na,b\n", "--map Bezeichnung=title"),
        ("shop", '<?xml version="1.0"?>\n<jams>\n<jam>Plum</jam>\n</jams>\n', "is XML, HTML or JSON"),
        ("shop", JAMS + "3,,pear\n", "line 4: the title is empty"),
        ("my shop", JAMS, "slug won't do"),
    ],
)
def test_a_dry_run_is_refused_as_the_import_would_be(load, slug, items, cause):
    with pytest.raises(CommandError, match=cause) as foretold:
        load("--dry-run", slug=slug, items=items)
    with pytest.raises(CommandError) as refused:
        load(slug=slug, items=items)

    assert str(foretold.value) == str(refused.value)


def test_commands_take_and_print_any_letters_in_an_ascii_locale(tmp_path):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "RFCR_HOME": str(tmp_path)}
    manage = Path(__file__).parents[2] / "manage.py"

    done = subprocess.run([sys.executable, manage, "import_catalog", "--help"], env=environment, capture_output=True)

    assert "such as £" in " ".join(done.stdout.decode().split())
