from typing import Any

from conversations.accounts.access import analysts_only
from conversations.catalog.decorators import with_catalog
from conversations.catalog.models import Catalog
from conversations.dashboard.tallying import catch_up

BATCHES_A_PAGE = 3


catalog_view = with_catalog(analysts_only)


def counted(catalog: Catalog) -> dict[str, Any]:
    """Counts what has changed, and begins a page's context."""
    return {"catalog": catalog, "behind": not catch_up(catalog, BATCHES_A_PAGE)}
