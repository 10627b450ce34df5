from celery import shared_task

from conversations.feeds import sales, syncing


@shared_task
def keep_in_step() -> None:
    sales.reprice_due()
    syncing.fetch_due()
