"""Importing a Google Merchant feed of 200,000 products, then the same again, and then one that mostly changed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.report import Figure
from benchmarks.site import temporary_site

PRODUCTS = 200_000
COLOURS = ("red", "blue", "green", "black", "white", "grey", "brown")


def write_feed(path: Path, revised: int = 0) -> None:
    """No product has variants, which gives the most items. Each has 300 characters of description.

    The first `revised` products have other texts, links and prices.
    """
    with path.open("w") as file:
        file.write('<?xml version="1.0"?><rss xmlns:g="http://base.google.com/ns/1.0" version="2.0"><channel>')
        for number in range(PRODUCTS):
            edition = 2 if number < revised else 1
            fields = {
                "id": f"P{number}",
                "title": f"Product {number}, mark {edition}",
                "description": f"Number {number} is {'light, warm and made to last, ' * 9}and it folds {edition} ways.",
                "link": f"https://shop.example/products/{number}-{edition}",
                "image_link": f"https://shop.example/images/{number}-{edition}.jpg",
                "availability": "in_stock" if number % 10 else "out_of_stock",
                "price": f"{10 * edition + number % 490}.99 USD",
                "brand": f"Brand {number % 300}",
                "condition": "new",
                "product_type": f"Department {number % 12} &gt; Shelf {number % 120}",
                "color": COLOURS[number % len(COLOURS)],
                "size": "SML"[number % 3],
            }
            file.write(f"<item>{''.join(f'<g:{name}>{text}</g:{name}>' for name, text in fields.items())}</item>\n")
        file.write("</channel></rss>")


def run() -> Iterator[Figure]:
    """Each is the whole command. A scheduled fetch of the same bytes stops at their checksum, before any of this."""
    with temporary_site() as site:
        write_feed(feed := site.home / "feed.xml")
        seconds, memory = site.measure("import_catalog", "big", feed)
        yield Figure("Peak memory, MB", memory, f"{seconds:.0f} s for {feed.stat().st_size / 1e6:.0f} MB", at_most=1000)
        seconds, memory = site.measure("import_catalog", "big", feed)
        yield Figure("The same feed again, MB", memory, f"{seconds:.0f} s", at_most=1000)
        with closing(sqlite3.connect(site.home / "rfcr.sqlite3")) as database:
            [[written]] = database.execute("SELECT count(*) FROM catalog_listing WHERE since > 1")
        yield Figure("Listings that it wrote", written, at_most=0)
        write_feed(feed, revised=PRODUCTS * 9 // 10)
        seconds, memory = site.measure("import_catalog", "big", feed)
        yield Figure("With nine products in ten changed, MB", memory, f"{seconds:.0f} s", at_most=1000)
