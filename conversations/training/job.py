"""The training job: read, train, validate, store, and activate unless the result is clearly worse."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

from django.conf import settings
from django.db.models import Max
from scipy.sparse import csr_array

from conversations.catalog.models import Catalog
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job
from conversations.training import data, files, topics, versions
from conversations.training.data import CatalogData
from conversations.training.hearing import Hearing
from conversations.training.id_index import IdIndex
from conversations.training.learned import Learned
from conversations.training.models import ModelVersion, TrainingSettings
from conversations.training.tasks import queue_training
from conversations.training.validation import validate, validate_opinions
from engine.data import Dataset
from engine.evaluation.metrics import Estimate
from engine.model import Model
from engine.part import Part
from engine.registry import parts_needed, strategy_named
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.training.opinions import train_opinions
from engine.training import pipeline
from engine.training.config import Reporter, Step
from engine.training.run import Run
from engine.training.tensors import describe, giving_back_gpu_memory

NOT_FINITE = "Training gave values that are not finite numbers. Check the training settings."
READ, TRAINED = 0.05, 0.9  # marks on the progress bar


class _Verdict(NamedTuple):
    finite: bool
    score: Estimate | None = None
    objection: str = NOT_FINITE


class _Store:
    """Trains the parts that will serve, and saves each at once, since a large catalogue's take gigabytes."""

    def __init__(self, folder: str, training: Run, ratings: csr_array) -> None:
        self._folder, self._training, self._ratings = folder, training, ratings
        self.checksums, self.is_finite = dict[str, str](), True

    def train(self, kinds: Iterable[type[Part]]) -> None:
        for kind in kinds:
            self._save(pipeline.part_to_serve(self._training, kind, self._ratings))

    def _save(self, part: Part) -> None:
        self.is_finite &= part.is_finite()
        self.checksums |= files.save(self._folder, [part])


@giving_back_gpu_memory()
def run(attempt: Attempt) -> None:
    """The job's arguments are `catalog` and, to activate a worse result, `force`."""
    catalog = Catalog.objects.get(pk=attempt.job.arguments["catalog"])
    strategies, serving = _enabled(catalog), catalog.versions.filter(active=True).first()
    generation, source = _read(attempt, catalog)
    agreed, folder = source.hearing.agreed(), versions.folder_for(catalog, attempt.job)
    training = _start(attempt, catalog, source, agreed, strategies)

    # When the default has changed, the active version can only be compared on its own default.
    earlier = serving.strategies[:1] if serving else []
    judged = list(dict.fromkeys(name for name in (catalog.strategy, *earlier) if name in strategies))
    needed, probed = parts_needed(strategies), parts_needed(judged)
    store = _Store(folder, training, source.ratings.matrix(source.id_index))
    store.train(kind for kind in needed if kind not in probed)  # first, while the probe takes no memory
    probe = _probe(training, source, judged, learns := Opinions in needed)
    attempt.report(attempt.progress, "Checking it on held-out ratings")
    verdict = _judge(catalog, source, probe, judged)
    store.train(probed)
    verdict = verdict if store.is_finite else _Verdict(finite=False)

    attempt.report(0.95, "Saving")
    learned = Learned.of(agreed) if learns else Learned.absent()
    checksums = store.checksums | files.save(folder, probe.parts.values(), files.PROBE)
    checksums |= files.save(folder, [source.id_index, source.graph, source.graph.texts.trained, learned])

    attempt.job.refresh_from_db(fields=["arguments"])
    with attempt.finishing():
        overruled = _overruled(catalog, attempt.job, serving)
        forced = verdict.finite and attempt.job.arguments.get("force")
        version = catalog.versions.create(
            number=1 + (catalog.versions.aggregate(last=Max("number"))["last"] or 0),
            held_back=("" if forced else verdict.objection) or overruled,
            finite=verdict.finite,
            folder=folder,
            checksums=checksums,
            strategies=strategies,
            settings=asdict(training.config),
            generation=generation,
            encoder=source.graph.texts.trained.encoder,
            item_count=int(source.id_index.shown.sum()),
            rating_count=len(source.ratings),
            score=verdict.score and verdict.score.mean,
            score_margin=verdict.score and verdict.score.margin,
            device=attempt.details["device"],
        )
        attempt.details |= {"version": version.number, "held_back": version.held_back}
        if not version.held_back:
            versions.switch_to(version)
    versions.prune(catalog)
    attempt.job.refresh_from_db(fields=["arguments"])
    catalog.refresh_from_db()
    now = catalog.generation, _enabled(catalog), TrainingSettings.of(catalog).config()
    if attempt.job.arguments.get("asked_again") and not overruled and now != (generation, strategies, training.config):
        queue_training(catalog, attempt.job.arguments["force"])


def _read(attempt: Attempt, catalog: Catalog) -> tuple[int, CatalogData]:
    """With the generation that it is of, or of a later one."""
    attempt.details["data"] = data.fingerprint(catalog)
    attempt.report(0, "Reading the catalogue")
    generation, source = catalog.generation, data.read(catalog, lambda share, note: attempt.report(READ * share, note))
    if topics.adopt_at_first(catalog, source.id_index, source.graph):
        attempt.details["data"] = data.fingerprint(catalog)
        generation, source = catalog.generation, data.read(catalog, lambda share, note: attempt.report(READ, note))
    return generation, source


def _start(attempt: Attempt, catalog: Catalog, source: CatalogData, agreed: Hearing, strategies: list[str]) -> Run:
    held, scored = source.ratings.held_out(), source.ratings.scored()
    train, for_fitting = (source.ratings[part].matrix(source.id_index) for part in (~held, held & ~scored))
    config, reporter = TrainingSettings.of(catalog).config(), _reporter(attempt, fits=len(parts_needed(strategies)) + 1)
    dataset = Dataset(source.graph, train, agreed.heard(source.id_index))
    training = pipeline.start(dataset, for_fitting, config, settings.RFCR_DEVICE, reporter)
    inferred = topics.for_engine(catalog, source.id_index, source.graph)
    training.trainers = training.trainers | {Opinions: partial(train_opinions, topics=inferred)}
    attempt.details["device"] = describe(training.device)
    return training


def _probe(training: Run, source: CatalogData, judged: list[str], learns: bool) -> Model:
    """Parts that have seen neither the held-out ratings nor the held-out answers."""
    probe = pipeline.model_for(training, judged)
    if not learns:
        return probe
    opinions = _opinions_without_hold_out(training, source.hearing, source.id_index)
    return Model(source.graph, (probe.parts | {Opinions: opinions}).values(), probe.device)


def _judge(catalog: Catalog, source: CatalogData, probe: Model, judged: list[str]) -> _Verdict:
    if not probe.is_finite():
        return _Verdict(finite=False)
    catalog.refresh_from_db()
    results = [validate(catalog, strategy_named(name), source.id_index, probe, source.ratings) for name in judged]
    objection = results[-1].objection
    if Opinions in probe.parts and not objection:
        objection = validate_opinions(catalog, source.id_index, probe, source.hearing.held_out())
    return _Verdict(True, results[0].score, objection)


def _opinions_without_hold_out(training: Run, hearing: Hearing, id_index: IdIndex) -> Part:
    rest = hearing.not_held_out()
    if len(rest.answers) == len(hearing.answers):
        return training.part(Opinions)
    dataset = replace(training.train, heard=rest.agreed().heard(id_index))
    return training.trainers[Opinions](replace(training, train=dataset))


def _overruled(catalog: Catalog, job: Job, serving: ModelVersion | None) -> str:
    """Why the new version must not take over, if an admin has chosen another since asking for it.

    `serving` was active when training began. If it has been found damaged, its stand-in was nobody's choice.
    """
    Catalog.objects.select_for_update(no_key=True).get(pk=catalog.pk)  # a rollback waits until this is settled
    chosen = catalog.versions.filter(active=True, activated_at__gt=job.created_at).first()
    if not chosen or (serving and catalog.versions.filter(pk=serving.pk).exclude(damage="").exists()):
        return ""
    return f"An admin activated {chosen} during this training, and that choice stands."


def _enabled(catalog: Catalog) -> list[str]:
    """With the default first."""
    return list(dict.fromkeys([catalog.strategy, *catalog.strategies]))


def _reporter(attempt: Attempt, fits: int) -> Reporter:
    """Keeps each part's loss curve in the job's details. A part that is fitted twice shows its first fit."""
    curves = attempt.details["losses"] = {}
    begun, curve = 0, list[float | None]()

    def report(step: Step) -> None:
        nonlocal begun, curve
        if step.number == 1:
            begun, curve = begun + 1, []
            curves.setdefault(step.part, curve)
        curve.append(float(f"{step.loss:.5g}") if math.isfinite(step.loss) else None)
        share = (min(begun, fits) - 1 + step.number / step.total) / fits
        attempt.report(READ + (TRAINED - READ) * share, f"Training {step.part} on {attempt.details['device']}")

    return report
