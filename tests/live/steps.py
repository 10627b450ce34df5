import os
import shutil
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.site import temporary_site

POSTGRES, REDIS = (os.environ.get(name, "") for name in ("RFCR_TEST_DATABASE_URL", "RFCR_TEST_BROKER_URL"))


def live_site(number, **environment):
    """On PostgreSQL and Redis if the tests were given them. Sites that run at once need different numbers."""
    return temporary_site(POSTGRES, REDIS and f"{REDIS}/{number}", RFCR_HEARTBEAT_SECONDS="0.5", **environment)


@contextmanager
def chromium():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[offline, "--test-third-party-cookie-phaseout"])


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return result


def sign_in(page, site, by_form=False):
    """The site allows ten sign-ins in five minutes, so later pages are given the first one's session."""
    if cookies := not by_form and getattr(site, "admin_cookies", None):
        page.context.add_cookies(cookies)
    page.goto("/admin/")
    if not cookies:
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(site.password)
        page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Catalogues")).to_be_visible()
    site.admin_cookies = [cookie for cookie in page.context.cookies() if cookie["name"] == "sessionid"]
    return page


def start(page, address="/c/sample/", style=None):
    page.goto(address)
    if style:
        page.get_by_text("More options").click()
        page.get_by_label("Kind of questions").select_option(style)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.get_by_text("Question 1 of")).to_be_visible()
    return page


def press(page, name):
    """Presses a button of the conversation, and waits for the next turn."""
    turn = page.locator("[data-turn]").get_attribute("data-turn")
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[data-turn]")).not_to_have_attribute("data-turn", turn)


def pick_the_first(page):
    """Answers a question of any form with its first option."""
    expect(page.locator(".ask")).to_be_visible()
    if page.locator(".ask input[type=checkbox]").count():
        page.locator(".ask input[type=checkbox]").first.check()
        press(page, "Continue")
    else:
        press(page, page.locator(".ask button").first.inner_text())


def answer_until_the_list(page):
    expect(page.locator("[data-turn]")).to_be_visible()
    while not page.locator(".results").count():
        pick_the_first(page)
    expect(page.locator(".card")).to_have_count(10)
