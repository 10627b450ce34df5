from typing import Any

from conversations.catalog.customers import email_key
from conversations.common.commands import SiteCommand


class Command(SiteCommand):
    help = "Prints the key with which customers' emails are hashed, so that a shop can compute their ids."

    def handle(self, *args: Any, **given: Any) -> None:
        self.stdout.write(email_key())
