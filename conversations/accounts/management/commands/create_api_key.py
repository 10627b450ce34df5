from argparse import ArgumentParser
from typing import Any

from conversations.accounts.models import ApiKey
from conversations.catalog.models import Catalog
from conversations.common.commands import SiteCommand


class Command(SiteCommand):
    help = "Prints a new API key for a catalogue as its last line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", default="", help="what the key is for")

    def handle(self, *args: Any, slug: str, name: str, **options: Any) -> None:
        key = ApiKey.issue(Catalog.named(slug), name)
        self.stderr.write("Keep this key secret. It can't be shown again.", style_func=str)
        self.stdout.write(key)
