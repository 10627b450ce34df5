from django.apps import AppConfig


class ServingConfig(AppConfig):
    name = "conversations.serving"

    def ready(self) -> None:
        from conversations.catalog.signals import switched
        from conversations.jobs.signals import job_done
        from conversations.serving import tasks

        switched.connect(tasks.after_switch)
        job_done.connect(tasks.after_job)
