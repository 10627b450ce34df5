from django.apps import AppConfig

from conversations.common.receivers import connect
from conversations.jobs.signals import job_done


class FeedsConfig(AppConfig):
    name = "conversations.feeds"

    def ready(self) -> None:
        connect(job_done, "conversations.feeds.syncing.after_import")
        connect(job_done, "conversations.feeds.sales.after_import")
