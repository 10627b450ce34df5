"""Reduces a shop's order export to who bought what and when. No other cell of it gets past this module."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from conversations.catalog import customers
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.text import name_key

LINE, CUSTOMER, TIME, PRODUCTS, LEFT_OUT = REDUCED = ("Line", "Customer hash", "Ordered at", "Products", "Left out")
UNREADABLE, UNDONE, NAMELESS = "unreadable", "cancelled, refunded or unpaid", "without an email"

# Shopify's name comes first. WooCommerce has no order export of its own, so the rest are its usual extensions'.
_OF_AN_ORDER = {
    "order": ("Name", "Order number", "Order id"),
    "email": ("Email", "Email (Billing)", "Billing email", "Billing email address", "Customer email"),
    "time": ("Created at", "Order date", "Date"),
    "status": ("Financial Status", "Order status", "Status"),
    "cancelled": ("Cancelled at",),
}
_OF_A_LINE = {
    "name": ("Lineitem name", "Item name", "Product name"),
    "sku": ("Lineitem sku", "Item sku", "SKU"),
    "productid": ("Item product id", "Product id"),
    "quantity": ("Lineitem quantity", "Quantity (- Refund)", "Item quantity", "Quantity"),
    "refundedqty": ("Item refunded qty",),
    "fulfilment": ("Lineitem fulfillment status",),
}
_PACKED = re.compile(r"lineitems|lineitem\d+")
_NUMBERED = re.compile(r"productitem(\d+)(name|id|sku|quantity)")
_UNDONE = re.compile(r"(wc-?)?(cancell?ed|refunded|voided|expired|failed|trash|(checkout-)?draft|pending payment)")
HEADER_NAMES = {
    name_key(name)
    for name in (CUSTOMER, TIME, "Lineitem name", "Lineitem sku", "Order date", *_OF_AN_ORDER["email"][1:])
}

Line = dict[str, str]


def is_export(table: Table) -> bool:
    if tuple(table.names) == REDUCED or table.find("Lineitem name", "Lineitem sku"):
        return True
    has_products = table.find(*_OF_A_LINE["name"], *_OF_A_LINE["sku"]) or _columns_of_lines(table)
    is_of_orders = table.find("Order number", "Order id") and table.find(*_OF_AN_ORDER["email"])
    return bool(has_products and is_of_orders)


def reduced(table: Table) -> Table:
    """It has the columns in REDUCED, and a row for each row of the export. A product is its id, SKU and name."""
    if tuple(table.names) == REDUCED and table.column(LINE).str.fullmatch(r"\d{1,9}").all():
        numbered = {int(cells[0]): cells for cells in map(table.row, reversed(table.lines))}
        return Table(table.name).fill(REDUCED, sorted(numbered.items()))
    orders = _orders(table)
    status = per_value(orders["status"], str.lower)
    is_undone = (orders["cancelled"] != "") | per_value(status, lambda text: bool(_UNDONE.fullmatch(text)))
    if not table.find("Financial Status"):
        is_undone |= status.isin(["pending", "wc-pending"])  # in Shopify, that is a sale on invoice
    rows = {line: ["", "", "[]", UNREADABLE] for line in table.bad_rows}
    columns = (per_value(orders["email"], customers.hashed), orders["time"], status, is_undone, _lines(table))
    for line, customer, time, state, undone, lines in zip(table.lines, *columns, strict=True):
        kept = [[one.get(part, "") for part in ("productid", "sku", "name")] for one in lines if _is_kept(one, state)]
        left_out = UNDONE if undone or (lines and not kept) else "" if customer else NAMELESS
        rows[line] = ["", "", "[]", left_out] if left_out else [customer, time, json.dumps(kept), ""]
    return Table(table.name).fill(REDUCED, ((line, [str(line), *rows[line]]) for line in sorted(rows)))


def _orders(table: Table) -> pd.DataFrame:
    """Only an order's first row has its status, so the others take it from there."""
    orders = pd.DataFrame({key: table.column(table.find(*names)) for key, names in _OF_AN_ORDER.items()})
    if table.find("Order number", "Order id"):
        orders["order"] = table.column(table.find("Order number", "Order id"))
    filled = orders.where(orders != "").groupby("order", dropna=False).transform("first").where(orders["order"] != "")
    return orders.drop(columns="order").where(orders != "", filled).fillna("").astype(object)


def _columns_of_lines(table: Table) -> list[str]:
    """For exports with one row an order. Some give each line both ways."""
    numbered, packed = ([c for c in table.names if kind.fullmatch(name_key(c))] for kind in (_NUMBERED, _PACKED))
    return numbered or packed


def _lines(table: Table) -> Iterator[list[Line]]:
    several = _columns_of_lines(table)
    columns = several or [table.find(*names) or "" for names in _OF_A_LINE.values()]
    numbered = [match for name in several if (match := _NUMBERED.fullmatch(name_key(name)))]
    for cells in zip(*map(table.ids, columns), strict=True):
        if numbered:
            by_number: dict[str, Line] = {}
            for match, cell in zip(numbered, cells, strict=True):
                by_number.setdefault(match[1], {})["productid" if match[2] == "id" else match[2]] = cell
            lines = list(by_number.values())
        elif several:
            lines = [line for cell in cells for line in _unpacked(cell)]
        else:
            lines = [dict(zip(_OF_A_LINE, cells, strict=True))]
        yield [line for line in lines if any(map(line.get, ("productid", "sku", "name")))]


def _unpacked(cell: str) -> list[Line]:
    """From JSON, or from "name:Mug|sku:M-1;name:Bowl|sku:B-1"."""
    lines: list[dict[str, Any]] = [
        dict(pair.split(":", 1) for pair in line.split("|") if ":" in pair)
        for line in re.split(r";(?=id:|name:)", cell)
    ]
    with suppress(ValueError, TypeError, RecursionError):
        lines = list(map(dict, json.loads(cell)))
    return [
        {name_key(str(key)): str(value).strip() for key, value in line.items() if value is not None} for line in lines
    ]


def _is_kept(line: Line, status: str) -> bool:
    """Shopify doesn't say which line a part refund was for, but one that was never sent is the likeliest."""
    sent = line.get("fulfilment", "").lower()
    if sent == "restocked" or (status == "partially_refunded" and sent not in ("", "fulfilled")):
        return False
    return _number(line.get("quantity", ""), 1) > abs(_number(line.get("refundedqty", ""), 0))


def _number(text: str, otherwise: float) -> float:
    try:
        return float(text)
    except ValueError:
        return otherwise
