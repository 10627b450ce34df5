import time
from datetime import datetime

import pytest
from django.core.management import CommandError

from conversations.catalog import editing
from conversations.catalog.models import Catalog, Facet
from conversations.catalog.records import ItemRecord
from conversations.feeds import sales
from conversations.feeds.models import PriceChange
from tests.feeds.shop import boots, product, xml
from tests.shop import contents

VARIANTS = [
    {"id": f"s{number}", "item_group_id": "shoe", "title": f"Trail shoe - {colour}", "color": colour}
    | {"availability": stock, "price": price, "sale_price": sale, "link": f"https://shop.example/{number}"}
    | {"product_type": "Shoes > Running", "google_product_category": "187"}
    for number, (colour, stock, price, sale) in enumerate(
        [("Red", "out of stock", "10.00 GBP", ""), ("Blue/Grey", "in_stock", "50.00 GBP", "30.00 GBP")]
    )
]
TSV = "\n".join("\t".join(row) for row in [VARIANTS[0], *(variant.values() for variant in VARIANTS)])


@pytest.mark.parametrize("feed", [xml(VARIANTS), TSV], ids=["xml", "tsv"])
def test_variants_become_one_product_at_its_lowest_price_in_stock(load, feed):
    load("--hide-sold-out", items=feed)

    [(key, shoe)] = contents()[0].items()
    assert (key, shoe.title, shoe.url) == ("shoe", "Trail shoe", "https://shop.example/1")
    assert shoe.numbers == (("price", 30),)
    assert shoe.attributes == (("color", "Blue"), ("color", "Grey"), ("type", "Running"), ("type", "Shoes"))
    assert Catalog.named("shop").currency == "£"


def test_a_sheet_whose_columns_were_given_roles_stays_a_sheet(load):
    load("--map", "availability=ignore", items=TSV)
    load(items=TSV)

    assert contents()[0].keys() == {"s0", "s1"}


def test_a_longer_feed_gets_a_first_draft(load):
    load(items=boots(30))

    assert Facet.objects.get(name="brand").shown


def test_an_atom_feed(load):
    entry = '<title>Hat</title><link href="https://shop.example/hat"/><summary>Warm.</summary><g:id>h</g:id>'
    names = 'xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"'
    load(items=f"<feed {names}><entry>{entry}<g:shipping><g:price>4 USD</g:price></g:shipping></entry></feed>")

    hat = contents()[0]["h"]
    assert (hat.title, hat.url, hat.description, hat.numbers) == ("Hat", "https://shop.example/hat", "Warm.", ())


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        (boots()[:-30], "cut short"),
        (b'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY a "b">]>' + boots(), "XML entities"),
        (xml([product(1, availability="maybe")]), "line 1: the availability 'maybe'"),
        (xml([product(1, sale_price_effective_date="May")]), "is not two dates"),
    ],
    ids=["cut", "entity", "stock", "dates"],
)
def test_a_bad_feed_is_refused(load, feed, cause):
    with pytest.raises(CommandError, match=cause):
        load(items=feed)


def test_a_rewording_stands_until_the_feed_changes_that_text(load):
    load(items=boots())
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("p1", "Our best boot")], by_hand=True)

    load(items=boots(p1={"price": "5 USD"}))
    assert (contents()[0]["p1"].title, contents()[0]["p1"].numbers) == ("Our best boot", (("price", 5),))
    load(items=boots(p1={"title": "Wellington"}))
    assert contents()[0]["p1"].title == "Wellington"


def test_a_sale_starts_and_ends_with_no_new_file(load, monkeypatch):
    load(items=boots(p1={"sale_price": "9 USD", "sale_price_effective_date": "2090-02-24T13:00-0800/2090-02-28"}))

    for moment, price in (("02-24T20:59", 21), ("02-24T21:00", 9), ("02-28T23:59", 9), ("03-01T00:00", 21)):
        now = datetime.fromisoformat(f"2090-{moment}Z").timestamp()
        monkeypatch.setattr(time, "time", lambda now=now: now)
        sales.reprice_due()
        assert contents()[0]["p1"].numbers == (("price", price),)
    assert not PriceChange.objects.exists()


@pytest.mark.parametrize(
    "feed",
    [
        xml(VARIANTS).replace(b"Trail shoe", "Trail\u00a0shoe".encode(), 1),
        ('<?xml version="1.0" encoding="UTF-16"?>' + xml(VARIANTS).decode()).encode("utf-16"),
        b"<!-- Made by a plug-in -->\n" + xml(VARIANTS),
    ],
    ids=["other space", "utf-16", "comment first"],
)
def test_a_feed_that_is_written_another_way(load, feed):
    load(items=feed)

    assert contents()[0]["shoe"].title == "Trail shoe"
