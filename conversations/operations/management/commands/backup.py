import os
from argparse import ArgumentParser
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from conversations.common.commands import SiteCommand
from conversations.common.errors import RefusedError
from conversations.operations import backup
from conversations.training.models import ModelVersion


class Command(SiteCommand):
    help = "Writes the database, the models and the generated secret key to one zip. The site may keep running."
    migrates = False  # not before it knows that there is a site

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a new file")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if path.exists():
            raise RefusedError(f"{path} exists already. Name a new file.")
        # Readable by its owner alone, and given its name only once it is whole.
        with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as partial:
            try:
                backup.write(partial)
                partial.flush()
                os.fsync(partial.fileno())
                Path(partial.name).rename(path)
            finally:
                Path(partial.name).unlink(missing_ok=True)
        for version in ModelVersion.objects.filter(pruned=False).exclude(damage=""):
            self.stderr.write(f"Version {version.number} of {version.catalog.slug} is damaged. {version.damage}")
        self.stdout.write(f"Wrote {path}")
