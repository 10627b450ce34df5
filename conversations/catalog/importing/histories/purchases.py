"""Turns reduced orders into plain events, by finding each line's product in the catalogue."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from conversations.catalog import customers
from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.histories.orders import CUSTOMER, LEFT_OUT, PRODUCTS, TIME, UNREADABLE
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops.products import Product
from conversations.catalog.importing.tables import Table
from conversations.catalog.revising import Revision
from conversations.catalog.text import spelling_key, tidy

# WordPress curls the quotation marks of a name, and lengthens its dashes, in some places and not in others.
_AS_TYPED = str.maketrans("‘’′“”″–—×", "'''\"\"\"--x")


class Products:
    """The items by each name that an order may give them. A name that two items share finds neither."""

    def __init__(self, batch: Batch, revision: Revision) -> None:
        self._named: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key, content in batch.contents(revision).items():
            product = Product.of(content)
            self._add("title", content.title, key)
            if not content.shop_facts:
                self._add("sku", key, key)
            for facts in (product.facts, *product.variants):
                self._add("id", facts.get("id"), key)
                self._add("sku", facts.get("sku"), key)
            for options in (variant.get("options", {}) for variant in product.variants):
                self._add("variant", content.title + "-" + _in_any_order(chain(*options.values())), key)

    def find(self, shop_id: str, sku: str, name: str) -> str | None:
        name = tidy(cells.unescaped(name)).translate(_AS_TYPED)
        title, _, options = name.rpartition(" - ")
        variant = title + "-" + _in_any_order(options.replace(", ", " / ").split(" / "))
        # The last is a variant that the shop no longer has.
        names = (("id", shop_id), ("sku", sku), ("variant", variant), ("title", name), ("title", title))
        possible: set[str] = set()
        for kind, text in names:
            items = self._named.get((kind, _name_key(text)), set())
            possible = (possible & items or possible) if possible else items
            if len(possible) == 1:
                return min(possible)
        return None

    def _add(self, kind: str, name: str | None, item: str) -> None:
        if name:
            self._named[kind, _name_key(name)].add(item)


def read(batch: Batch, table: Table, options: Options, revision: Revision) -> None:
    left_out = table.column(LEFT_OUT)
    table.reject_each(left_out[left_out == UNREADABLE], lambda _: "the row can't be cut into the header's columns")
    times = cells.timestamps(table, TIME, options)
    products, known = Products(batch, revision), customers.named_by_email(revision.catalog)
    bought, unknown = [], Counter[str]()
    for line, customer, packed, time in zip(
        table.lines, table.column(CUSTOMER), table.column(PRODUCTS), times, strict=True
    ):
        if line in table.bad_rows or not customers.HASHED.fullmatch(customer):
            continue
        for shop_id, sku, name in json.loads(packed):
            if item := products.find(shop_id, sku, name):
                bought.append((known.get(customer, customer), item, np.nan, "", time))
            else:
                unknown[sku] += 1
    batch.give_ratings(table, bought)
    for reason, count in Counter(left_out[~left_out.isin(["", UNREADABLE])]).items():
        batch.notes.append(f"Rows of orders that were left out as {reason}: {count:,}.")
    if unknown:
        # Not by name, since a line that staff typed in may name a customer.
        skus = listed([sku for sku, _ in unknown.most_common() if sku]) or "none"
        batch.notes.append(f"Lines that fit no product, or several, were left out ({unknown.total():,}). SKUs: {skus}.")


def _name_key(name: str) -> str:
    return spelling_key(name.translate(_AS_TYPED))


def _in_any_order(values: Iterable[str]) -> str:
    return "/".join(sorted(map(_name_key, values)))
