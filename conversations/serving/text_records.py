"""Keeps the texts and vectors that lay over a model version while a turn was planned.

There may be many, and an edit changes few of them. So they are cut into pieces, each of which is stored once.
"""

import hashlib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct, msgpack

from conversations.common.bulk import chunks
from conversations.serving.models import TextPiece
from conversations.text import encoders
from conversations.text.vectors import STORED_AS
from conversations.training.texts import NewVectors, NewWords, Overlay
from engine.arrays import Indices
from engine.text.texts import ItemText

# A piece begins at each row that is a multiple of this, so a new row changes one piece and shifts no other.
USUAL_ROWS = 64

Layer = NewWords | NewVectors


class GoneError(Exception):
    pass


class _Piece(Struct):
    rows: list[int]
    texts: list[ItemText] = []
    vectors: bytes = b""
    encoder: str = ""


_keys: WeakKeyDictionary[Layer, list[str]] = WeakKeyDictionary()  # a layer lasts for many revisions


def keys_of(overlay: Overlay) -> list[str]:
    return [key for layer in (overlay.words, overlay.vectors) for key in _keys_of(layer, overlay.version.pk)]


def keep(overlay: Overlay) -> int:
    """Stores the pieces that are new, and returns their size."""
    version, size = overlay.version, 0
    stored = set(TextPiece.objects.filter(version=version).values_list("key", flat=True))
    for layer in (overlay.words, overlay.vectors):
        keyed = zip(_keys_of(layer, version.pk), _spans(layer), strict=True)
        for chunk in chunks(((key, span) for key, span in keyed if key not in stored), 100):
            contents = {key: zlib.compress(_packed(layer, span), level=1) for key, span in chunk}
            pieces = [TextPiece(key=key, version=version, content=content) for key, content in contents.items()]
            TextPiece.objects.bulk_create(pieces, ignore_conflicts=True)
            size += sum(map(len, contents.values()))
    return size


def restored(keys: list[str], now: Overlay) -> Overlay:
    pieces = [msgpack.decode(zlib.decompress(content), type=_Piece) for content in _contents(keys)]
    texts = {row: text for piece in pieces if piece.texts for row, text in zip(piece.rows, piece.texts, strict=True)}
    vectors = NewVectors()
    if encoded := [piece for piece in pieces if piece.encoder]:
        if not (encoder := encoders.load(encoded[0].encoder)):
            raise GoneError
        rows = np.array([row for piece in encoded for row in piece.rows], np.int64)
        values = np.frombuffer(b"".join(piece.vectors for piece in encoded), STORED_AS)
        vectors = NewVectors(encoder, rows, values.reshape(len(rows), encoder.dimensions))
    return replace(now, words=NewWords(now.words.trained, texts), vectors=vectors)


def _contents(keys: list[str]) -> Iterator[bytes | memoryview]:
    for chunk in chunks(keys):
        found = dict(TextPiece.objects.filter(key__in=chunk).values_list("key", "content"))
        if len(found) < len(chunk):
            raise GoneError
        yield from map(found.__getitem__, chunk)


def _keys_of(layer: Layer, version: int) -> list[str]:
    if layer not in _keys:
        _keys[layer] = [f"{version}-{hashlib.sha256(_packed(layer, span)).hexdigest()[:16]}" for span in _spans(layer)]
    return _keys[layer]


def _spans(layer: Layer) -> list[Indices]:
    """The places, among the layer's rows, that each piece holds. An encoder with no new vectors gets an empty one."""
    if not (layer.by_row if isinstance(layer, NewWords) else layer.encoder):
        return []
    return np.split(np.arange(len(layer.rows)), 1 + np.flatnonzero(layer.rows[1:] % USUAL_ROWS == 0))


def _packed(layer: Layer, span: Indices) -> bytes:
    piece = _Piece(layer.rows[span].tolist())
    if isinstance(layer, NewWords):
        piece.texts = [layer.by_row[row] for row in piece.rows]
    elif layer.encoder:
        piece.vectors, piece.encoder = layer.vectors[span].astype(STORED_AS).tobytes(), layer.encoder.checksum
    return msgpack.encode(piece)
