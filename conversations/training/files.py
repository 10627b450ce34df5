"""A model version's parts, in the shared storage."""

import hashlib
from collections.abc import Iterable
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeVar, cast

from conversations.common.errors import StorageAwayError
from conversations.common.files import drop_copy, local_path, names_in, reading_storage, store
from conversations.training.models import ModelVersion
from engine.part import Part

P = TypeVar("P", bound=Part)

# Parts that never saw the hold-out. They are kept so that later versions can be compared with this one fairly.
PROBE = "probe-"


class DamagedModelError(Exception):
    pass


def save(folder: str, parts: Iterable[Part], prefix: str = "") -> dict[str, str]:
    """Returns each file's checksum."""
    checksums = {}
    for part in parts:
        name = file_name(type(part), prefix)
        with TemporaryDirectory() as scratch:
            part.save(Path(scratch, name))
            with Path(scratch, name).open("rb") as file:
                Path(scratch, name).unlink()  # so that a killed process leaves nothing about people behind
                checksums[name] = checksum_of(file)
                store(f"{folder}/{name}", file)
    return checksums


def has(version: ModelVersion, kind: type[Part], prefix: str = "") -> bool:
    """Whether `load` can give that part."""
    return file_name(kind, prefix) in version.checksums or kind.absent() is not None


def load(version: ModelVersion, kind: type[P], prefix: str = "") -> P:
    name = file_name(kind, prefix)
    if name not in version.checksums and (stand_in := kind.absent()):
        return stand_in
    check(version, name)
    try:
        with reading_storage():
            return kind.load(local_path(f"{version.folder}/{name}"))
    except FileNotFoundError as error:  # it was there a moment ago
        raise StorageAwayError from error


def check(version: ModelVersion, name: str) -> None:
    """Raises DamagedModelError only if the storage is there and the file is wrong in it, and else StorageAwayError."""
    if _fault(version, name):
        check_storage()
        # The fault may have been in this machine's copy, or the storage may have come back only just now.
        drop_copy(f"{version.folder}/{name}")
        if fault := _fault(version, name):
            raise DamagedModelError(f"Its file {name} is {fault}.")


def check_all(version: ModelVersion) -> None:
    for name in version.checksums:
        check(version, name)


def check_storage() -> None:
    """An unmounted disk or a wrong address gives no error: it only looks as if every model file were missing."""
    folders = ModelVersion.objects.filter(pruned=False).order_by("-active").values_list("folder", flat=True)
    with reading_storage():
        if folders and not any(any(names_in(folder)) for folder in folders):
            raise StorageAwayError


def checksum_of(file: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def _fault(version: ModelVersion, name: str) -> str:
    try:
        with reading_storage(), local_path(f"{version.folder}/{name}").open("rb") as file:
            return "" if checksum_of(file) == version.checksums[name] else "damaged"
    except FileNotFoundError:
        return "missing"


def file_name(kind: type[Part], prefix: str = "") -> str:
    return f"{prefix}{kind.file_name()}"
