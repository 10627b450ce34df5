from django.apps import AppConfig


class FeedsConfig(AppConfig):
    name = "conversations.feeds"

    def ready(self) -> None:
        from conversations.feeds import sales, syncing
        from conversations.jobs.signals import job_done

        job_done.connect(syncing.after_import)
        job_done.connect(sales.after_import)
