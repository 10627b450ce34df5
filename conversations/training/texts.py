"""Builds the engine's text index: whole for training, or as changes to a trained one for serving."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from django.db.models import Max, QuerySet
from safetensors import SafetensorError

from conversations.catalog.models import Catalog, Listing
from conversations.common.commands import alone
from conversations.common.files import local_path, reading_storage
from conversations.text import encoders
from conversations.text.models import ItemVector
from conversations.text.reading import all_texts, texts_of
from conversations.text.vectors import vectors_of
from conversations.training import files
from conversations.training.id_index import IdIndex
from conversations.training.models import ModelVersion
from engine.arrays import Floats, Indices
from engine.graph import Graph
from engine.text.encoder import Encoder
from engine.text.texts import ItemText, TextIndex, Texts

# Each web process has its own copy of the vectors that were made since a training. More of them wait for the next.
MOST_NEW_VECTORS = 20_000


def whole(catalog: Catalog, id_index: IdIndex, encoder: Encoder | None) -> TextIndex:
    item_ids = id_index.item_ids.tolist()
    texts = Texts.of(all_texts(catalog, item_ids))
    if encoder:
        texts = replace(texts, vectors=vectors_of(item_ids, encoder), encoder=encoder.checksum)
    return TextIndex(len(item_ids), texts, encoder=encoder)


def is_outgrown(version: ModelVersion, checksum: str) -> bool:
    """Whether that encoder has made vectors which the version can't take up."""
    if version.encoder and version.encoder != checksum:
        return True
    return _made_since(version, checksum)[MOST_NEW_VECTORS:].exists()


def _made_since(version: ModelVersion, checksum: str) -> QuerySet[ItemVector]:
    generation = version.generation if version.encoder else -1
    return ItemVector.objects.filter(catalog=version.catalog_id, encoder=checksum, since__gt=generation)


@dataclass(frozen=True, eq=False)
class NewWords:
    """The texts that differ from a model version's."""

    trained: Texts
    by_row: dict[int, ItemText] = field(default_factory=dict)

    def with_listings_since(self, generation: int, catalog: Catalog, id_index: IdIndex) -> "NewWords":
        """Itself, if no text has changed, as when only prices have."""
        listings = Listing.objects.newest(catalog).filter(since__gt=generation)
        rows, by_row = id_index.items.known_rows(list(listings.values_list("item_id", flat=True))), dict(self.by_row)
        for row, text in zip(rows.tolist(), texts_of(catalog, id_index.item_ids[rows].tolist()), strict=True):
            by_row.pop(row, None)
            if row >= len(self.trained.digests) or text.digest != self.trained.digests[row]:
                by_row[row] = text
        return self if by_row == self.by_row else NewWords(self.trained, by_row)

    @cached_property
    def rows(self) -> Indices:
        return np.array(sorted(self.by_row), np.int64)

    @cached_property
    def texts(self) -> Texts:
        return Texts.of(map(self.by_row.__getitem__, self.rows.tolist()), usual_length=self.trained.usual_length)


@dataclass(frozen=True, eq=False)
class NewVectors:
    """Those made since a model version was trained, or all if it was trained without an encoder."""

    encoder: Encoder | None = None
    rows: Indices = field(default_factory=lambda: np.empty(0, np.int64))  # sorted
    vectors: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    last_id: int | None = None  # of the catalogue's vectors, when these were read

    def updated(self, version: ModelVersion, id_index: IdIndex) -> "NewVectors":
        """Itself, if there are no others. A version keeps to the encoder that it was trained with."""
        if not (encoder := encoders.load(version.encoder or encoders.chosen().checksum)):
            return NewVectors()
        last_id = ItemVector.objects.filter(catalog=version.catalog_id).aggregate(last=Max("pk"))["last"]
        if (encoder, last_id) == (self.encoder, self.last_id):
            return self
        new = _made_since(version, encoder.checksum)
        if new[MOST_NEW_VECTORS:].exists():
            return NewVectors(encoder if version.encoder else None, last_id=last_id)
        rows = id_index.items.rows(list(new.values_list("item_id", flat=True)))
        known = np.sort(rows[rows >= 0])
        vectors = vectors_of(id_index.item_ids[known].tolist(), encoder)
        # Items that were added after the index was read are picked up at the next revision.
        return NewVectors(encoder, known, vectors, last_id if len(known) == len(rows) else None)


@dataclass(frozen=True, eq=False)
class Overlay:
    """What has changed in items' texts since a model version was trained, up to a generation of the catalogue."""

    version: ModelVersion
    generation: int
    words: NewWords
    vectors: NewVectors

    @classmethod
    def empty(cls, version: ModelVersion, id_index: IdIndex) -> "Overlay":
        has_texts = files.file_name(Texts) in version.checksums
        trained = files.load(version, Texts) if has_texts else _made_later(version, id_index)
        return cls(version, version.generation, NewWords(trained), NewVectors())

    def updated(self, catalog: Catalog, id_index: IdIndex) -> "Overlay":
        words = self.words.with_listings_since(self.generation, catalog, id_index)
        vectors = self.vectors.updated(self.version, id_index)
        return Overlay(self.version, catalog.generation, words, vectors)

    def laid_over(self, graph: Graph) -> Graph:
        words, new = self.words, self.vectors
        index = TextIndex(graph.item_count, words.trained, words.texts, words.rows, new.encoder, new.vectors, new.rows)
        return replace(graph, texts=index)


def _made_later(version: ModelVersion, id_index: IdIndex) -> Texts:
    """For a version that was trained before there were texts. The first process to need them stores them for all.

    They may be of later listings than the version's, but those are compared with them like any other change.
    """
    name = f"{version.folder}/{files.file_name(Texts)}"
    with alone("texts"), reading_storage():
        try:
            return Texts.load(local_path(name))
        except (FileNotFoundError, SafetensorError):
            files.save(version.folder, [whole(version.catalog, id_index, None).trained])
            return Texts.load(local_path(name))
