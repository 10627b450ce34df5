"""Makes the vectors of items whose text has changed, and reads them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from django.db import transaction

from conversations.catalog.models import Catalog, Listing
from conversations.common.bulk import chunks, insert, taking_turns
from conversations.common.commands import alone
from conversations.jobs.attempt import Watcher
from conversations.text import encoders
from conversations.text.models import Encoded, ItemVector
from conversations.text.reading import NO_TEXT, texts_of
from engine.arrays import Floats
from engine.text.encoder import Encoder

AT_A_TIME = 200
STORED_AS = "<f4"


def encode_missing(catalog: Catalog, report: Watcher = lambda share, note: None) -> Encoder | None:
    """Returns the encoder, if the site has or can get one. What an interrupted call has made is kept."""
    if not encoders.is_wanted():
        return None
    report(0, "Getting the text model")
    if encoder := encoders.provide():
        with _sole_writer(catalog, report):
            _encode(Catalog.objects.get(pk=catalog.pk), encoder, report)
    return encoder


def is_encoded(catalog: Catalog, checksum: str) -> bool:
    done = Encoded.objects.filter(catalog=catalog, encoder=checksum, generation__gte=catalog.current_generation())
    return done.exists()


def vectors_of(item_ids: Sequence[int], encoder: Encoder) -> Floats:
    """Zeros for an item that has none."""
    vectors = np.zeros((len(item_ids), encoder.dimensions), np.float32)
    for chunk in chunks(enumerate(item_ids)):
        rows = {item: row for row, item in chunk}
        for item, vector in ItemVector.objects.filter(item__in=rows, encoder=encoder.checksum).values_list(
            "item_id", "vector"
        ):
            vectors[rows[item]] = np.frombuffer(vector, STORED_AS)
    return vectors


@contextmanager
def _sole_writer(catalog: Catalog, report: Watcher) -> Iterator[None]:
    """After an upload, a training and an encoding job both ask for the same vectors."""
    while True:
        with alone(f"encoding-{catalog.pk}", wait=False) as has_turn:
            if has_turn:
                yield
                return
        report(0, "Waiting for the items’ texts to be encoded")
        time.sleep(0.2)


def _encode(catalog: Catalog, encoder: Encoder, report: Watcher) -> None:
    done = Encoded.objects.filter(catalog=catalog).first()
    if done and done.encoder != encoder.checksum:
        done.delete()  # first, since its vectors are about to be replaced
        done = None
    seen = done.generation if done else -1
    listings = Listing.objects.newest(catalog).filter(since__gt=seen)
    item_ids = list(listings.order_by("item_id").values_list("item_id", flat=True))
    for number, items in enumerate(chunks(item_ids, AT_A_TIME)):
        report(number * AT_A_TIME / len(item_ids), f"Encoding the texts of {len(item_ids):,} items")
        _encode_changed(catalog, encoder, items)
    with transaction.atomic():
        fields = {"encoder": encoder.checksum, "generation": catalog.generation}
        if ItemVector.objects.filter(catalog=catalog, encoder=encoder.checksum, since__gt=seen).exists():
            catalog.change()  # has running models take them up
        Encoded.objects.update_or_create(fields, catalog=catalog)


def _encode_changed(catalog: Catalog, encoder: Encoder, items: list[int]) -> None:
    stored = dict(ItemVector.objects.filter(item__in=items, encoder=encoder.checksum).values_list("item_id", "digest"))
    texts = zip(items, texts_of(catalog, items), strict=True)
    if not (stale := {item: text for item, text in texts if text.digest != stored.get(item)}):
        return
    listed = {item: text for item, text in stale.items() if text is not NO_TEXT}
    vectors = encoder.vectors(map(str, listed.values())).astype(STORED_AS)
    rows = (
        (catalog.pk, catalog.generation, item, encoder.checksum, text.digest, vector.tobytes())
        for (item, text), vector in zip(listed.items(), vectors, strict=True)
    )
    with taking_turns(transaction.atomic):
        ItemVector.objects.filter(item__in=stale).delete()
        insert(ItemVector, ("catalog_id", "since", "item_id", "encoder", "digest", "vector"), rows)
