import subprocess

import pytest

from benchmarks.site import Client, temporary_site
from tests.live.steps import live_site
from tests.shop import ITEMS, RATINGS

pytestmark = pytest.mark.xdist_group("worker")

CATALOG = "/api/v1/catalogs/shop"
SPEND_AN_ID = """
from conversations.catalog.models import *
profile = Profile.objects.create(catalog=Catalog.named("shop"), external_id="erased")
print(profile.pk)
profile.delete()
"""
DIGEST = """
import hashlib
from django.apps import apps
from conversations.dashboard.tallying import *
from conversations.operations.backup import _as_text, _tables, json
catch_up(Catalog.named("shop"), 1)
tables = [list(model.objects.order_by("pk").values_list()) for model in _tables(apps)]
print(sum(map(len, tables)), hashlib.sha256(json.dumps(tables, default=_as_text, sort_keys=True).encode()).hexdigest())
"""


@pytest.mark.slow
def test_a_backup_moves_a_running_site_to_another_database_and_back(tmp_path):
    """From SQLite to PostgreSQL, if the tests were given one."""
    for name, text in (("items", ITEMS), ("ratings", RATINGS)):
        (tmp_path / f"{name}.csv").write_text(text)
    with temporary_site() as old, live_site(3) as new, temporary_site() as again:
        old.run("import_catalog", "shop", tmp_path, "--publish")
        old.run("train", "shop")
        key = old.run("create_api_key", "shop")
        old.serve(processes=1)
        before = Client(old, key)
        path = f"/api/v1/conversations/{before.api('POST', f'{CATALOG}/conversations/', {'user': 'u1'})[1]['id']}"
        before.api("POST", f"{path}/answers/", {"turn": 1, "answer": "no"})
        before.send("GET", "/c/shop/")
        guests_page = before.form("/c/shop/")[0].headers["Location"]
        digest = old.python(DIGEST)
        erased = int(old.python(SPEND_AN_ID))

        old.run("backup", tmp_path / "first.zip")
        new.run("restore", tmp_path / "first.zip")
        new.run("backup", tmp_path / "second.zip")
        again.run("restore", tmp_path / "second.zip")

        assert again.python(DIGEST) == digest
        assert int(new.python(SPEND_AN_ID)) == int(again.python(SPEND_AN_ID)) == erased + 1
        new.serve(processes=1)
        after = Client(new, key)
        after.cookies = before.cookies
        for call in (("POST", f"{path}/answers/", {"turn": 2, "answer": "yes"}), ("GET", f"{path}/recommendations/")):
            assert after.api(*call) == before.api(*call)
        assert after.send("GET", guests_page)[0].status == 200
        assert after.api("POST", f"{CATALOG}/items/", {"items": [{"id": "new", "title": "New"}]})[0] == 200

        refused = subprocess.run(
            new.command("restore", tmp_path / "first.zip"), env=new.environment, capture_output=True
        )
        assert (refused.returncode, b"already has data" in refused.stderr) == (1, True)
        assert (tmp_path / "first.zip").stat().st_mode & 0o077 == 0
