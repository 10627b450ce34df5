"""Files in the storage that web processes and workers share."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage, storages

from conversations.common.errors import StorageAwayError, is_from_bucket

logger = logging.getLogger(__name__)

PARTIAL = ".partial"
LONGEST_FETCH_SECONDS = 3600


def local_path(name: str) -> Path:
    """Where a stored file can be opened on this machine. Stored files never change, so a copy stays right."""
    if is_local():
        return Path(default_storage.path(name))
    copy = _copy_of(name)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (
            default_storage.open(name) as source,
            NamedTemporaryFile(dir=copy.parent, suffix=PARTIAL, delete=False) as partial,
        ):
            shutil.copyfileobj(source, partial)
        Path(partial.name).replace(copy)
    return copy


def store(name: str, file: IO[bytes]) -> None:
    """In place of whatever an earlier try has left under that name."""
    default_storage.delete(name)
    drop_copy(name)
    stored = default_storage.save(name, File(file))
    if is_local():
        # The database will soon point at this file, so it must not be left in a cache that a power cut empties.
        with local_path(stored).open("r+b") as written:
            os.fsync(written.fileno())


@contextmanager
def reading_storage() -> Iterator[None]:
    """Turns any failure to read, other than a missing file, into a refusal that says to try again."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        if not isinstance(error, OSError) and not is_from_bucket(error):
            raise
        logger.error("The storage is unavailable: %s", error)
        raise StorageAwayError from error


def drop_copy(name: str) -> None:
    _copy_of(name).unlink(missing_ok=True)


def names_in(folder: str) -> Iterator[str]:
    """At any depth."""
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in names)
        for name in folders:
            yield from names_in(f"{folder}/{name}")


def folders_in(folder: str) -> set[str]:
    try:
        return {f"{folder}/{name}" for name in default_storage.listdir(folder)[0]}
    except FileNotFoundError:
        return set()


def delete_folder(folder: str) -> None:
    if not is_local():
        for name in names_in(folder):
            default_storage.delete(name)
    shutil.rmtree(default_storage.path(folder) if is_local() else _copy_of(folder), ignore_errors=True)


def is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


def _copy_of(name: str) -> Path:
    return Path(settings.RFCR_HOME, "copies", name)


def drop_orphaned_copies() -> None:
    """Deletes this machine's copies of files that have been deleted, perhaps by another machine."""
    copies = _copy_of("")
    for path in filter(Path.is_file, list(copies.rglob("*"))):
        with suppress(FileNotFoundError):
            being_fetched = path.suffix == PARTIAL and path.stat().st_mtime > time.time() - LONGEST_FETCH_SECONDS
            if not being_fetched and not default_storage.exists(path.relative_to(copies).as_posix()):
                path.unlink()
