"""An import writes its rows under the next generation, which readers don't see, then switches to it in one update.

So each row says `since` which generation it holds, and a newer listing or rating replaces an older one.
"""

from typing import Any, Self, TypeVar

from django.db import models
from django.db.models import Exists, OuterRef, Q

from conversations.catalog.models.catalogs import Catalog
from conversations.catalog.text import search_key

WORDS_SEARCHED = 10

M = TypeVar("M", bound=models.Model)


class StagedQuerySet(models.QuerySet[M]):
    def current(self, catalog: Catalog) -> Self:
        return self.filter(catalog=catalog, since__lte=catalog.current_generation())


class SearchableQuerySet(StagedQuerySet[M]):
    def matching(self, text: str) -> Self:
        """Rows whose `search_key` has each of these words."""
        return self.filter(*(Q(search_key__contains=word) for word in search_key(text).split()[:WORDS_SEARCHED]))


def newest_of(rows: Any, catalog: Catalog, *key: str) -> Any:
    """Leaves out rows that aren't published yet, and rows that a later generation has replaced."""
    generation = catalog.current_generation()
    same_key = {name: OuterRef(name) for name in key}
    newer = rows.model.objects.filter(**same_key, since__gt=OuterRef("since"), since__lte=generation)
    return rows.filter(since__lte=generation).exclude(Q(since__lt=generation) & Exists(newer))
