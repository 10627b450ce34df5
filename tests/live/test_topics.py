import pytest
from playwright.sync_api import expect

from tests.live.steps import sign_in
from tests.live.test_finder import assert_usable
from tests.teas import ITEMS

pytestmark = pytest.mark.xdist_group("site")


@pytest.mark.slow
def test_name_a_topic_and_mark_an_item(site, visit):
    page = sign_in(visit(viewport={"width": 390, "height": 800}, reduced_motion="reduce"), site)
    page.get_by_role("link", name="New catalogue").click()
    page.get_by_label("Name").fill("Teas")
    page.get_by_label("Items").set_input_files({"name": "items.csv", "mimeType": "text/csv", "buffer": ITEMS.encode()})
    for name in ("Upload and preview", "Import"):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_role("button", name="Publish")).to_be_visible()
    page.get_by_role("link", name="shape your finder").first.click()
    page.get_by_role("link", name="Topics").click()

    page.get_by_label("Name of a new topic").fill("for camping")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("region", name="Does “for camping” fit these?").get_by_role("button", name="Yes").first.click()
    expect(page.get_by_text("1 marked")).to_be_visible()
    assert_usable(page)
