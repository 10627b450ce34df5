"""What is kept of items' texts: which stems each has, the keys of its title, and its vector."""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, Mask, entries, padded
from engine.part import Part
from engine.products import products
from engine.text import titles
from engine.text.counting import StemCounter
from engine.text.encoder import Encoder


class ItemText(NamedTuple):
    title: str
    description: str = ""
    values: Sequence[str] = ()  # of its attributes

    def __str__(self) -> str:
        """As the encoder reads it."""
        return ". ".join(filter(None, (self.title, ", ".join(self.values), self.description)))

    @property
    def digest(self) -> int:
        text = "\0".join((self.title, self.description, *self.values))
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


@dataclass(frozen=True, eq=False)
class Texts(Part):
    name = "texts"

    # A large catalogue has too many words for a file's header, so they are kept as lines of UTF-8.
    stem_lines: NDArray[np.uint8]
    spelling_lines: NDArray[np.uint8]
    mentions: csr_array  # stems × items, of BM25's weight for how often the item's title and description have it
    usual_length: float  # in words; BM25 discounts the mentions in longer texts
    title_keys: Indices  # sorted
    title_items: Indices  # the item of each key
    years: Indices  # from each item's title, or 0
    digests: Indices  # of each item's text
    vectors: Floats  # items × dimensions; there are no dimensions without an encoder
    encoder: str  # its checksum

    @classmethod
    def of(
        cls, texts: Iterable[ItemText], vectors: Floats | None = None, encoder: str = "", usual_length: float = 0
    ) -> Self:
        """Reads the texts once, and keeps none of them. Given another's `usual_length`, it scores on that scale."""
        counter, keys, key_items, years, digests = StemCounter(), array("q"), array("i"), array("i"), array("q")
        for item, text in enumerate(texts):
            counter.add(f"{text.title} {text.description}")
            for key in titles.keys_of(text.title):
                keys.append(key)
                key_items.append(item)
            years.append(titles.year_of(text.title))
            digests.append(text.digest)
        usual_length, order = usual_length or counter.mean_length, np.argsort(keys, kind="stable")
        mentions = counter.weights(usual_length)
        return cls(
            _as_lines(counter.stems),
            _as_lines(counter.spellings()),
            mentions,
            usual_length,
            np.array(keys)[order],
            np.array(key_items)[order],
            np.array(years),
            np.array(digests),
            np.empty((len(years), 0), np.float32) if vectors is None else vectors,
            encoder,
        )

    @classmethod
    def absent(cls) -> Self:
        return cls.of([])

    @cached_property
    def stems(self) -> list[str]:
        return self.stem_lines.tobytes().decode().split("\n")[:-1]

    @cached_property
    def spellings(self) -> list[str]:
        """The commonest word with each stem."""
        return self.spelling_lines.tobytes().decode().split("\n")[:-1]

    @cached_property
    def stem_rows(self) -> dict[str, int]:
        return {stem: row for row, stem in enumerate(self.stems)}

    def keyword_scores(self, weights: dict[str, float]) -> Floats:
        known = {self.stem_rows[stem]: weight for stem, weight in weights.items() if stem in self.stem_rows}
        scores: Floats = np.array(list(known.values()), np.float32) @ self.mentions[list(known)]
        return scores

    def count_with(self, stem: str) -> int:
        return len(entries(self.mentions, self.stem_rows[stem])) if stem in self.stem_rows else 0

    def titled(self, key: int) -> Indices:
        return self.title_items[np.searchsorted(self.title_keys, key) : np.searchsorted(self.title_keys, key, "right")]


def _as_lines(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)


@dataclass(frozen=True, eq=False)
class TextIndex:
    """A model's texts, with those of the items that have been added or changed since in their place."""

    item_count: int = 0
    trained: Texts = field(default_factory=Texts.absent)
    changed: Texts = field(default_factory=Texts.absent)
    changed_items: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    encoder: Encoder | None = None  # the one that made the vectors
    # An item whose text has changed keeps its trained vector until it has a new one here.
    new_vectors: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    encoded_items: Indices = field(default_factory=lambda: np.empty(0, np.int64))  # theirs, sorted

    @classmethod
    def of(cls, texts: Sequence[ItemText], encoder: Encoder | None = None) -> Self:
        vectors = encoder.vectors(map(str, texts)) if encoder else None
        return cls(len(texts), Texts.of(texts, vectors, encoder.checksum if encoder else ""), encoder=encoder)

    def cosines(self, vectors: Floats) -> Floats:
        """Of every item's vector with this one, or with each row. It is 0 for an item that has not been encoded."""
        if not self.encoder:
            return np.zeros((*vectors.shape[:-1], self.item_count), np.float32)
        cosines = products(vectors, self.trained.vectors, self.item_count)
        if self.new_vectors.size:
            cosines[..., self.encoded_items] = products(vectors, self.new_vectors, len(self.encoded_items))
        return cosines

    def vectors_of(self, items: Indices) -> Floats:
        """Zeros for an item that has not been encoded."""
        vectors = np.zeros((len(items), self.encoder.dimensions if self.encoder else 0), np.float32)
        if self.encoder and self.trained.vectors.size:
            trained = items < len(self.trained.vectors)
            vectors[trained] = self.trained.vectors[items[trained]]
        if self.encoder and self.new_vectors.size:
            new = np.isin(items, self.encoded_items)
            vectors[new] = self.new_vectors[np.searchsorted(self.encoded_items, items[new])]
        return vectors

    def keyword_scores(self, stems: Iterable[str]) -> Floats:
        """BM25."""
        counts = {stem: self.count_with(stem) for stem in stems}
        weights = {stem: np.log1p((max(self.item_count - n, 0) + 0.5) / (n + 0.5)) for stem, n in counts.items()}
        return self._of_all_items(lambda texts: texts.keyword_scores(weights))

    def mentioning(self, stems: Iterable[str]) -> Mask:
        """The items whose title or description has any of the stems."""
        return self.keyword_scores(stems) > 0

    def count_with(self, stem: str) -> int:
        """Roughly how many items have it."""
        return self.trained.count_with(stem) + self.changed.count_with(stem)

    def titled(self, key: int) -> Indices:
        trained = self.trained.titled(key)
        kept = trained[self._places_among_changed[trained] < 0]
        return np.concatenate([kept, self.changed_items[self.changed.titled(key)]])

    @cached_property
    def years(self) -> Indices:
        return self._of_all_items(lambda texts: texts.years)

    @cached_property
    def lengths(self) -> Indices:
        """How many different stems each item has."""

        def count(texts: Texts) -> NDArray[Any]:
            pieces = np.array_split(texts.mentions.indices, 8)  # since counting copies what it counts
            return np.asarray(sum(np.bincount(piece, minlength=len(texts.years)) for piece in pieces))

        return self._of_all_items(count)

    @cached_property
    def _places_among_changed(self) -> Indices:
        places = np.full(self.item_count, -1, np.int32)
        places[self.changed_items] = np.arange(len(self.changed_items))
        return places

    def _of_all_items(self, measure: Callable[[Texts], NDArray[Any]]) -> NDArray[Any]:
        values = padded(measure(self.trained), self.item_count)
        if len(self.changed_items):
            values = values.copy()
            values[self.changed_items] = measure(self.changed)
        return values
