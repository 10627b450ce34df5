from typing import Any

from conversations.common.commands import SiteCommand
from conversations.sample.loading import load_sample


class Command(SiteCommand):
    help = "Loads, trains and publishes the bundled sample. `serve` does this on a site's first start."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Loaded the catalogue {load_sample().slug}.")
