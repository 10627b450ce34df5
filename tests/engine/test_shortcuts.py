"""Each quick way of working something out agrees with the plain one."""

import numpy as np
import pytest

from engine.arrays import normalised, sparse, thinned
from engine.belief import BLOCKS_FROM, SHARES_ESTIMATED_FROM, Belief
from engine.graph import Graph
from engine.products import FEW_VECTORS, products


@pytest.mark.parametrize("items", [0, 5, 2 * 1024, 2500])
@pytest.mark.parametrize("shape", [(), (1,), (3,), (FEW_VECTORS + 1,)])
def test_products_by_blocks(items, shape):
    random = np.random.default_rng(0)
    vectors, matrix = random.random((*shape, 64), np.float32), random.random((items, 64), np.float32)

    found = products(vectors, matrix, items + 2)

    np.testing.assert_allclose(found[..., :items], vectors @ matrix.T, rtol=1e-5)
    assert found.shape == (*shape, items + 2)
    assert not found[..., items:].any()


def test_thinning_by_blocks():
    random = np.random.default_rng(0)
    chances = (random.random(BLOCKS_FROM + 7) ** 2000 * (random.random(BLOCKS_FROM + 7) < 0.5)).astype(np.float32)
    chances[-1] = 1

    for ours, plain in zip(Belief(chances).thinned(512), thinned(chances, 512), strict=True):
        np.testing.assert_array_equal(ours, plain)


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.98, 1])
def test_support_among_few_or_most_items(share):
    random = np.random.default_rng(0)
    has = random.random((500, 7)) < 0.3
    graph = Graph.of(sparse(*has.nonzero(), has.shape))
    graph.on_offer[::9] = False
    some = graph.on_offer & (random.random(500) < share)

    assert graph.support_among(some).tolist() == has[some].sum(axis=0).tolist()


def test_a_large_catalogues_shares_are_estimated_closely():
    random = np.random.default_rng(0)
    has = random.random((SHARES_ESTIMATED_FROM, 4)) < [0, 0.01, 0.3, 0.9]
    chances = normalised(random.random(len(has), np.float32) ** 8)

    assert Belief(chances).shares(Graph.of(sparse(*has.nonzero(), has.shape))) == pytest.approx(chances @ has, abs=0.02)
