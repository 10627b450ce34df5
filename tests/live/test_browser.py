import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.live.steps import answer_until_the_list, pick_the_first, press, sign_in, start
from tests.shop import ITEMS, RATINGS

pytestmark = pytest.mark.xdist_group("site")


def retrain_converse_and_look(page, slug, user):
    page.goto(f"/admin/catalogs/{slug}/training/")
    versions = page.get_by_role("rowheader").count()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text(f"New conversations use version {versions + 1}")).to_be_visible()
    expect(page.locator("[data-figure=loss-taste] .js-line")).to_have_count(1)

    answer_until_the_list(start(page, f"/c/{slug}/?as={user}"))

    page.get_by_role("link", name="See how we got here").click()
    expect(page.get_by_text(f"Version {versions + 1}")).to_be_visible()
    expect(page.locator("[data-figure=paths] .annotation-text", has_text="✓").first).to_be_visible()
    expect(page.locator("[data-figure=belief] .point").first).to_be_visible()
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.locator("[data-figure=paths] .annotation-text", has_text="▸").first).to_be_visible()
    expect(page.locator("[data-figure=paths] .annotation-text", has_text="✓")).to_have_count(0)


@pytest.mark.slow
def test_retrain_converse_and_see_the_figures(site, visit):
    retrain_converse_and_look(sign_in(visit(), site), "sample", "romantic-1")


@pytest.mark.slow
def test_the_same_on_movielens_as_its_heaviest_user(site, visit, published_data):
    assert "train movies" in site.run("import_catalog", "movies", published_data("ml-latest-small.zip"))
    page = sign_in(visit(), site)

    retrain_converse_and_look(page, "movies", "414")

    expect(page.get_by_text(re.compile(r"2,\d{3} items in the history"))).to_be_visible()
    assert page.locator("[data-figure=paths] .annotation-text").count() < 35


def test_upload_preview_import_try_and_publish(site, visit):
    page = sign_in(visit(), site)
    page.get_by_role("link", name="New catalogue").click()
    page.get_by_label("Name").fill("Outdoors")
    for label, text in (("Items", ITEMS), ("Ratings", RATINGS)):
        page.get_by_label(label).set_input_files(
            {"name": f"{label}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )
    for name in ("Upload and preview", "Import", "Publish"):
        page.get_by_role("button", name=name).click()

    answer_until_the_list(start(visit(), "/c/outdoors/"))


def test_a_double_click_reload_back_and_second_tab(visit):
    page = start(visit(), style="yes_no")
    page.get_by_role("button", name="No", exact=True).dblclick(delay=220)
    expect(page.get_by_text("Question 2 of")).to_be_visible()
    other = page.context.new_page()
    other.goto(page.url)

    press(page, "No")
    press(other, "No")
    page.reload()
    page.get_by_role("link", name="Back").click()
    page.go_back()

    for tab in (page, other):
        expect(tab.get_by_text("Question 3 of")).to_be_visible()
        expect(tab.locator(".chip")).to_have_count(2)


def test_by_keyboard_alone(visit):
    page = visit()
    page.goto("/c/sample/")
    page.get_by_label("What are you looking for?").focus()
    page.keyboard.type("a western")
    page.keyboard.press("Enter")
    expect(page.locator(".chip span")).to_have_text(["Western"])

    while not page.locator(".results").count():
        turn = page.locator("[data-turn]").get_attribute("data-turn")
        expect(page.locator("h1")).to_be_focused()
        page.keyboard.press("Tab")
        if page.locator("input[type=checkbox]:focus").count():
            page.keyboard.press("Space")
        page.keyboard.press("Enter")
        expect(page.locator("[data-turn]")).not_to_have_attribute("data-turn", turn)
    page.get_by_role("button", name="Seen it").first.press("Enter")
    expect(page.get_by_role("button", name="This is it").first).to_be_focused()


def test_without_javascript(visit):
    page = visit(java_script_enabled=False, reduced_motion="reduce")
    page.goto("/c/sample/")
    page.get_by_text("Pick a few favourites").click()
    page.get_by_role("searchbox").fill("casablanca")
    page.get_by_role("button", name="Search").press("Enter")
    page.get_by_role("checkbox", name="Casablanca").check()
    page.get_by_role("button", name="Start with these", exact=True).press("Enter")
    page.get_by_label("Say what you want").fill("no horror")
    page.get_by_label("Say what you want").press("Enter")
    expect(page.get_by_role("group", name="no horror")).to_be_visible()
    page.get_by_role("button", name="Show me now").press("Enter")

    expect(page.get_by_text("Because you liked Casablanca").first).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
@pytest.mark.slow
def test_no_serious_accessibility_fault_and_no_sideways_scrolling(site, visit, scheme, width):
    page, faults = visit(color_scheme=scheme, viewport={"width": width, "height": 800}, reduced_motion="reduce"), []

    def check():
        violations = Axe().run(page).response["violations"]
        faults.extend(
            (page.url, v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    for address in ("/", "/account/sign-up/", "/c/sample/"):
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(panel => panel.open = true)")
        check()
    page.get_by_label("Kind of questions").select_option("choice")
    page.get_by_role("button", name="Start", exact=True).click()
    check()
    page.get_by_role("checkbox").first.check()
    press(page, "Continue")
    check()
    start(page, style="yes_no")
    check()
    press(page, "Yes")
    press(page, "Show me now →")
    page.get_by_role("button", name="This is it").first.click()
    expect(page.get_by_text("You found it")).to_be_visible()
    check()
    page.get_by_role("link", name="Details").first.click()
    check()
    page.go_back()
    page.get_by_role("link", name="See how we got here").click()
    check()
    sign_in(page, site, by_form=True)  # which makes the guest's ratings the member's
    tabs = ("", "imports/", "items/", "questions/", "training/", "settings/")
    for address in (
        "/account/",
        "/account/ratings/sample/",
        *(
            f"/dashboard/catalogs/sample/{tab}"
            for tab in ("", "questions/", "conversations/", "evaluations/", "experiments/")
        ),
        *(f"/admin/catalogs/sample/{tab}" for tab in tabs),
    ):
        page.goto(address)
        check()

    assert faults == []


def test_embedding_from_another_origin(visit, host_page):
    page = visit()
    page.goto(host_page)
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Start", exact=True).click()
    pick_the_first(frame)
    page.reload()
    expect(frame.get_by_text("Question 2 of")).to_be_visible()
    answer_until_the_list(frame)
    assert page.context.cookies() == []

    stranger = visit(refusals_expected=True)
    with stranger.expect_console_message(lambda message: "frame-ancestors" in message.text):
        stranger.goto(host_page.replace("localhost", "127.0.0.1"))


def test_the_api_docs_load(visit):
    page = visit()
    page.goto("/api/docs/")

    expect(page.get_by_text("Start a conversation")).to_be_visible()


@pytest.mark.slow
def test_an_evaluation_runs_on_the_worker_and_is_drawn(site, visit):
    page = sign_in(visit(), site)
    page.goto("/dashboard/catalogs/sample/evaluations/")
    page.get_by_label("Conversations in each run").fill("40")

    page.get_by_role("button", name="Run", exact=True).click()

    expect(page.locator("[data-figure='hit@10'] .errorbar")).to_have_count(6)
