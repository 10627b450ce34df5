"""Keeps the ranges by which a facet's numbers are asked about in step with those numbers.

A range is an attribute with bounds. No listing names one: which items lie in it follows from their numbers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from conversations.catalog import kinds
from conversations.catalog.models import Attribute, AttributeQuerySet, Catalog, Facet, FacetKind
from conversations.catalog.quantities import YEAR, bounds_in_words
from conversations.catalog.text import search_key
from conversations.catalog.wording import default_phrase
from engine.numbers import Bounds, edges_for, ranges_between

RANGES_SUFFIX = " (ranges)"  # marks such a facet's column in an export, where its name alone might mean something else


class Cut(NamedTuple):
    """How a facet's numbers are divided. Its fields are the facet's fields of the same names."""

    kind: str
    unit: str
    edges: list[float]
    whole: bool

    @classmethod
    def of(cls, name: str, facet: Facet | None, numbers: Sequence[float], kept: Sequence[float]) -> "Cut":
        """For all of a facet's numbers. The edges that are `kept` stay unless others are much better."""
        unit = facet.unit if facet else ""
        if not numbers:
            return cls(kinds.default_kind(name), unit, [], False)
        values = np.array(numbers, float)
        if facet and facet.name != name:  # its column has been renamed
            unit = kinds.name_and_unit(name)[1] or unit
        elif not (facet and facet.kind == FacetKind.NUMBER):
            unit = unit or kinds.default_unit(name, values)
        edges = edges_for(values, unit == YEAR, kept)
        # Budgets are round: "up to £25" and not "up to £24", even where no price has pence.
        return cls(FacetKind.NUMBER, unit, edges, are_whole([*numbers, *edges]) and not kinds.is_money(name))

    @classmethod
    def as_before(cls, facet: Facet, new_numbers: Sequence[float]) -> "Cut":
        """A first fraction closes the gaps between ranges of whole numbers, or it would lie in none."""
        return cls(facet.kind, facet.unit, facet.edges, facet.whole and are_whole(new_numbers))


def are_whole(numbers: Sequence[float]) -> bool:
    return not np.mod(numbers, 1).any()


def words_for(facet: str, bounds: Bounds, unit: str) -> dict[str, Any]:
    """The fields of a range that follow from its bounds. The currency is added when it is shown."""
    value = bounds_in_words(bounds, unit)
    return {"value": value, "search_key": search_key(value), "phrase": default_phrase(facet, value)}


def add_missing(facet: Facet, cut: Cut, generation: int) -> None:
    """A range that the facet has had before is used again, with its tallies and what an admin decided about it."""
    known = {attribute.bounds for attribute in facet.attributes.ranges()}
    Attribute.objects.bulk_create(
        Attribute(
            catalog_id=facet.catalog_id,
            since=generation,
            facet=facet,
            at_least=bounds.ends()[0],
            at_most=bounds.ends()[1],
            **words_for(facet.name, bounds, cut.unit),
        )
        for bounds in ranges_between(cut.edges, cut.whole)
        if bounds not in known
    )


def reword(facet: Facet) -> None:
    """After its unit has changed. A phrase that an admin wrote stays."""
    for attribute in facet.attributes.ranges():
        words = words_for(facet.name, attribute.bounds, facet.unit)
        if attribute.phrase != default_phrase(facet.name, attribute.value):
            del words["phrase"]
        Attribute.objects.filter(pk=attribute.pk).update(**words)


def retired_ranges(catalog: Catalog) -> list[int]:
    """The ids of those from earlier cuts. They are never asked, and stay because conversations refer to them."""
    return [
        attribute.pk
        for attribute in Attribute.objects.current(catalog).ranges().select_related("facet")
        if attribute.bounds not in ranges_between(attribute.facet.edges, attribute.facet.whole)
    ]


def attributes_in_use(catalog: Catalog) -> AttributeQuerySet:
    return Attribute.objects.current(catalog).filter(facet__deleted=False).exclude(pk__in=retired_ranges(catalog))
