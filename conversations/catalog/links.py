"""Links to a shop's products, which follow from its address."""

import re
from urllib.parse import quote, urlsplit

from conversations.catalog.models import ShopFormat
from conversations.catalog.revising import Revision

_PAGES = {ShopFormat.SHOPIFY: "/products/", ShopFormat.WOOCOMMERCE: "/?p="}
# People paste the address of any page. A Shopify shop is at its host's root, or in a folder for a language and country.
# WordPress may be in any folder, which ends where one of its own pages begins.
_ROOTS = {
    ShopFormat.SHOPIFY: re.compile(r"(/[a-z]{2}(-[a-zA-Z]{2})?(?=/|$))?"),
    ShopFormat.WOOCOMMERCE: re.compile(r"(/(?!(product(-category|-tag)?|wp-admin|cart|checkout|\w+\.php)(/|$))[^/]+)*"),
}


def product_link(shop: str, address: str, external_id: str) -> str:
    parts = urlsplit(address)
    root = _ROOTS[ShopFormat(shop)].match(parts.path)
    return f"{parts.scheme}://{parts.netloc}{root[0] if root else ''}{_PAGES[ShopFormat(shop)]}{quote(external_id)}"


def relink(revision: Revision, address: str) -> None:
    """Moves the links that were made from the catalogue's address to a new one. Other links stay."""
    catalog = revision.catalog
    for key, content in revision.after.items():
        for shop, page in _PAGES.items():
            made = (product_link(shop, catalog.shop_url, key), catalog.shop_url.rstrip("/") + page + quote(key))
            has_page = (
                content.shop_facts and shop == catalog.shop_format and (shop == ShopFormat.SHOPIFY or key.isdigit())
            )
            if content.url in made if content.url else has_page:
                revision.after[key] = content._replace(url=product_link(shop, address, key) if address else "")
