"""Asking about "Core i7" where a file says "Intel Core i7 7700HQ 2.8GHz", or "cashews" where it says "cashew nuts".

The file's own facet stays as it is, for cards and typed requests. A second facet is asked in its place, and each
revision works out an item's values in that one from its values in the first. So merging can always be undone.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from conversations.catalog import limits
from conversations.catalog.text import search_key, spelling_key, tidy

SUFFIX = " (grouped)"
LONGEST_TERM = 6  # words

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Grouping:
    sources: list[str]  # facets; there are several for columns such as origin_1 and origin_2
    terms: list[str] = field(default_factory=list)  # each is asked in place of the values that contain it
    merges: dict[str, str] = field(default_factory=dict)  # what a value or a term is asked as

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """From an export. It raises what a damaged one makes it raise."""
        merges = {tidy(value): tidy(name) for value, name in given["merges"].items()}
        grouping = cls(list(map(tidy, given["sources"])), list(map(tidy, given["terms"])), merges)
        if not grouping.sources:
            raise ValueError("a grouped facet has no source")
        if max(map(len, (*grouping.terms, *merges.values())), default=0) > limits.VALUE_LENGTH:
            raise ValueError("a group's name is too long")
        return grouping

    def stored(self) -> dict[str, Any]:
        return {"sources": self.sources, "terms": self.terms, "merges": self.merges}

    def names_for(self, value: str) -> set[str]:
        """What the value is asked as. One that no group takes is asked as itself."""
        if name := self._merges.get(spelling_key(value)):
            return {name}
        terms = [self._terms[run] for run in runs_in(phrase_of(value)) if run in self._terms]
        return {self._merges.get(spelling_key(term), term) for term in terms} or {value}

    def with_terms(self, terms: Iterable[str]) -> Self:
        return replace(self, terms=list((self._terms | {phrase_of(term): term for term in terms}).values()))

    def merged(self, names: Collection[str], into: str) -> Self:
        """Groups can be merged as values can."""
        keys = set(map(spelling_key, names))
        merges = {value: into if spelling_key(name) in keys else name for value, name in self.merges.items()}
        merges |= dict.fromkeys(names, into)
        others = {old: new for old, new in merges.items() if spelling_key(old) != spelling_key(into)}
        return replace(self, merges=others)

    def split(self, name: str) -> Self:
        """Undoes the merging into that name or, if there was none, its grouping by a term."""
        merges = {value: into for value, into in self.merges.items() if spelling_key(into) != spelling_key(name)}
        if merges != self.merges:
            return replace(self, merges=merges)
        return replace(self, terms=[term for term in self.terms if phrase_of(term) != phrase_of(name)])

    def apart(self, value: str) -> Self:
        """Has one value asked as itself."""
        return replace(self, merges=self.merges | {value: value})

    @cached_property
    def _terms(self) -> dict[Phrase, str]:
        return {phrase_of(term): term for term in self.terms}

    @cached_property
    def _merges(self) -> dict[str, str]:
        return {spelling_key(value): name for value, name in self.merges.items()}


def grouping_of(facet: str, groupings: Mapping[str, Grouping]) -> tuple[str, Grouping]:
    """The grouped facet that this one is or feeds, or else the one that it would get."""
    found = (pair for pair in groupings.items() if facet == pair[0] or facet in pair[1].sources)
    return next(found, (grouped_name(facet), Grouping([facet])))


def grouped_name(facet: str) -> str:
    return facet[: limits.FACET_LENGTH - len(SUFFIX)] + SUFFIX


def words_in(value: str) -> list[str]:
    """As they are written. "Black/White" has two, and "2.5GHz" is one."""
    return re.findall(r"[^\W_](?:[\w.'’+#-]*[\w+#])?", value)


def phrase_of(value: str) -> Phrase:
    return tuple(words_in(search_key(value).replace("’", "'")))


def runs_in(words: Sequence[str]) -> Iterator[Phrase]:
    for start in range(len(words)):
        for stop in range(start + 1, min(start + LONGEST_TERM, len(words)) + 1):
            yield tuple(words[start:stop])
