"""How an item stands to each thing that the person said. Every kind of evidence has its renderer here."""

from collections.abc import Sequence
from functools import singledispatch
from typing import NamedTuple

from django.utils.translation import gettext

from conversations.catalog.presenting import Label
from conversations.dialogue import limits
from conversations.dialogue.replay import Replay
from conversations.serving.served import ServedModel
from conversations.serving.topics import is_inferred
from engine.evidence import AttributeEvidence, Evidence, LimitEvidence
from engine.text.evidence import RefusalEvidence, WordsEvidence


class Verdict(NamedTuple):
    id: int | None  # of the attribute that it is about, if there is one
    facet: str
    value: str
    label: str  # of what was wanted or refused
    wanted: bool
    met: bool
    text: str  # what is true of the item, as on its card
    at_least: float | None = None
    at_most: float | None = None

    @classmethod
    def about(cls, label: Label, wanted: bool, met: bool, inferred: bool = False) -> "Verdict":
        text = label.text if wanted == met else limits.negated(label.text)
        text = gettext("probably %(thing)s") % {"thing": text} if inferred else text
        return cls(label.pk, label.facet, label.value, label.text, wanted, met, text)

    @classmethod
    def called(cls, words: str, wanted: bool, met: bool) -> "Verdict":
        """About something that is no one attribute."""
        return cls(None, "", words, words, wanted, met, words if wanted == met else limits.negated(words))


def verdicts_on(replay: Replay, item_ids: Sequence[int]) -> list[list[Verdict]]:
    """For each of the items, which the model must know."""
    judged = replay.judge(item_ids)
    return [
        list(
            dict.fromkeys(
                verdict
                for evidence, violators in judged
                for verdict in _verdicts(evidence, replay.served, row, met=not violators[place])
            )
        )
        for place, row in enumerate(replay.rows(item_ids).tolist())
    ]


@singledispatch
def _verdicts(evidence: Evidence, served: ServedModel, row: int, met: bool) -> list[Verdict]:
    raise NotImplementedError


@_verdicts.register
def _(evidence: AttributeEvidence, served: ServedModel, row: int, met: bool) -> list[Verdict]:
    """Of alternatives, a match names those that the item has, and a miss names them all."""
    if evidence.called and not met:
        return [Verdict.called(evidence.called, True, met)]
    has = served.graph.attributes_of(row).tolist()
    named = (one for one in evidence.attributes if not met or (one in has) == evidence.wanted)
    return [Verdict.about(served.label_at(one), evidence.wanted, met, is_inferred(served, one, row)) for one in named]


@_verdicts.register
def _(evidence: LimitEvidence, served: ServedModel, row: int, met: bool) -> list[Verdict]:
    """A match names the limit that the item keeps to, and a miss says what it has instead."""
    facet, (lows, highs) = served.facets[evidence.facet], evidence.numbers(served.graph)
    low, high = lows[row], (lows if highs is None else highs)[row]
    verdicts = []
    for place, bounds in enumerate(evidence.bounds):
        if met and (bounds.distances(low, high) == 0) != evidence.wanted:
            continue
        attribute = served.attribute_ids[evidence.attributes[place]] if evidence.attributes else None
        value, label = (say(facet, bounds, evidence.of_span) for say in (limits.bare_words, limits.words))
        text = (label if evidence.wanted else limits.negated(label)) if met else limits.miss(facet, evidence, low, high)
        verdicts.append(Verdict(attribute, facet.name, value, label, evidence.wanted, met, text, *bounds.ends()))
    return verdicts


@_verdicts.register
def _(evidence: RefusalEvidence, served: ServedModel, row: int, met: bool) -> list[Verdict]:
    text = gettext("no mention of “%(thing)s”") % {"thing": evidence.text} if met else evidence.text
    return [Verdict.called(evidence.text, False, met)._replace(text=text)]


@_verdicts.register
def _(evidence: WordsEvidence, served: ServedModel, row: int, met: bool) -> list[Verdict]:
    """A card quotes the words that matched instead."""
    return [] if met else [Verdict.called(evidence.called, True, met)]
