"""Small made-up data whose right answers are known."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import unit_length
from engine.collaborative.config import RankerConfig
from engine.data import Dataset, History
from engine.ear.config import PolicyConfig
from engine.evaluation.split import random_split
from engine.graph import Graph
from engine.model import Model
from engine.rfcr.config import QmfConfig
from engine.rfcr_plus.config import TasteConfig
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.taste import Blend, Taste
from engine.text.texts import ItemText, TextIndex
from engine.text.words import stems_in
from engine.training import pipeline
from engine.training.config import TrainingConfig

QUICK = TrainingConfig(
    taste=TasteConfig(dimensions=8),
    qmf=QmfConfig(dimensions=8, iterations=40, learning_rate=0.05),
    ranker=RankerConfig(dimensions=8, learning_rate=0.05, epochs=15, batch_size=512),
    policy=PolicyConfig(64, 64, bandit_episodes=20),
)
TRIBES = 4


def graph_of(rows, facets=None):
    return Graph.of(csr_array(np.array(rows, np.float32)), None if facets is None else np.array(facets))


def history(likings):
    return History(np.array(list(likings), np.int32), np.array(list(likings.values()), np.float32))


def planted(seed=0, users=80, items=160, attributes=18):
    """User u mostly rates the items of tribe u % TRIBES. The first attributes mark the tribes; the rest are random."""
    random = np.random.default_rng(seed)
    tribe = np.arange(items) % TRIBES
    has = random.random((items, attributes)) < 0.3
    has[:, :TRIBES] = tribe[:, None] == np.arange(TRIBES)
    has[-1] = False
    rated = random.random((users, items)) < np.where(np.arange(users)[:, None] % TRIBES == tribe, 0.5, 0.02)
    ratings = csr_array((rated * random.integers(2, 6, rated.shape)).astype(np.float32))
    return Dataset(graph_of(has, np.arange(attributes) // TRIBES), ratings)


def train(split, strategies, config=QUICK):
    return pipeline.model_for(pipeline.start(split.train, split.validation, config), strategies)


@cache
def trained_world(*strategies):
    split = random_split(planted())
    return split, train(split, strategies)


def flat_model(graph, popularity=None):
    """Serves `rfcr-plus` with no training: the prior is flat, or follows `popularity`."""
    popularity = np.zeros(graph.item_count) if popularity is None else np.array(popularity)
    factors, gram = np.zeros((graph.item_count, 1), np.float32), np.ones((1, 1), np.float32)
    nobody = csr_array((0, graph.item_count), dtype=np.float32)
    taste = Taste(factors, gram, nobody, popularity.astype(np.float32), 5.0, **vars(Blend.default()))
    return Model(graph, [taste, Opinions.absent()])


class WordEncoder:
    """Stands in for the sentence encoder: each stem has a random direction, which its synonyms share."""

    checksum, dimensions = "words", 256

    def __init__(self, **synonyms):
        self._synonyms = synonyms

    def vector(self, text):
        stems = [self._synonyms.get(stem, stem) for stem in stems_in(text)]
        seeds = (zlib.crc32(stem.encode()) for stem in ["", *stems])
        return unit_length(sum(np.random.default_rng(seed).standard_normal(self.dimensions, "f4") for seed in seeds))

    request_vector = vector

    def vectors(self, texts):
        return np.array(list(map(self.vector, texts)))


def with_texts(graph, lines, encoder=None):
    return replace(graph, texts=TextIndex.of([ItemText(line) for line in lines], encoder))
