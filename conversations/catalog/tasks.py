from conversations.jobs.kinds import JobKind
from conversations.jobs.models import Job

IMPORT = JobKind(
    "import",
    "conversations.catalog.importing.job.run",
    clean_up="conversations.catalog.editing.discard_unfinished_import",
)


def bad_rows_file(job: Job) -> str:
    return f"catalogs/{job.arguments['catalog']}/bad-rows/{job.pk}.csv"
