import time

from playwright.sync_api import expect

LIVE_ENVIRONMENT = {"RFCR_HEARTBEAT_SECONDS": "0.5"}


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return result


def sign_in(page, site):
    page.goto("/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(site.password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Catalogues")).to_be_visible()
    return page


def press(page, name):
    """Presses a button of the conversation, and waits for the next turn."""
    turn = page.locator("[data-turn]").get_attribute("data-turn")
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[data-turn]")).not_to_have_attribute("data-turn", turn)


def answer_until_the_list(page):
    expect(page.locator("[data-turn]")).to_be_visible()
    for answer in ("Yes", "No", "No", "Yes", "No"):
        if not page.locator(".results").count():
            press(page, answer)
    expect(page.locator(".card")).to_have_count(10)
