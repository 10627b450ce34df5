import json
from datetime import timedelta
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from django.core.management import CommandError
from django.utils import timezone

from conversations.dialogue.models import Conversation
from conversations.dialogue.recent import forget_conversations
from conversations.experiments.measuring import clearly_best
from conversations.jobs.models import Job
from conversations.serving.served import forget_served_models
from conversations.training import versions
from conversations.training.models import TrainingSettings
from conversations.training.ratings import Ratings
from conversations.training.tasks import retrain_due
from engine.evaluation.protocols import Simulation
from engine.rfcr_plus.taste import Blend
from engine.rfcr_plus.training import taste
from engine.rfcr_plus.training.als import Als, Factors
from tests.engine.worlds import planted
from tests.shop import ITEMS, Api, command, train, work


def restart():
    forget_served_models()
    forget_conversations()


def active_number(catalog):
    return catalog.versions.get(active=True).number


@pytest.fixture
def large(load):
    """Enough ratings for a hold-out, and attributes that say nothing of them."""
    users, items = planted(users=200).ratings.nonzero()
    load(
        items="id,title,parity\n" + "".join(f"{n},Item {n},{'ab'[n // 80]}\n" for n in range(160)),
        ratings="user,item\n" + "".join(f"{user},{item}\n" for user, item in zip(users, items, strict=True)),
    )
    return train("shop")


def test_the_hold_out_depends_on_the_pair_alone():
    profiles, items = np.divmod(np.arange(10_000), 100)
    ratings = Ratings(profiles, items, np.ones(10_000))

    assert ratings.held_out().mean() == pytest.approx(0.1, abs=0.01)
    assert (ratings[items < 7].held_out() == ratings.held_out()[items < 7]).all()


@pytest.mark.parametrize("job", ["training", "sweep"])
def test_the_prior_is_never_scored_on_ratings_that_it_was_fitted_to(large, analyst, monkeypatch, job):
    fitted, scored, calibrated, simulate = set(), set(), taste.calibrated, Simulation.run

    def note_fitted(untuned, train, held_out, *rest):
        fitted.update(zip(*held_out.nonzero(), strict=True))
        return calibrated(untuned, train, held_out, *rest)

    def note_scored(simulation, *arguments):
        scored.update(map(tuple, simulation.pairs))
        return simulate(simulation, *arguments)

    monkeypatch.setattr(taste, "calibrated", note_fitted)
    monkeypatch.setattr(Simulation, "run", note_scored)
    large.change(questions=1)
    analyst.post("/dashboard/catalogs/shop/evaluations/sweep/") if job == "sweep" else train("shop", "--queue")
    work()

    assert min(len(fitted), len(scored)) > 100
    assert not fitted & scored


def test_a_sweep_calls_no_tie_clearly_best():
    worse, better = np.zeros(100), np.ones(100)

    assert clearly_best(np.array([worse, better]), np.arange(100)) == 1
    assert clearly_best(np.array([worse, better, better]), np.arange(100)) is None


def test_a_rollback_during_a_training_stands(catalog, admin, monkeypatch):
    train("shop")
    calibrated = taste.calibrated

    def roll_back_meanwhile(*arguments):
        admin.post("/admin/catalogs/shop/training/versions/1/activate/")
        return calibrated(*arguments)

    monkeypatch.setattr(taste, "calibrated", roll_back_meanwhile)
    admin.post("/admin/catalogs/shop/training/start/")
    work()

    assert active_number(catalog) == 1
    assert "An admin activated version 1 during this training" in admin.get("/admin/catalogs/shop/training/").text


def test_a_version_records_what_made_it(large):
    version = large.versions.get()

    assert (version.item_count, version.settings["taste"]["dimensions"], version.device) == (160, 128, "CPU")
    assert 0.2 < version.score < 1


def test_a_clearly_worse_version_is_held_back_unless_forced(large, monkeypatch):
    train("shop")
    assert active_number(large) == 2

    # No setting is bad enough for a certain drop, so this turns the fitted prior upside down.
    upside_down = Blend(-Blend.default().weights, *list(vars(Blend.default()).values())[1:])
    monkeypatch.setattr("engine.rfcr_plus.training.calibration.fitted_blend", lambda *arguments: upside_down)
    with pytest.raises(CommandError, match="clearly worse"):
        train("shop")
    large.change(strategy="rfcr")
    with pytest.raises(CommandError, match="clearly worse"):
        train("shop")
    assert active_number(large) == 2

    train("shop", "--force")
    assert active_number(large) == 5


def test_a_version_with_non_finite_values_never_serves(catalog, admin, monkeypatch):
    factors = Als.factors
    monkeypatch.setattr(
        "engine.rfcr_plus.training.als.Als.factors",
        lambda als: Factors(*(np.full_like(values, np.nan) for values in factors(als))),
    )

    with pytest.raises(CommandError, match="not finite"):
        train("shop", "--force")

    assert admin.post("/admin/catalogs/shop/training/versions/2/activate/").status_code == 400
    assert active_number(catalog) == 1


def test_new_conversations_follow_a_retraining_and_a_rollback(api, admin):
    old = api.start()
    train("shop")
    assert (api.start()["model_version"], api.answer(old, answer="no")["model_version"]) == (2, 1)

    admin.post("/admin/catalogs/shop/training/versions/1/activate/")
    assert api.start()["model_version"] == 1


def test_pruning_spares_open_conversations_and_keeps_dashboards(api, catalog, analyst, settings, monkeypatch):
    monkeypatch.setattr(versions, "VERSIONS_KEPT", 2)
    stale = api.look_for("p3", api.start(user="u0"))
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days=31))
    train("shop")
    api.start()
    for _ in range(3):
        train("shop")
    restart()

    assert list(catalog.versions.filter(pruned=False).values_list("number", flat=True)) == [5, 4, 2]
    assert len(list(Path(settings.MEDIA_ROOT, catalog.folder, "models").iterdir())) == 3
    assert "How the final items rose" in analyst.get(f"/dashboard/conversations/{stale['id']}/").text
    assert "no longer kept" in analyst.get(f"/dashboard/conversations/{stale['id']}/why-not/").text
    assert api.answer(stale, answer="none")["model_version"] == 5


def test_a_damaged_file_leaves_the_last_good_model_serving(api, catalog, admin, settings):
    train("shop")
    begun = api.start()
    path = Path(settings.MEDIA_ROOT, catalog.versions.first().folder, "taste.safetensors")
    path.write_bytes(path.read_bytes()[:-4] + b"oops")
    restart()

    assert api.start()["model_version"] == api.answer(begun, answer="yes")["model_version"] == 1
    assert "taste.safetensors is damaged" in admin.get("/admin/").text


def test_a_full_disk_leaves_the_old_model_serving_and_no_files(api, catalog, admin, settings, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    admin.post("/admin/catalogs/shop/training/start/")
    work()

    assert "The disk is full" in admin.get("/admin/catalogs/shop/training/").text
    assert api.start()["model_version"] == 1
    assert len(list(Path(settings.MEDIA_ROOT, catalog.folder, "models").iterdir())) == 1


def test_scheduled_retraining_waits_for_its_time_and_for_a_change(api, catalog):
    TrainingSettings.objects.create(catalog=catalog, every_hours=1)

    def retrains(hours_since):
        Job.objects.update(created_at=timezone.now() - timedelta(hours=hours_since))
        before = active_number(catalog)
        retrain_due()
        work()
        return active_number(catalog) > before

    assert not retrains(2)
    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "u0", "item": "p0", "rating": 1}]})
    assert [retrains(0.5), retrains(2), retrains(2)] == [False, True, False]


def test_a_catalogue_with_no_ratings_converses_and_learns_from_feedback(load):
    load(items=ITEMS)
    api = Api(command("create_api_key", "shop").split()[-1])
    assert "train shop" in api("POST", "catalogs/shop/conversations/", {}, 409)["error"]["message"]
    train("shop")

    for user in ("ann", "bob", "cy"):
        conversation = api.look_for("p77", api.start(user=user, questions=8))
        assert "p77" in api.ids(conversation)
        api.act(conversation, "feedback", item="p77", reaction="chosen")
    train("shop")

    assert api.ids(api.start())[0] == "p77"


@pytest.mark.parametrize(
    ("protocol", "keys"), [("fixed", {"hit@10", "ndcg@10"}), ("multi-round", {"sr@15", "average_turns"})]
)
def test_evaluate(catalog, protocol, keys):
    results = json.loads(command("evaluate", "shop", "--protocol", protocol, "--sample", 15, "--json"))

    assert keys <= results.keys()
    assert results["conversations"] == 15
    assert results.get("hit@10", results.get("sr@15")) > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nope"], "no catalogue called 'nope'. There are: shop"),
        (["evaluate", "shop", "--strategy", "magic"], "no strategy called 'magic'"),
        (["evaluate", "shop", "--sample", "0"], "sample"),
        (["import_catalog", "bad slug", "--items", "x.csv"], "slug"),
        (["import_catalog", "shop", "/no/such.zip"], "There is no file"),
    ],
)
def test_commands_fail_with_one_clear_message(catalog, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(*arguments)


def test_a_worker_whose_gpu_is_full_fails_the_job_and_takes_the_next(catalog, admin, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Als, "sweep", Mock(side_effect=torch.OutOfMemoryError("CUDA out of memory. Tried to allocate")))
        admin.post("/admin/catalogs/shop/training/start/")
        work()

    assert "The GPU ran out of memory." in admin.get("/admin/catalogs/shop/training/").text
    admin.post("/admin/catalogs/shop/training/start/")
    work()
    assert active_number(catalog) == 2
