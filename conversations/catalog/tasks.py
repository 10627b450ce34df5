from django.db.models import QuerySet

from conversations.catalog.models import Catalog
from conversations.jobs.kinds import JobKind
from conversations.jobs.models import ACTIVE, Job

IMPORT = JobKind(
    "import",
    "conversations.catalog.importing.job.run",
    clean_up="conversations.catalog.importing.job.clean_up",
)


def active_import(catalog: Catalog) -> QuerySet[Job]:
    """One job or none."""
    return Job.objects.filter(kind=IMPORT.name, subject=catalog.subject, status__in=ACTIVE)


def bad_rows_file(job: Job) -> str:
    return f"catalogs/{job.arguments['catalog']}/bad-rows/{job.pk}.csv"
