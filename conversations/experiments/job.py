"""An evaluation freezes the catalogue's data, then fans out: a job for each strategy, on whichever workers are free."""

import hashlib
from dataclasses import dataclass, replace

from scipy.sparse import csr_array

from conversations.common.files import delete_folder, local_path
from conversations.experiments.models import Evaluation
from conversations.experiments.plan import Plan
from conversations.experiments.tasks import EVALUATE
from conversations.jobs import queue
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job
from conversations.text import encoders
from conversations.training import data, files
from conversations.training.conversation_settings import settings_from
from engine.data import Dataset
from engine.evaluation.split import random_split
from engine.graph import Graph
from engine.part import Part
from engine.rfcr.config import QmfConfig
from engine.rfcr_plus.config import TasteConfig
from engine.text.texts import TextIndex, Texts
from engine.training.config import TrainingConfig


@dataclass(frozen=True, eq=False)
class _Ratings(Part):
    name = "ratings"

    likings: csr_array


def prepare(attempt: Attempt) -> None:
    evaluation = _evaluation(attempt.job)
    attempt.report(0, "Reading the catalogue")
    dataset = data.read(evaluation.catalog, attempt.report).dataset()
    folder = f"{evaluation.folder}/{attempt.job.attempt}"
    parts = [dataset.graph, _Ratings(dataset.ratings)]
    files.save(folder, [*parts, dataset.graph.texts.trained])
    evaluation.data = {
        "items": dataset.ratings.shape[1],
        "ratings": dataset.ratings.nnz,
        "digest": hashlib.sha256(
            b"".join(array.tobytes() for part in parts for array in part.tensors().values())
        ).hexdigest(),
    }
    with attempt.finishing():
        evaluation.save(update_fields=["data"])
        queue.enqueue_group(
            EVALUATE,
            {
                evaluation.subject + name: {"evaluation": evaluation.pk, "strategy": name, "folder": folder}
                for name in evaluation.plan["strategies"]
            },
        )


def evaluate(attempt: Attempt) -> None:
    from conversations.experiments.measuring import measure  # brings torch, which cleaning up in a web process must not

    evaluation, arguments = _evaluation(attempt.job), attempt.job.arguments
    plan, training = Plan(**evaluation.plan), evaluation.settings["training"]
    attempt.details["results"] = measure(
        random_split(_frozen(arguments["folder"]), plan.seed),
        arguments["strategy"],
        plan,
        settings_from(evaluation.settings["conversation"]),
        TrainingConfig(TasteConfig(**training["taste"]), QmfConfig(**training["qmf"])),
        attempt.report,
    )
    with attempt.finishing():
        pass
    clean_up(attempt.job)


def clean_up(job: Job) -> None:
    """The frozen data goes when the last job has ended."""
    for evaluation in Evaluation.objects.filter(pk=job.arguments["evaluation"]):
        if not any(other.is_active for other in evaluation.jobs()):
            delete_folder(evaluation.folder)


def _frozen(folder: str) -> Dataset:
    paths = {kind: local_path(f"{folder}/{files.file_name(kind)}") for kind in (Graph, Texts, _Ratings)}
    graph, trained = Graph.load(paths[Graph]), Texts.load(paths[Texts])
    texts = TextIndex(graph.item_count, trained, encoder=encoders.load(trained.encoder))
    return Dataset(replace(graph, texts=texts), _Ratings.load(paths[_Ratings]).likings)


def _evaluation(job: Job) -> Evaluation:
    return Evaluation.objects.select_related("catalog").get(pk=job.arguments["evaluation"])
