from argparse import ArgumentParser
from typing import Any

from conversations.catalog.models import Catalog
from conversations.common.commands import SiteCommand, progress_bar
from conversations.common.errors import RefusedError
from conversations.jobs import queue
from conversations.training.tasks import TRAIN, queue_training
from engine.registry import strategy_named


class Command(SiteCommand):
    help = "Trains a catalogue's enabled strategies, and activates the result unless it is clearly worse."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--force", action="store_true", help="activate it even if it is clearly worse")
        parser.add_argument("--queue", action="store_true", help="hand it to a worker")
        parser.add_argument(
            "--enable", action="append", default=[], metavar="STRATEGY", help="from now on; may be repeated"
        )

    def handle(self, *args: Any, slug: str, force: bool, enable: list[str], **options: Any) -> None:
        catalog = Catalog.named(slug)
        if enable:
            names = [*catalog.strategies, *(strategy_named(name).name for name in enable)]
            catalog.change(strategies=list(dict.fromkeys(names)))
        if options["queue"]:
            job, is_new = queue_training(catalog, force)
            self.stdout.write(f"Queued {job}." if is_new else f"Already under way: {job}.")
            if not queue.has_worker(TRAIN):
                self.stdout.write("No worker is running. The job will start when one does.")
            return
        with progress_bar() as show:
            job = queue.ensure_done(queue.run_here(TRAIN, catalog.subject, show, catalog=catalog.pk, force=force))
        version = catalog.versions.get(number=job.details["version"])
        self.stdout.write(
            f"Trained {version} "
            f"in {job.seconds:.1f} s on {version.device}. "
            f"Items: {version.item_count:,}. Ratings: {version.rating_count:,}."
        )
        if version.held_back:
            advice = " Use --force to activate it all the same." if version.finite else ""
            raise RefusedError(f"It was not activated. {version.held_back}{advice}")
        self.stdout.write("It is now active.")
