"""Pages on a slow line, on a phone and in another site's frame."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.site import Client
from tests.live.steps import pick_the_first, press, sign_in, start
from tests.shop import PASSWORD

pytestmark = pytest.mark.xdist_group("site")

PHONE = {"width": 390, "height": 700}


def test_a_double_click_on_sign_up_without_javascript(visit):
    page = start(visit(java_script_enabled=False))
    conversation = page.url
    page.goto("/account/sign-up/")
    for name, text in (("username", "hasty"), ("password1", PASSWORD), ("password2", PASSWORD)):
        page.locator(f"[name={name}]").fill(text)

    page.get_by_role("button", name="Sign up").dblclick(delay=60)

    expect(page.get_by_role("link", name="Films,")).to_have_attribute("href", re.search("/talk/.*", conversation)[0])


def test_one_form_sent_to_every_web_process_at_once(site):
    clients = [Client(site) for _ in range(6)]
    token = re.search(rb'token" value="(\w+)"', clients[0].send("GET", "/c/sample/")[1])[1]
    body, cookies = urlencode({"csrfmiddlewaretoken": token}), dict(clients[0].cookies)

    def send(client):
        client.cookies = dict(cookies)
        response, _ = client.send("POST", "/c/sample/", body, Content_Type="application/x-www-form-urlencoded")
        return response.status, response.headers["Location"], client.cookies["rfcr_guest"]

    with ThreadPoolExecutor(len(clients)) as pool:
        [(status, *_)] = set(pool.map(send, clients))
    assert status == 302


def test_what_follows_a_long_question_is_shown_from_its_top(visit):
    page = start(visit(viewport={"width": 390, "height": 300}))

    press(page, "Show me now →")

    expect(page.get_by_role("heading", name="Your picks")).to_be_in_viewport()


def test_reactions_on_a_slow_line_all_count_and_show_as_busy(visit):
    page, held = start(visit()), []
    press(page, "Show me now →")
    titles = page.locator(".card h3").all_inner_texts()
    page.route("**/react/", lambda route: held.append(route))

    for position, name in ((0, "Seen it"), (1, "Seen it"), (1, "Seen it"), (2, "Like")):
        page.locator(".card").nth(position).get_by_role("button", name=name, exact=True).click()
    expect(page.locator("button.busy")).to_have_count(3)
    held[0].continue_()
    expect(page.locator("button.busy")).to_have_count(2)
    page.unroute("**/react/")

    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    assert not set(titles[:2]) & set(page.locator(".card h3").all_inner_texts())
    expect(page.locator(".card", has_text=titles[2]).locator("[aria-pressed=true]")).to_have_text("Like")


def test_the_steppers_turn_is_in_the_address_and_outlasts_a_sign_in(site, visit):
    page = start(sign_in(visit(), site))
    pick_the_first(page)
    page.goto(page.url.replace("/talk/", "/dashboard/conversations/"))

    page.get_by_role("link", name="1", exact=True).click()
    expect(page).to_have_url(re.compile(r"\?turn=1$"))

    page.context.clear_cookies()
    page.get_by_role("link", name="2", exact=True).click()
    expect(page).to_have_url(re.compile(r"/sign-in/\?next=/dashboard/conversations/.*turn%3D1$"))


def test_in_a_frame_notices_are_in_view_and_back_can_be_undone(visit, host_page):
    page = visit(refusals_expected=True, viewport=PHONE)
    page.goto(host_page)
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Start", exact=True).click()
    press(frame, "Show me now →")

    frame.get_by_role("button", name="Seen it").nth(4).click()
    expect(frame.get_by_text("Noted")).to_be_in_viewport(ratio=0.99)
    page.route("**/react/", lambda route: route.abort())
    frame.get_by_role("button", name="Dislike").nth(6).click()
    expect(frame.get_by_role("alert")).to_be_in_viewport(ratio=0.99)

    page.evaluate("history.back()")
    expect(frame.get_by_role("button", name="Start", exact=True)).to_be_visible()
    expect(frame.get_by_role("link", name="Pick up where you left off")).to_be_visible()
    page.reload()
    frame.get_by_role("link", name="Pick up where you left off").click()
    expect(frame.locator(".card")).to_have_count(10)
