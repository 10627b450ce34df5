"""Items are found by their words, with no encoder."""

from collections import Counter

import numpy as np
import pytest
from django.core.files.storage import default_storage

from conversations.catalog.models import Catalog
from conversations.serving import records
from conversations.serving.models import GraphRecord, TextPiece
from conversations.serving.served import forget_served_models, served_then
from conversations.training import texts
from engine.registry import strategy_named
from engine.text import counting
from engine.text.texts import ItemText, Texts
from engine.text.words import stems_in


def test_weights_are_those_of_bm25_however_the_texts_are_cut_up(monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "WORDS_AT_A_TIME", 3)
    titles = ["Running shoes", "", "A run, runs and more runs", "Crème brûlée", "Shoe " * 300, "Blue shoes"]
    Texts.of(map(ItemText, titles)).save(tmp_path / "texts")
    made = Texts.load(tmp_path / "texts")

    counts = [Counter(stems_in(title)) for title in titles]
    lengths = np.array([count.total() for count in counts])
    times = np.array([[min(count[stem], 255) for count in counts] for stem in made.stems])
    assert made.mentions.toarray() == pytest.approx(times * 2.2 / (times + 0.3 + 0.9 * lengths / lengths.mean()))
    assert set(made.stems) == set().union(*counts)
    assert made.spellings[made.stem_rows["run"]] == "runs"


def test_new_changed_and_deleted_items_are_found_as_they_are_now(put, api, index):
    put("new", title="Kayak", description="For paddling on lakes.")
    put("p1", description="A paddle for two.")
    assert index().mentioning("paddles") == {"new", "p1"}

    put("p1", description="An oar.")
    api("DELETE", "catalogs/shop/items/new/", status=204)
    assert (index().mentioning("paddles"), index().mentioning("oars")) == (set(), {"p1"})


def test_a_change_of_price_builds_no_texts(put, index):
    put("new", title="Kayak")
    before = index().texts

    put("p1", price=3)

    assert index().texts.changed is before.changed
    assert len(before.changed_items) == 1


def test_a_version_without_texts_has_them_made_once(catalog, put, index, monkeypatch):
    version = catalog.versions.get()
    del version.checksums[Texts.file_name()]
    version.save()
    default_storage.delete(f"{version.folder}/{Texts.file_name()}")
    put("p2", description="An oar.")
    assert index().mentioning("oar") == {"p2"}

    monkeypatch.delattr(texts, "whole")
    forget_served_models()
    put("p1", description="A paddle.")
    assert (index().mentioning("oar"), index().mentioning("paddle")) == ({"p2"}, {"p1"})
    assert len(index().texts.changed_items) == 1


def test_records_share_the_texts_that_did_not_change(api, put, index, monkeypatch):
    def mentions_then(key, word):
        served = served_then(Catalog.named("shop"), strategy_named("rfcr-plus"), key)
        return served and served.graph.texts.mentioning([word]).sum()

    api("POST", "catalogs/shop/items/", {"items": [{"id": f"n{n}", "title": f"Kayak {n}"} for n in range(300)]})
    first, pieces = index().served.record_key, TextPiece.objects.count()
    put("n7", title="Raft")
    second = index().served.record_key
    assert 1 < pieces == TextPiece.objects.count() - 1
    put("n8", title="Raft")
    forget_served_models()
    assert [mentions_then(key, "kayak") for key in (first, second)] == [300, 299]

    monkeypatch.setattr(records, "BYTES_KEPT", 0)
    put("n9", title="Raft")
    last = GraphRecord.objects.get(key=index().served.record_key)
    assert set(TextPiece.objects.values_list("key", flat=True)) == set(last.pieces)
    assert mentions_then(first, "kayak") is None
