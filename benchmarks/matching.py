"""Matches the film titles of ReDial's dialogues, as Wikipedia spells them, to MovieLens's.

Whether MovieLens has a title is decided without the matcher. Every title that the matcher is not sure of was set beside
the MovieLens films that share the most letter triples with it, and judged. The judgements are model-labelled, and are
kept in matching_labels.json, together with those on a random sample of the sure matches. A label is ReDial's id and the
film's row in MovieLens's movies.csv, or null for a film that is not there.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import datasets
from benchmarks.report import Figure
from engine.text.titles import Match, Titles, Work

LABELS = Path(__file__).with_name("matching_labels.json")


def mentioned() -> dict[str, str]:
    """Titles by ReDial's ids."""
    folder = datasets.locate("redial")
    lines = (line for part in ("valid", "test") for line in (folder / f"{part}_data.jsonl").read_text().splitlines())
    mentions = (json.loads(line)["movieMentions"] or {} for line in lines)
    return {key: " ".join(title.split()) for films in mentions for key, title in films.items() if title}


def matches() -> dict[str, Match]:
    titles = Titles(Work(text.title) for text in datasets.film_texts())
    return {key: titles.match(Work(title)) for key, title in sorted(mentioned().items())}


def run() -> Iterator[Figure]:
    found, labels = matches(), json.loads(LABELS.read_text())
    sure = sum(match.is_sure for match in found.values())
    missed = {key: film for key, film in labels["had"].items() if not found[key].is_sure}
    offered = sum(film in found[key].items[:4] for key, film in missed.items())
    had = sure + len(missed)
    yield Figure("Of the titles that MovieLens has, matched", sure / had, f"{sure} of {had}", at_least=0.97)
    yield Figure("Matched, or offered to settle", (sure + offered) / had, f"{len(found)} titles in all")
    judged = labels["sample"].items()
    wrong = sum(found[key].is_sure and found[key].items[0] != film for key, film in judged)
    yield Figure(f"Wrong in a sample of {len(judged)} matches", wrong, at_most=1)
