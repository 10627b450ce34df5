"""A real worker encodes what is added, and a web process finds it by its meaning, with the model kept in S3."""

import shutil
from zipfile import ZipFile

import pytest

from benchmarks.site import Client
from conversations.operations.processes import worker_command
from tests.live.steps import live_site, until

CATALOG = "/api/v1/catalogs/shed"
ITEMS = "id,title,colour\n" + "".join(f"{name},{name},grey\n" for name in ("Hammer", "Toaster", "Violin", "Sofa"))


@pytest.mark.slow
def test_a_new_item_is_found_by_its_meaning(encoder_folder, bucket, tmp_path):
    folder, items = shutil.copytree(encoder_folder, tmp_path / "model"), tmp_path / "items.csv"
    items.write_text(ITEMS)
    with live_site(7, RFCR_TEXT_MODEL=str(folder), STORAGE_URL=bucket.url) as site:
        site.run("import_catalog", "shed", "--items", items)
        shutil.rmtree(folder)  # from now on, the storage has the only copy
        site.run("train", "shed")
        site.group.start("worker", worker_command())
        site.serve(processes=1)
        client = Client(site, site.run("create_api_key", "shed"))

        def first_for(text):
            _, conversation = client.api("POST", f"{CATALOG}/conversations/", {"text": text})
            return client.api("GET", f"/api/v1/conversations/{conversation['id']}/recommendations/")[1]["results"][0]

        assert first_for("musical instrument")["id"] == "Violin"
        assert client.api("POST", f"{CATALOG}/items/", {"items": [{"id": "new", "title": "Kayak"}]})[0] == 200
        until(lambda: first_for("boat")["id"] == "new")

        site.run("backup", tmp_path / "site.zip")
        assert any(name.endswith("model.onnx") for name in ZipFile(tmp_path / "site.zip").namelist())
