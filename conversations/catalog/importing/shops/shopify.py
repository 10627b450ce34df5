"""Shopify's product and inventory files. A product's first row describes it, and most rows are its variants."""

import re
from collections import defaultdict
from unicodedata import normalize

from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch, listed, skipped_ids
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops.products import Facts, Product, Values, facet_of, only, rows_of, spelled
from conversations.catalog.importing.shops.updating import Update, add_updates, is_published
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Revision

_OPTIONS = ("1", "2", "3")
# Each column's older name, and then its newer ones.
_COLUMNS = {
    "handle": ("Handle", "URL handle"),
    "title": ("Title",),
    "description": ("Body (HTML)", "Description"),
    "brand": ("Vendor",),
    "category": ("Product Category",),
    "type": ("Type",),
    "tag": ("Tags",),
    "published": ("Published", "Published on online store"),
    "status": ("Status",),
    "image": ("Image Src", "Product image URL"),
    "sku": ("Variant SKU", "SKU"),
    "price": ("Variant Price", "Price"),
    "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
    "policy": ("Variant Inventory Policy", "Continue selling when out of stock"),
    "location": ("Location",),
    "quantity": ("Variant Inventory Qty", "Inventory quantity"),
} | {f"{part}{number}": (f"Option{number} {part}",) for number in _OPTIONS for part in ("name", "value")}
_QUANTITIES_AT_A_LOCATION = ("Available", "Available (not editable)", "On hand (current)", "On hand")
_TELLING = ("Variant Price", "Option1 Name", "Option1 Value", "Body (HTML)", "Variant Inventory Qty", "Image Src")
_OF_A_WHOLE_EXPORT = {"title", "description", "brand", "type", "tag", "name1", "value1", "price"}
_SEPARATORS = {"brand": "\0", "type": "\0", "tag": ",", "category": ">"}
_METAFIELD = re.compile(r"(?P<name>.+?) \(product\.metafields\.(?:(?P<standard>shopify)|[^.]+)\..+\)", re.IGNORECASE)


def is_export(table: Table, is_expected: bool) -> bool:
    columns = _columns(table)
    only_its_columns = len(columns) + len(_metafields(table)) == len(table.names)
    return "handle" in columns and bool(table.find(*_TELLING) or (is_expected and only_its_columns))


def read(batch: Batch, table: Table, options: Options, revision: Revision) -> None:
    columns, metafields = _columns(table), _metafields(table)
    # A shop's own metafields may hold anything, such as what it pays, so only Shopify's standard ones are taken.
    standard = {name: facet_of(match["name"]) for name, match in metafields.items() if match["standard"]}
    if others := [match["name"] for name, match in metafields.items() if name not in standard]:
        batch.notes.append(f"Metafields that may not be meant for visitors were left out: {listed(others)}.")
    prices = cells.strict_numbers(table, table.column(columns.get("price")), "price", options)
    rows = rows_of(table, columns | {name: name for name in standard}, price=prices)
    _add_stock(table, rows, columns, options)
    skipped = skipped_ids(table, columns["handle"]) | {rows[line]["handle"] for line in table.bad_rows if line in rows}
    batch.has_rows_for(skipped)
    by_handle: dict[str, dict[int, Facts]] = defaultdict(dict)
    for line, row in rows.items():
        if line not in table.bad_rows:
            by_handle[row["handle"]][line] = row
    updates = []
    for handle, product_rows in by_handle.items():
        product = Product.of(revision.before.get(handle, ABSENT))
        update = _read_product(table, product_rows, product, standard)
        # As in Shopify's own import, a whole export replaces the variants of each product that it describes.
        update.is_whole = bool(
            handle not in skipped
            and (update.record.title or "title" not in columns)
            and (options.hide_missing or columns.keys() >= _OF_A_WHOLE_EXPORT)
            and all(f"value{number}" in columns for number in product.facts["option_names"])
        )
        _read_variants(table, product_rows, update)
        updates.append(update)
    add_updates(batch, table, options, revision, updates)


def _columns(table: Table) -> dict[str, str]:
    return {key: column for key, names in _COLUMNS.items() if (column := table.find(*names))}


def _metafields(table: Table) -> dict[str, re.Match[str]]:
    return {name: match for name in table.names if (match := _METAFIELD.fullmatch(normalize("NFKC", name)))}


def _add_stock(table: Table, rows: dict[int, Facts], columns: dict[str, str], options: Options) -> None:
    """Gives each row `left`, which says by location whether any is left. A product file's location has no name."""
    names = list(table.names)
    if "location" in columns:
        quantities = {table.find(*_QUANTITIES_AT_A_LOCATION): ""}
    elif last := table.find("COO"):
        quantities = {name: name for name in names[names.index(last) + 1 :]}  # a column for each location
    else:
        quantities = {columns.get("quantity"): ""}
    for column, location in quantities.items():
        texts = per_value(table.column(column), lambda cell: "" if cell.lower() == "not stocked" else cell)
        counts = cells.strict_numbers(table, texts, "quantity", options).dropna()
        for line, count in zip(counts.index, counts.tolist(), strict=True):
            rows[line].setdefault("left", {})[rows[line].get("location", location)] = count > 0


def _read_product(table: Table, rows: dict[int, Facts], product: Product, metafields: dict[str, str]) -> Update:
    of_product = ["title", "description", "published", "status", *_SEPARATORS, *metafields]
    # Only the first row has the product's cells. Where the file lacks that row, the other rows' blanks say nothing.
    marks = of_product if "title" in next(iter(rows.values())) else [*of_product, "name1"]
    first = next((line for line, row in rows.items() if any(only(row, *marks).values())), None)
    line, row = (min(rows), {}) if first is None else (first, rows[first])
    record = ItemRecord(rows[line]["handle"], cells.unescaped(row.get("title", "")) or None)
    if "description" in row:
        record.description = cells.plain_text(row["description"])
    if "image" in rows[line] and (row or not only(rows[line], *marks)):
        image = next(filter(None, (row["image"] for row in rows.values())), "")
        record.image = image if image or row else None
    facets: Values = {facet: row[key].split(";") for key, facet in metafields.items() if key in row}
    facets |= {facet: row[facet].split(separator) for facet, separator in _SEPARATORS.items() if facet in row}
    product.facets |= facets
    shown = {"published": is_published(table, line, row["published"])} if "published" in row else {}
    if "status" in row:
        shown["status"] = row["status"].lower() not in ("draft", "archived", "unlisted")
    product.shown |= shown
    old_names = product.facts.get("option_names", {})
    named = next((row for row in rows.values() if row.get("name1")), {})
    names = old_names | {number: facet_of(named[f"name{number}"]) for number in _OPTIONS if f"name{number}" in named}
    product.facts["option_names"] = {number: name for number, name in names.items() if name}
    product.options = {name: [] for name in names.values() if name}
    if old_names and old_names != product.facts["option_names"]:
        product.variants = []
    return Update(line, record, product, {"hidden"} if shown else set(), set(facets), is_whole=False)


def _read_variants(table: Table, rows: dict[int, Facts], update: Update) -> None:
    product, names = update.product, update.product.facts["option_names"]
    alike: dict[str, dict[int, Facts]] = defaultdict(dict)
    # Further images have rows of their own.
    telling = ("sku", "left", "tracker", "policy", *(f"value{number}" for number in _OPTIONS))
    lines = [line for line, row in rows.items() if row.get("price") is not None or any(only(row, *telling).values())]
    for line in lines:
        row = rows[line]
        given = {name: [row[f"value{number}"]] for number, name in names.items() if row.get(f"value{number}")}
        alike[str([given, row.get("sku"), row.get("location")])][line] = row | {"options": given}
    present: list[Facts] = []
    for group in alike.values():
        variants = _variants_like(next(iter(group.values())), product.variants)
        if len(variants) > len(group) and not update.is_whole:
            if any(only(row, "price", "left", "tracker", "policy") for row in group.values()):
                for line in [*group, update.line]:
                    table.reject(line, "the product has several such variants; give all their options, or their SKU")
            continue
        if "location" not in rows[update.line]:
            variants = [variant for variant in variants if not any(variant is other for other in present)]
        for position, row in enumerate(group.values()):
            if position >= len(variants):
                variants.append({})
                product.variants.append(variants[position])
            _lay_over(variants[position], row, update.said)
            present.append(variants[position])
    absent = len(product.variants) - len(set(map(id, present)))
    if present and update.is_whole:
        product.variants, update.dropped = list({id(variant): variant for variant in present}.values()), absent
    elif present:
        update.kept = absent


def _variants_like(row: Facts, variants: list[Facts]) -> list[Facts]:
    """A variant is told by its options or, where those leave it open, by its SKU."""
    found = [
        variant
        for variant in variants
        if all(
            spelled(variant["options"].get(name, values)) == spelled(values) for name, values in row["options"].items()
        )
    ]
    return [variant for variant in found if row.get("sku") and variant.get("sku") == row["sku"]] or found


def _lay_over(variant: Facts, row: Facts, said: set[str]) -> None:
    variant |= only(row, "sku", "price", "tracker", "policy") | {"options": variant.get("options", {}) | row["options"]}
    if "left" in row:
        # A product file gives the total, which replaces what was known of each location, and the other way round.
        elsewhere = {} if "" in row["left"] else variant.get("left", {})
        variant["left"] = {location: left for location, left in elsewhere.items() if location} | row["left"]
        said.add("stock")
    if variant.get("tracker") == "" or variant.get("policy", "").lower() == "continue":
        variant["in_stock"] = True
    else:
        variant["in_stock"] = any(variant["left"].values()) if "left" in variant else None
    if "price" in row:
        said.add("price")
    if row["options"]:
        said.add("options")
