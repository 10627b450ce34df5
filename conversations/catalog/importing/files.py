"""Finds an import's files, on their own or in a zip or folder, and tells by their names what each is."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from conversations.catalog import limits
from conversations.catalog.importing.options import FileKind
from conversations.common.errors import RefusedError, TooLargeError

MOVIELENS_FILES = ("movies", "tags", "links")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


@dataclass(frozen=True)
class File:
    name: str
    size: int
    load: Callable[[], bytes]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.lower()).stem

    @property
    def is_table(self) -> bool:
        # macOS and Excel leave hidden twins of a file beside it.
        return self.name.lower().endswith(_TABLE_SUFFIXES) and not self.name.startswith((".", "~$"))

    def content(self) -> bytes:
        if self.size > limits.FILE_BYTES:
            raise TooLargeError(f"{self.name} is larger than {limits.FILE_BYTES // 2**30} GB. Import it in parts.")
        try:
            return self.load()
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise RefusedError(f"{self.name} can't be unpacked: {error}") from error


def lone_table(path: Path) -> File:
    """The file itself or, as shops send a long export zipped, the only table in a zip."""
    return _only_table(path, _zipped(path)) if _is_zip(path) else _file(path)


def tables_in(name: str, content: bytes) -> list[File]:
    """Of a file in memory. A zip's tables keep their folders in their names."""
    if not name.lower().endswith(".zip"):
        return [File(name, len(content), lambda: content)]
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile as error:
        raise RefusedError(f"{name} is not a zip file, or was cut short.") from error

    def load(member: zipfile.ZipInfo) -> bytes:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)

    files = (File(member.filename, member.file_size, partial(load, member)) for member in archive.infolist())
    return [file for file in files if file.is_table and not file.stem.startswith(".")]


def bundled(path: Path) -> dict[str, File]:
    """By FileKind, by the name of a MovieLens file, or as "catalog" for an export's catalog.json."""
    if path.is_dir():
        files = [_file(member) for member in sorted(path.iterdir()) if member.is_file()]
    elif _is_zip(path):
        files = _zipped(path)
    else:
        return {FileKind.ITEMS: _file(path)}
    is_movielens = any(file.is_table and file.stem == "movies" for file in files)
    slots = (*(MOVIELENS_FILES if is_movielens else ()), *FileKind)
    found: dict[str, File] = {}
    for file in files:
        is_known = (file.is_table and file.stem in slots) or file.name.lower() == "catalog.json"
        if is_known and found.setdefault(file.stem, file) is not file:
            raise RefusedError(f"{path.name} holds more than one file of {file.stem}.")
    if is_movielens or FileKind.ITEMS in found:
        return found
    table = _only_table(path, files)
    return {table.stem if table.stem in slots else FileKind.ITEMS: table}


def _only_table(path: Path, files: list[File]) -> File:
    tables = [file for file in files if file.is_table]
    # A text file beside a table is its read-me.
    tables = [file for file in tables if not file.name.lower().endswith(".txt")] or tables
    if not tables or tables[0].stem == "readme":
        raise RefusedError(f"{path.name} holds no CSV, TSV or xlsx table. Of MovieLens, use a CSV edition.")
    if len(tables) > 1:
        names = ", ".join(file.name for file in tables[:5])
        raise RefusedError(f"{path.name} holds several tables ({names}). Import them one at a time.")
    return tables[0]


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _file(path: Path) -> File:
    if not path.is_file():
        raise RefusedError(f"There is no file at {path}.")
    return File(path.name, path.stat().st_size, path.read_bytes)


def _zipped(path: Path) -> list[File]:
    def load(member: zipfile.ZipInfo) -> bytes:
        # `read` stops at the size that the zip declares, which File checks first.
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            return file.read(member.file_size + 1)

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile as error:
        raise RefusedError(f"{path.name} is not a zip file, or was cut short.") from error
    return [File(PurePosixPath(member.filename).name, member.file_size, partial(load, member)) for member in members]
