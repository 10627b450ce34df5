"""What users stored with any release opens, whole, in this version."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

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
