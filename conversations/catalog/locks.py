"""The locks that keep ratings, imports and erasures apart. Each lasts until the caller's transaction ends.

A transaction takes those that it needs in this order, so that no two wait for each other:

1. the member's account;
2. the row of the catalogue's import job, which each of the import's transactions holds;
3. the catalogue's ratings, shared or alone;
4. profiles, by catalogue and then by external id;
5. conversations.

SQLite has one writer at a time, so there the transaction itself is the lock.
"""

from django.db import connection

from conversations.catalog.models import Catalog, Profile
from conversations.catalog.tasks import active_import
from conversations.common.queries import select

_RATINGS = 2  # the first half of an advisory lock's key; 1 is for tasks that one process does alone


def pause_import(catalog: Catalog) -> None:
    """Waits for the transaction that the catalogue's import is in, if any, and holds back its next."""
    list(active_import(catalog).select_for_update(no_key=True).values_list("pk"))


def share_ratings(catalog: Catalog) -> None:
    """Every writer of ratings or profiles takes this, so that no import switches in the middle of its work."""
    if connection.vendor == "postgresql":
        select("SELECT pg_advisory_xact_lock_shared(%s, %s)", _RATINGS, catalog.pk)


def stop_ratings(catalog: Catalog) -> None:
    """Waits for the catalogue's writers of ratings to finish, and holds back new ones."""
    if connection.vendor == "postgresql":
        select("SELECT pg_advisory_xact_lock(%s, %s)", _RATINGS, catalog.pk)


def hold_profile(catalog: Catalog, profile_id: int) -> bool:
    """Keeps the profile from being erased or written by others. Returns whether it still exists."""
    share_ratings(catalog)
    return Profile.objects.filter(pk=profile_id).select_for_update(no_key=True).exists()
