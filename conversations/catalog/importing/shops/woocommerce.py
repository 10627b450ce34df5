"""WooCommerce's product export. Each product has a row, and so has each of its variations."""

import re
from collections import defaultdict

from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch, skipped_ids
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops import woo_columns
from conversations.catalog.importing.shops.products import (
    DAY,
    Facts,
    Product,
    Values,
    facet_of,
    lowest,
    only,
    rows_of,
    spelled,
)
from conversations.catalog.importing.shops.updating import Update, add_updates, is_published
from conversations.catalog.importing.tables import Table
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Revision
from conversations.catalog.text import tidy

_OF_A_WHOLE_EXPORT = {"type", "name", "published", "visibility", "price", "category", "parent"}
_PRICES = ("price", "sale", "starts", "ends")
_SHORTCODE = re.compile(r"\[(/?)([a-zA-Z][\w-]*)(\s[^\[\]]*)?/?\]")


def read(batch: Batch, table: Table, options: Options, revision: Revision) -> None:
    columns = woo_columns.columns_of(table)
    rows = _rows(table, columns, options)
    stored = {key: Product.of(content) for key, content in revision.before.items() if revision.holds(key)}
    # Rows name a product or variation by its SKU, or as "id:123".
    products = {name: key for key, product in stored.items() for name in (f"id:{key}", *_names(product.facts))}
    parents = {name: key for key, product in stored.items() for variant in product.variants for name in _names(variant)}
    own_rows, variations = [], []
    for line, row in rows.items():
        name = next(iter(_names(row)), "")
        if "variation" in row["type"].lower() if "type" in row else row.get("parent") or name in parents:
            variations.append((line, row, parents.get(name)))
        else:
            key = row.get("id") or products.get(name, name)
            products |= dict.fromkeys(_names(row), key)
            own_rows.append((line, row, key))
    skipped = skipped_ids(table, columns.get("id") or columns.get("sku"))
    batch.has_rows_for(skipped | {parents.get(f"id:{key}", key) for key in skipped})
    by_parent: dict[str, dict[int, Facts]] = defaultdict(dict)
    for line, row, known_parent in variations:
        if parent := products.get(row.get("parent", "")) or known_parent:
            by_parent[parent][line] = row
        else:
            table.reject(line, f"the variation's parent {row.get('parent', '')[:60]!r} is not in the file")
    updates = [
        _read_product(line, row, key, Product.of(revision.before.get(key, ABSENT))) for line, row, key in own_rows
    ]
    for key in sorted(by_parent.keys() - {key for _, _, key in own_rows}):
        update = Update(min(by_parent[key]), ItemRecord(key), stored[key], set(), set(), False, lacks_variants=True)
        update.has_page = False
        updates.append(update)
    for update in updates:
        _read_variations(table, by_parent[update.record.id], update, options.hide_missing and not table.bad_rows)
    stored |= {update.record.id: update.product for update in updates}
    for update in updates:
        if names := update.product.facts.get("grouped"):
            members = (stored[products[name]].price() for name in names if name in products)
            update.product.facts["price"] = lowest(members)
    add_updates(batch, table, options, revision, updates)
    if any(re.match(r"(?i)m[eé]ta ?:", column) for column in table.names):
        batch.notes.append("The Meta columns were left out, since they may not be meant for visitors.")


def _rows(table: Table, columns: dict[str, str], options: Options) -> dict[int, Facts]:
    parsed = {
        key: cells.strict_numbers(table, table.column(columns.get(key)), "price", options) for key in ("price", "sale")
    }
    parsed |= {key: cells.timestamps(table, columns.get(key), options) // DAY for key in ("starts", "ends")}
    rows = rows_of(table, columns, **parsed)
    numbers = [key.removeprefix("value") for key in columns if key.startswith("value")]
    for line, row in rows.items():
        if "published" in row:
            row["published"] = is_published(table, line, row["published"])
        if stock := row.pop("in_stock", ""):
            row["in_stock"] = cells.flag(stock) is not False
        if pairs := [(row[f"name{number}"], row[f"value{number}"]) for number in numbers if f"name{number}" in row]:
            row["options"] = {facet_of(name): _list(values) for name, values in pairs if name}
            row["room_for_options"] = len(pairs)
    return rows


def _read_product(line: int, row: Facts, key: str, product: Product) -> Update:
    record = ItemRecord(key, cells.unescaped(row["name"]) if "name" in row else None)
    record.description = _description(row, product.facts)
    if "image" in row:
        record.image = next(iter(_list(row["image"])), "")
    record.url = row.get("url") or None
    if "featured" in row:
        record.numbers["featured"] = 1 if cells.flag(row["featured"]) else None
    facets: Values = {facet: _list(row[facet]) for facet in ("category", "tag", "brand") if facet in row}
    if "category" in facets:
        facets["category"] = [level for path in facets["category"] for level in path.split(">")]
    product.facets |= facets
    product.facts |= only(row, "id", "sku", "in_stock", *_PRICES)
    if "grouped" in row:
        product.facts["grouped"] = _list(row["grouped"])
    shown = only(row, "published")
    if "visibility" in row:
        shown["visibility"] = row["visibility"].lower() != "hidden"
    product.shown |= shown
    update = Update(line, record, product, _said(row), set(facets), row.keys() >= _OF_A_WHOLE_EXPORT)
    if shown:
        update.said.add("hidden")
    if "options" in row:
        # The exporter writes all of a product's attributes, in as many columns as the longest list needs.
        has_all = update.is_whole or row["room_for_options"] >= len(product.options)
        product.options = row["options"] if has_all else product.options | row["options"]
    if "type" in row and "variable" not in row["type"].lower():
        product.variants = []
    update.lacks_variants = "variable" in row.get("type", "").lower()
    update.has_page = bool(product.facts.get("id"))
    return update


def _read_variations(table: Table, rows: dict[int, Facts], update: Update, drop_missing: bool) -> None:
    """As in WooCommerce's own import, a variation that the file lacks stays, unless the product has no room for it."""
    product, present = update.product, []
    if update.lacks_variants and not rows:
        update.is_whole = False
    for line, row in rows.items():
        if line in table.bad_rows:
            continue
        same = (variant for variant in product.variants if _is_same(variant, row))
        if (variant := next(same, None)) is None:
            product.variants.append(variant := {})
        variant |= only(row, "id", "sku", "published", "in_stock", *_PRICES)
        variant["options"] = variant.get("options", {}) | row.get("options", {})
        update.said |= _said(row)
        present.append(variant)
    absent = [variant for variant in product.variants if not any(variant is other for other in present)]
    gone = [
        variant
        for variant in absent
        if (drop_missing and present)
        or any(variant["options"] and variant["options"] == other["options"] for other in present)
        or any(
            spelled(values) - spelled(product.options.get(facet, [])) for facet, values in variant["options"].items()
        )
    ]
    product.variants = [variant for variant in product.variants if variant not in gone]
    update.dropped, update.kept = len(gone), len(absent) - len(gone) if present else 0


def _names(facts: Facts) -> list[str]:
    return [name for name in (facts.get("id") and f"id:{facts['id']}", facts.get("sku")) if name]


def _is_same(variant: Facts, row: Facts) -> bool:
    key = next((key for key in ("id", "sku", "options") if row.get(key) and variant.get(key)), None)
    return key is not None and row[key] == variant[key]


def _said(row: Facts) -> set[str]:
    subjects = {"price": "price", "sale": "price", "in_stock": "stock", "options": "options"}
    return {subject for key, subject in subjects.items() if key in row}


def _description(row: Facts, facts: Facts) -> str | None:
    """The short one, unless the product has none."""
    had_summary = facts.get("has_summary", False)
    if "summary" in row:
        summary = _text(row["summary"])
        facts["has_summary"] = bool(summary)
        if summary or (had_summary and "description" not in row):
            return summary
    return _text(row["description"]) if "description" in row and not facts.get("has_summary") else None


def _text(cell: str) -> str:
    """Without WordPress's shortcodes. Other words in square brackets, such as [new], stay."""

    def without(code: re.Match[str]) -> str:
        closes, name, settings = code.groups("")
        return " " if closes or "_" in name or "=" in settings or f"[/{name}]" in cell else code[0]

    text = re.sub(r"(?<!\\)\\n", " ", cell).replace("\\\\n", "\\n")
    bare = _SHORTCODE.sub(without, text)
    return cells.plain_text(text) if bare == text else tidy(cells.plain_text(bare))


def _list(cell: str) -> list[str]:
    return [cells.unescaped(part.strip().replace("\\,", ",")) for part in re.split(r"(?<!\\),", cell) if part.strip()]
