import uuid
from pathlib import Path, PurePath

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.db import models
from django.utils import timezone
from django.utils.text import get_valid_filename

from conversations.catalog.importing.options import FileKind
from conversations.catalog.models import Catalog
from conversations.common.errors import RefusedError
from conversations.common.files import delete_folder, local_path


class Upload(models.Model):
    """Files that wait for their mapping to be confirmed. They are kept until they have been imported."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # A new catalogue is made only when its import is confirmed. Until then there is just its name.
    catalog = models.ForeignKey(Catalog, models.CASCADE, null=True, related_name="+")
    new_name = models.CharField(max_length=100, blank=True, default="")
    files = models.JSONField(default=dict)  # stored names, by the kind of file
    options = models.JSONField(default=dict)  # as last confirmed
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return ", ".join(PurePath(name).name for name in self.files.values())

    @classmethod
    def store(cls, catalog: Catalog | None, files: dict[str, UploadedFile], new_name: str = "") -> "Upload":
        upload = cls(catalog=catalog, new_name=new_name)
        for slot, file in _without_customers(files).items():
            name = get_valid_filename((file.name or "").strip(".")[-60:] + "_").removesuffix("_") or slot
            upload.files[slot] = default_storage.save(f"{upload.folder}/{slot}/{name}", file)
        upload.save()
        return upload

    @property
    def folder(self) -> str:
        """Among the catalogues' files even if it came before its catalogue, so that backups hold it."""
        home = self.catalog.folder if self.catalog and not self.new_name else "catalogs/new"
        return f"{home}/uploads/{self.pk}"

    def paths(self) -> dict[str, Path]:
        return {slot: local_path(name) for slot, name in self.files.items()}

    def discard(self) -> None:
        delete_folder(self.folder)
        self.delete()


def _without_customers(files: dict[str, UploadedFile]) -> dict[str, UploadedFile]:
    """An order export is reduced before anything is stored, and is the ratings whichever field it came in."""
    from conversations.catalog.importing.histories.uploads import reduced_orders  # every command would load pandas

    safe: dict[str, UploadedFile] = {}
    for slot, file in files.items():
        orders = reduced_orders(file.name or "", file.read())
        file.seek(0)
        kind = FileKind.RATINGS.value if orders else slot
        if kind in safe:
            raise RefusedError("Orders count as ratings. Upload one such file at a time.")
        safe[kind] = SimpleUploadedFile("orders.csv", orders) if orders else file
    return safe
