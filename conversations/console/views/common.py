from typing import Any

from django.http import HttpRequest

from conversations.accounts.access import admins_only
from conversations.catalog.decorators import with_catalog

catalog_view = with_catalog(admins_only)


def posted(request: HttpRequest) -> Any:
    """Unlike `request.POST or None`, a form with every box cleared still counts as sent."""
    return request.POST if request.method == "POST" else None
