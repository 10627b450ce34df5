"""Single-row statements for the path that every answer takes.

The ORM builds its SQL anew for each query, which takes ten times longer than running it.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model


def select(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connections["default"].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def stored_key(model: type[Model], key: object) -> Any:
    """A primary key as the database holds it."""
    return model._meta.pk.get_db_prep_value(key, connections["default"])


def insert(row: Model) -> None:
    """The row does not learn its automatic key."""
    values = {name: getattr(row, name) for name in _fields(type(row)) if name != "id"}
    sql = f"({', '.join(map(_quoted, values))}) VALUES ({', '.join(['%s'] * len(values))})"
    _execute(type(row), f"INSERT INTO {row._meta.db_table} {sql}", list(values.items()))


def update(model: type[Model], where: Mapping[str, Any], values: Mapping[str, Any]) -> int:
    """Keys are column names. Returns how many rows matched."""
    assignments, conditions = ([f"{_quoted(name)} = %s" for name in names] for names in (values, where))
    sql = f"UPDATE {model._meta.db_table} SET {', '.join(assignments)} WHERE {' AND '.join(conditions)}"
    return _execute(model, sql, [*values.items(), *where.items()])


def _execute(model: type[Model], sql: str, values: Sequence[tuple[str, Any]]) -> int:
    connection: BaseDatabaseWrapper = connections["default"]
    fields = _fields(model)
    with connection.cursor() as cursor:
        cursor.execute(sql, [fields[name].get_db_prep_save(value, connection) for name, value in values])
        return int(cursor.rowcount)


@cache
def _fields(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.fields}


def _quoted(column: str) -> str:
    return f'"{column}"'
