"""How an item stands to each thing that the person said. Every kind of evidence has its renderer here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

from django.utils.translation import gettext

from conversations.catalog.presenting import Label
from conversations.dialogue import limits
from conversations.dialogue.replay import Replay
from conversations.serving.served import ServedModel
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


Judged = Iterable[tuple[int, bool]]  # each item's row, and whether it meets the evidence


def verdicts_on(replay: Replay, item_ids: Sequence[int]) -> list[list[Verdict]]:
    """For each of the items, which the model must know."""
    rows = replay.rows(item_ids).tolist()
    by_item: list[list[Verdict]] = [[] for _ in rows]
    for evidence, violators in replay.judge(item_ids):
        judged = zip(rows, (~violators).tolist(), strict=True)
        for verdicts, further in zip(by_item, _verdicts(evidence, replay.served, judged), strict=True):
            verdicts += further
    return [list(dict.fromkeys(verdicts)) for verdicts in by_item]


@singledispatch
def _verdicts(evidence: Evidence, served: ServedModel, judged: Judged) -> Iterator[list[Verdict]]:
    """Yields those of one item after another."""
    raise NotImplementedError


@_verdicts.register
def _(evidence: AttributeEvidence, served: ServedModel, judged: Judged) -> Iterator[list[Verdict]]:
    """Of alternatives, a match names those that the item has, and a miss names them all."""
    worded: dict[tuple[int, bool, bool], Verdict] = {}  # most items of a list get the same ones

    def about(attribute: int, row: int, met: bool) -> Verdict:
        inferred = served.is_inferred(attribute, row)
        if (case := (attribute, met, inferred)) not in worded:
            worded[case] = Verdict.about(served.label_at(attribute), evidence.wanted, met, inferred)
        return worded[case]

    for row, met in judged:
        if evidence.called and not met:
            yield [Verdict.called(evidence.called, True, met)]
        else:
            has = served.graph.attributes_of(row).tolist()
            yield [about(one, row, met) for one in evidence.attributes if not met or (one in has) == evidence.wanted]


@_verdicts.register
def _(evidence: LimitEvidence, served: ServedModel, judged: Judged) -> Iterator[list[Verdict]]:
    lows, highs = evidence.numbers(served.graph)
    for row, met in judged:
        yield _on_limit(evidence, served, lows[row], (lows if highs is None else highs)[row], met)


def _on_limit(evidence: LimitEvidence, served: ServedModel, low: Any, high: Any, met: bool) -> list[Verdict]:
    """A match names the limit that the item keeps to, and a miss says what it has instead."""
    facet, verdicts = served.facets[evidence.facet], []
    for place, bounds in enumerate(evidence.bounds):
        if met and (bounds.distances(low, high) == 0) != evidence.wanted:
            continue
        attribute = served.attribute_ids[evidence.attributes[place]] if evidence.attributes else None
        value, label = (say(facet, bounds, evidence.of_span) for say in (limits.bare_words, limits.words))
        text = (label if evidence.wanted else limits.negated(label)) if met else limits.miss(facet, evidence, low, high)
        verdicts.append(Verdict(attribute, facet.name, value, label, evidence.wanted, met, text, *bounds.ends()))
    return verdicts


@_verdicts.register
def _(evidence: RefusalEvidence, served: ServedModel, judged: Judged) -> Iterator[list[Verdict]]:
    for _, met in judged:
        verdict = Verdict.called(evidence.text, False, met)
        if met and evidence.phrases:  # that its text is silent proves little, unlike a fact such as its roast
            verdict = verdict._replace(text=gettext("no mention of “%(thing)s”") % {"thing": evidence.text})
        yield [verdict]


@_verdicts.register
def _(evidence: WordsEvidence, served: ServedModel, judged: Judged) -> Iterator[list[Verdict]]:
    """A card quotes the words that matched instead."""
    for _, met in judged:
        yield [] if met else [Verdict.called(evidence.called, True, met)]
