"""A real site, started by `serve`: web processes, a Celery worker and beat, with Chromium as its visitor."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.steps import live_site, until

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
    if not (chromium := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[offline, "--test-third-party-cookie-phaseout"])


@pytest.fixture
def visit(site, browser):
    """Opens a browser page. A console error in any of them fails the test."""
    contexts, errors = [], []

    def new_page(refusals_expected=False, **options):
        contexts.append(browser.new_context(base_url=site.address, **options))
        page = contexts[-1].new_page()
        page.on(
            "console", lambda message: message.type == "error" and not refusals_expected and errors.append(message.text)
        )
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []
