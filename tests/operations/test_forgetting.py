"""How many model versions are kept, and how an erased person leaves them."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from conversations.catalog.models import Profile
from conversations.common import files
from conversations.dialogue.models import Conversation
from conversations.experiments import arms
from conversations.experiments.models import Arm
from conversations.experiments.plan import Plan
from conversations.experiments.tasks import queue_evaluation
from conversations.jobs import runner
from conversations.jobs.models import Job
from conversations.operations import tasks
from conversations.training import versions
from conversations.training.id_index import IdIndex
from tests.shop import train, work


@pytest.fixture
def pass_days(monkeypatch):
    """Runs the housekeeping twice in each of the days, with a worker unless told otherwise."""
    real_now, passed = timezone.now, timedelta()
    monkeypatch.setattr(timezone, "now", lambda: real_now() + passed)
    monkeypatch.setattr(Job._meta.get_field("created_at"), "_get_default", timezone.now)

    def run(days, worker=True):
        nonlocal passed
        for _ in range(2 * days):
            passed += timedelta(hours=12)
            tasks.prune_models()
            if worker:
                work()

    return run


def erase(user):
    profile = Profile.objects.get(external_id=user)
    Profile.objects.filter(pk=profile.pk).delete()
    return profile.pk


def people_in_files(folder):
    return {pk for path in Path(folder).rglob("layout.safetensors") for pk in IdIndex.load(path).profile_ids.tolist()}


def kept(catalog):
    return list(catalog.versions.filter(pruned=False).values_list("number", flat=True))


def test_abandoned_conversations_keep_only_a_few_versions_and_not_for_ever(api, catalog, settings, monkeypatch):
    monkeypatch.setattr(versions, "VERSIONS_KEPT", 2)
    first = api.start()
    for _ in range(6):
        train("shop")
        api.start()

    assert kept(catalog) == [7, 6, 5, 4, 3]
    assert api.answer(first, answer="no")["model_version"] == 7

    Conversation.objects.update(updated_at=timezone.now() - timedelta(31))
    tasks.prune_models()
    assert len(kept(catalog)) == len(list(Path(settings.MEDIA_ROOT, catalog.folder, "models").iterdir())) == 2


def test_an_erased_person_leaves_every_version_within_a_week(api, catalog, settings, pass_days):
    begun = api.start()
    train("shop")
    experiment = arms.begin(
        catalog, "Old or new", [Arm(strategy="rfcr-plus", version=one, share=1) for one in catalog.versions.all()]
    )
    pass_days(7)
    assert kept(catalog) == [2, 1]

    erased = erase("u3")
    pass_days(7)

    people = people_in_files(settings.MEDIA_ROOT)
    assert (erased in people, len(people), kept(catalog)) == (False, 23, [3])
    assert api.start()["model_version"] == api.answer(begun, answer="no")["model_version"] == 3
    experiment.refresh_from_db()
    assert experiment.ended_at


def test_an_experiment_on_one_version_goes_on_with_the_next(catalog, pass_days):
    version = catalog.versions.get()
    experiment = arms.begin(catalog, "Twins", [Arm(strategy="rfcr-plus", version=version, share=1) for _ in "AB"])
    erase("u3")

    pass_days(7)

    experiment.refresh_from_db()
    assert (experiment.ended_at, [arm.version.number for arm in experiment.arms.all()]) == (None, [2, 2])


def test_with_no_worker_the_admin_is_warned_and_the_files_still_go(catalog, admin, settings, pass_days):
    preparing = queue_evaluation(catalog, Plan(["popular"], [3], sample=50)).jobs()[0]
    runner.run(runner.claim(preparing.pk))
    assert list(settings.MEDIA_ROOT.rglob("ratings.safetensors"))
    erase("u3")

    pass_days(5, worker=False)
    assert "holds data of someone who was erased" in admin.get("/admin/").text
    assert "Holds an erased person" in admin.get("/admin/catalogs/shop/training/").text

    pass_days(2, worker=False)
    assert not list(settings.MEDIA_ROOT.rglob("*.safetensors"))


def test_a_machine_drops_its_copies_of_what_another_has_deleted(in_bucket, api, catalog, tmp_path):
    api.start()
    copies = set((tmp_path / "copies").rglob("*.safetensors"))
    id_index = f"{catalog.versions.get().folder}/layout.safetensors"
    default_storage.delete(id_index)

    files.drop_orphaned_copies()

    assert copies - set((tmp_path / "copies").rglob("*.safetensors")) == {tmp_path / "copies" / id_index}
