"""The page "Look and language", and what visitors then see."""

import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from conversations.catalog import curation, logos, look
from conversations.catalog.models import Catalog
from conversations.common.colours import DARK, LIGHT, READABLE, contrast, palette
from conversations.common.errors import RefusedError
from conversations.common.files import names_in
from tests.shop import begin, command, listed_items

PAGE = "/admin/catalogs/shop/look/"


def picture(size=(1200, 300), trailer=b""):
    Image.new("RGB", size, "teal").save(content := io.BytesIO(), "JPEG")
    return SimpleUploadedFile("logo.jpg", content.getvalue() + trailer)


def save(admin, **fields):
    return admin.post(PAGE, {"language": "en", "accent": "#5b46d6"} | fields)


def test_contrast_is_wcags():
    assert (contrast("#000000", "#ffffff"), contrast("#767676", "#ffffff")) == pytest.approx((21, 4.54), abs=0.005)


@given(st.binary(min_size=3, max_size=3))
@example(b"\xff\xff\x00")
@example(b"\xff\xff\xff")
@example(b"\0\0\0")
def test_any_accent_can_be_read(channels):
    for theme, muted in ((LIGHT, "#5f5c6e"), (DARK, "#aaa7bb")):
        accent, soft, on_accent = palette(f"#{channels.hex()}", theme)

        assert min(contrast(accent, other) for other in (soft, on_accent, *theme.backgrounds)) >= READABLE
        assert contrast(muted, soft) >= READABLE


def test_the_look_is_on_the_site_and_in_the_embed(admin, client, catalog):
    catalog.change(embed_origins=["https://shop.example"])
    save(admin, accent="#17694a", start="<Go>", chosen="Add to cart", picture=picture(trailer=b"<script>"))
    url = begin(client)
    listed_items(client, url)

    start, embed, results = (client.get(path).text for path in ("/c/shop/", "/embed/shop/", url))

    assert all("--accent: #17694a" in page and 'class="logo"' in page for page in (start, embed, results))
    assert ("&lt;Go&gt;" in start, "&lt;Go&gt;" in embed, "Add to cart" in results) == (True, True, True)
    logo = client.get(re.search(r'class="logo" src="(.+?)"', embed)[1])
    assert (logo["Content-Type"], Image.open(io.BytesIO(logo.content)).size) == ("image/png", (600, 150))
    assert b"script" not in logo.content
    assert "--accent" not in admin.get(PAGE).text

    save(admin, remove_logo="on")
    assert not re.search('--accent|class="logo"', client.get("/c/shop/").text)
    assert client.get("/c/shop/logo/").status_code == 404


def test_what_is_no_logo_or_colour_is_refused(admin, catalog):
    for fields, cause in [
        ({"picture": SimpleUploadedFile("logo.png", b"<svg onload='alert(1)'/>")}, "must be a PNG"),
        ({"picture": SimpleUploadedFile("logo.jpg", picture().read()[:900])}, "must be a PNG"),
        ({"picture": picture(trailer=bytes(logos.MOST_BYTES))}, "2 MB at most"),
        ({"picture": picture((5000, 4000))}, "pixels at most"),
        ({"accent": "red;}"}, "Write a colour as"),
    ]:
        assert cause in save(admin, **fields).text
    with pytest.raises(RefusedError, match="damaged"):
        curation.checked(curation.describe(catalog) | {"look": {"accent": "red;}"}})


def test_seen_it_is_offered_where_it_makes_sense(admin, client, catalog, load):
    def offered():
        page = client.post(f"{begin(client)}list/", follow=True).text
        return set(re.findall(r'value="seen".*?>(.+?)<', page))

    assert offered() == {"Seen it"}
    save(admin, offers_seen="False")
    assert offered() == set()
    save(admin)
    load(items="id,title,price\n" + "".join(f"p{number},Tent {number},{number + 5}\n" for number in range(192)))
    assert offered() == set()
    save(admin, seen="Own it")
    assert offered() == {"Own it"}


def test_the_look_travels_in_an_export(admin, catalog, tmp_path):
    save(admin, language="fr", accent="#17694a", like="Oui !", offers_seen="True", picture=picture())
    command("export_catalog", "shop", tmp_path / "shop.zip")

    command("import_catalog", "copy", tmp_path / "shop.zip")

    original, copy = (look.described(Catalog.named(slug)) for slug in ("shop", "copy"))
    assert copy == original
    assert all(copy.values())


def test_the_logo_is_among_the_files_that_are_backed_up(admin, catalog):
    save(admin, picture=picture())
    catalog.refresh_from_db()

    assert f"{catalog.folder}/{catalog.logo}" in names_in("catalogs")
