import subprocess
import sys

import pytest

from benchmarks.site import Client
from tests.shop import ITEMS, RATINGS

pytestmark = pytest.mark.xdist_group("site")


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(site, tmp_path):
    for name, text in (("items", ITEMS), ("ratings", RATINGS)):
        (tmp_path / f"{name}.csv").write_text(text)
    site.run("import_catalog", "fuzzed", tmp_path)
    site.run("train", "fuzzed")
    key = site.run("create_api_key", "fuzzed")
    _, conversation = Client(site, key).api("POST", "/api/v1/catalogs/fuzzed/conversations/", {"user": "u1"})
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.slug" = "fuzzed"\n'
        f'[[operations]]\ninclude-path-regex = "^/api/v1/conversations/"\n'
        f'parameters = {{ "path.id" = "{conversation["id"]}" }}\n'
    )
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance,content_type_conformance"
    options = [
        "--checks",
        checks,
        "--max-examples=15",
        "--seed=1",
        "--phases=coverage,fuzzing",
        "--suppress-health-check=all",
    ]

    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{site.address}/api/schema/",
            "-H",
            f"Authorization: Api-Key {key}",
            *options,
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    assert "passed" in done.stdout
