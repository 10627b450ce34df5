"""No page scrolls sideways on a phone, however long the names on it are."""

import re
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.staticfiles import finders
from django.urls import resolve

from conversations.accounts.models import ApiKey, User
from conversations.experiments import arms
from conversations.experiments.models import Arm
from tests.live.steps import chromium
from tests.shop import begin, listed_items, train

LONG, WIDTH = "Wm" * 45, 390


def crawl(client, *addresses):
    """One page of each kind that links lead to."""
    pages, kinds, waiting = {}, {"api:docs", "talk:follow"}, list(addresses)
    while waiting:
        address = waiting.pop(0)
        if (kind := resolve(urlsplit(address).path).view_name) in kinds and address not in addresses:
            continue
        kinds.add(kind)
        if address not in pages and (response := client.get(address))["Content-Type"].startswith("text/html"):
            pages[address] = response.text
            links = re.findall(r'<a [^>]*href="(/[^"#]*)"', response.text)
            waiting += [urljoin(address, unescape(link)) for link in links]
    return pages


@pytest.mark.slow
def test_long_names_wrap_on_every_page(load, admin):
    rows = "".join(f"{LONG}{n},{LONG}{n},{LONG},{LONG}{n % 3},{LONG}x{n % 4}\n" for n in range(24))
    load("--publish", items=f"id,title,description,{LONG},brand\n{rows}")
    catalog = train("shop")
    catalog.change(name=LONG, description=LONG)
    ApiKey.issue(catalog, LONG)
    User.objects.update(username=LONG, email=f"{LONG}@example.com")
    question, screen, listing = begin(admin), begin(admin, style="choice"), begin(admin)
    admin.post(f"{listing}answer/", {"turn": 1, "answer": "yes"})
    admin.post(f"{listing}react/", {"item": listed_items(admin, listing)[0], "reaction": "chosen"})
    arms.begin(catalog, LONG, [Arm(strategy="rfcr", version=catalog.versions.get(), share=1) for _ in range(2)])
    pages = crawl(admin, "/", question, screen, listing, "/dashboard/catalogs/shop/conversations/?origin=trial")

    def serve(route):
        address = route.request.url.removeprefix("http://localhost")
        if address in pages:
            route.fulfill(body=pages[address].replace("<details", "<details open"), content_type="text/html")
        else:
            route.fulfill(path=finders.find(address.removeprefix("/static/")))

    with chromium() as browser:
        page, too_wide = browser.new_page(viewport={"width": WIDTH, "height": 800}, java_script_enabled=False), []
        page.route("**", serve)
        for address in pages:
            page.goto(f"http://localhost{address}")
            if page.evaluate("document.documentElement.scrollWidth") > WIDTH:
                too_wide.append(address)

    assert len(pages) > 25
    assert too_wide == []
