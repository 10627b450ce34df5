from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from conversations.common.errors import REFUSALS


class SiteCommand(BaseCommand):
    """Works on a new, empty data folder, and fails with one clear message."""

    requires_system_checks = []
    migrates = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.migrates:
                migrate()
            return super().execute(*args, **options)
        except (*REFUSALS, OSError) as error:
            raise CommandError(error) from error
        except (OperationalError, ProgrammingError) as error:
            raise CommandError(f"The database can't be used: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


def migrate() -> None:
    with alone("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def alone(task: str) -> Iterator[None]:
    """Of several processes that start at once, on any machine, one does the task while the others wait."""
    if connection.vendor == "sqlite":
        with FileLock(settings.RFCR_HOME / f"{task}.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(1, hashtext(%s))", [task])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(1, hashtext(%s))", [task])


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Drawn on standard error, and only in a terminal."""
    with tqdm(total=1, bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(share: float, note: str) -> None:
            bar.n = share
            bar.set_description_str(note)

        yield show
