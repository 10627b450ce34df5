"""The real text model: getting it, keeping vectors up to date, and doing without it."""

import os
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from django.core.files.storage import default_storage

from conversations.catalog import lifecycle
from conversations.catalog.models import Catalog
from conversations.jobs.models import Job
from conversations.serving.served import forget_served_models, served_then
from conversations.text import encoders, fetching, status
from conversations.text.models import ItemVector
from conversations.text.tasks import keep_up
from conversations.training import texts
from engine.registry import strategy_named
from engine.text.encoder import MODEL_FILE, TOKENIZER_FILE, EncoderError
from tests import shop

KAYAK = {"title": "Kayak", "description": "For paddling down rivers."}
REQUEST = "a small boat"


@pytest.fixture
def folder(encoder_folder, tmp_path, settings):
    """Makes it the site's text model. A `catalog` that a test names before this is trained without it."""
    settings.RFCR_TEXT_MODEL = str(shutil.copytree(encoder_folder, tmp_path / "model"))
    return tmp_path / "model"


def catch_up():
    keep_up()
    shop.work()


def restart():
    forget_served_models()
    encoders.forget_encoders()


def test_a_vector_does_not_depend_on_the_texts_beside_it(encoder):
    sentences = ["a small boat", "kayak", "tax law " * 5000, ""] * 5
    vectors = encoder.vectors(sentences)

    assert np.array_equal(vectors, list(map(encoder.vector, sentences)))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_only_changed_texts_are_encoded_and_they_serve_without_a_training(folder, catalog, put, index):
    trained = set(ItemVector.objects.values_list("pk", flat=True))
    assert len(trained) == len(shop.PRODUCTS)
    assert catalog.versions.get().encoder == index().texts.encoder.checksum
    mapped = index().texts.trained.vectors

    put("p1", price=3)
    put("new", **KAYAK)
    before = index().served.record_key
    shop.work()

    assert index().closest_to(REQUEST) == "new"
    assert ItemVector.objects.exclude(pk__in=trained).get().item.external_id == "new"
    assert index().texts.trained.vectors is mapped
    after = index().served.record_key
    put("new", title="Toaster", description="")
    shop.work()
    then = [served_then(Catalog.named("shop"), strategy_named("rfcr-plus"), key).graph.texts for key in (before, after)]
    assert not then[0].vectors_of(np.array([len(trained)])).any()
    assert then[1].new_vectors[0] == pytest.approx(then[1].encoder.vector("Kayak. For paddling down rivers."))


def test_an_encoder_that_arrives_later_reaches_the_running_model(catalog, put, folder, index, admin, monkeypatch):
    put("new", **KAYAK)
    assert index().texts.encoder is None

    catch_up()
    assert index().closest_to(REQUEST) == "new"
    assert "Retrain so that" not in admin.get("/admin/catalogs/shop/training/").text

    monkeypatch.setattr(texts, "MOST_NEW_VECTORS", 10)
    restart()
    assert index().texts.encoder is None
    assert "Retrain so that" in admin.get("/admin/catalogs/shop/training/").text


def test_a_version_keeps_its_encoder_when_the_site_gets_another(folder, catalog, put, index):
    put("new", **KAYAK)
    old = shop.train("shop").versions.first()
    with (folder / TOKENIZER_FILE).open("a") as file:
        file.write("\n")

    new = shop.train("shop").versions.first()
    restart()

    assert old.encoder != new.encoder
    assert [index(version).texts.encoder.checksum for version in (old, new)] == [old.encoder, new.encoder]
    assert index(old).closest_to(REQUEST) == index(new).closest_to(REQUEST) == "new"


def test_a_damaged_copy_is_reported_and_replaced(folder, catalog, put, index, admin):
    put("new", **KAYAK)
    shop.work()
    with default_storage.open(f"text-models/{encoders.chosen().checksum}/model.onnx", "wb") as file:
        file.write(b"junk")
    restart()

    assert index().texts.encoder is None
    assert index().mentioning("paddle") == {"new"}
    assert "missing or damaged" in admin.get("/admin/").text
    catch_up()
    assert (index().closest_to(REQUEST), status.problem()) == ("new", "")


def test_vectors_go_with_their_item_and_their_catalogue(folder, catalog, api):
    api("DELETE", "catalogs/shop/items/p1/", status=204)
    catch_up()
    assert ItemVector.objects.count() == len(shop.PRODUCTS) - 1

    lifecycle.delete(catalog)
    assert not ItemVector.objects.exists()


@pytest.mark.parametrize(
    ("name", "cause"), [(MODEL_FILE, "is not a sentence encoder"), (TOKENIZER_FILE, "is not a tokenizer")]
)
def test_a_damaged_model_is_named(db, folder, name, cause):
    (folder / name).write_text("junk")

    assert encoders.provide() is None
    assert f"{name} is damaged, or {cause}" in status.problem()


def test_without_the_model_the_site_works_and_says_how_to_add_it(catalog, settings, tmp_path, put, index, admin):
    settings.RFCR_TEXT_MODEL = str(tmp_path / "nothing")
    shop.train("shop")
    put("new", **KAYAK)

    assert index().mentioning("river") == {"new"}
    assert not Job.objects.filter(kind="encode").exists()
    assert "must hold tokenizer.json" in admin.get("/admin/").text


def test_a_failed_download_is_not_repeated_at_once(db, settings, monkeypatch):
    def refuse(name):
        tries.append(name)
        raise ConnectionError("No route")

    tries, settings.RFCR_TEXT_MODEL = [], "some/model"
    monkeypatch.setattr(fetching, "_from_hub", refuse)

    assert [encoders.provide(), encoders.provide(), encoders.provide(at_once=True)] == [None] * 3
    assert len(tries) == 2
    assert "It could not be downloaded (No route)." in status.problem()


def test_a_slow_download_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(fetching, "_from_hub", lambda name: time.sleep(2))

    with pytest.raises(EncoderError, match=r"within 0\.05 seconds"):
        fetching.files_of("some/model", patience=0.05)


def test_a_hub_that_never_answers_is_given_up(tmp_path):
    code = "from conversations.text import fetching as f; f.SECONDS_TO_ANSWER = 0.2; f.files_of('some/model', 60)"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        ended = subprocess.run([sys.executable, "-c", code], env=hub, capture_output=True, text=True)

    assert "It could not be downloaded (timed out)" in ended.stderr
