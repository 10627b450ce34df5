"""A real site, started by `serve`: web processes, a Celery worker and beat, with Chromium as its visitor."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.live.steps import chromium, live_site, sign_in, until

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def site():
    with live_site(1, RFCR_WEB_PROCESSES="2") as site:
        log = site.home / "serve.log"
        with log.open("w") as output:
            site.group.start("serve", site.command("serve", "--port", site.port), stdout=output, stderr=output)
        until(lambda: "Ctrl-C" in log.read_text() or site.group.ended())
        site.address = re.search(r"running at (\S+)/", log.read_text())[1]
        site.password = re.search(r"Password: (\S+)", log.read_text())[1]
        yield site
        assert "Traceback" not in log.read_text()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(site, browser):
    """Opens a browser page. A console error in any of them fails the test."""
    contexts, errors = [], []

    def new_page(refusals_expected=False, **options):
        contexts.append(browser.new_context(base_url=site.address, **options))
        page = contexts[-1].new_page()
        if not refusals_expected:
            page.on("console", lambda said: said.type == "error" and errors.append((said.location["url"], said.text)))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def host_page(site, visit, tmp_path):
    """The address of a page on another origin, which embeds the sample with the snippet from its Overview."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as shop:
        Thread(target=shop.serve_forever, daemon=True).start()
        origin, admin = f"http://localhost:{shop.server_port}", sign_in(visit(), site)
        admin.goto("/admin/catalogs/sample/settings/")
        admin.get_by_label("Sites that may embed it").fill(origin)
        admin.get_by_role("button", name="Save").click()
        admin.get_by_role("link", name="Overview").click()
        snippet = admin.locator("pre").inner_text()
        (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,"><body>{snippet}')
        yield origin
        shop.shutdown()
