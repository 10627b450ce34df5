"""Shopify's and WooCommerce's product exports, with each product's variants merged into one item."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.mapping import ENOUGH_ROWS
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.tables import Table
from conversations.catalog.records import ItemRecord, Stock
from conversations.catalog.text import name_key

# Options that are not something to choose by, and the several names of one that is.
_NOT_FACETS = ("", "title")
_SAME_FACET = {"colour": "color", "colors": "color", "colours": "color", "sizes": "size"}


class _Row(dict[str, str]):
    line: int
    price: float

    def __missing__(self, name: str) -> str:
        return self.get(name_key(name), "")


class Shop(NamedTuple):
    name: str
    read: Callable[[Batch, Table, Options], None]


def recognise(table: Table) -> Shop | None:
    if table.find("Handle", "URL handle") and table.find("Variant Price", "Option1 Name"):
        return Shop("Shopify", _read_shopify)
    if table.find("Regular price") and table.find("Type") and table.find("Visibility in catalog", "Parent"):
        return Shop("WooCommerce", _read_woocommerce)
    return None


def _read_shopify(batch: Batch, table: Table, options: Options) -> None:
    products = defaultdict(list)
    for row in _rows(table, options, table.find("Variant Price", "Price")):
        products[row["Handle"] or row["URL handle"]].append(row)
    for handle, rows in products.items():
        first = next((row for row in rows if row["Title"]), rows[0])
        record = _product(handle, first["Title"], first["Body (HTML)"] or first["Description"], rows)
        record.image = _first(row["Image Src"] or row["Product image URL"] for row in rows)
        record.url = f"{options.shop_url.rstrip('/')}/products/{quote(handle)}" if options.shop_url else None
        record.values |= {"brand": [first["Vendor"]], "type": [first["Type"]], "tag": first["Tags"].split(",")}
        for number in (1, 2, 3):
            _add_option(record, first[f"Option{number} Name"], [row[f"Option{number} Value"] for row in rows])
        published = first["Published"] or first["Published on online store"]
        record.hidden = not _is_published(table, first, published) or first["Status"].lower() in (
            "draft",
            "archived",
            "unlisted",
        )
        variants = [row for row in rows if row["Option1 Value"] or not np.isnan(row.price)] or rows
        record.stock = Stock.of(all(map(_shopify_sold_out, variants)), options.hide_sold_out)
        batch.add(table, first.line, record)
    batch.repeats["items"] += len(table.frame) - len(products)
    _drop_boilerplate(list(batch.records.values()))


def _drop_boilerplate(records: list[ItemRecord]) -> None:
    """A card shows how a description begins, so opening sentences that most products share are removed."""
    while len(records) >= ENOUGH_ROWS:
        openings = Counter(re.split(r"(?<=[.!?]) ", record.description or "", maxsplit=1)[0] for record in records)
        [(opening, count)] = openings.most_common(1)
        if not opening or count <= len(records) / 2:
            return
        for record in records:
            record.description = (record.description or "").removeprefix(opening).strip()


def _shopify_sold_out(row: _Row) -> bool:
    tracked = row["Variant Inventory Tracker"] or row["Inventory tracker"]
    oversold = (row["Variant Inventory Policy"] or row["Continue selling when out of stock"]).lower() == "continue"
    left = cells.readings(row["Variant Inventory Qty"] or row["Inventory quantity"]).get("point", 1)
    return bool(tracked) and not oversold and left <= 0


def _read_woocommerce(batch: Batch, table: Table, options: Options) -> None:
    rows = _rows(table, options, table.find("Sale price"), table.find("Regular price"))
    products = [row for row in rows if "variation" not in row["Type"].lower()]
    # A variation names its parent by SKU, or as "id:123".
    by_reference = {reference: row for row in products for reference in (row["SKU"], f"id:{row['ID']}") if reference}
    variations = defaultdict(list)
    for row in rows:
        if "variation" in row["Type"].lower():
            if row["Parent"] in by_reference:
                variations[by_reference[row["Parent"]].line].append(row)
            else:
                table.reject(row.line, f"the variation's parent {row['Parent'][:60]!r} is not in the file")
    for row in products:
        own = variations[row.line]
        members = [by_reference[name] for name in _woo_list(row["Grouped products"]) if name in by_reference]
        description = row["Short description"] or row["Description"]
        record = _product(row["ID"] or row["SKU"], row["Name"], description.replace("\\n", " "), [row, *own, *members])
        record.image = _first(_woo_list(row["Images"]))
        own_page = f"{options.shop_url.rstrip('/')}/?p={quote(row['ID'])}" if options.shop_url and row["ID"] else None
        record.url = own_page or row["External URL"] or None
        categories = [level for path in _woo_list(row["Categories"]) for level in path.split(">")]
        record.values |= {"category": categories, "tag": _woo_list(row["Tags"]), "brand": _woo_list(row["Brands"])}
        for number in range(1, len(row)):
            if name_key(f"Attribute {number} name") in row:
                _add_option(record, row[f"Attribute {number} name"], _woo_list(row[f"Attribute {number} value(s)"]))
        record.hidden = (
            not _is_published(table, row, row["Published"]) or row["Visibility in catalog"].lower() == "hidden"
        )
        sold_out = all(cells.flag(variant["In stock?"] or "1") is False for variant in own or [row])
        record.stock = Stock.of(sold_out, options.hide_sold_out)
        batch.add(table, row.line, record)
    batch.repeats["items"] += sum(map(len, variations.values()))


def _is_published(table: Table, row: _Row, cell: str) -> bool:
    """WooCommerce writes -1 for a draft."""
    published = cells.flag(cell or "yes")
    if published is None and cell.lstrip("'") != "-1":
        table.reject(row.line, f"Published must be yes or no, not {cell[:40]!r}")
    return bool(published)


def _rows(table: Table, options: Options, *price_columns: str | None) -> list[_Row]:
    """Each row's price is the first of `price_columns` that it fills."""
    prices = [cells.strict_numbers(table, table.column(name), "price", options) for name in price_columns]
    keys, columns = list(map(name_key, table.frame.columns)), map(table.ids, table.frame.columns)
    rows = []
    for line, own_prices, own_cells in zip(
        table.frame.index, zip(*prices, strict=True), zip(*columns, strict=True), strict=True
    ):
        row = _Row(zip(keys, own_cells, strict=True))
        row.line, row.price = line, next((price for price in own_prices if not np.isnan(price)), np.nan)
        rows.append(row)
    return rows


def _product(external_id: str, title: str, description: str, rows: list[_Row]) -> ItemRecord:
    price = min((row.price for row in rows if not np.isnan(row.price)), default=None)
    text = cells.plain_text(description)
    return ItemRecord(external_id, cells.unescaped(title), description=text, numbers={"price": price})


def _add_option(record: ItemRecord, name: str, values: list[str]) -> None:
    facet = _SAME_FACET.get(name.lower(), name.lower())
    if facet not in _NOT_FACETS:
        record.values.setdefault(facet, []).extend(dict.fromkeys(filter(None, values)))


def _woo_list(cell: str) -> list[str]:
    return [cells.unescaped(part.strip().replace("\\,", ",")) for part in re.split(r"(?<!\\),", cell) if part.strip()]


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
