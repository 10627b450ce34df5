"""What an answer to one of the owner's questions means for today's catalogue."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from msgspec import structs

from conversations.catalog.models import OwnAnswer
from conversations.catalog.presenting import FacetLabel, Label
from conversations.catalog.text import name_key, spelling_key
from conversations.common.errors import RefusedError
from conversations.dialogue import limits, wishes
from conversations.dialogue.requests import Request
from conversations.dialogue.wishes import AnyWish
from conversations.serving.served import ServedModel
from engine.arrays import Mask
from engine.numbers import Bounds
from engine.replies import evidence_of
from engine.text.evidence import WordsEvidence

_facet_key = lru_cache(name_key)  # a facet may have many thousands of values


class Reading(NamedTuple):
    meant: list[AnyWish]  # preferences, as all answers are
    missing: list[str]  # what it names that no item on offer has


def read(answer: OwnAnswer, served: ServedModel) -> Reading:
    """It may name facets that are never asked, since an owner's question often takes the place of theirs."""
    meant: list[AnyWish] = []
    missing: list[str] = []
    for facet, value in answer.attributes:
        if label := values_of(served).get(value_key(facet, value)):
            meant.append(wishes.AttributeWish(attribute=label.pk, label=label.text))
        else:
            missing.append(f"{facet}: {value}")
    numbers = {name_key(name): number for name, number in numbers_of(served).items()}
    for limit in answer.limits:
        if number := numbers.get(name_key(limit["facet"])):
            bounds = Bounds.of(limit.get("at_least"), limit.get("at_most"))
            meant.append(wishes.LimitWish.on(number, bounds, limits.is_span(served, number)))
        else:
            missing.append(limit["facet"])
    if answer.words:
        typed: list[AnyWish] = []
        with suppress(RefusedError):
            typed = Request(answer.words).understood(served)[1]
        meant += typed
        missing += [] if typed else [answer.words]
    return Reading([structs.replace(wish, must=False) for wish in {w.subject: w for w in meant}.values()], missing)


def meaning(answer: OwnAnswer, served: ServedModel) -> list[AnyWish]:
    """Whatever it names that the catalogue no longer has is passed over."""
    return read(answer, served).meant


def value_key(facet: str, value: str) -> tuple[str, str]:
    return _facet_key(facet), spelling_key(value)


@cached(WeakKeyDictionary(), key=lambda served: served)
def values_of(served: ServedModel) -> dict[tuple[str, str], Label]:
    """The attributes that an answer can name, commonest first, by their `value_key`."""
    support, is_range = served.graph.support, served.graph.is_bounded
    labels = (served.label_at(row) for row in np.argsort(-support, kind="stable") if support[row] and not is_range[row])
    return {value_key(label.facet, label.value): label for label in labels}


def numbers_of(served: ServedModel) -> dict[str, FacetLabel]:
    """The facets on which an answer can set a limit, by name. A span, such as "players", counts as one."""
    graph = served.graph
    facets = (served.facets[pk] for pk in graph.number_facets.tolist() if pk not in graph.span_ends)
    return {facet.noun(of_span=True) if limits.is_span(served, facet) else facet.name: facet for facet in facets}


def fitting(meant: Sequence[AnyWish], served: ServedModel) -> Mask:
    """The items on offer that fit it all. Words only rank, unless they are all that the answer says."""
    graph = served.graph
    said = evidence_of(wishes.exchange_of(meant, served), graph)
    words = [evidence for evidence in said if isinstance(evidence, WordsEvidence)]
    if words and len(words) == len(said):
        return graph.on_offer & graph.texts.mentioning(stem for evidence in words for stem in evidence.stems)
    violators = [replace(evidence, must=False).violators(graph) for evidence in said]
    fits: Mask = graph.on_offer & ~np.any(violators, axis=0)
    return fits
