"""Builds the engine's text index: whole for training, or as changes to a trained one for serving."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from conversations.catalog.models import Catalog, Listing
from conversations.text.reading import texts_of
from conversations.training.id_index import IdIndex
from engine.text.texts import ItemText, TextIndex, Texts


def whole(catalog: Catalog, id_index: IdIndex) -> TextIndex:
    item_ids = id_index.item_ids.tolist()
    return TextIndex(len(item_ids), Texts.of(texts_of(catalog, item_ids)))


@dataclass(frozen=True)
class Overlay:
    """The texts that differ from a model version's, as of one generation of the catalogue."""

    trained: Texts
    generation: int
    changes: dict[int, ItemText] = field(default_factory=dict)  # by row

    def updated(self, catalog: Catalog, id_index: IdIndex) -> "Overlay":
        listings = Listing.objects.newest(catalog).filter(since__gt=self.generation)
        rows = id_index.items.known_rows(list(listings.values_list("item_id", flat=True)))
        changes = dict(self.changes)
        for row, text in zip(rows.tolist(), texts_of(catalog, id_index.item_ids[rows].tolist()), strict=True):
            changes.pop(row, None)
            if row >= len(self.trained.digests) or text.digest != self.trained.digests[row]:
                changes[row] = text
        return Overlay(self.trained, catalog.generation, changes)

    def index(self, item_count: int) -> TextIndex:
        return TextIndex(item_count, self.trained, self._changed, np.array(sorted(self.changes), np.int64))

    @cached_property
    def _changed(self) -> Texts:
        return Texts.of(map(self.changes.__getitem__, sorted(self.changes)), usual_length=self.trained.usual_length)
