from conversations.accounts.access import admins_only
from conversations.catalog.decorators import with_catalog

catalog_view = with_catalog(admins_only)
