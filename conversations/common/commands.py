from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from conversations.common.errors import REFUSALS


class SiteCommand(BaseCommand):
    """Works on a new, empty data folder, and fails with one clear message."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            migrate()
            return super().execute(*args, **options)
        except (*REFUSALS, OSError) as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database can't be used: {error}") from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None


def migrate() -> None:
    with FileLock(settings.RFCR_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Drawn on standard error, and only in a terminal."""
    with tqdm(total=1, bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(share: float, note: str) -> None:
            bar.n = share
            bar.set_description_str(note)

        yield show
