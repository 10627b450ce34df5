import os
import socket
from contextlib import suppress
from typing import Any

from celery import signals
from django.db import Error
from django.utils import timezone

from conversations.jobs import queue, runner
from conversations.jobs.heartbeat import Heartbeat
from conversations.jobs.models import Worker, presumed_dead_before
from rfcr_site.celery import app


@app.task
def run_job(job_id: int) -> None:
    if job := runner.claim(job_id):
        runner.run(job)


@signals.worker_ready.connect
def start_heartbeat(**_: Any) -> None:
    def beat() -> None:
        for name in app.amqp.queues.consume_from:
            Worker.objects.update_or_create(name=_own_name(), queue=name, defaults={"seen_at": timezone.now()})
        Worker.objects.filter(seen_at__lt=presumed_dead_before()).delete()
        queue.recover()

    Heartbeat(beat).start()
    beat()


@signals.worker_shutdown.connect
def sign_off(**_: Any) -> None:
    with suppress(Error):
        Worker.objects.filter(name=_own_name()).delete()


def _own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
