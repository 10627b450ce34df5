"""The training job: read, train, validate, store, and activate unless the result is clearly worse."""

import math
from dataclasses import asdict, replace
from functools import partial

from django.conf import settings
from django.db.models import Max

from conversations.catalog.models import Catalog
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job
from conversations.training import data, files, topics, versions
from conversations.training.hearing import Hearing
from conversations.training.id_index import IdIndex
from conversations.training.learned import Learned
from conversations.training.models import ModelVersion, TrainingSettings
from conversations.training.tasks import queue_training
from conversations.training.validation import validate, validate_opinions
from engine.data import Dataset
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


@giving_back_gpu_memory()
def run(attempt: Attempt) -> None:
    """The job's arguments are `catalog` and, to activate a worse result, `force`."""
    catalog = Catalog.objects.get(pk=attempt.job.arguments["catalog"])
    strategies, serving = _enabled(catalog), catalog.versions.filter(active=True).first()
    attempt.details["data"] = data.fingerprint(catalog)
    attempt.report(0, "Reading the catalogue")
    generation, source = catalog.generation, data.read(catalog, lambda share, note: attempt.report(READ * share, note))
    if topics.adopt_at_first(catalog, source.id_index, source.graph):
        attempt.details["data"] = data.fingerprint(catalog)
        generation, source = catalog.generation, data.read(catalog, lambda share, note: attempt.report(READ, note))
    held, scored = source.ratings.held_out(), source.ratings.scored()
    train, for_fitting = (source.ratings[part].matrix(source.id_index) for part in (~held, held & ~scored))

    config, reporter = TrainingSettings.of(catalog).config(), _reporter(attempt, fits=len(parts_needed(strategies)) + 1)
    agreed = source.hearing.agreed()
    dataset = Dataset(source.graph, train, agreed.heard(source.id_index))
    training = pipeline.start(dataset, for_fitting, config, settings.RFCR_DEVICE, reporter)
    inferred = topics.for_engine(catalog, source.id_index, source.graph)
    training.trainers = training.trainers | {Opinions: partial(train_opinions, topics=inferred)}
    attempt.details["device"] = describe(training.device)
    # When the default has changed, the active version can only be compared on its own default.
    earlier = serving.strategies[:1] if serving else []
    judged = list(dict.fromkeys(name for name in (catalog.strategy, *earlier) if name in strategies))
    probe = pipeline.model_for(training, judged)
    if learns := Opinions in parts_needed(strategies):
        opinions = _opinions_without_hold_out(training, source.hearing, source.id_index)
        probe = Model(source.graph, (probe.parts | {Opinions: opinions}).values(), probe.device)

    attempt.report(attempt.progress, "Checking it on held-out ratings")
    finite = probe.is_finite()
    catalog.refresh_from_db()
    results = [
        validate(catalog, strategy_named(name), source.id_index, probe, source.ratings) for name in judged if finite
    ]
    score, objection = (results[0].score, results[-1].objection) if finite else (None, NOT_FINITE)
    if learns and not objection:
        objection = validate_opinions(catalog, source.id_index, probe, source.hearing.held_out())
    # Only now, so that a large catalogue's factors don't share the memory with the simulated people.
    model = pipeline.model_to_serve(training, strategies, source.ratings.matrix(source.id_index))
    if not model.is_finite():
        finite, score, objection = False, None, NOT_FINITE
    attempt.job.refresh_from_db(fields=["arguments"])
    if finite and attempt.job.arguments.get("force"):
        objection = ""

    attempt.report(0.95, "Saving")
    folder = versions.folder_for(catalog, attempt.job)
    learned = Learned.of(agreed) if learns else Learned.absent()
    checksums = files.save(
        folder, [source.id_index, source.graph, source.graph.texts.trained, learned, *model.parts.values()]
    )
    checksums |= files.save(folder, probe.parts.values(), files.PROBE)
    with attempt.finishing():
        overruled = _overruled(catalog, attempt.job, serving)
        objection = objection or overruled
        version = catalog.versions.create(
            number=1 + (catalog.versions.aggregate(last=Max("number"))["last"] or 0),
            held_back=objection,
            finite=finite,
            folder=folder,
            checksums=checksums,
            strategies=strategies,
            settings=asdict(config),
            generation=generation,
            encoder=source.graph.texts.trained.encoder,
            item_count=int(source.id_index.shown.sum()),
            rating_count=len(source.ratings),
            score=score and score.mean,
            score_margin=score and score.margin,
            device=attempt.details["device"],
        )
        attempt.details |= {"version": version.number, "held_back": objection}
        if not objection:
            versions.switch_to(version)
    versions.prune(catalog)
    attempt.job.refresh_from_db(fields=["arguments"])
    catalog.refresh_from_db()
    now = catalog.generation, _enabled(catalog), TrainingSettings.of(catalog).config()
    if attempt.job.arguments.get("asked_again") and not overruled and now != (generation, strategies, config):
        queue_training(catalog, attempt.job.arguments["force"])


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
