from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from conversations.common.commands import SiteCommand
from conversations.operations import backup


class Command(SiteCommand):
    help = "Fills a new site from a backup, on either database."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        backup.restore(path)
        self.stdout.write("Restored. Members must sign in again.")
