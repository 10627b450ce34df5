"""A German finder on a phone, and what an embedded finder tells its host."""

import io
import itertools
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.live.steps import press, sign_in
from tests.live.test_finder import assert_usable
from tests.translatable import LOCALE

pytestmark = pytest.mark.xdist_group("site")

PHONE = {"viewport": {"width": 390, "height": 800}, "reduced_motion": "reduce"}
BIKES = "id,title,Bauart,Rahmen,Gewicht (kg),price\n" + "".join(
    f"r{number},{kind} {number},{kind},{frame},{9.5 + number % 11},{499 + 40 * (number * 7 % 48)}\n"
    for number, (kind, frame, _) in enumerate(
        itertools.product(("Stadtrad", "Rennrad", "Faltrad", "Lastenrad"), ("Stahl", "Titan", "Karbon"), range(6))
    )
)
SHAPE = """
from conversations.catalog.models import Catalog, Facet
catalog = Catalog.named("raeder")
Facet.objects.filter(catalog=catalog, name__in=["bauart", "price"]).update(placement="first")
catalog.change(name="Räder")
"""
# All that a person reads or hears: text, folded or not, and the attributes that are spoken or shown.
WORDS = """[document.title, document.body.innerHTML, ...[...document.querySelectorAll("*")].flatMap((element) =>
    ["aria-label", "placeholder", "title", "alt"].map((name) => element.getAttribute(name) ?? ""))].join(" ")"""


def assert_german(page):
    """Each word is in the German translations or in the catalogue, so even an unmarked English string is caught."""
    entries = (LOCALE / "de/LC_MESSAGES/django.po").read_text().split("\n\n")[1:]
    german = re.sub(r'"\n"|%\(\w+\)s|\{\w+\}|</?\w+>', "", " ".join(one.partition("msgstr")[2] for one in entries))
    known = set(
        re.findall(r"[^\W\d]{2,}", f"{german} {BIKES.partition('title')[2].replace('price', '')} Räder".lower())
    )
    said = re.sub(r"<[^>]+>|&\w+;", " ", page.evaluate(WORDS))

    assert set(re.findall(r"[^\W\d]{2,}", said.lower())) - known == set()
    expect(page.locator("html")).to_have_attribute("lang", "de")
    assert_usable(page)


@pytest.mark.slow
def test_a_german_finder_on_a_phone(site, visit, tmp_path):
    (tmp_path / "items.csv").write_text(BIKES)
    site.run("import_catalog", "raeder", tmp_path / "items.csv", "--publish", "--currency", "€")
    site.run("train", "raeder")
    site.python(SHAPE)
    admin = sign_in(visit(**PHONE), site)
    admin.goto("/admin/catalogs/raeder/look/")
    Image.new("RGB", (300, 80), "darkorange").save(logo := io.BytesIO(), "PNG")
    admin.get_by_label("Logo").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": logo.getvalue()})
    admin.get_by_label("Language").select_option("de")
    admin.get_by_label("Accent colour").fill("#ffa500")  # too pale to be read as it is
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_label("Remove the logo")).to_be_visible()
    assert_usable(admin)

    page = visit(**PHONE)
    page.goto("/c/raeder/")
    expect(page.get_by_role("img", name="Räder")).to_have_js_property("naturalWidth", 300)
    assert_german(page)
    page.get_by_role("button", name="Los geht’s").click()
    for _ in range(2):
        expect(page.locator(".ask")).to_be_visible()
        assert_german(page)
        if page.get_by_role("heading", name="Wie hoch ist Ihr Budget?").count():
            page.get_by_label("Oder bis").fill("1.500")
            press(page, "Setzen")
        else:
            page.get_by_role("checkbox", name="Rennrad").check()
            press(page, "Weiter")
    if not page.locator(".results").count():
        press(page, "Vorschläge zeigen →")

    expect(page.get_by_role("group", name=re.compile(r"bis 1\.500\s€"))).to_be_visible()
    expect(page.locator(".price").first).to_have_text(re.compile(r"^(1\.)?\d{3},00\s€$"))
    expect(page.locator(".card h3").first).to_contain_text("Rennrad")
    expect(page.get_by_role("button", name="Kenne ich")).to_have_count(0)
    assert_german(page)
    page.emulate_media(color_scheme="dark")
    assert_usable(page)
    page.emulate_media(color_scheme="light")
    link = page.locator("#sharing").input_value()
    for place in range(2):
        page.get_by_role("checkbox", name="Vergleichen").nth(place).check()
    page.get_by_role("button", name="Vergleichen").click()
    expect(page.get_by_role("heading", name="Im Vergleich")).to_be_visible()
    assert_german(page)
    page.goto(link)
    expect(page.get_by_role("heading", name="Räder: Vorschläge")).to_be_visible()
    assert_german(page)


def test_the_host_page_hears_of_lists_and_of_a_choice_once(visit, host_page):
    page = visit()
    page.add_init_script("""
        window.heard = [];
        for (const name of ["rfcr:list", "rfcr:chosen"]) {
          document.addEventListener(name, ({ type, detail }) => heard.push({ type, ...detail }));
        }
    """)

    def heard(count):
        page.wait_for_function("count => heard.length >= count", arg=count)
        return page.evaluate("heard")

    page.goto(host_page)
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Start", exact=True).click()
    press(frame, "Show me now →")
    [listed] = heard(1)
    assert (listed["type"], listed["catalog"]) == ("rfcr:list", "sample")
    assert [item["title"] for item in listed["items"]] == frame.locator(".card h3").all_inner_texts()
    assert len({item["id"] for item in listed["items"]}) == 10

    frame.get_by_role("button", name="This is it").nth(1).click()
    assert heard(2)[-1] == {"type": "rfcr:chosen", "catalog": "sample", "item": listed["items"][1]}

    page.reload()  # a cart must not get the item again
    heard(1)
    frame.get_by_role("button", name="Dislike").first.click()
    assert [event["type"] for event in heard(2)] == ["rfcr:list", "rfcr:list"]
