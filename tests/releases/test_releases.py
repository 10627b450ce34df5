"""What users stored with any release opens, whole, in this version."""

import json
import shutil
from io import StringIO
from pathlib import Path
from urllib.parse import urlencode
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from benchmarks.site import Client, temporary_site
from tests.live.steps import live_site
from tests.releases.record import PASSWORD

RECORDS = sorted(Path(__file__).parent.glob("*.zip"))
PAGES = ("", "?origin=simulated", "questions/", "conversations/", "evaluations/1/", "experiments/1/")


def test_there_is_a_record():
    assert RECORDS


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.stem)
@pytest.mark.parametrize("form", ["folder", "backup"])
def test_it_opens(record, form, tmp_path):
    with temporary_site() if form == "folder" else live_site(5) as site:
        folder = site.home if form == "folder" else tmp_path
        shutil.unpack_archive(record, folder)
        site.run(*(["migrate"] if form == "folder" else ["restore", folder / "backup.zip"]))
        expected = json.loads((folder / "expected.json").read_text())
        site.serve(processes=1)
        client = Client(site, expected["key"])

        for conversation, items in expected["recommendations"].items():
            path = f"/api/v1/conversations/{conversation}"
            assert (
                sorted(result["id"] for result in client.api("GET", f"{path}/recommendations/")[1]["results"]) == items
            )
            status, answered = client.api("POST", f"{path}/answers/", {"turn": 2, "answer": "none"})
            assert (status, answered["model_version"], len(answered["answers"])) == (200, 2, 2)

        client.send("GET", "/account/sign-in/")
        client.form("/account/sign-in/", urlencode({"username": "admin", "password": PASSWORD}))
        assert json.loads(client.send("GET", "/account/export/")[1])["ratings"][0]["reaction"] == "chosen"
        pages = [f"/dashboard/conversations/{conversation}/", *(f"/dashboard/catalogs/sample/{page}" for page in PAGES)]
        assert {client.send("GET", page)[0].status for page in pages} == {200}
        assert client.form("/admin/catalogs/sample/training/versions/1/activate/")[0].status == 302
        if shop := expected.get("shop"):
            check_the_shop(site, client, shop)


def check_the_shop(site, admin, expected):
    client, path = Client(site, expected["key"]), f"/api/v1/conversations/{expected['conversation']}/"
    state = client.api("GET", path)[1]

    assert [[wish["label"], wish["must"]] for wish in state["wishes"]] == expected["wishes"]
    assert state["turn"]["text"] == expected["turn"]
    assert client.api("POST", f"{path}answers/", {"turn": state["turn"]["number"], "answer": "unsure"})[0] == 200
    for tab, words in {
        "finder/": "use it for",
        "finder/topics/": "uggage",
        "feed/": "shop.example",
        "look/": "#0a6847",
    }.items():
        assert words.encode() in admin.send("GET", f"/admin/catalogs/sample-shop/{tab}")[1]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("record", RECORDS[1:], ids=lambda path: path.stem)  # the first has no export
def test_its_export_imports_whole(record, tmp_path):
    before, after = Path(ZipFile(record).extract("export.zip", tmp_path)), tmp_path / "again.zip"

    call_command("import_catalog", "copy", before, stdout=StringIO())
    call_command("export_catalog", "copy", after, stdout=StringIO())

    with ZipFile(before) as old, ZipFile(after) as new:
        for name in ("items.csv", "attributes.csv"):
            assert sorted(new.read(name).splitlines()) == sorted(old.read(name).splitlines())
        described, again = (json.loads(export.read("catalog.json")) for export in (old, new))
    assert described["shape"]["questions"]
    assert {name: again[name] for name in described} == described
