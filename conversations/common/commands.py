from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout
from tqdm import tqdm

from conversations.common.errors import DELETED_MEANWHILE, REFUSALS, is_from_bucket
from conversations.common.queries import select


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
        except ObjectDoesNotExist as error:
            raise CommandError(DELETED_MEANWHILE) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except Exception as error:
            if is_from_bucket(error):
                raise CommandError(f"The storage can't be used: {error}") from error
            raise


def migrate() -> None:
    with alone("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def alone(task: str, wait: bool = True) -> Iterator[bool]:
    """Of several processes, on any machine, one does the task while the others wait.

    One that will not wait is told whether the turn is its own.
    """
    with ExitStack() as held:
        if connection.vendor == "sqlite":
            try:
                held.enter_context(FileLock(settings.RFCR_HOME / f"{task}.lock", blocking=wait))
                has_turn = True
            except Timeout:
                has_turn = False
        else:
            take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
            has_turn = select(f"SELECT {take}(1, hashtext(%s))", task) != [(False,)]
            if has_turn:
                held.callback(select, "SELECT pg_advisory_unlock(1, hashtext(%s))", task)
        yield has_turn


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Drawn on standard error, and only in a terminal."""
    with tqdm(total=1, bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(share: float, note: str) -> None:
            bar.n = share
            bar.set_description_str(note)

        yield show
