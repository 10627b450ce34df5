"""How often the wanted film is found when people see its genres as TMDB does, and the catalogue has MovieLens's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.peers import FilteredAls, peer_model
from benchmarks.report import Figure
from benchmarks.trials import simulated, trained
from engine.conversation import Style
from engine.data import Heard
from engine.evaluation.metrics import Estimate
from engine.evaluation.protocols import Simulation
from engine.evaluation.split import random_split, sample_pairs, subset
from engine.graph import Graph
from engine.model import Model
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.opinions import fit_opinions
from engine.settings import Settings
from engine.text.texts import TextIndex

LOGGED = 3000  # conversations
FIVE, SCREENS = Settings(), Settings(2, style=Style.CHOICE)


class Cinema:
    """The film catalogue, trained on once. People look only for films that TMDB has."""

    def __init__(self) -> None:
        dataset, self.tmdb, self._in_tmdb = datasets.films()
        whole, self.catalog = random_split(dataset), dataset.graph
        self.split, self.model = replace(whole, test=self._known(whole.test)), trained(whole, RfcrPlus.name)

    def hits(self, model: Model, truth: Graph, settings: Settings = FIVE) -> Estimate:
        return simulated(self.split, RfcrPlus, model, settings, truth=truth)["hit@10"]

    def model_after(self, *truths: Graph) -> Model:
        """Trained on the logs of people who look for validation pairs. Each follows one of the truths, at random."""
        train, held_out = self.split.train, self._known(self.split.validation)
        pairs = sample_pairs(held_out, LOGGED)
        follows = np.random.default_rng(0).integers(len(truths), size=len(pairs))
        logs = [
            Simulation(train.ratings, held_out, pairs[follows == place], truth=truth).logs(RfcrPlus, self.model, FIVE)
            for place, truth in enumerate(truths)
        ]
        items, attributes, yeses = np.hstack([(log.items, log.attributes, log.yeses) for log in logs])
        heard, taste = Heard(items, attributes, yeses > 0), self.model[Taste]
        return Model(self.catalog, [taste, fit_opinions(replace(train, heard=heard), taste)])

    def _known(self, ratings: csr_array) -> csr_array:
        return subset(ratings, self._in_tmdb[ratings.indices])


def run() -> Iterator[Figure]:
    threadpool_limits(1, "blas")
    cinema = Cinema()
    yield from _before_any_logs(cinema)
    yield from _with_summaries(cinema)
    yield from _after_logs(cinema)


def _before_any_logs(cinema: Cinema) -> Iterator[Figure]:
    hard, peer = Model(cinema.catalog, [cinema.model[Taste], Opinions.absent()]), peer_model(cinema.split.train)
    for people, truth, targets in (
        ("Second opinion", cinema.tmdb, (0.43, 0.63)),
        ("People who agree", cinema.catalog, (0.553, 0.833)),
    ):
        forms = {"five questions": FIVE, "two screens": SCREENS}
        for (form, settings), target in zip(forms.items(), targets, strict=True):
            ours = cinema.hits(cinema.model, truth, settings)
            beside = f"± {ours.margin:.3f}; {cinema.hits(hard, truth, settings).mean:.3f} with genres as facts"
            if settings is FIVE:
                filtered = simulated(cinema.split, FilteredAls, peer, settings, truth=truth)["hit@10"]
                beside += f"; filtered implicit {filtered.mean:.3f}"
            yield Figure(f"{people}: hit@10 after {form}", ours.mean, beside, target)


def _with_summaries(cinema: Cinema) -> Iterator[Figure]:
    described = replace(cinema.catalog, texts=TextIndex.of(datasets.film_texts(), datasets.encoder()))
    model = trained(random_split(replace(datasets.films().dataset, graph=described)), RfcrPlus.name)
    for people, truth in (("Second opinion", cinema.tmdb), ("People who agree", cinema.catalog)):
        ours = cinema.hits(model, truth)
        yield Figure(f"{people}: five questions, with summaries", ours.mean, f"± {ours.margin:.3f}")


def _after_logs(cinema: Cinema) -> Iterator[Figure]:
    for people, truths, target in (
        ("Second opinion", [cinema.tmdb], 0.49),
        ("People who agree", [cinema.catalog], 0.553),
        ("Half of each", [cinema.tmdb, cinema.catalog], None),
    ):
        before, after = (
            float(np.mean([cinema.hits(model, truth).mean for truth in truths]))
            for model in (cinema.model, cinema.model_after(*truths))
        )
        yield Figure(f"{people}: five questions after {LOGGED:,} logs", after, f"{before:.3f} before them", target)
