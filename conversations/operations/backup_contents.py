"""Checks that a backup holds the files of every model version that its tables say can serve."""

import json
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from conversations.training.files import checksum_of

STORED = "storage/"


def model_faults(archive: ZipFile, manifest: dict[str, Any]) -> dict[int, str]:
    """Returns a sentence for each version that the backup does not hold whole, by the version's id."""
    slugs = {catalog["id"]: catalog["slug"] for catalog in _rows(archive, manifest, "catalog.catalog")}
    return {
        version["id"]: f"Version {version['number']} of {slugs[version['catalog_id']]} {fault}."
        for version in _rows(archive, manifest, "training.modelversion")
        if not version["pruned"] and not version["damage"] and (fault := _fault(archive, version))
    }


def _fault(archive: ZipFile, version: dict[str, Any]) -> str:
    for name, checksum in version["checksums"].items():
        try:
            with archive.open(f"{STORED}{version['folder']}/{name}") as file:
                if checksum_of(file) != checksum:
                    return f"has a damaged file, {name}"
        except KeyError:
            return f"lacks its file {name}"
    return ""


def _rows(archive: ZipFile, manifest: dict[str, Any], label: str) -> Iterator[dict[str, Any]]:
    for line in archive.read(f"tables/{label}.jsonl").splitlines():
        yield from (dict(zip(manifest["columns"][label], row, strict=True)) for row in json.loads(line))
