from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.jobs import queue, runner
from conversations.jobs.models import Job
from conversations.training.tasks import queue_training
from tests.shop import work


def fall_silent():
    Job.objects.update(touched_at=timezone.now() - timedelta(hours=1))
    queue.recover()


@pytest.fixture
def job(catalog):
    return queue_training(catalog)[0]


def test_asking_twice_queues_one_job_and_one_worker_claims_it(catalog, job):
    assert queue_training(catalog) == (job, False)
    assert (runner.claim(job.pk), runner.claim(job.pk)) == (job, None)


def test_a_worker_that_only_seemed_dead_cannot_apply_the_job_again(catalog, job):
    presumed_dead = runner.claim(job.pk)
    fall_silent()
    work()

    runner.run(presumed_dead)

    job.refresh_from_db()
    assert (job.status, job.attempt, catalog.versions.count()) == ("done", 2, 2)


def test_a_job_that_keeps_killing_its_worker_fails(job):
    for _ in range(3):
        assert runner.claim(job.pk)
        fall_silent()

    job.refresh_from_db()
    assert (job.status, job.error) == ("failed", queue.WORKER_DIED)


@pytest.mark.parametrize("started", [False, True])
def test_cancel(catalog, job, started):
    running = started and runner.claim(job.pk)

    queue.cancel(job)
    if running:
        runner.run(running)

    job.refresh_from_db()
    assert (job.status, catalog.versions.count()) == ("cancelled", 1)


@pytest.mark.parametrize("changed", [False, True])
def test_asking_during_a_training_trains_again_only_after_a_change(catalog, job, changed):
    def ask_again(progress, note):
        if note == "Saving":
            catalog.change(**{"strategies": ["rfcr-plus"]} if changed else {})
            queue_training(catalog)

    runner.run(runner.claim(job.pk), ask_again)
    work()

    assert catalog.versions.count() == 2 + changed
