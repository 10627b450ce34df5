"""Which attributes a few words name. A wrong attribute is worse than none, since the words still count as meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from engine.arrays import Floats, row_numbers
from engine.graph import Graph
from engine.language.request import is_word, tokens_in
from engine.language.vocabulary import FACET_WORDS, FILLER, SYNONYMS, THINGS, listed
from engine.text.words import stems_of, words_in

LONGEST_NAME, LONGEST_PART = 8, 3  # in words
SHORT_LIST = 30  # the most values of a facet whose every value is worth naming
COMMON_SHARE = 0.003  # of the items
NEAR = 0.72  # the cosine from which a word stands for a name
FEW_USES, USES_CHECKED = 5, 1000  # items whose text has a word
NAMES_ENCODED = 200
INDEXES_KEPT = 4
_ENDINGS = ("n", "an", "ian", "nian", "vian", "ese")  # as in "Kenyan" and "Taiwanese"
# In a longer name these mean something else than they do alone.
_VAGUE = listed("""
    time times player players people person point points turn order end set hand line big small new old high low full
    real long short light heavy hard easy quick fast core dual life world day night group table board home work end
    single multiple different move lose win plus pro free non sweet body mind series edition value choice card
    cards bean beans roast roasts roasted roaster roasters region graphics grid grids two three four five
""")

Rows = dict[str, set[int]]


def key_of(words: Sequence[str]) -> str:
    """Spaces and endings don't count. A short stem is too little to go by, as "animal" and "animation" share one."""
    joined = "".join(words)
    [stem] = stems_of([joined])
    return stem if len(stem) > 4 or joined == f"{stem}es" else joined.removesuffix("s") if len(joined) > 3 else joined


@lru_cache(INDEXES_KEPT)
def _index(values: tuple[tuple[int, str], ...]) -> tuple[set[str], Rows, Rows]:
    """The values' words, and their rows by the keys of whole names and of parts. It outlasts most edits of items."""
    all_words: set[str] = set()
    wholes: Rows = defaultdict(set)
    parts: Rows = defaultdict(set)
    for row, value in values:
        words = list(filter(is_word, tokens_in(value)))
        words = words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words
        all_words.update(words)
        for name in (words, [word for word in words if word not in THINGS] or words):
            wholes[key_of(name)].add(row)
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PART, len(words)) + 1):
                parts[key_of(words[start:end])].add(row)
    return all_words, wholes, parts


class AttributeNames:
    def __init__(self, graph: Graph, values: dict[int, tuple[str, str]]) -> None:
        self._graph = graph
        self._values = {row: value for row, (_, value) in values.items() if graph.support[row]}
        self._facet_words = {int(graph.facets[row]): facet for row, (facet, _) in values.items()}
        self._sizes = Counter(graph.facets[list(self._values)].tolist())
        self.words, self._wholes, self._parts = _index(tuple(self._values.items()))

    def named_by(self, words: Sequence[str]) -> set[int]:
        """The attributes that someone asks for with exactly these words. Any one of them will do."""
        rows = self._literally(words)
        if (opposite := "".join(words).removeprefix("non")) != "".join(words) and self._literally([opposite]):
            return self._wholes.get(key_of(words), set())  # without a value of that name, "non-fiction" is a refusal
        for synonym in () if any(map(self.is_listed, rows)) else SYNONYMS.get("".join(words), ()):
            rows = rows | self._literally(synonym.split())
        for ending in () if rows else _ENDINGS:
            if words[-1].endswith(ending) and len(place := words[-1].removesuffix(ending)) > 3:
                rows = rows or self._literally([*words[:-1], place]) or self._literally([*words[:-1], f"{place}o"])
                rows = set() if self._is_said_of_others(words, rows) else rows
        return rows

    def containing(self, words: Sequence[str]) -> set[int]:
        """Every attribute that has these words in its name, however rare it is."""
        key = key_of(words)
        return self._wholes.get(key, set()) | self._parts.get(key, set())

    def near(self, word: str) -> set[int]:
        """The common attribute that means nearly the same, if there is an encoder."""
        rows, vectors = self._encoded
        if not (rows and (encoder := self._graph.texts.encoder)) or len(word) < 4 or not word.isalpha():
            return set()
        cosines = vectors @ encoder.request_vector(word)
        return {rows[cosines.argmax()]} if cosines.max() >= NEAR else set()

    def of_facet(self, rows: Iterable[int], word: str) -> set[int]:
        """Those of the attributes whose facet the word names, as "processor" does in "AMD processor"."""
        names = {word, word.removesuffix("s"), *FACET_WORDS.get(word, ())}
        facets = {facet for facet, name in self._facet_words.items() if names.intersection(words_in(name))}
        return {row for row in rows if self._graph.facets[row] in facets}

    def is_common(self, rows: Iterable[int]) -> bool:
        rows = list(rows)
        return self._support(rows) >= max(COMMON_SHARE * self._graph.offer_count, 2) or any(map(self.is_listed, rows))

    def says_all_of(self, words: Sequence[str], rows: frozenset[int]) -> bool:
        """Whether the attributes leave nothing of the words to look for. Taco Bell has more than tacos."""
        is_part_of_a_fact = key_of(words) not in self._wholes and not self._graph.opinions[list(rows)].any()
        uses = min(map(self._graph.texts.count_with, stems_of(words)))
        return self.is_common(rows) and not (is_part_of_a_fact and FEW_USES <= uses < self._support(rows) / 2)

    def is_listed(self, row: int) -> bool:
        """Whether it is one of a short list of values, such as brands or genres."""
        return self._sizes[int(self._graph.facets[row])] <= SHORT_LIST

    def is_filled(self, row: int) -> bool:
        """Whether most items have a value of its facet, so that lacking this one means something."""
        return int(self._graph.facets[row]) in self._filled_facets

    def _literally(self, words: Sequence[str]) -> set[int]:
        key = key_of(words)
        wholes, parts = self._wholes.get(key, set()), self._parts.get(key, set())
        if not (wholes or parts):
            return set()
        telling = [word for word in words if word not in FILLER]
        if (
            wholes
            and len(words) > 1
            and THINGS.isdisjoint(words)
            and (telling or words[0] == "feel" or self.is_common(wholes))
        ):
            return wholes | {row for row in parts if self.is_filled(row)}
        if telling and (listed_wholes := set(filter(self.is_listed, wholes))):
            # "Light" is not "Medium-Light", but a country that is also part of many regions' names is all of them.
            others = {row for row in parts if not self.is_listed(row)}
            return wholes | others if self._support(others) > self._support(listed_wholes) else wholes
        if not telling or _is_too_little(words[:-1] if wholes and words[-1] in THINGS else words):
            return set()
        rows = wholes | set(filter(self.is_filled, parts))
        # A word that descriptions use far more often, as they do "peach", doesn't mean the roaster of that name.
        mentions = min(map(self._graph.texts.count_with, stems_of(telling)))
        if any(map(self.is_listed, rows)) and self._is_said_of_others(telling, rows):
            return set()
        if self.is_common(rows):
            return rows if mentions <= 2 * self._support(rows) or any(map(self.is_listed, rows)) else set()
        return set(filter(self.is_filled, rows)) if mentions <= self._support(rows) else set()

    def _is_said_of_others(self, words: Sequence[str], rows: set[int]) -> bool:
        """Most items called "burger" are not Burger King's, so that word alone doesn't ask for the brand."""
        graph, stems = self._graph, stems_of(words)
        if (
            not rows
            or len(stems) > 1
            or graph.opinions[list(rows)].any()
            or graph.texts.count_with(stems[0]) < FEW_USES
        ):
            return False
        mentioning = np.flatnonzero(graph.texts.mentioning(stems))[:USES_CHECKED]
        return bool(np.mean(graph.links[mentioning][:, list(rows)].sum(axis=1) > 0) < 0.5)

    def _support(self, rows: Iterable[int]) -> float:
        return float(self._graph.support[list(rows)].sum())

    @cached_property
    def _filled_facets(self) -> set[int]:
        graph = self._graph
        items, facets = row_numbers(graph.links), graph.facets[graph.links.indices]
        counts = {facet: np.count_nonzero(np.bincount(items[facets == facet])) for facet in self._sizes}
        return {facet for facet, count in counts.items() if 2 * count > graph.item_count}

    @cached_property
    def _encoded(self) -> tuple[list[int], Floats]:
        """Only opinions have near synonyms. One brand or country is near another, and is not the same."""
        graph, encoder = self._graph, self._graph.texts.encoder
        rows = [row for row in self._values if encoder and graph.opinions[row] and self.is_common([row])]
        rows = sorted(rows, key=lambda row: -graph.support[row])[:NAMES_ENCODED]
        return rows, np.array([encoder.request_vector(self._values[row].lower()) for row in rows if encoder])


def _is_too_little(words: Sequence[str]) -> bool:
    """To stand for a longer name."""
    if len(words) == 1:
        return words[0] in _VAGUE or len(words[0]) < (4 if words[0].isdigit() else 2)
    return words[0] in FILLER or words[-1] in FILLER
