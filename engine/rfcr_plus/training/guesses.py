"""Guesses whether each item has an attribute from everything else that is known of it, but not from its label."""

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import Floats, Indices, top
from engine.devices import Array, Device
from engine.graph import Graph
from engine.rfcr_plus.taste import Taste

PREDICTORS = 32  # the commonest attributes help to predict the others
RIDGE = 30.0
FACTORS_LENGTH = 3.0  # of an item's factors, beside labels of 0 and 1
TELLING_WORDS, FEWEST_MENTIONS = 300, 10
ONE_VALUE_SHARE = 0.9  # of the items, with exactly one value of a facet, from which its values exclude each other
CELLS_FOR_AN_ITEM = 40  # of a device's batch


def guessed_labels(graph: Graph, attributes: Indices, weights: Floats, taste: Taste, device: Device) -> Floats:
    """Attributes × items: leave-one-out ridge regressions on the items' factors, words and other attributes.

    All the regressions share one inverse. Let X hold every column, the labels included, and P = (XᵀWX + λI)⁻¹. Then
    the residuals of a set S of columns, regressed on all the others, are R = (XP)ₛ(Pₛₛ)⁻¹. An item's leverage in that
    regression is its leverage on all of X, less w·(XP)ₛ·R. Dividing its residual by 1 − leverage gives the residual
    that it would have had if it had been left out of the fit.
    """
    columns = np.concatenate([attributes, np.setdiff1d(top(graph.support, PREDICTORS), attributes)])
    labels, trust, words = graph.links[:, columns], taste.trust, _telling_words(graph, attributes)

    size, put = device.batch_cells // CELLS_FOR_AN_ITEM, device.put
    blocks = [slice(start, start + size) for start in range(0, graph.item_count, size)]

    def design_of(items: slice) -> Array:
        factors = put(taste.factors[items])
        lengths = (device.library.linalg.vecdot(factors, factors) ** 0.5).clip(min=1e-6)
        factors = factors * (put(FACTORS_LENGTH * trust[items]) / lengths)[:, None]
        constant = device.zeros(len(factors), 1) + 10  # large, so that the ridge spares it
        return device.library.hstack([put(labels[items].toarray()), factors, put(words[items].toarray()), constant])

    def gram_of(items: slice) -> Floats:
        weighted = design_of(items) * put(weights[items, None]) ** 0.5
        return device.get(weighted.T @ weighted)

    gram = np.sum(device.map(gram_of, blocks), axis=0, dtype=float)
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram))).astype(np.float32)
    # Each group's (Pₛₛ)⁻¹, and ones that join its members, as blocks of one matrix.
    together = _withheld_together(graph, columns)
    unmixing = np.linalg.inv(inverse[: len(columns), : len(columns)] * together)
    inverse, unmixing, together = put(inverse), put(unmixing), put(together[: len(attributes)])

    def guesses_of(items: slice) -> Floats:
        design = design_of(items)
        solved = design @ inverse
        overall, solved = device.library.linalg.vecdot(solved, design), solved[:, : len(columns)].T
        residuals = unmixing @ solved
        leverages = put(weights[items]) * (overall - together @ (solved * residuals))
        return device.get(design.T[: len(attributes)] - residuals[: len(attributes)] / (1 - leverages).clip(min=1e-3))

    return np.hstack(device.map(guesses_of, blocks))


def _withheld_together(graph: Graph, columns: Indices) -> Floats:
    """Columns × columns, of ones. Where an item has one mood, its other moods would give its label away."""
    facets = graph.facets[columns]
    exclusive = [facet for facet in set(facets) if np.mean(graph.value_counts(facet) == 1) >= ONE_VALUE_SHARE]
    together: Floats = np.equal.outer(facets, facets) * np.isin(facets, exclusive).astype(np.float32)
    np.fill_diagonal(together, 1)
    return together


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
