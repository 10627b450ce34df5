"""Google Merchant feeds. Each row is a variant, and those that share an `item_group_id` are one product."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from itertools import chain, takewhile
from typing import Any

import pandas as pd

from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch, skipped_ids
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops.products import DAY, PERIOD, Facts, Product, only
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Content, Revision
from conversations.catalog.text import name_key, tidy

NAME = "Google Merchant"
_TEXTS = {"title": "title", "description": "description", "link": "url", "image_link": "image"}
_PATHS = {"product_type": "type", "google_product_category": "category"}
_FACETS = {"brand": "brand", "condition": "condition", "gender": "gender", "age_group": "age group"} | _PATHS
_OPTIONS = ("color", "size", "material", "pattern")
_BLENDS = ("color", "material")  # written as red/black
_SALE_DATES = "sale_price_effective_date"
COLUMNS = ("id", "item_group_id", "availability", "price", "sale_price", _SALE_DATES, *_TEXTS, *_FACETS, *_OPTIONS)
_KINDS_SHARED = 20_000
# A shop takes orders for what is on preorder or backorder.
_CAN_BE_ORDERED = {"outofstock": False} | dict.fromkeys(
    ("instock", "preorder", "backorder", "limitedavailability", "buildtoorder"), True
)


def is_feed(table: Table) -> bool:
    """Anyone's sheet could have some of these columns, so its words for stock must be Google's too."""
    if not (table.find("id") and table.find("image_link", "item_group_id")):
        return False
    return any(name_key(cell) in _CAN_BE_ORDERED for cell in table.column(table.find("availability")).unique())


def read(batch: Batch, table: Table, options: Options) -> None:
    batch.has_named_columns = True
    if currency := cells.currency_of(table.column(table.find("price"))):
        batch.catalog_fields["currency"] = {"USD": "$", "GBP": "£", "EUR": "€"}.get(currency, currency)
    batch.readers.append(partial(_add_products, batch, table, options))


def _add_products(batch: Batch, table: Table, options: Options, revision: Revision) -> None:
    columns = _parsed_columns(table, options)
    groups = columns.get("item_group_id", columns["id"])
    keys = groups.where(groups != "", columns["id"])
    batch.has_rows_for({*keys, *skipped_ids(table, table.find("id")), *skipped_ids(table, table.find("item_group_id"))})
    for name in only(columns, *_FACETS, *_OPTIONS):
        revision.vocabulary.settings.setdefault(_FACETS.get(name, name), {})  # for the first draft to fill in
    # A large feed has room for one copy of whatever products have in common.
    values_of, shared = cache(_values), lru_cache(_KINDS_SHARED)(dict[str, Sequence[str]])
    for key, lines, rows in _by_product(table, keys, columns):
        # Without one of its variants, a product could seem dearer or sold out. So it stays as it was.
        if any(line in table.bad_rows for line in lines):
            continue
        product = _product(rows, options, values_of)
        record = _record(key, rows, product, revision.before.get(key, ABSENT), values_of)
        record.values = shared(tuple((facet, tuple(values)) for facet, values in record.values.items()))
        batch.add(table, lines[0], record)
        batch.repeats["items"] += len(lines) - 1
    batch.leave_out_deleted_facets(revision)


def _by_product(
    table: Table, keys: pd.Series, columns: dict[str, pd.Series]
) -> Iterator[tuple[str, list[int], list[Facts]]]:
    """Each product's id, lines and rows, as soon as its last row is read. Texts are unpacked on the way."""
    texts = {name: chain.from_iterable(table.parts(found)) for name in _TEXTS if (found := table.find(name))}
    cells_by_name: dict[str, Iterable[Any]] = {**columns, **texts}
    rows = zip(*cells_by_name.values(), strict=True)
    begun = defaultdict[str, dict[int, Facts]](dict)
    for line, key, has_more, row in zip(table.lines, keys, keys.duplicated(keep="last"), rows, strict=True):
        begun[key][line] = dict(zip(cells_by_name, row, strict=True))
        if not has_more:
            variants = begun.pop(key)
            yield key, list(variants), list(variants.values())


def _parsed_columns(table: Table, options: Options) -> dict[str, pd.Series]:
    columns = {name: table.ids(found) for name in COLUMNS if name not in _TEXTS and (found := table.find(name))}
    for name in ("price", "sale_price"):
        if name in columns:
            numbers = cells.strict_numbers(table, columns[name], name.replace("_", " "), options)
            columns[name] = numbers.astype(object).where(numbers.notna(), None)
    for name, parse, expected in (
        ("availability", lambda cell: _CAN_BE_ORDERED.get(name_key(cell)), "in_stock, out_of_stock or the like"),
        (_SALE_DATES, _period, "two dates, such as 2030-02-24T13:00-0800/2030-02-28T15:30-0800"),
    ):
        if (texts := columns.get(name)) is not None:
            columns[name] = per_value(texts, parse)
            bad = texts[columns[name].isna() & (texts != "")]
            table.reject_each(bad.map(lambda cell: f"the {name} {cell[:60]!r} is not {expected}"), str)  # noqa: B023
    return columns


def _period(cell: str) -> list[float] | None:
    """In Unix seconds. A time with no zone is UTC, and a last day with no time is included."""
    try:
        first, last = (part.strip() for part in cell.split("/"))
        start, end = (
            at.replace(tzinfo=at.tzinfo or UTC).timestamp() for at in map(datetime.fromisoformat, (first, last))
        )
    except ValueError:
        return None
    return [start, end + DAY * (len(last) <= len("2030-02-28"))]


def _values(column: str, cell: str) -> list[str]:
    """Every level of a path is a value. Google's categories may be given as numbers, which tell a visitor nothing."""
    parts = cell.split(">") if column in _PATHS else cell.split("/") if column in _BLENDS else [cell]
    is_code = column == "google_product_category" and cell.isdigit()
    return [] if is_code else [cells.unescaped(part.strip()) for part in parts if part.strip()]


def _product(rows: list[Facts], options: Options, values_of: Callable[[str, str], list[str]]) -> Product:
    names = list(only(rows[0], *_OPTIONS))
    variants = []
    for row in rows:
        facts = {
            "sku": row["id"],
            "price": row.get("price"),
            "sale": row.get("sale_price") or None,  # some shops write 0 for no sale
            PERIOD: row.get(_SALE_DATES) if row.get("sale_price") else None,
            "in_stock": row.get("availability"),
            "options": {name: values_of(name, row[name]) for name in names if row[name]},
        }
        variants.append({key: fact for key, fact in facts.items() if fact is not None})
    return Product(options={name: [] for name in names}, variants=variants, hides_sold_out=options.hide_sold_out)


def _record(
    key: str, rows: list[Facts], product: Product, old: Content, values_of: Callable[[str, str], list[str]]
) -> ItemRecord:
    record = ItemRecord(key, stock=product.stock())
    # The link and the picture are those of the variant whose price is shown.
    leading = rows[product.variants.index(product.cheapest())]
    texts = {field: leading[name] or rows[0][name] for name, field in _TEXTS.items() if name in leading}
    if "title" in texts:
        texts["title"] = cells.unescaped(_shared_title(rows) or texts["title"])
    # A text is taken only when the feed changes it, so that an admin's rewording outlasts the next fetch.
    seen = Product.of(old).facts.get("texts", {})
    product.facts["texts"] = {field: zlib.crc32(text.encode()) for field, text in texts.items()}
    for field, text in texts.items():
        if product.facts["texts"][field] == seen.get(field):
            setattr(record, field, getattr(old, field))
        else:
            setattr(record, field, cells.plain_text(text) if field == "description" else text)
    for name, facet in _FACETS.items():
        if name in leading:
            record.values[facet] = values_of(name, leading[name] or rows[0][name])
    record.values |= product.option_values()
    if "price" in leading:
        record.numbers["price"] = product.price()
    if (facts := str(product)) != old.shop_facts:  # a large feed has no room for a second copy of each
        record.shop_facts = facts
    return record


def _shared_title(rows: list[Facts]) -> str:
    """Such as "Trail shoe" of "Trail shoe - Red" and "Trail shoe - Blue". Empty if they share less than half."""
    titles = list({tidy(row["title"]) for row in rows if row["title"]})
    if len(titles) < 2:
        return "".join(titles)
    words = zip(*(re.split(r"(?=[\s,])", title) for title in titles), strict=False)
    start = "".join(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, words))
    shared = re.sub(r"\([^)]*$", "", start).rstrip(" -–—,/|:")
    return shared if 2 * len(start) >= min(map(len, titles)) else ""
