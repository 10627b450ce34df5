"""A whole site in one zip: its tables as JSON, which either database can take, and its model files."""

import base64
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from conversations.common.bulk import chunks, insert
from conversations.common.commands import alone, migrate
from conversations.common.errors import RefusedError
from conversations.common.files import names_in
from conversations.common.queries import select
from conversations.operations.backup_contents import STORED, model_faults
from conversations.text import encoders
from conversations.training import files, versions
from conversations.training.models import ModelVersion

FORMAT = 1
MANIFEST, SECRET = "backup.json", "secret_key"
_LEFT_OUT = ("auth", "contenttypes", "sessions", "jobs.worker", "common.receipt")  # made by migrations, or soon stale


def write(file: IO[bytes]) -> None:
    """The site may keep running meanwhile. The file must be open for reading too, since the result is checked."""
    if not _has_data():
        where = settings.RFCR_HOME if connection.vendor == "sqlite" else "this database"
        raise RefusedError(f"There is no site in {where} to back up. Check RFCR_HOME and DATABASE_URL.")
    migrate()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, alone(versions.DELETING_FILES):
        files.check_storage()
        manifest = _write_tables(archive)
        # After the tables, so that it has the files of every version that they name. Files are never changed.
        for name in chain(names_in("catalogs"), names_in(encoders.FOLDER)):
            with (
                suppress(FileNotFoundError),
                default_storage.open(name) as source,
                archive.open(STORED + name, "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(source, member)
        if (secret := settings.RFCR_HOME / SECRET).exists():
            archive.write(secret, SECRET)
        archive.writestr(MANIFEST, json.dumps(manifest))
        if faults := model_faults(archive, manifest):
            raise RefusedError(f"No backup was written. {' '.join(faults.values())} {_advice(faults)}")


def _write_tables(archive: zipfile.ZipFile) -> dict[str, Any]:
    """Returns the manifest that describes them."""
    with _snapshot():
        schema = MigrationExecutor(connection).loader.graph.leaf_nodes()
        for model in _tables(apps):
            rows = model._base_manager.order_by("pk").values_list(*_columns(model)).iterator(5000)
            with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as member:
                member.writelines(json.dumps(chunk, default=_as_text).encode() + b"\n" for chunk in chunks(rows, 5000))
        last_ids = {model._meta.label_lower: _last_id(model) for model in _tables(apps) if _counts_ids(model)}
    columns = {model._meta.label_lower: _columns(model) for model in _tables(apps)}
    return {"format": FORMAT, "schema": schema, "columns": columns, "last_ids": last_ids}


def _advice(version_ids: Iterable[int]) -> str:
    """Takes versions that really are damaged out of service, so that they don't stand in the way of every backup."""
    advice = "Try again."
    for version in ModelVersion.objects.filter(pk__in=version_ids):
        try:
            files.check_all(version)
        except files.DamagedModelError as error:
            versions.report_damage(version, error)
            advice = "What is damaged is now out of service, and the next backup will do without it."
    return advice


def restore(path: Path, allow_missing_models: bool = False) -> None:
    """Into a new site. The tables are filled as they were when the backup was made, and then migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            _check_restorable(archive, manifest)
            faults = model_faults(archive, manifest)
            if faults and not allow_missing_models:
                raise RefusedError(
                    f"Nothing was restored. {' '.join(faults.values())} "
                    "To restore the rest and then train again, use --allow-missing-models."
                )
            _restore(archive, manifest)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise RefusedError(f"{path.name} is not a backup, or is damaged ({error}). Nothing was restored.") from error
    migrate()
    ModelVersion.objects.filter(pk__in=faults).update(pruned=True, active=False)


def _check_restorable(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] > FORMAT or not all(tuple(node) in known for node in manifest["schema"]):
        raise RefusedError("This backup comes from a later version of RFCR. Upgrade first.")
    if _has_data():
        raise RefusedError("This site already has data. Restore into a new RFCR_HOME or an empty database.")
    if not any(archive.getinfo(f"tables/{label}.jsonl").file_size for label in manifest["columns"]):
        raise RefusedError("This backup is of an empty site. It may have been made with a wrong RFCR_HOME.")


def _has_data() -> bool:
    existing = connection.introspection.table_names()
    return any(model._meta.db_table in existing and model._base_manager.exists() for model in _tables(apps))


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    state = MigrationExecutor(connection).migrate([tuple(node) for node in manifest["schema"]])
    tables = [model for model in _tables(state.apps) if model._meta.label_lower in manifest["columns"]]
    with transaction.atomic():
        for model in tables:
            label = model._meta.label_lower
            by_column = {field.attname: field for field in model._meta.fields}
            fields = [by_column[column] for column in manifest["columns"][label]]
            with archive.open(f"tables/{label}.jsonl") as member:
                for line in member:
                    insert(
                        model, manifest["columns"][label], [list(map(_stored, fields, row)) for row in json.loads(line)]
                    )
            if last_id := manifest["last_ids"].get(label):
                _continue_after(model, last_id)
        for name in archive.namelist():
            if name.startswith(STORED):
                default_storage.delete(name.removeprefix(STORED))
                with archive.open(name) as source:
                    default_storage.save(name.removeprefix(STORED), File(source))
    if SECRET in archive.namelist():
        # Guests' cookies and embedded conversations' tokens are signed with it.
        (settings.RFCR_HOME / SECRET).touch(mode=0o600)
        (settings.RFCR_HOME / SECRET).write_bytes(archive.read(SECRET))


@contextmanager
def _snapshot() -> Iterator[None]:
    """One consistent view that holds up no writer."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _counts_ids(model: type[Model]) -> bool:
    return isinstance(model._meta.pk, models.AutoField)


def _last_id(model: type[Model]) -> int | None:
    """Also if its row is gone. Trained models know people by id, so a newcomer must never get an erased person's."""
    sql = {
        "sqlite": "SELECT max(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }
    last: int | None = select(sql[connection.vendor], model._meta.db_table)[0][0]
    return last


def _continue_after(model: type[Model], last_id: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])


def _tables(registry: Apps) -> list[type[Model]]:
    return [
        model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.app_label not in _LEFT_OUT and model._meta.label_lower not in _LEFT_OUT
    ]


def _columns(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.fields]


def _as_text(value: object) -> str:
    """Django's encoder would cut times to milliseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _stored(field: Field, value: Any) -> Any:
    if value is None or isinstance(value, int | float) or type(field) in (models.CharField, models.TextField):
        return value
    if isinstance(field, models.JSONField):
        return json.dumps(value)
    if isinstance(field, models.BinaryField):
        return base64.b64decode(value)
    return field.get_db_prep_save(field.to_python(value), connection)
