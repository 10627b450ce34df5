"""Reads what a person says unasked, in fields or in their own words, as wishes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext
from msgspec.structs import replace

from conversations.common.errors import RefusedError
from conversations.common.languages import ENGLISH, spoken
from conversations.dialogue import limits, wishes
from conversations.dialogue.events import Typed
from conversations.dialogue.wishes import AnyWish
from conversations.serving.served import ServedModel
from engine.evidence import LimitEvidence
from engine.language.reading import Understood, read
from engine.numbers import Bounds
from engine.text.evidence import LikenessEvidence, RefusalEvidence, WordsEvidence
from engine.text.words import folded

LONGEST_TEXT = 1000
MOST_FROM_A_TEXT = 25  # wishes


@dataclass(frozen=True)
class Request:
    """The checked fields of a form or an API call. Attributes and items are primary keys."""

    text: str = ""
    wanted: Sequence[int] = ()
    unwanted: Sequence[int] = ()
    limits: Sequence[dict[str, Any]] = ()
    like: int | None = None

    def understood(self, served: ServedModel, shown: Sequence[int] = ()) -> tuple[Typed | None, list[AnyWish]]:
        """`shown` are the items in front of the person, with which a word such as "cheaper" compares."""
        if both := set(self.wanted) & set(self.unwanted):
            raise RefusedError(f"Attribute {min(both)} is both wanted and unwanted.")
        given: list[AnyWish] = [
            wishes.AttributeWish.about(served, pk, pk in self.wanted) for pk in (*self.wanted, *self.unwanted)
        ]
        for limit in self.limits:
            facet, of_span = limits.facet_named(served, limit["facet"])
            given.append(wishes.LimitWish.on(facet, Bounds.of(limit.get("at_least"), limit.get("at_most")), of_span))
        if self.like:
            given.append(wishes.LikenessWish.to(served, self.like))
        if not (text := self.text.strip()):
            return None, given
        pieces = read(text, served.lexicon, served.id_index.items.known_rows(shown).tolist())
        typed = [wish for piece in pieces[:MOST_FROM_A_TEXT] if (wish := _wish_from(piece, served, text))]
        return Typed(text, [wish.label for wish in typed]), [*typed, *given]


def _wish_from(understood: Understood, served: ServedModel, typed: str) -> AnyWish | None:
    """None for words that lead to no item."""
    evidence, words = understood
    attributes, must = [served.attribute_ids[row] for row in evidence.attributes], evidence.must
    match evidence:
        case LimitEvidence(facet=facet, bounds=[bounds], of_span=of_span):
            return replace(wishes.LimitWish.on(served.facets[facet], bounds, of_span, evidence.wanted), must=must)
        case LikenessEvidence(items=[row]):
            if not served.graph.on_offer[row]:
                return None  # its chip would give a draft's title away
            return wishes.LikenessWish.to(served, int(served.id_index.item_ids[row]), evidence.wanted)
        case RefusalEvidence(text=text, phrases=phrases):
            text, is_no = _respelt(text, typed), must and not words.lower().startswith("not ")
            label = gettext("no %(thing)s") % {"thing": text} if is_no else limits.negated(text)
            return wishes.RefusalWish(
                label=label, text=text, phrases=list(phrases), attributes=attributes, wanted=False, must=must
            )
        case WordsEvidence(text=text, stems=stems):
            wish = wishes.WordsWish(
                label=gettext("“%(words)s”") % {"words": _respelt(words, typed)}, text=text, stems=list(stems)
            )
            return wish if evidence.finds_anything(served.graph) else None
    if len(attributes) > 1:
        return wishes.AlternativesWish(label=words, attributes=attributes, wanted=evidence.wanted, must=must)
    return replace(wishes.AttributeWish.about(served, attributes[0], evidence.wanted), must=must)


def _respelt(words: str, typed: str) -> str:
    """Reading drops accents and capitals, without which "Nüsse" would look wrong."""
    if spoken() == ENGLISH:
        return words
    spellings = {folded(word): word for word in re.findall(r"\w+", typed)}
    return re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), words)
