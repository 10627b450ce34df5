"""Files in the storage that web processes and workers share."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage, storages


def local_path(name: str) -> Path:
    """Where a stored file can be opened on this machine. Stored files never change, so a copy stays right."""
    if isinstance(storages["default"], FileSystemStorage):
        return Path(default_storage.path(name))
    copy = _copy_of(name)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with default_storage.open(name) as source, NamedTemporaryFile(dir=copy.parent, delete=False) as partial:
            shutil.copyfileobj(source, partial)
        Path(partial.name).replace(copy)
    return copy


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}")
        for name in names:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
    shutil.rmtree(_copy_of(folder), ignore_errors=True)


def _copy_of(name: str) -> Path:
    return Path(settings.RFCR_HOME, "copies", name)
