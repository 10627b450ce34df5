"""Jobs on a real worker that gets killed."""

import signal
import subprocess
from urllib.parse import urlencode

import pytest

from benchmarks.generated import write_catalog
from benchmarks.services import free_port
from benchmarks.site import Client
from conversations.operations.processes import celery_command, is_healthy, worker_command
from tests.feeds.shop import FAULTS, SECRET, open_shop, product, xml
from tests.live.steps import live_site, until

pytestmark = [pytest.mark.xdist_group("worker"), pytest.mark.slow]

CATALOG = "/api/v1/catalogs/sample"
# It stops with its rows written but not yet switched to, so that it can't finish before it is killed.
STALLING_IMPORT = """
import pathlib, time
from django.core.management import call_command
from conversations.catalog.staging import Staging
Staging.replaces = lambda _, model, ids: model.__name__ == "Rating" and (pathlib.Path({!r}).touch(), time.sleep(300))
call_command("import_catalog", "sample", *{!r})
"""
# Python discards an exception that is raised in a finalizer, even KeyboardInterrupt.
INTERRUPTED_SERVE = """
import signal, weakref
from django.core.management import call_command
from conversations.operations.management.commands.serve import Command
Command.welcome = lambda command, address: weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
call_command("serve", "--web-only", "--port={}")
"""


@pytest.fixture(scope="module")
def site():
    with live_site(2, RFCR_FETCH_PRIVATE="true", RFCR_FETCH_SECONDS="1") as site:
        site.run("load_sample")
        site.key = site.run("create_api_key", "sample")
        site.serve(processes=1)
        yield site


def set_iterations(site, count):
    site.python(
        "from conversations.training.models import *;"
        f"own = TrainingSettings.of(Catalog.named('sample')); own.qmf_iterations = {count}; own.save()"
    )


def test_training_outlives_its_worker(site):
    client = Client(site, site.key)
    set_iterations(site, 30_000)
    job = client.api("POST", f"{CATALOG}/training-jobs/")[1]
    assert not job["worker_running"]

    def watch():
        return client.api("GET", f"{CATALOG}/training-jobs/{job['id']}/")[1]

    def serving():
        return client.api("POST", f"{CATALOG}/conversations/")[1]["model_version"]

    site.group.start("worker", worker_command())
    until(lambda: watch()["note"].startswith("Training qmf on"))
    assert watch()["worker_running"]
    site.group.kill("worker")
    set_iterations(site, 20)

    until(lambda: watch()["status"] == "queued" and not watch()["worker_running"])
    assert serving() == 1
    site.group.start("worker")
    until(lambda: watch()["status"] == "done")
    assert serving() == 2

    set_iterations(site, 30_000)
    job = client.api("POST", f"{CATALOG}/training-jobs/")[1]
    until(lambda: watch()["note"].startswith("Training qmf on"))
    client.api("DELETE", f"{CATALOG}/training-jobs/{job['id']}/")
    until(lambda: watch()["status"] == "cancelled")
    assert serving() == 2


def test_a_killed_import_leaves_the_catalogue_as_it_was(site, tmp_path):
    client = Client(site, site.key)
    arguments = list(map(str, write_catalog(tmp_path, items=500, ratings=30_000)))
    stalled = tmp_path / "stalled"
    site.group.start("import", site.command("shell", "-c", STALLING_IMPORT.format(str(stalled), arguments)))
    until(stalled.exists)

    assert client.api("POST", f"{CATALOG}/conversations/")[0] == 201
    site.group.kill("import")

    assert client.api("GET", f"{CATALOG}/items/0/")[0] == 404
    until(lambda: client.api("POST", f"{CATALOG}/items/", {"items": [{"id": "new", "title": "New"}]})[0] == 200)
    assert client.api("GET", f"{CATALOG}/items/0/")[0] == 404
    assert client.api("GET", f"{CATALOG}/ratings/?user=0")[1]["results"] == []


def test_a_feed_reaches_an_open_conversation_and_a_bad_reply_does_not(site):
    if "worker" not in site.group.processes:
        site.group.start("worker", worker_command())
    # This beat ticks ten times as often.
    site.group.start("beat", celery_command("beat"), env=site.environment | {"RFCR_HEARTBEAT_SECONDS": "0.05"})
    site.python("from conversations.accounts.models import User; User.objects.create_user('ann', 'pw', role='admin')")
    visitor, admin, page = Client(site, site.key), Client(site), "/admin/catalogs/sample/feed/"
    admin.send("GET", "/account/sign-in/")
    admin.form("/account/sign-in/", "username=ann&password=pw")
    conversation = visitor.api("POST", f"{CATALOG}/conversations/", {"questions": 0})[1]

    def prices():
        results = visitor.api("GET", f"/api/v1/conversations/{conversation['id']}/recommendations/")[1]["results"]
        return {result["id"]: result["price"] for result in results}

    def told():
        return admin.send("GET", page)[1].decode()

    first, second, *_ = prices()
    with open_shop() as shop:
        shop.publish(xml([product(1, id=first, price="77 USD"), product(2, id=second, availability="out_of_stock")]))
        admin.form(page, urlencode({"new_address": shop.address, "hours": 1, "hide_sold_out": "on"}))
        until(lambda: "77" in prices().get(first, "") and second not in prices(), 30)
        in_step = prices()

        for reply, cause in FAULTS.values():
            shop.publish(**reply)
            admin.form(f"{page}fetch/")
            until(lambda cause=cause: cause in told(), 30)
            assert prices() == in_step
            assert SECRET not in told()
    site.group.kill("beat")


def test_serving_needs_no_torch(site):
    assert "False" in site.python(
        "import sys, rfcr_site.wsgi; from conversations.dialogue.starting import *;"
        "start(Catalog.named('sample')).answer(1, 'none'); print('torch' in sys.modules)"
    )


def test_ctrl_c_stops_everything_and_a_busy_port_is_named(site):
    taken = subprocess.run(
        site.command("serve", "--port", site.port), env=site.environment, capture_output=True, text=True
    )
    assert (taken.returncode, "Can't listen" in taken.stderr) == (1, True)
    site.group.kill("web")
    until(lambda: not is_healthy("127.0.0.1", site.port))

    site.group.start("serve", site.command("--port", site.port), stdout=subprocess.PIPE)
    serve = site.group.processes["serve"]
    assert next(line for line in serve.stdout if b"Ctrl-C" in line)
    serve.send_signal(signal.SIGINT)
    # The output ends only when every process that inherited it has.
    serve.communicate(timeout=60)

    assert (serve.returncode, is_healthy("127.0.0.1", site.port)) == (0, False)


def test_a_signal_that_arrives_during_a_finalizer_still_stops_the_site(site):
    site.group.start("interrupted", site.command("shell", "-c", INTERRUPTED_SERVE.format(free_port())))

    assert site.group.processes["interrupted"].wait(60) == 0
