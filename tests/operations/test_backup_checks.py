import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connection

from benchmarks.site import temporary_site
from conversations.catalog.models import Catalog
from conversations.operations import backup
from conversations.training import versions
from tests.shop import command, train

pytestmark = pytest.mark.django_db(transaction=True)


def empty_the_site(settings):
    command("flush", "--no-input")
    shutil.rmtree(settings.MEDIA_ROOT)


def test_a_wrong_home_is_no_site_to_back_up(tmp_path):
    with temporary_site() as site:
        done = subprocess.run(site.command("backup", tmp_path / "b.zip"), env=site.environment, capture_output=True)

    assert (done.returncode, b"There is no site in" in done.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_a_backup_without_the_models_fails_and_says_why(catalog, settings, tmp_path):
    train("shop")
    settings.MEDIA_ROOT.rename(tmp_path / "away")
    with pytest.raises(CommandError, match="storage that holds the models can't be reached"):
        command("backup", tmp_path / "b.zip")

    (tmp_path / "away").rename(settings.MEDIA_ROOT)
    (settings.MEDIA_ROOT / catalog.versions.first().folder / "taste.safetensors").write_bytes(b"oops")
    with pytest.raises(CommandError, match="Version 2 of shop has a damaged file, taste"):
        command("backup", tmp_path / "b.zip")
    assert not list(tmp_path.glob("b.zip*"))

    assert "Wrote" in command("backup", tmp_path / "b.zip")
    assert catalog.versions.get(active=True).number == 1


def test_a_backup_that_lacks_a_model_is_restored_only_on_request(catalog, settings, tmp_path):
    command("backup", tmp_path / "whole.zip")
    with zipfile.ZipFile(tmp_path / "whole.zip") as whole, zipfile.ZipFile(tmp_path / "b.zip", "w") as lacking:
        for name in whole.namelist():
            if not name.endswith("/graph.safetensors"):
                lacking.writestr(name, whole.read(name))
    empty_the_site(settings)

    with pytest.raises(CommandError, match="Version 1 of shop lacks its file graph"):
        command("restore", tmp_path / "b.zip")
    assert not Catalog.objects.exists()

    command("restore", tmp_path / "b.zip", "--allow-missing-models")
    assert list(train("shop").versions.values_list("active", "pruned")) == [(True, False), (False, True)]


def test_a_backup_keeps_the_version_that_is_replaced_and_pruned_meanwhile(catalog, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "VERSIONS_KEPT", 1)
    names_in = backup.names_in

    def replace_the_model():
        train("shop")
        train("shop")
        connection.close()

    def list_after_trainings(folder):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(replace_the_model).result()
        return names_in(folder)

    monkeypatch.setattr(backup, "names_in", list_after_trainings)
    command("backup", tmp_path / "b.zip")
    assert catalog.versions.get(number=1).pruned
    empty_the_site(settings)

    command("restore", tmp_path / "b.zip")
    versions.activate(version := Catalog.named("shop").versions.get())
    assert version.number == 1
