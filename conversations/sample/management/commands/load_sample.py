from typing import Any

from conversations.common.commands import SiteCommand
from conversations.sample.loading import load_sample


class Command(SiteCommand):
    help = "Loads, trains and publishes the bundled samples. `serve` does this on a site's first start."

    def handle(self, *args: Any, **options: Any) -> None:
        lines = [f"Loaded the catalogue {catalog.slug}." for catalog in load_sample()]
        self.stdout.write("\n".join(lines) or "The site has both samples already.")
