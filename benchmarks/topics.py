"""How often the wanted film is found when the catalogue has no genres, and its owner names them as topics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.trials import simulated, trained
from engine.arrays import Mask
from engine.data import Dataset
from engine.evaluation.metrics import Estimate
from engine.evaluation.split import random_split
from engine.graph import Graph
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.opinions import train_opinions
from engine.settings import Settings
from engine.text.encoder import Encoder
from engine.text.texts import ItemText, TextIndex
from engine.topics.labelling import Labeller, Topic
from engine.training import pipeline

NOT_NAMED = ("IMAX", "Film-Noir")
MARKED_AT_A_TIME = 5  # as on the console's page


class Cinema:
    """The films that have a summary. Their decades come first among the attributes, and then their topics."""

    def __init__(self, encoder: Encoder, tuning: bool = False) -> None:
        whole, _, names = datasets.tagged_films()
        kept = [row for row, text in enumerate(datasets.film_texts()) if text.description]
        decades = [row for row, (facet, _) in enumerate(names) if facet == "decade"]
        genres = [row for row, (facet, value) in enumerate(names) if facet == "genre" and value not in NOT_NAMED]
        self.names, self._decades = [names[row][1] for row in genres], whole.graph.links[kept][:, decades]
        self.genres: Mask = whole.graph.links[kept][:, genres].toarray().T > 0
        # The genres are left out of what the encoder reads.
        texts = [ItemText(*datasets.film_texts()[row][:2]) for row in kept]
        self.texts = TextIndex.of(texts, encoder)
        split = random_split(Dataset(self.graph_with(np.zeros_like(self.genres)), whole.ratings[:, kept]))
        self.split = split.for_tuning() if tuning else split
        self.taste = trained(self.split, RfcrPlus.name)[Taste]

    def graph_with(self, labels: Mask) -> Graph:
        """`labels` is topics × films."""
        facets = np.repeat([0, 1], [self._decades.shape[1], len(labels)])
        links = hstack([self._decades, csr_array(labels.T.astype(np.float32))], format="csr")
        return replace(Graph.of(links, facets), opinions=facets == 1, texts=self.texts)

    def marked(self, marks: int) -> list[Topic]:
        """The owner marks the films that the product offers, by MovieLens's genres."""
        labeller, topics = Labeller(self.graph_with(self.genres[:0]), self.taste), []
        for name, truth in zip(self.names, self.genres, strict=True):
            topic = Topic(name)
            for _ in range(marks // MARKED_AT_A_TIME):
                offered = labeller.doubtful(topic, labeller.chances(topic), MARKED_AT_A_TIME)
                topic = Topic(name, {**topic.marks, **{film: bool(truth[film]) for film in offered.tolist()}})
            topics.append(topic)
        return topics

    def hits_with(self, topics: list[Topic]) -> Estimate:
        labeller, labels = Labeller(self.graph_with(self.genres[:0]), self.taste), np.zeros_like(self.genres)
        for row, topic in zip(labels, topics, strict=True):
            row[labeller.labelled(topic, labeller.chances(topic))] = True
            row[list(topic.marks)] = list(topic.marks.values())
        return self.hits(labels, dict(enumerate(topics, self._decades.shape[1])))

    def hits(self, labels: Mask, topics: dict[int, Topic]) -> Estimate:
        graph = self.graph_with(labels)
        graph.askable[:] = graph.support > 0
        run = pipeline.start(replace(self.split.train, graph=graph), self.split.validation)
        run.trainers = run.trainers | {Opinions: partial(train_opinions, topics=topics)}
        model = pipeline.model_for(run, [RfcrPlus.name])
        return simulated(self.split, RfcrPlus, model, Settings(), truth=self.graph_with(self.genres))["hit@10"]


def run() -> Iterator[Figure]:
    threadpool_limits(1, "blas")
    cinema = Cinema(datasets.encoder())

    def figure(name: str, hits: Estimate, target: float | None = None) -> Figure:
        return Figure(f"hit@10, {name}", hits.mean, f"± {hits.margin:.3f}", target)

    yield figure("decades only", cinema.hits(np.zeros_like(cinema.genres), {}))
    yield figure(f"{len(cinema.names)} genres named", cinema.hits_with(cinema.marked(0)), 0.30)
    yield figure("and 20 marks for each", cinema.hits_with(cinema.marked(20)))
    yield figure("and 60 marks for each", cinema.hits_with(cinema.marked(60)), 0.40)
    yield figure("the true genres", cinema.hits(cinema.genres, {}))
    cinema.texts = replace(cinema.texts, encoder=None)
    yield figure("named, with no text model", cinema.hits_with(cinema.marked(0)))
    yield figure("and 60 marks, with no text model", cinema.hits_with(cinema.marked(60)))
