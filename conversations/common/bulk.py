"""Reading and writing many rows without building a model instance for each."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from itertools import chain, groupby, islice
from typing import Any, TypeVar

import msgspec
from django.db import connection
from django.db.models import Model, QuerySet

T = TypeVar("T")

IDS_PER_QUERY = 10_000
MOST_PARAMETERS = 999  # that every version of SQLite takes in one statement
PAUSE_SHARE = 0.2

Transaction = Callable[[], AbstractContextManager[object]]

_pause_ends = ContextVar("pause_ends", default=0.0)

# Reads a JSON list of ids as `fetch` gives it. The garbage collector soon ignores a tuple, but never a list.
stored_ids = msgspec.json.Decoder(tuple[int, ...]).decode


def chunks(values: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    iterator = iter(values)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(
    model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], skip_existing: bool = False
) -> None:
    """Values must be ones that the database driver takes as they are."""
    quote, width = connection.ops.quote_name, len(columns)
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and not skip_existing:
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        # Starting a statement takes longer than storing a row does, so each one stores many. Without OR FAIL, SQLite
        # would copy every page that a statement changes, to be able to undo just that statement.
        start = f"INSERT {'OR FAIL' if connection.vendor == 'sqlite' else ''} INTO {target} VALUES"
        end = "ON CONFLICT DO NOTHING" if skip_existing else ""
        for size, alike in groupby(chunks(chain.from_iterable(rows), MOST_PARAMETERS // width * width), len):
            values = ", ".join([f"({', '.join(['%s'] * width)})"] * (size // width))
            cursor.executemany(f"{start} {values} {end}", list(alike))


def delete(model: type[Model], ids: Iterable[int]) -> None:
    """For rows that nothing refers to. Whoever has locked one is deleting it too, and waiting could deadlock."""
    table = connection.ops.quote_name(model._meta.db_table)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            free = f"SELECT id FROM {table} WHERE id = ANY(%s) FOR UPDATE SKIP LOCKED"
            cursor.execute(f"DELETE FROM {table} WHERE id IN ({free})", [list(ids)])
        else:
            cursor.execute(f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(%s))", [str(list(ids))])


def fetch(queryset: QuerySet) -> Iterator[list[tuple[Any, ...]]]:
    """The rows of a `values_list` of plain columns, in chunks, as one consistent read."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(*queryset.query.sql_with_params())
        while rows := cursor.fetchmany(100_000):
            yield rows


@contextmanager
def taking_turns(writing: Transaction) -> Iterator[None]:
    """SQLite has one writer at a time and no queue. Answers get their turn in the pause between two transactions.

    Whatever the caller does between them counts towards that pause.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(max(_pause_ends.get() - time.monotonic(), 0))
    with writing():
        started = time.monotonic()
        yield
    ended = time.monotonic()
    _pause_ends.set(ended + PAUSE_SHARE * (ended - started))
