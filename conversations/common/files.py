"""Files in the storage that web processes and workers share."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage, storages

COPIES_KEPT_SECONDS = 7 * 24 * 3600


def local_path(name: str) -> Path:
    """Where a stored file can be opened on this machine. Stored files never change, so a copy stays right."""
    if _is_local():
        return Path(default_storage.path(name))
    copy = _copy_of(name)
    if not copy.exists():
        _drop_old_copies()
        copy.parent.mkdir(parents=True, exist_ok=True)
        with default_storage.open(name) as source, NamedTemporaryFile(dir=copy.parent, delete=False) as partial:
            shutil.copyfileobj(source, partial)
        Path(partial.name).replace(copy)
    return copy


def drop_copy(name: str) -> bool:
    """Whether there is an original elsewhere to fetch again."""
    _copy_of(name).unlink(missing_ok=True)
    return not _is_local()


def names_in(folder: str) -> Iterator[str]:
    """At any depth."""
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in names)
        for name in folders:
            yield from names_in(f"{folder}/{name}")


def delete_folder(folder: str) -> None:
    if not _is_local():
        for name in names_in(folder):
            default_storage.delete(name)
    shutil.rmtree(default_storage.path(folder) if _is_local() else _copy_of(folder), ignore_errors=True)


def _is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


def _copy_of(name: str) -> Path:
    return Path(settings.RFCR_HOME, "copies", name)


def _drop_old_copies() -> None:
    """Another machine may have deleted their originals. One that is still needed is simply fetched again."""
    for path in _copy_of("").rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < time.time() - COPIES_KEPT_SECONDS:
                path.unlink()
