from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from conversations.catalog.exporting import export
from conversations.catalog.models import Catalog
from conversations.common.commands import SiteCommand


class Command(SiteCommand):
    help = "Writes a catalogue to a zip that import_catalog reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("zip", type=Path, help="a new file")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        catalog = Catalog.named(slug)
        with options["zip"].open("xb") as file:
            export(catalog, file)
        self.stdout.write(f"Wrote {options['zip']}")
