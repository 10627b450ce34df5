"""For any catalogue, and any of its file's columns and rows, importing again changes only what that file says.

Each case has an older and a newer edition of one file. Importing the older and then a part of the newer must give the
same as importing, once, the older with that part's cells written into it.
"""

import csv
import io
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from conversations.catalog.models import Catalog
from tests.shop import contents

SIZES = ("S", "M", "L")
PRICE, TEXT = ("4", "7.5", "12", "30"), ("", "Soft.", "Warm and dry.")
IMAGE = ("", "https://img.example/a.jpg", "https://img.example/b.jpg")


class Form(NamedTuple):
    rows: Callable  # of a product, from its number and count of variants: each cell is fixed, or a tuple of choices
    always: tuple[str, ...]  # the columns that say which product or variant a row is


def plain_rows(number, _):
    row = {"id": f"p{number}", "title": (f"Old {number}", f"New {number}"), "description": TEXT, "image": IMAGE}
    return [row | {"price": ("", *PRICE), "hidden": ("yes", "no"), "brand": ("", "Weft", "Hide|Weft")}]


def shopify_rows(number, variants):
    product = {"Title": (f"Old {number}", f"New {number}"), "Body (HTML)": TEXT, "Vendor": ("", "Weft", "Hide")}
    product |= {"Type": ("Cape", "Belt"), "Tags": ("", "gift, wool"), "Published": ("true", "false")}
    product |= {"Status": ("active", "draft"), "Image Src": IMAGE, "Option1 Name": "Size"}
    variant = {
        "Variant Price": PRICE,
        "Variant Inventory Qty": ("0", "3"),
        "Variant Inventory Tracker": ("shopify", ""),
    }
    variant |= {"Handle": f"p{number}", "Variant Inventory Policy": ("deny", "continue")}
    return [
        (dict.fromkeys(product, "") if at else product) | variant | {"Option1 Value": size}
        for at, size in enumerate(SIZES[: variants or 1])
    ]


def woocommerce_rows(number, variants):
    offer = {"Regular price": PRICE, "Sale price": ("", "3"), "In stock?": ("1", "0", "backorder")}
    product = {"Name": (f"Old {number}", f"New {number}"), "Published": ("1", "-1", "2"), "Images": IMAGE}
    product |= {"Visibility in catalog": ("visible", "hidden"), "Short description": TEXT[1:], "Description": TEXT}
    product |= {"Categories": ("", "Home > Rugs"), "Tags": ("", "gift"), "Parent": "", "ID": f"{number + 1}0"}
    product |= {"Attribute 1 name": "Size", "Attribute 1 value(s)": ", ".join(SIZES[:variants])}
    if not variants:
        return [product | offer | {"Type": "simple"}]
    variation = dict.fromkeys(product, "") | offer | {"Type": "variation", "Parent": f"id:{product['ID']}"}
    variation |= {"Published": ("1", "0"), "Attribute 1 name": "Size"}
    return [product | dict.fromkeys(offer, "") | {"Type": "variable"}] + [
        variation | {"ID": f"{number + 1}{at}", "Attribute 1 value(s)": size}
        for at, size in enumerate(SIZES[:variants], 1)
    ]


FORMS = {
    "plain": Form(plain_rows, ("id", "brand")),
    "Shopify": Form(shopify_rows, ("Handle", "Option1 Value")),
    "WooCommerce": Form(woocommerce_rows, ("ID", "Type", "Regular price")),
}


def as_csv(rows, columns):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def seen(slug):
    """Ranges of prices are left out, since a catalogue keeps the ones that it has."""
    return {
        key: item._replace(shop_facts="", attributes=[pair for pair in item.attributes if pair[0] != "price"])
        for key, item in contents(slug)[0].items()
    }


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=10, phases=[Phase.generate])
@given(random=st.randoms(use_true_random=True), variants=st.lists(st.integers(0, 3), min_size=2, max_size=5))
def test_importing_again_changes_only_what_the_file_says(load, name, random, variants):
    Catalog.objects.all().delete()
    form = FORMS[name]
    layout = [row for number, count in enumerate(variants) for row in form.rows(number, count)]
    older, newer = (
        [{key: cell if isinstance(cell, str) else random.choice(cell) for key, cell in row.items()} for row in layout]
        for _ in range(2)
    )
    header, share = list(layout[0]), random.choice([0.2, 0.5, 0.8])
    columns = [column for column in header if column in form.always or random.random() < share]
    if name == "Shopify" and {"Title", "Body (HTML)", "Vendor", "Type", "Tags"} <= set(columns):
        columns.remove("Type")  # with all of them it is a whole export, which also says that variants are gone
    if name == "Shopify" and "Title" not in columns:
        columns = sorted({*columns, "Option1 Name"})  # or nothing would mark a product's first row
    lines = sorted(random.sample(range(len(layout)), random.randint(1, len(layout))))
    patched = [row | {key: newer[at][key] for key in columns if at in lines} for at, row in enumerate(older)]

    load("--hide-sold-out", items=as_csv(older, header))
    load("--hide-sold-out", items=as_csv([newer[at] for at in lines], columns))
    load("--hide-sold-out", slug="once", items=as_csv(patched, header))

    assert seen("shop") == seen("once")
