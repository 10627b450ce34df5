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
        parser.add_argument("--allow-missing-models", action="store_true", help="restore all else, if some are lacking")

    def handle(self, *args: Any, path: Path, allow_missing_models: bool, **options: Any) -> None:
        backup.restore(path, allow_missing_models)
        self.stdout.write("Restored. Members must sign in again.")
