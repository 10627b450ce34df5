"""`pip install` gives an `rfcr` command that works far from the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.site import Client, temporary_site
from tests.live.steps import until
from tests.shop import ITEMS

pytestmark = pytest.mark.packaging

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_serves_imports_trains_and_converses(source, tmp_path):
    with temporary_site() as site:
        environment = {
            name: value
            for name, value in site.environment.items()
            if name not in ("PYTHONPATH", "DJANGO_SETTINGS_MODULE")
        }
        pip, rfcr, log = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/rfcr", tmp_path / "log"

        def run(*command):
            return subprocess.run(
                command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
            ).stdout

        run(sys.executable, "-m", "venv", "venv")
        if source == "wheel":
            run(pip, "wheel", "--no-deps", CHECKOUT)
        package = next(tmp_path.glob("rfcr-*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
        run(pip, "install", "--no-compile", "--constraint", CHECKOUT / "requirements.txt", package)
        with log.open("w") as output:
            site.group.start("serve", [rfcr, "--port", str(site.port)], cwd=tmp_path, env=environment, stdout=output)
        until(lambda: "Ctrl-C" in log.read_text(), 300)

        (tmp_path / "items.csv").write_text(ITEMS)
        run(rfcr, "import_catalog", "shop", "items.csv")
        run(rfcr, "train", "shop")
        client = Client(site, run(rfcr, "create_api_key", "shop").split()[-1])
        assert client.api("POST", "/api/v1/catalogs/shop/conversations/")[1]["turn"]["attributes"]

        client.send("GET", "/c/sample/")
        url = client.form("/c/sample/")[0].headers["Location"]
        assert b"Question 2" in client.form(f"{url}answer/", "turn=1&answer=unsure", HX_Request="true")[1]
        pages = [
            client.send("GET", page)[1].decode() for page in (url, f"/dashboard/conversations/{url.split('/')[2]}/")
        ]
        assets = set(re.findall(r'"(/static/[^"]+)"', "".join(pages)))
        assert len(assets) > 6
        assert {client.send("GET", asset)[0].status for asset in assets} == {200}
