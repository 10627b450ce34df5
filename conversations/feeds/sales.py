"""Starts and ends sales on their dates, from what the listings remember. It needs no new file."""

import time
from contextlib import suppress
from typing import Any

from django.db import transaction

from conversations.catalog.models import Catalog, Facet, Listing
from conversations.catalog.tasks import IMPORT
from conversations.common.errors import ConflictError
from conversations.feeds.models import PriceChange
from conversations.jobs.models import Job


def after_import(job: Job, **_: Any) -> None:
    if job.kind != IMPORT.name:
        return
    job.refresh_from_db(fields=["details"])
    if at := job.details["prices_change_at"]:
        change, _created = PriceChange.objects.get_or_create(catalog_id=job.arguments["catalog"], defaults={"at": at})
        PriceChange.objects.filter(pk=change.pk, at__gt=at).update(at=at)


def reprice_due() -> None:
    for change in PriceChange.objects.filter(at__lte=time.time()):
        # While an import runs, the change stays due.
        with suppress(ConflictError, Catalog.DoesNotExist), transaction.atomic():
            _reprice(Catalog.objects.select_for_update(no_key=True).get(pk=change.catalog_id), change)


def _reprice(catalog: Catalog, change: PriceChange) -> None:
    # Web processes start faster without the importer.
    from conversations.catalog import editing
    from conversations.catalog.importing.shops.products import PERIOD, Product
    from conversations.catalog.records import ItemRecord
    from conversations.catalog.revising import Content

    now, records, later = time.time(), [], []
    dated = Listing.objects.current(catalog).filter(shop_facts__contains=f'"{PERIOD}"')
    for key, facts in dated.values_list("item__external_id", "shop_facts").iterator():
        product = Product.of(Content(shop_facts=facts))
        if (moment := product.next_price_change(change.at - 1)) and moment <= now:
            records.append(ItemRecord(key, numbers={"price": product.price()}))
        if moment := product.next_price_change(now):
            later.append(moment)
    is_deleted = Facet.objects.filter(catalog=catalog, name="price", deleted=True).exists()
    editing.upsert_items(catalog, [] if is_deleted else records)
    row = PriceChange.objects.filter(pk=change.pk)
    if later:
        row.update(at=min(later))
    else:
        row.delete()
