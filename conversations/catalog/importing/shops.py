"""Shopify's and WooCommerce's product exports, with each product's variants merged into one item."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import pandas as pd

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
_WOO_OPTION_NAMES = r"attribute\d+name"
_DAY = 86_400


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
    for row in _rows(table, _prices(table, table.find("Variant Price", "Price"), options)):
        products[row["Handle"] or row["URL handle"]].append(row)
    facets = _option_facets(table, r"option\d+name")
    for handle, rows in products.items():
        first = next((row for row in rows if row["Title"]), rows[0])
        variants = [row for row in rows if row["Option1 Value"] or not np.isnan(row.price)] or rows
        offered, stock = _on_offer(variants, _shopify_sold_out, options)
        record = _product(handle, first["Title"], first["Body (HTML)"] or first["Description"], offered, facets)
        record.stock = stock
        record.image = _first(row["Image Src"] or row["Product image URL"] for row in rows)
        record.url = f"{options.shop_url.rstrip('/')}/products/{quote(handle)}" if options.shop_url else None
        record.values |= {"brand": [first["Vendor"]], "type": [first["Type"]], "tag": first["Tags"].split(",")}
        for number in (1, 2, 3):
            _add_option(record, first[f"Option{number} Name"], [row[f"Option{number} Value"] for row in offered])
        published = first["Published"] or first["Published on online store"]
        record.hidden = not _is_published(table, first, published) or first["Status"].lower() in (
            "draft",
            "archived",
            "unlisted",
        )
        batch.add(table, first.line, record)
    batch.repeats["items"] += len(table.frame) - len(products)
    _drop_boilerplate(list(batch.records.values()))


def _drop_boilerplate(records: list[ItemRecord]) -> None:
    """A card shows how a description begins, so opening sentences that most products share are removed."""
    while len(records) >= ENOUGH_ROWS:
        openings = Counter(re.split(r"(?<=[.!?]) ", record.description or "", maxsplit=1)[0] for record in records)
        [(opening, products)] = openings.most_common(1)
        if not opening or products <= len(records) / 2:
            return
        for record in records:
            record.description = (record.description or "").removeprefix(opening).strip()


def _shopify_sold_out(row: _Row) -> bool:
    tracked = row["Variant Inventory Tracker"] or row["Inventory tracker"]
    oversold = (row["Variant Inventory Policy"] or row["Continue selling when out of stock"]).lower() == "continue"
    left = cells.readings(row["Variant Inventory Qty"] or row["Inventory quantity"]).get("point", 1)
    return bool(tracked) and not oversold and left <= 0


def _read_woocommerce(batch: Batch, table: Table, options: Options) -> None:
    rows, facets = _rows(table, _woo_prices(table, options)), _option_facets(table, _WOO_OPTION_NAMES)
    products = [row for row in rows if "variation" not in row["Type"].lower()]
    # A variation names its parent by SKU, or as "id:123".
    by_reference = {reference: row for row in products for reference in (row["SKU"], f"id:{row['ID']}") if reference}
    variations = defaultdict(list)
    for row in rows:
        if "variation" in row["Type"].lower():
            if row["Parent"] not in by_reference:
                table.reject(row.line, f"the variation's parent {row['Parent'][:60]!r} is not in the file")
            elif _is_published(table, row, row["Published"]):
                variations[by_reference[row["Parent"]].line].append(row)
    for row in products:
        offered, stock = _on_offer(variations[row.line] or [row], _woo_sold_out, options)
        members = [by_reference[name] for name in _woo_list(row["Grouped products"]) if name in by_reference]
        description = (row["Short description"] or row["Description"]).replace("\\n", " ")
        record = _product(row["ID"] or row["SKU"], row["Name"], description, [row, *offered, *members], facets)
        record.image, record.stock = _first(_woo_list(row["Images"])), stock
        own_page = f"{options.shop_url.rstrip('/')}/?p={quote(row['ID'])}" if options.shop_url and row["ID"] else None
        record.url = own_page or row["External URL"] or None
        categories = [level for path in _woo_list(row["Categories"]) for level in path.split(">")]
        record.values |= {"category": categories, "tag": _woo_list(row["Tags"]), "brand": _woo_list(row["Brands"])}
        settled = list(map(_woo_options, offered))
        for name, values in _woo_options(row).items():
            # A variation that leaves an option blank comes in all of its values.
            _add_option(record, name, [value for own in settled for value in own.get(name) or values])
        record.hidden = (
            not _is_published(table, row, row["Published"]) or row["Visibility in catalog"].lower() == "hidden"
        )
        batch.add(table, row.line, record)
    batch.repeats["items"] += len(rows) - len(products)


def _woo_prices(table: Table, options: Options) -> pd.Series:
    """The sale price, while the sale is on."""
    sale, regular = (_prices(table, table.find(name), options) for name in ("Sale price", "Regular price"))
    starts, ends = (
        cells.timestamps(table, table.column(table.find(f"Date sale price {verb}")), options) // _DAY
        for verb in ("starts", "ends")
    )
    today = time.time() // _DAY
    return sale.mask((starts > today) | (ends < today)).fillna(regular)


def _woo_options(row: _Row) -> dict[str, list[str]]:
    stems = (key.removesuffix("name") for key in row if re.fullmatch(_WOO_OPTION_NAMES, key))
    return {row[f"{stem}name"].lower(): _woo_list(row[f"{stem}values"]) for stem in stems}


def _woo_sold_out(row: _Row) -> bool:
    return cells.flag(row["In stock?"] or "1") is False


def _on_offer(variants: list[_Row], is_sold_out: Callable[[_Row], bool], options: Options) -> tuple[list[_Row], Stock]:
    """The variants that give a product its price and options, and the product's stock."""
    in_stock = [row for row in variants if not is_sold_out(row)]
    return in_stock if in_stock and options.hide_sold_out else variants, Stock.of(not in_stock, options.hide_sold_out)


def _is_published(table: Table, row: _Row, cell: str) -> bool:
    """WooCommerce writes -1 for a draft."""
    published = cells.flag(cell or "yes")
    if published is None and cell.lstrip("'") != "-1":
        table.reject(row.line, f"Published must be yes or no, not {cell[:40]!r}")
    return bool(published)


def _prices(table: Table, column: str | None, options: Options) -> pd.Series:
    return cells.strict_numbers(table, table.column(column), "price", options)


def _rows(table: Table, prices: pd.Series) -> list[_Row]:
    keys, columns = list(map(name_key, table.frame.columns)), map(table.ids, table.frame.columns)
    rows = []
    for line, price, own_cells in zip(table.frame.index, prices, zip(*columns, strict=True), strict=True):
        row = _Row(zip(keys, own_cells, strict=True))
        row.line, row.price = line, price
        rows.append(row)
    return rows


def _product(external_id: str, title: str, description: str, rows: list[_Row], facets: set[str]) -> ItemRecord:
    """`facets` are all of the file's options. They start empty, so that a product loses those that it had before."""
    price = min((row.price for row in rows if not np.isnan(row.price)), default=None)
    text, values = cells.plain_text(description), {facet: list[str]() for facet in facets}
    return ItemRecord(external_id, cells.unescaped(title), description=text, values=values, numbers={"price": price})


def _option_facets(table: Table, name_columns: str) -> set[str]:
    columns = [column for column in table.frame.columns if re.fullmatch(name_columns, name_key(column))]
    return {_facet(name) for column in columns for name in table.ids(column).unique()}.difference(_NOT_FACETS)


def _facet(option: str) -> str:
    return _SAME_FACET.get(option.lower(), option.lower())


def _add_option(record: ItemRecord, name: str, values: list[str]) -> None:
    if (facet := _facet(name)) not in _NOT_FACETS:
        record.values.setdefault(facet, []).extend(dict.fromkeys(filter(None, values)))


def _woo_list(cell: str) -> list[str]:
    return [cells.unescaped(part.strip().replace("\\,", ",")) for part in re.split(r"(?<!\\),", cell) if part.strip()]


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
