"""The site's sentence encoders, kept in its storage under their checksums."""

import logging
import threading
from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.common.commands import alone
from conversations.common.files import drop_copy, local_path, reading_storage, store
from conversations.text import fetching
from conversations.text.models import TextModel
from engine.text.encoder import Encoder, EncoderError, checksum_of

logger = logging.getLogger(__name__)

FOLDER = "text-models"
PATIENCE_SECONDS = 600
BETWEEN_DOWNLOADS = timedelta(minutes=4)
DAMAGED = "Its copy in the site’s storage is missing or damaged."

_loaded: dict[str, Encoder] = {}
_lock = threading.Lock()


def is_wanted() -> bool:
    return settings.RFCR_TEXT_MODEL.lower() != "none"


def chosen() -> TextModel:
    """The one that RFCR_TEXT_MODEL names. It has no checksum until it has been fetched."""
    source = settings.RFCR_TEXT_MODEL
    return (is_wanted() and TextModel.objects.filter(source=source).first()) or TextModel(source=source)


def load(checksum: str) -> Encoder | None:
    """From the storage, once in each process. Without it, items are still found by their words."""
    if not checksum or not is_wanted():
        return None
    try:
        with _lock:
            if checksum not in _loaded:
                if not _is_stored(checksum):
                    raise EncoderError(DAMAGED)
                _loaded[checksum] = Encoder(*map(local_path, _names(checksum)))
            return _loaded[checksum]
    except EncoderError as error:
        logger.error("The text model %s can't be loaded. %s", checksum[:12], error)
        TextModel.objects.filter(checksum=checksum, problem="").update(problem=str(error), tried_at=None)
        return None


def provide(patience: float = PATIENCE_SECONDS, at_once: bool = False) -> Encoder | None:
    """Fetches the chosen encoder if the storage lacks it. A failed download is repeated later, unless `at_once`."""
    if not is_wanted():
        return None
    with alone("text-model"):
        model, _ = TextModel.objects.get_or_create(source=settings.RFCR_TEXT_MODEL)
        before, stored = (model.checksum, model.problem), bool(model.checksum) and _is_stored(model.checksum)
        # A folder is looked at every time, since its files may have been replaced.
        if fetching.is_folder(model.source) or (not stored and (at_once or is_due(model) or not model.problem)):
            try:
                model.checksum, stored = _fetch(model.source, patience), True
            except (EncoderError, OSError) as error:
                model.problem = f"{DAMAGED} {error}" if model.checksum else str(error)
            model.tried_at = timezone.now()
        if stored:  # with a copy in the storage, its folder may go
            model.problem = ""
        model.save()
    if (model.checksum, model.problem) != before:
        _announce(model)
    return load(model.checksum) if stored else None


def is_due(model: TextModel) -> bool:
    return not model.tried_at or model.tried_at < timezone.now() - BETWEEN_DOWNLOADS


def forget_encoders() -> None:
    with _lock:
        _loaded.clear()


def _fetch(source: str, patience: float) -> str:
    """Returns the checksum under which it is stored."""
    paths = fetching.files_of(source, patience)
    if not _is_stored(checksum := checksum_of(*paths)):
        Encoder(*paths)  # only one that works is stored
        for name, path in zip(_names(checksum), paths, strict=True):
            with path.open("rb") as file:
                store(name, file)
    return checksum


def _announce(model: TextModel) -> None:
    if model.problem:
        logger.warning("The text model %s is not set up. %s", model.source, model.problem)
        return
    logger.info("The text model %s is ready", model.source)
    for catalog in Catalog.objects.values_list("pk", flat=True):  # has running models look for it
        Catalog.objects.filter(pk=catalog).update(revision=F("revision") + 1)


def _is_stored(checksum: str) -> bool:
    if _is_whole(checksum):
        return True
    for name in _names(checksum):
        drop_copy(name)  # the fault may be in this machine's copy alone
    return _is_whole(checksum)


def _is_whole(checksum: str) -> bool:
    try:
        with reading_storage():
            return checksum_of(*map(local_path, _names(checksum))) == checksum
    except FileNotFoundError:
        return False


def _names(checksum: str) -> tuple[str, str]:
    return f"{FOLDER}/{checksum}/model.onnx", f"{FOLDER}/{checksum}/tokenizer.json"
