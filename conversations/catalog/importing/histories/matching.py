"""Finds a person's films or books in a catalogue, and puts their grades on its scale."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.histories.diaries import Entry, codes_in, entries_in, merged
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.tables import Table
from conversations.catalog.models import Catalog, Rating, Reaction
from conversations.catalog.revising import Content, Revision
from conversations.catalog.text import words_of
from engine.scale import Scale
from engine.text.titles import Titles, Work

MOST_SUGGESTED = 4
GRADES_SAMPLED = 20_000
LIKED, DISLIKED = 0.7, 0.4  # as shares of the best grade
FIVE_STARS = Scale(0.5, 5)


class Found(NamedTuple):
    items: list[str]  # external ids
    by: str = ""  # what makes the match sure; without it, the items are only suggestions


class Matcher:
    def __init__(self, contents: Mapping[str, Content]) -> None:
        self._ids, self._titles = list(contents), Titles(map(_work, contents.values()))
        self._codes = {key: codes_in(key) | codes_in(content.url) for key, content in contents.items()}
        self._coded: dict[str, list[str]] = defaultdict(list)
        for key, codes in self._codes.items():
            for code in codes:
                self._coded[code].append(key)

    def find(self, entry: Entry) -> Found:
        if coded := sorted({key for code in entry.codes for key in self._coded.get(code, ())}):
            return Found(coded[:MOST_SUGGESTED], "" if len(coded) > 1 else "ISBN" if entry.author else "IMDb id")
        suggested: list[str] = []
        for title in filter(None, (entry.title, entry.original_title)):
            match = self._titles.match(Work(title, entry.year, (entry.author,) if entry.author else ()))
            items = [self._ids[item] for item in match.items]
            if match.is_sure and not entry.needs_code and not self._is_another_film(entry, items[0]):
                return Found(items, "title")
            suggested += items
        return Found(list(dict.fromkeys(suggested))[:MOST_SUGGESTED])

    def _is_another_film(self, entry: Entry, item: str) -> bool:
        """Both have IMDb ids, which differ. Different ISBNs may be editions of one book."""
        return all(any(code.startswith("tt") for code in codes) for codes in (entry.codes, self._codes[item]))


def _work(content: Content) -> Work:
    said = [(_subject_of(facet), value) for facet, value in (*content.numbers, *content.attributes)]
    years = (str(value).removesuffix(".0") for subject, value in said if subject == "year")
    year = next((int(year) for year in years if len(year) == 4 and year.isdecimal()), 0)
    return Work(content.title, year, tuple(str(value) for subject, value in said if subject == "author"))


@lru_cache(1000)
def _subject_of(facet: str) -> str:
    words = words_of(facet)
    return "year" if "year" in words else "author" if {"author", "authors"} & set(words) else ""


def scale_of(catalog: Catalog) -> Scale:
    """Of the grades that the owner vouches for, so that no upload changes how the next is read."""
    graded = Rating.objects.current(catalog).filter(profile__source="", value__isnull=False)
    return Scale.of(np.array(graded.values_list("value", flat=True)[:GRADES_SAMPLED], float))


def in_terms_of(scale: Scale, grade: float | None) -> tuple[float | None, str]:
    """A rating's value and reaction. In a catalogue without usual grades, a grade becomes a reaction."""
    if grade is None:
        return None, ""
    if scale.is_known and scale.low >= 0 and scale.high > 1 and not scale.counts:
        return max(round(grade * scale.high, 2), scale.low), ""
    return None, str(Reaction.LIKE if grade >= LIKED else Reaction.DISLIKE if grade <= DISLIKED else Reaction.SEEN)


def read(batch: Batch, table: Table, options: Options, revision: Revision) -> None:
    """For an import, in which nobody is there to settle the doubtful ones."""
    matcher, scale = Matcher(batch.contents(revision)), scale_of(revision.catalog)
    scale = FIVE_STARS if scale == Scale() else scale
    rows, doubtful, absent = [], [], []
    for entry in merged(entries_in(table, options)):
        found = matcher.find(entry)
        if found.by:
            rows.append((options.user, found.items[0], *in_terms_of(scale, entry.grade), entry.timestamp))
        elif found.items:
            doubtful.append(f"{entry} = {' or '.join(found.items)}?")
        else:
            absent.append(str(entry))
    batch.give_ratings(table, rows)
    for reason, titles in (("Doubtful, and left out", doubtful), ("Not in the catalogue", absent)):
        if titles:
            batch.notes.append(f"{reason} ({len(titles):,}): {listed(titles)}.")
