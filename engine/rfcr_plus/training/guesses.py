"""Guesses whether each item has an attribute from everything else that is known of it, but not from its label."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, top, unit_length
from engine.graph import Graph
from engine.rfcr_plus.taste import Taste

PREDICTORS = 32  # the commonest attributes help to predict the others
RIDGE = 30.0
FACTORS_LENGTH = 3.0  # of an item's factors, beside labels of 0 and 1
TELLING_WORDS, FEWEST_MENTIONS = 300, 10
ONE_VALUE_SHARE = 0.9  # of the items, with exactly one value of a facet, from which its values exclude each other
BLOCK = 20_000  # items


def guessed_labels(graph: Graph, attributes: Indices, weights: Floats, taste: Taste) -> Floats:
    """Attributes × items: leave-one-out ridge regressions on the items' factors, words and other attributes.

    All the regressions share one inverse. Let X hold every column, the labels included, and P = (XᵀWX + λI)⁻¹. Then
    the residuals of a set S of columns, regressed on all the others, are R = (XP)ₛ(Pₛₛ)⁻¹. An item's leverage in that
    regression is its leverage on all of X, less w·(XP)ₛ·R. Dividing its residual by 1 − leverage gives the residual
    that it would have had if it had been left out of the fit.
    """
    columns = np.concatenate([attributes, np.setdiff1d(top(graph.support, PREDICTORS), attributes)])
    labels, trust, words = graph.links[:, columns], taste.trust, _telling_words(graph, attributes)

    def blocks() -> Iterator[tuple[slice, Floats]]:
        for start in range(0, graph.item_count, BLOCK):
            items = slice(start, start + BLOCK)
            known = [labels[items].toarray(), FACTORS_LENGTH * unit_length(taste.factors[items]) * trust[items, None]]
            known.append(words[items].toarray())
            constant = np.full((len(known[0]), 1), 10)  # large, so that the ridge spares it
            yield items, np.hstack([*known, constant], dtype=np.float32)

    gram = np.array([design.T * weights[items] @ design for items, design in blocks()]).sum(axis=0, dtype=float)
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram))).astype(np.float32)
    guesses, groups = np.empty((len(columns), graph.item_count), np.float32), _withheld_together(graph, columns)
    for items, design in blocks():
        solved = inverse @ design.T
        overall = np.einsum("ji,ij->i", solved, design)
        for group in groups:
            residuals = np.linalg.inv(inverse[np.ix_(group, group)]) @ solved[group]
            leverages = weights[items] * (overall - (solved[group] * residuals).sum(axis=0))
            guesses[group, items] = design.T[group] - residuals / np.maximum(1 - leverages, 1e-3)
    return guesses[: len(attributes)]


def values_per_item(graph: Graph, facet: int) -> Floats:
    counts: Floats = graph.links @ (graph.facets == facet).astype(np.float32)
    return counts


def _withheld_together(graph: Graph, columns: Indices) -> list[Indices]:
    """Places among the columns. Where an item has one mood, its other moods would give its label away."""
    groups = []
    for facet in np.unique(graph.facets[columns]).tolist():
        places = np.flatnonzero(graph.facets[columns] == facet)
        groups += [places] if np.mean(values_per_item(graph, facet) == 1) >= ONE_VALUE_SHARE else list(places[:, None])
    return groups


def _telling_words(graph: Graph, attributes: Indices) -> csr_array:
    """Items × the stems whose mentions go most with one of the attributes, by a z-test.

    The items' vectors won't do here. The encoder reads their labels too, so a vector would give its label away.
    """
    mentions = graph.texts.trained.mentions
    if mentions.shape[1] != graph.item_count:
        return csr_array((graph.item_count, 0), dtype=np.float32)
    common, labels = mentions[np.diff(mentions.indptr) >= FEWEST_MENTIONS], graph.links[:, attributes]
    totals, shares = common.sum(axis=1)[:, None], labels.sum(axis=0) / graph.item_count
    scores = ((common @ labels).toarray() - totals * shares) / np.sqrt(totals * shares * (1 - shares) + 1)
    return common[top(scores.max(axis=1, initial=0), TELLING_WORDS)].T.tocsr()
