import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.live.steps import press, sign_in, start
from tests.shop import BRANDS, ITEMS

pytestmark = pytest.mark.xdist_group("site")


def assert_usable(page):
    violations = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.slow
def test_import_shape_publish_and_meet_the_question(site, visit):
    page = sign_in(visit(viewport={"width": 390, "height": 800}, reduced_motion="reduce"), site)
    page.get_by_role("link", name="New catalogue").click()
    page.get_by_label("Name").fill("Camping")
    page.get_by_label("Items").set_input_files({"name": "items.csv", "mimeType": "text/csv", "buffer": ITEMS.encode()})
    for name in ("Upload and preview", "Import"):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_role("button", name="Publish")).to_be_visible()
    page.get_by_role("link", name="shape your finder").first.click()

    page.get_by_role("link", name="Write a question").click()
    page.get_by_label("Question", exact=True).fill("Where are you going?")
    festival, hills = (page.get_by_role("region", name=f"Answer {number}") for number in (1, 2))
    festival.get_by_label("What visitors see").fill("A festival")
    for value, count in (("Tent", 48), ("light", 24)):
        festival.get_by_label("It means items that have").select_option(label=value)
        expect(festival.get_by_text(f"Fits {count} of 192 items")).to_be_visible()
        expect(festival.get_by_role("checkbox", name=value)).to_be_checked()
    hills.get_by_label("What visitors see").fill("The hills")
    hills.get_by_label("Or say it in words").fill("waterproof boots by Acme")
    expect(hills.get_by_text("Fits 8 of 192 items")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="Save").click()

    expect(page.locator(".likeliest strong").first).to_have_text("Where are you going?")
    expect(page.locator("#card .kind")).to_contain_text(brands := re.compile("|".join(BRANDS)))
    page.get_by_role("checkbox", name="Brand").uncheck()
    expect(page.locator("#card .kind")).not_to_contain_text(brands)
    press(page.frame_locator("iframe"), "The hills")
    assert_usable(page)
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("now open to visitors")).to_be_visible()

    visitor = start(visit(reduced_motion="reduce"), "/c/camping/")
    assert_usable(visitor)
    press(visitor, "A festival")
    press(visitor, "Show me now →")
    expect(visitor.locator(".card .kind").first).to_have_text("Tent")
