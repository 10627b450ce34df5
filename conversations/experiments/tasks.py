from dataclasses import asdict

from django.db import transaction

from conversations.catalog.models import Catalog
from conversations.common.errors import ConflictError
from conversations.experiments.models import Evaluation
from conversations.experiments.plan import Plan
from conversations.jobs import queue
from conversations.jobs.kinds import JobKind
from conversations.jobs.models import ACTIVE, Job
from conversations.training.conversation_settings import settings_of
from conversations.training.models import TrainingSettings

MOST_AT_ONCE = 3  # evaluations of one catalogue

_CLEAN_UP = "conversations.experiments.job.clean_up"
PREPARE = JobKind("prepare-evaluation", "conversations.experiments.job.prepare", clean_up=_CLEAN_UP)
EVALUATE = JobKind("evaluate", "conversations.experiments.job.evaluate", clean_up=_CLEAN_UP)


@transaction.atomic
def queue_evaluation(catalog: Catalog, plan: Plan) -> Evaluation:
    """Asking again for one that is under way gives that one."""
    active = Job.objects.filter(subject__startswith=f"{catalog.subject}/", status__in=ACTIVE)
    under_way = catalog.evaluations.filter(pk__in={job.arguments["evaluation"] for job in active})
    if same := next((evaluation for evaluation in under_way if evaluation.plan == asdict(plan)), None):
        return same
    if len(under_way) >= MOST_AT_ONCE:
        raise ConflictError(f"{MOST_AT_ONCE} evaluations of this catalogue are under way. Wait for one, or cancel it.")
    frozen = {"conversation": asdict(settings_of(catalog)), "training": asdict(TrainingSettings.of(catalog).config())}
    evaluation = Evaluation.objects.create(catalog=catalog, plan=asdict(plan), settings=frozen)
    queue.enqueue(PREPARE, evaluation.subject, evaluation=evaluation.pk)
    return evaluation


def cancel_evaluation(evaluation: Evaluation) -> None:
    # Preparing may end, and queue the strategies' jobs, while it is being cancelled.
    while jobs := [job for job in evaluation.jobs() if job.is_active and not job.cancel_requested]:
        for job in jobs:
            queue.cancel(job)
