from conversations.catalog.models import Catalog
from conversations.dashboard.tallying import catch_up
from rfcr_site.celery import app


@app.task
def count_conversations() -> None:
    """Run by Celery beat, so that a page seldom has much left to count."""
    for catalog in Catalog.objects.all():
        catch_up(catalog, batches=200)
