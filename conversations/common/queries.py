from typing import Any

from django.db import connection
from django.db.models import BooleanField, F, Func, Q
from django.db.models.lookups import Exact


class _OftenTrue(Func):
    template = "(%(expressions)s)"
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="likelihood(%(expressions)s, 0.5)", **context)


def matching_many(field: str, value: int) -> Q:
    """An equality that holds for many rows. With no statistics, SQLite would take it for the quickest way to a few."""
    return Q(_OftenTrue(Exact(F(field), value)))


def select(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """For what the ORM has no words for, such as PostgreSQL's advisory locks."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())
