"""What a shop's files have said about a product, and the item that this makes.

An item's price, options and stock each come from several cells and rows, of which a later file may have only some. So
the listing remembers those facts, a file's facts are laid over them, and the item changes where the file has a say.
"""

import json
import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from conversations.catalog.importing.tables import Table
from conversations.catalog.models import Availability
from conversations.catalog.records import ItemRecord, Stock
from conversations.catalog.revising import Content
from conversations.catalog.text import spelling_key

Facts = dict[str, Any]  # what no file has said has no key
Values = dict[str, list[str]]  # by facet

DAY = 86_400
PERIOD = "sale_period"  # a variant's fact: when its sale starts and ends, in Unix seconds
NO_OPTION = "title"  # the option that Shopify gives a product which has none
HIDDEN_EARLIER = "earlier"  # stands for whichever column hid an item whose facts were not remembered
_SAME_FACET = {"colour": "color", "colors": "color", "colours": "color", "sizes": "size"}


@dataclass
class Product:
    facts: Facts = field(default_factory=dict)  # of its own row
    shown: dict[str, bool] = field(default_factory=dict)  # by each column that can hide it
    facets: Values = field(default_factory=dict)
    options: Values = field(default_factory=dict)  # with the values that a variant has if it names none
    variants: list[Facts] = field(default_factory=list)
    hides_sold_out: bool = False

    @classmethod
    def of(cls, content: Content) -> "Product":
        if content.shop_facts:
            return cls(**json.loads(content.shop_facts))
        return cls(shown={HIDDEN_EARLIER: False} if content.availability == Availability.HIDDEN else {})

    def __str__(self) -> str:
        said = {name: value for name, value in vars(self).items() if value}
        return json.dumps(said, ensure_ascii=False, sort_keys=True, separators=(",", ":"))

    def offered(self) -> list[Facts]:
        """The variants that give the item its price and options."""
        in_stock = [variant for variant in self._published() if variant.get("in_stock") is not False]
        return in_stock if in_stock and self.hides_sold_out else self._published()

    def price(self) -> float | None:
        return lowest(map(_price_today, [self.facts, *self.offered()]))

    def cheapest(self) -> Facts:
        return min(self.offered(), key=lambda variant: _price_today(variant) or math.inf)

    def next_price_change(self, after: float) -> float | None:
        return lowest(moment for variant in self.variants for moment in variant.get(PERIOD, ()) if moment > after)

    def stock(self) -> Stock | None:
        in_stock = {variant.get("in_stock") for variant in self._published()}
        return Stock.of(True not in in_stock, self.hides_sold_out) if True in in_stock or in_stock == {False} else None

    def option_values(self) -> Values:
        offered = [variant.get("options", {}) for variant in self.offered()]
        return {
            facet: list(dict.fromkeys(value for options in offered for value in options.get(facet) or values))
            for facet, values in self.options.items()
            if facet != NO_OPTION
        }

    def values(self) -> Values:
        values = dict(self.facets)
        for facet, given in self.option_values().items():
            # A Shopify metafield that an option is linked to also lists the variants that are sold out.
            values[facet] = values.get(facet, []) + given if facet in ("brand", "type", "tag", "category") else given
        return values

    def describe(self, record: ItemRecord, was: "Product", said: Collection[str], facets: Iterable[str]) -> None:
        """Fills in what the file has columns for, and what follows from them. An admin's other edits stand."""
        values, old_values = self.values(), was.values()
        changed = {facet for facet in values | old_values if values.get(facet) != old_values.get(facet)}
        record.values = {facet: values.get(facet, []) for facet in sorted(changed.union(facets))}
        if "price" in said or self.price() != was.price():
            record.numbers["price"] = self.price()
        if "hidden" in said:
            record.hidden = not all(self.shown.values())
        if "stock" in said or self.stock() != was.stock() or not all(was.shown.values()):
            record.stock = self.stock()

    def _published(self) -> list[Facts]:
        return [variant for variant in self.variants if variant.get("published", True)] or [self.facts]


def rows_of(table: Table, columns: dict[str, str], **parsed: pd.Series) -> dict[int, Facts]:
    """Each row's cells by line, under the keys of `columns`. `parsed` columns stand in for their text."""
    series = {
        key: parsed[key].astype(object).where(parsed[key].notna(), None) if key in parsed else table.ids(name)
        for key, name in columns.items()
    }
    rows = zip(table.lines, zip(*series.values(), strict=True), strict=True)
    return {line: dict(zip(series, cells, strict=True)) for line, cells in rows}


def only(row: Facts, *keys: str) -> Facts:
    return {key: row[key] for key in keys if key in row}


def facet_of(option: str) -> str:
    return _SAME_FACET.get(option.lower(), option.lower())


def spelled(values: Iterable[str]) -> set[str]:
    return set(map(spelling_key, values))


def lowest(prices: Iterable[float | None]) -> float | None:
    return min((price for price in prices if price is not None), default=None)


def _price_today(variant: Facts) -> float | None:
    """The sale price, while the sale is on."""
    if period := variant.get(PERIOD):
        return variant.get("sale" if period[0] <= time.time() < period[1] else "price")
    today = time.time() // DAY
    is_on = variant.get("sale") is not None and (variant.get("starts") or 0) <= today <= (variant.get("ends") or today)
    return variant.get("sale" if is_on else "price")
