"""An item's exact values, in words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from conversations.catalog import nouns, quantities
from conversations.catalog.presenting import FacetLabel, Fact, Label
from engine.graph import Graph
from engine.numbers import Bounds


def of_item(graph: Graph, row: int, facets: Mapping[int, FacetLabel], label_at: Callable[[int], Label]) -> list[Fact]:
    return [*_in_words(graph, row, facets, label_at), *_in_numbers(graph, row, facets)]


def _in_words(
    graph: Graph, row: int, facets: Mapping[int, FacetLabel], label_at: Callable[[int], Label]
) -> Iterator[Fact]:
    """Facets that visitors know by one name, such as two columns of origins, make one fact."""
    by_noun: dict[str, dict[FacetLabel, list[Label]]] = defaultdict(lambda: defaultdict(list))
    for attribute in graph.attributes_of(row).tolist():
        if not graph.is_bounded[attribute]:
            facet = facets[graph.facets[attribute]]
            by_noun[facet.heading()][facet].append(label_at(attribute))
    for noun, labels in by_noun.items():
        # Where a group is asked about, as "Core i7" is, the values that it sums up may be seen.
        is_grouped = any(facet.is_grouped and facet.asked for facet in labels)
        exact = [facet for facet in labels if not facet.is_grouped] or list(labels)
        seen = {
            label.value: label
            for facet in exact
            for label in labels[facet]
            if label.asked or (not facet.asked and (facet.shown or is_grouped))
        }
        if words := ", ".join(seen):
            label = seen[words].text if words in seen else words
            yield Fact(exact[0].name, noun, words, label, any(facet.shown for facet in labels))


def _in_numbers(graph: Graph, row: int, facets: Mapping[int, FacetLabel]) -> Iterator[Fact]:
    """The two ends of a span make one fact."""
    for pk, number, end in zip(
        graph.number_facets.tolist(), graph.numbers[:, row].tolist(), graph.span_ends, strict=True
    ):
        facet = facets[pk]
        if pk in graph.span_ends or np.isnan(number) or not (facet.asked or facet.shown):
            continue
        if end < 0:
            words = facet.number_in_words(number)
            yield Fact(facet.name, facet.heading(), words, facet.named(words), facet.shown, number)
        else:
            noun, highest = facet.noun(of_span=True), np.nan_to_num(graph.numbers_of(end)[row], nan=np.inf)
            words = quantities.bounds_in_words(Bounds(number, float(highest)), facet.unit or noun)
            yield Fact(noun, nouns.in_words(noun), words, words, facet.shown or facets[end].shown)
