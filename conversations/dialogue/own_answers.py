"""What an answer to one of the owner's questions means for today's catalogue."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from conversations.catalog.models import OwnAnswer
from conversations.catalog.text import name_key, spelling_key
from conversations.common.errors import RefusedError
from conversations.dialogue import wishes
from conversations.dialogue.requests import Request
from conversations.dialogue.wishes import AnyWish
from conversations.serving.served import ServedModel
from engine.arrays import Mask
from engine.replies import evidence_of
from engine.text.evidence import WordsEvidence


def meaning(answer: OwnAnswer, served: ServedModel) -> list[AnyWish]:
    """Preferences, as all answers are. Whatever it names that the catalogue no longer has is passed over."""
    named = {(name_key(facet), spelling_key(value)) for facet, value in answer.attributes}
    labels = (label for _, label in served.nameable) if named else ()
    wanted = [label.pk for label in labels if (name_key(label.facet), spelling_key(label.value)) in named]
    meant: list[AnyWish] = []
    for request in (Request(answer.words, wanted), *(Request(limits=[limit]) for limit in answer.limits)):
        with suppress(RefusedError):
            meant += request.understood(served)[1]
    return [structs.replace(wish, must=False) for wish in meant]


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
