"""Shopify's and WooCommerce's product exports, with each product's variants merged into one item."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops import shopify, woo_columns, woocommerce
from conversations.catalog.importing.tables import Table
from conversations.catalog.models import ShopFormat
from conversations.catalog.revising import Revision


class Shop(NamedTuple):
    name: str
    reader: Callable[[Batch, Table, Options, Revision], None]

    def read(self, batch: Batch, table: Table, options: Options) -> None:
        batch.catalog_fields["shop_format"] = self.name
        batch.readers.append(partial(self.reader, batch, table, options))


def recognise(table: Table, last_format: str = "") -> Shop | None:
    """Columns such as "ID, Tags" could be anyone's, so they are a shop's only if the catalogue came from that shop."""
    if shopify.is_export(table, last_format == ShopFormat.SHOPIFY):
        return Shop(ShopFormat.SHOPIFY.value, shopify.read)
    if woo_columns.is_export(table, last_format == ShopFormat.WOOCOMMERCE):
        return Shop(ShopFormat.WOOCOMMERCE.value, woocommerce.read)
    return None
