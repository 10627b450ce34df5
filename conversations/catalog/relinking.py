"""Changing a shop's address, together with the links that were made from it."""

import re
from urllib.parse import urlsplit

from django.db import transaction

from conversations.catalog import editing
from conversations.catalog.models import Catalog, Listing
from conversations.catalog.records import ItemRecord

_PRODUCT_PAGE = re.compile(r"/products/(?P<handle>[^/?#]+)$|/\?p=(?P<number>[^&#]+)$")  # of Shopify and WooCommerce


def move_shop(catalog: Catalog, address: str) -> None:
    """Links to anything but the old shop's product pages stay as they are."""
    if address == catalog.shop_url:
        return
    old_host = urlsplit(catalog.shop_url).netloc
    records = [
        ItemRecord(item, url=address.rstrip("/") + page[0])
        for item, link in Listing.objects.current(catalog).values_list("item__external_id", "url")
        if (page := _PRODUCT_PAGE.search(link)) and link.split("/")[2] == old_host
    ]
    with transaction.atomic():
        editing.upsert_items(catalog, records)
        catalog.change(shop_url=address)
