from django.db.models import F, Q
from django.db.models.lookups import Exact


def unindexed(field: str, value: int) -> Q:
    """An equality that no index can serve. Without statistics, SQLite expects any indexed one to match few rows."""
    return Q(Exact(F(field) + 0, value))
