"""Limits on numbers, in words: as a question's options, as wishes, and on a card that misses one."""

import math
from collections.abc import Sequence

import numpy as np
from django.utils.translation import gettext

from conversations.catalog import kinds, nouns, quantities, wording
from conversations.catalog.presenting import FacetLabel
from conversations.catalog.text import name_key
from conversations.common.errors import RefusedError
from conversations.serving.served import ServedModel
from engine.evidence import LimitEvidence
from engine.numbers import Ask, Bounds


def facet_named(served: ServedModel, name: str) -> tuple[FacetLabel, bool]:
    """A facet of numbers that visitors may speak of, and whether the name is that of a span which begins with it."""
    public = served.number_facets
    names = {name_key(kinds.name_and_unit(facet.name)[0]): (facet, False) for facet in public}
    names |= {name_key(facet.noun()): (facet, False) for facet in public}
    names |= {name_key(facet.noun(True)): (facet, True) for facet in public if is_span(served, facet)}
    names |= {name_key(facet.name): (facet, False) for facet in public}
    if name_key(name) not in names:
        known = f"There are: {', '.join(facet.name for facet in public)}." if public else "It has none."
        raise RefusedError(f"This catalogue has no facet of numbers called {name[:60]!r}. {known}")
    return names[name_key(name)]


def is_span(served: ServedModel, facet: FacetLabel) -> bool:
    return served.graph.limits.get(facet.pk) == Ask.SPAN


def bare_words(facet: FacetLabel, bounds: Bounds, of_span: bool) -> str:
    """For places that name the facet anyway."""
    if of_span and not facet.unit:
        return quantities.bounds_in_words(bounds, facet.noun(True))
    return facet.bounds_in_words(bounds)


def negated(words: str) -> str:
    return gettext("not %(thing)s") % {"thing": words}


def words(facet: FacetLabel, bounds: Bounds, of_span: bool) -> str:
    """Such as "up to €800", "memory: at least 8 GB" and "for 5 players"."""
    if of_span:
        return gettext("for %(number)s") % {"number": bare_words(facet, bounds, of_span)}
    return facet.limit_in_words(bounds)


def question(facet: FacetLabel, ask: Ask, options: Sequence[LimitEvidence]) -> str:
    """An admin's own wording goes before these."""
    usual = wording.limit_wording(facet.noun(ask == Ask.SPAN), ask, facet.unit)
    if len(options) > 1:
        return facet.prompt or usual.prompt
    value = bare_words(facet, options[0].bounds[0], ask == Ask.SPAN)
    return (facet.question or usual.question).replace(wording.PLACEHOLDER, value)


def miss(facet: FacetLabel, limit: LimitEvidence, low: float, high: float) -> str:
    """What an item has, and how far that is from the limit. A plain number is a span from itself to itself."""
    if np.isnan(low):
        return gettext("%(noun)s not given") % {"noun": nouns.in_words(facet.noun(limit.of_span))}
    if limit.of_span:
        return words(facet, Bounds(low, high), of_span=True)
    has = facet.named(facet.number_in_words(low))
    nearest = min(
        (end for bounds in limit.bounds for end in bounds if math.isfinite(end)), key=lambda end: abs(end - low)
    )
    if not limit.wanted or facet.unit == quantities.YEAR:
        return has
    by = facet.number_in_words(float(f"{abs(low - nearest):.10g}"))
    gap = gettext("%(amount)s over") if low > nearest else gettext("%(amount)s short")
    return f"{has} ({gap % {'amount': by}})"
