"""Items' vectors, with what they all have in common taken out."""

import numpy as np

from engine.arrays import Floats, Indices, standardised
from engine.text.texts import TextIndex

SAMPLED_ITEMS = 4096
MOST_COMPARED = 8  # of a person's items, with which every item is compared one by one


class Meanings:
    """Every plot summary sounds like a plot summary, so a bland one is near to everything. An item's meaning is
    therefore the direction in which its vector v leaves the catalogue's mean m: (v − m) / |v − m|.

    The vectors are too many to copy. Since |v| = 1, both v·m and |v − m| follow from one product with them.
    An item that has not been encoded has no meaning, and is neither like nor unlike anything.
    """

    def __init__(self, texts: TextIndex) -> None:
        self.texts = texts
        sample = texts.vectors_of(np.arange(0, texts.item_count, 1 + texts.item_count // SAMPLED_ITEMS))
        self.mean: Floats = sample.sum(axis=0) / max(int(sample.any(axis=1).sum()), 1)
        along = texts.cosines(self.mean)
        self._scales = (along != 0) / np.sqrt(np.maximum(1 - 2 * along + self.mean @ self.mean, np.float32(1e-4)))

    def __bool__(self) -> bool:
        return bool(self.mean.any())

    def of_items(self, items: Indices) -> Floats:
        meanings: Floats = (self.texts.vectors_of(items) - self.mean) * self._scales[items, None]
        return meanings

    def of_text(self, text: str) -> Floats:
        encoder = self.texts.encoder
        return encoder.request_vector(text) if encoder and text else np.zeros_like(self.mean)

    def products(self, vectors: Floats) -> Floats:
        """Vectors × items, in one pass over the items' vectors."""
        products = self.texts.cosines(vectors.astype(np.float32))
        products -= (vectors @ self.mean)[:, None]
        products *= self._scales
        return products

    def likeness(self, vector: Floats) -> Floats:
        """Of every item, in standard deviations and with the long tail pulled in."""
        [products] = self.products(vector[None])
        return np.arcsinh(standardised(products))
