"""A catalogue's logo. An upload is drawn afresh as a small PNG, so nothing but its pixels is ever served."""

import hashlib
import io

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from PIL import Image, ImageOps

from conversations.catalog.models import Catalog
from conversations.common.errors import RefusedError

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")  # not SVG, which can hold scripts
MOST_BYTES = 2 * 2**20
MOST_PIXELS = 16_000_000
BOX = (600, 160)


def redrawn(content: bytes) -> bytes:
    if len(content) > MOST_BYTES:
        raise RefusedError(f"A logo may be {MOST_BYTES // 2**20} MB at most.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as given:
            if given.width * given.height > MOST_PIXELS:
                raise RefusedError(f"A logo may have {MOST_PIXELS:,} pixels at most.")
            image = ImageOps.exif_transpose(given).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise RefusedError("A logo must be a PNG, JPEG, WebP or GIF picture.") from error
    image.thumbnail(BOX)
    image.info.clear()
    image.save(drawn := io.BytesIO(), "PNG")
    return drawn.getvalue()


def replace(catalog: Catalog, drawn: bytes) -> None:
    """With what `redrawn` gave, or with nothing. A file is named by its content, so browsers may keep it."""
    old, new = catalog.logo, f"logo-{hashlib.sha256(drawn).hexdigest()[:16]}.png" if drawn else ""
    if new and not default_storage.exists(_path(catalog, new)):
        default_storage.save(_path(catalog, new), ContentFile(drawn))
    catalog.change(logo=new)
    if old not in ("", new):
        transaction.on_commit(lambda: default_storage.delete(_path(catalog, old)))


def content_of(catalog: Catalog) -> bytes:
    """Empty if it has none, or the file is lost."""
    if not (catalog.logo and default_storage.exists(path := _path(catalog, catalog.logo))):
        return b""
    with default_storage.open(path) as file:
        return bytes(file.read())


def _path(catalog: Catalog, name: str) -> str:
    return f"{catalog.folder}/{name}"
