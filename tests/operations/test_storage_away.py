import shutil

from django.core.files.storage import default_storage

from conversations.common.files import delete_folder
from conversations.operations import tasks
from conversations.serving.served import forget_served_models
from tests.shop import train

START = "catalogs/shop/conversations/"


def test_an_unmounted_folder_gets_503_until_it_is_back(api, catalog, client, settings, tmp_path):
    train("shop")
    settings.MEDIA_ROOT.rename(tmp_path / "away")
    settings.MEDIA_ROOT.mkdir()
    forget_served_models()

    assert api("POST", START, {}, 503)["error"]["code"] == "unavailable"
    assert (client.get("/c/shop/").status_code, client.get("/healthz").status_code) == (503, 503)
    tasks.prune_models()

    (tmp_path / "away").replace(settings.MEDIA_ROOT)
    assert (api.start()["model_version"], client.get("/healthz").status_code) == (2, 200)
    assert list(catalog.versions.values_list("damage", "erasure_seen_at")) == [("", None)] * 2


def test_a_bucket_that_is_away_gets_503_but_a_file_lost_from_it_is_damage(in_bucket, api, catalog, client, tmp_path):
    def as_on_a_new_machine():
        forget_served_models()
        shutil.rmtree(tmp_path / "copies", ignore_errors=True)

    train("shop")
    as_on_a_new_machine()
    in_bucket.stop()

    api("POST", START, {}, 503)
    assert client.get("/healthz").status_code == 503

    in_bucket.start()
    assert (api.start()["model_version"], client.get("/healthz").status_code) == (2, 200)

    default_storage.delete(f"{catalog.versions.first().folder}/taste.safetensors")
    as_on_a_new_machine()
    assert api.start()["model_version"] == 1


def test_a_version_whose_whole_folder_is_lost_gives_way_to_the_last_good_one(api, catalog):
    train("shop")
    delete_folder(catalog.versions.first().folder)
    forget_served_models()

    assert api.start()["model_version"] == 1


def test_versions_that_were_taken_for_damaged_serve_again_when_their_files_are_whole(api, catalog):
    catalog.versions.update(damage="Its file layout.safetensors is missing.", active=False)

    tasks.prune_models()

    assert api.start()["model_version"] == 1
