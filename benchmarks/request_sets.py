"""Requests that people wrote, with the catalogues that they were put to."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from benchmarks import datasets
from engine.data import Dataset
from engine.graph import Graph
from engine.language.lexicon import Lexicon
from engine.text.encoder import Encoder
from engine.text.texts import ItemText, TextIndex
from engine.text.titles import year_of
from engine.text.words import words_in

UNKNOWN = -1  # in place of the row of a film that MovieLens lacks
_MENTION = re.compile(r"@(\d+)")
_ARTICLES = {"the", "a", "an"}


class Request(NamedTuple):
    text: str
    targets: list[int]
    options: Sequence[int] = ()  # the right recipe and its four near misses
    negated: bool = False


@dataclass(frozen=True)
class Catalog:
    dataset: Dataset
    values: dict[int, tuple[str, str]]  # the facet and value of each attribute
    titles: list[str]

    @cached_property
    def lexicon(self) -> Lexicon:
        graph, ratings = self.dataset.graph, self.dataset.ratings
        popularity = np.bincount(ratings.indices, minlength=graph.item_count).astype(np.float32)
        return Lexicon(graph, self.values, [], popularity, lambda rows: [self.titles[row] for row in rows])


def film_catalog(encoder: Encoder | None) -> tuple[Catalog, Graph]:
    """MovieLens with its tags and TMDB's summaries; and the same films as someone who follows TMDB's genres sees them.

    Only decades, and the genres that TMDB has too, are asked about. Nobody has a second opinion on the rest.
    """
    dataset, second, names = datasets.tagged_films()
    texts = TextIndex.of(datasets.film_texts(), encoder)
    catalog = replace(dataset, graph=replace(dataset.graph, texts=texts))
    return Catalog(catalog, dict(enumerate(names)), [text.title for text in datasets.film_texts()]), second


def opening_requests(part: str, titles: list[str], years_apart: float = np.inf) -> list[Request]:
    """Of ReDial's "valid" or "test" dialogues: all that the seeker wrote before the first new film was suggested.

    A film is MovieLens's of the same name that is nearest in year, and no more than `years_apart` from it.
    """
    namesakes = defaultdict(list)
    for row, title in enumerate(titles):
        for name in _names(title):
            namesakes[name].append((year_of(title), row))

    def row_of(title: str) -> int:
        year = year_of(title)
        gaps = [(abs(its - year) if year else 0, row) for name in _names(title) for its, row in namesakes[name]]
        return min((pair for pair in gaps if pair[0] <= years_apart), default=(0, UNKNOWN))[1]

    lines = (datasets.locate("redial") / f"{part}_data.jsonl").read_text().splitlines()
    return [request for line in lines if (request := _opening_request(json.loads(line), row_of))]


def _opening_request(dialogue: dict[str, Any], row_of: Callable[[str], int]) -> Request | None:
    titles, written, mentioned = dialogue["movieMentions"] or {}, [], set[str]()
    for message in dialogue["messages"]:
        films = [film for film in dict.fromkeys(_MENTION.findall(message["text"])) if titles.get(film)]
        if message["senderWorkerId"] == dialogue["initiatorWorkerId"]:
            written.append(_MENTION.sub(lambda match: titles.get(match[1]) or "", message["text"]))
        elif new := [film for film in films if film not in mentioned]:
            return Request("\n".join(written), [row_of(titles[film]) for film in new]) if written else None
        mentioned.update(films)
    return None


def _names(title: str) -> list[str]:
    """Its name and any others in brackets, without articles."""
    names = re.split(r"[()]", re.sub(r"\(\d{4}\)|a\.k\.a\.", "", title).replace("&", "and"))
    return [key for name in names if (key := "".join(word for word in words_in(name) if word not in _ARTICLES))]


def recipes(encoder: Encoder | None) -> tuple[Catalog, list[Request]]:
    """Recipe-MPR. The catalogue is every recipe's one line of text, with no attributes and no ratings."""
    questions = json.loads(datasets.locate("500QA.json").read_bytes())
    lines = pd.Series({key: line for question in questions for key, line in question["options"].items()}).sort_index()
    graph = Graph.of(csr_array((len(lines), 0), dtype=np.float32))
    graph = replace(graph, texts=TextIndex.of([ItemText(line) for line in lines], encoder))
    rows = {key: row for row, key in enumerate(lines.index)}
    requests = [
        Request(
            one["query"], [rows[one["answer"]]], [rows[key] for key in one["options"]], one["query_type"]["Negated"]
        )
        for one in questions
    ]
    return Catalog(Dataset(graph, csr_array((0, len(lines)), dtype=np.float32)), {}, lines.tolist()), requests
