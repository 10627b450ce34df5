"""Counts the stems in any number of texts, in little more memory than the counts take."""

from array import array
from collections import defaultdict
from itertools import count, islice

import numpy as np
from scipy.sparse import csr_array, vstack

from engine.text.words import stems_of, words_affirmed_in

SATURATION, LENGTH_SHARE = 1.2, 0.75  # BM25's k₁ and b
WORDS_AT_A_TIME = 2_000_000
MOST_MENTIONS = 255  # so that a count takes one byte; BM25's weight has long stopped growing by then


class StemCounter:
    def __init__(self) -> None:
        self.stems: dict[str, int] = defaultdict(count().__next__)  # each is numbered when it is first met
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._stem_of_word, self._uses_of_word = array("i"), np.zeros(0, np.int64)
        self._lengths = array("i")
        self._blocks: list[csr_array] = []  # texts × stems
        self._waiting, self._counted_texts = array("i"), 0

    def add(self, text: str) -> None:
        words = words_affirmed_in(text)
        self._waiting.extend(map(self._words.__getitem__, words))
        self._lengths.append(len(words))
        if len(self._waiting) > WORDS_AT_A_TIME:
            self._count_waiting()

    @property
    def mean_length(self) -> float:
        return max(sum(self._lengths), 1) / max(len(self._lengths), 1)

    def weights(self, usual_length: float) -> csr_array:
        """Stems × texts, of BM25's weights. This ends the counting."""
        self._count_waiting()
        for block in self._blocks:
            block.resize(block.shape[0], len(self.stems))
        counts, self._blocks = vstack(self._blocks, format="csr"), []
        counts = counts.T.tocsr()
        norms = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * np.array(self._lengths, np.float32) / usual_length)
        weights = counts.data.astype(np.float32)
        for start in range(0, len(weights), WORDS_AT_A_TIME):
            part = slice(start, start + WORDS_AT_A_TIME)
            weights[part] *= (1 + SATURATION) / (weights[part] + norms[counts.indices[part]])
        return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    def spellings(self) -> list[str]:
        """The commonest word with each stem."""
        words, commonest_first = list(self._words), np.argsort(-self._uses_of_word, kind="stable")
        _, firsts = np.unique(np.array(self._stem_of_word)[commonest_first], return_index=True)
        return [words[word] for word in commonest_first[firsts].tolist()]

    def _count_waiting(self) -> None:
        new_words = list(islice(self._words, len(self._stem_of_word), None))
        self._stem_of_word.extend(map(self.stems.__getitem__, stems_of(new_words)))
        words, lengths = np.array(self._waiting), self._lengths[self._counted_texts :]
        uses = np.bincount(words, minlength=len(self._words))
        uses[: len(self._uses_of_word)] += self._uses_of_word
        starts = np.cumsum([0, *lengths], dtype=np.int32)
        block = csr_array(
            (np.ones(len(words), np.int32), np.array(self._stem_of_word)[words], starts),
            shape=(len(lengths), len(self.stems)),
        )
        block.sum_duplicates()
        block.data = np.minimum(block.data, MOST_MENTIONS).astype(np.uint8)
        self._blocks.append(block.copy())  # a copy leaves behind the room that the duplicates took
        self._uses_of_word, self._waiting, self._counted_texts = uses, array("i"), len(self._lengths)
