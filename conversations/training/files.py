"""A model version's parts, in the shared storage."""

import hashlib
import os
from collections.abc import Iterable
from typing import TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from conversations.common.files import drop_copy, local_path
from conversations.training.models import ModelVersion
from engine.parts.base import Part

P = TypeVar("P", bound=Part)

# Parts that never saw the hold-out. They are kept so that later versions can be compared with this one fairly.
PROBE = "probe-"


class DamagedModelError(Exception):
    pass


def save(folder: str, parts: Iterable[Part], prefix: str = "") -> dict[str, str]:
    """Returns each file's checksum."""
    checksums = {}
    for part in parts:
        name, content = file_name(type(part), prefix), part.to_bytes()
        stored = default_storage.save(f"{folder}/{name}", ContentFile(content))
        # The database will soon point at this file, so it must not be left in a cache that a power cut empties.
        with local_path(stored).open("r+b") as file:
            os.fsync(file.fileno())
        checksums[name] = hashlib.sha256(content).hexdigest()
    return checksums


def has(version: ModelVersion, kind: type[Part], prefix: str = "") -> bool:
    return file_name(kind, prefix) in version.checksums


def load(version: ModelVersion, kind: type[P], prefix: str = "") -> P:
    name = file_name(kind, prefix)
    check(version, name)
    return kind.load(local_path(f"{version.folder}/{name}"))


def check(version: ModelVersion, name: str, may_fetch_again: bool = True) -> None:
    try:
        with local_path(f"{version.folder}/{name}").open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError as error:
        raise DamagedModelError(f"Its file {name} is missing.") from error
    if checksum != version.checksums[name]:
        if may_fetch_again and drop_copy(f"{version.folder}/{name}"):
            return check(version, name, may_fetch_again=False)
        raise DamagedModelError(f"Its file {name} is damaged.")
    return None


def file_name(kind: type[Part], prefix: str = "") -> str:
    return f"{prefix}{kind.name}.safetensors"
