from typing import Any

from conversations.common.commands import SiteCommand
from conversations.operations.processes import become, celery_command


class Command(SiteCommand):
    help = "Runs the scheduler alone. A site needs one, and `serve` starts one itself."

    def handle(self, *args: Any, **options: Any) -> None:
        become(celery_command("beat"))
