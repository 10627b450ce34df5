"""The compose file's commands, run natively: each process has its own folder, and they share only the services."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from benchmarks.site import Client, Site
from tests.live.steps import POSTGRES, REDIS, live_site, until

pytestmark = pytest.mark.xdist_group("site")

DOCKER = Path(__file__).parents[2] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]
STRATEGIES = ["rfcr-plus", "rfcr", "popular", "qrec"]
EVALUATE = f"""
from conversations.experiments.tasks import *
queue_evaluation(Catalog.named("sample"), Plan({STRATEGIES}, [3], sample=300))
"""
RESULTS = """
import json
from conversations.experiments.models import *
print(json.dumps({one["strategy"]: one["metrics"]["hit@10"][0] for one in results_of(Evaluation.objects.get().jobs())}))
"""


def test_the_compose_files_have_health_checks_and_no_default_secret():
    text, gpu = (DOCKER / "compose.yaml").read_text(), yaml.safe_load((DOCKER / "compose.gpu.yaml").read_text())

    assert list(SERVICES) == ["web", "worker", "beat", "postgres", "redis"]
    assert all(service["healthcheck"]["test"] for service in SERVICES.values())
    assert set(re.findall(r"\$\{(?:SECRET_KEY|POSTGRES_PASSWORD)(..)", text)) == {":?"}
    assert gpu["services"]["worker"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert re.findall(r"^USER (\w+)", (DOCKER / "Dockerfile").read_text(), re.MULTILINE) == ["10001"]


def test_compose_passes_on_every_documented_variable_and_all_are_documented():
    manual = (DOCKER.parent / "docs/operations.md").read_text()
    table = "".join(re.findall(r"^\| (`[A-Z].*?) \|", manual, re.MULTILINE))
    documented = set(re.findall(r"`([A-Z_]+)`", table))
    read = set(re.findall(r'variable\("(\w+)"', (DOCKER.parent / "rfcr_site/settings.py").read_text()))

    assert {"SECRET_KEY", "TIME_ZONE"} <= read - {"DEBUG"} <= documented
    for service in ("web", "worker", "beat"):
        given = SERVICES[service]["environment"]
        passed_on = {name for name, value in given.items() if value is None or value.startswith(f"${{{name}:")}
        assert passed_on == documented - {"RFCR_HOME"}  # which is the volume


@pytest.mark.skipif(not (POSTGRES and REDIS), reason="needs PostgreSQL and Redis: see benchmarks/services.py")
def test_several_machines_serve_one_site(bucket, tmp_path):
    with live_site(4, STORAGE_URL=bucket.url, SECRET_KEY="shared " * 9, RFCR_WEB_PROCESSES="1") as site:

        def launch(name, service, *options):
            machine = Site(tmp_path / name, **site.environment | {"RFCR_HOME": str(tmp_path / name)})

            def native(words):
                return machine.command(
                    *({"0.0.0.0": "127.0.0.1", "8000": machine.port}.get(word, word) for word in words)
                )

            with (tmp_path / f"{name}.log").open("w") as log:
                site.group.start(
                    name, native([*SERVICES[service]["command"], *options]), env=machine.environment, stderr=log
                )
            check = native(SERVICES[service]["healthcheck"]["test"][2:])
            return machine, lambda: not subprocess.run(check, env=machine.environment, capture_output=True).returncode

        started = [launch("web-1", "web"), launch("web-2", "web"), launch("beat", "beat")]
        started += [launch(f"worker-{number}", "worker", "--queues=default") for number in (1, 2)]
        for _, is_healthy in started:
            until(is_healthy)
        key = site.run("create_api_key", "sample")
        first, second = (Client(machine, key) for machine, _ in started[:2])

        job = first.api("POST", "/api/v1/catalogs/sample/training-jobs/")[1]
        site.python(EVALUATE)
        results = until(lambda: len(found := json.loads(site.python(RESULTS))) == len(STRATEGIES) and found)
        alone = json.loads(site.run("evaluate", "sample", "--questions=3", "--sample=300", "--json"))
        assert results["rfcr-plus"] == alone["hit@10"]
        assert all("Started evaluate job" in (tmp_path / f"worker-{number}.log").read_text() for number in (1, 2))

        def training():
            return second.api("GET", f"/api/v1/catalogs/sample/training-jobs/{job['id']}/")[1]["status"]

        assert training() == "queued"  # no worker takes that queue yet
        launch("trainer", "worker", "--queues=training")
        until(lambda: training() == "done")

        conversation = first.api("POST", "/api/v1/catalogs/sample/conversations/")[1]
        for turn, client in enumerate((second, first, second), 1):
            conversation = client.api(
                "POST", f"/api/v1/conversations/{conversation['id']}/answers/", {"turn": turn, "answer": "no"}
            )[1]
        assert (conversation["model_version"], len(conversation["answers"])) == (2, 3)
        assert not list(tmp_path.glob("*/storage"))
