"""Finds the files of the text model, in a folder or on its hub. Web processes never come here."""

import logging
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread

from engine.text.encoder import MODEL_FILE, TOKENIZER_FILE, EncoderError

MODEL_FILES = (MODEL_FILE, "onnx/model.onnx")  # the first is smaller and quicker
SECONDS_TO_ANSWER = 3

Files = tuple[Path, Path]  # the model and its tokenizer


def is_folder(source: str) -> bool:
    return source.startswith(("/", ".", "~")) or Path(source).is_dir()


def files_of(source: str, patience: float) -> Files:
    """Gives up after `patience` seconds. The hub's client would try for minutes, so it gets a thread of its own."""
    if is_folder(source):
        return _in_folder(Path(source).expanduser())
    found: Future[Files] = Future()

    def fetch() -> None:
        try:
            found.set_result(_from_hub(source))
        except Exception as error:  # the hub's client lets those of its transports through
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            found.set_exception(EncoderError(f"It could not be downloaded ({cause})."))

    Thread(target=fetch, daemon=True).start()
    try:
        return found.result(patience)
    except TimeoutError:
        raise EncoderError(f"It could not be downloaded within {patience:g} seconds.") from None


def _in_folder(folder: Path) -> Files:
    model = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    if not model or not (folder / TOKENIZER_FILE).is_file():
        raise EncoderError(f"The folder {folder} must hold {TOKENIZER_FILE}, and {' or '.join(MODEL_FILES)}.")
    return model, folder / TOKENIZER_FILE


def _from_hub(name: str) -> Files:
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    logging.getLogger(hub.__name__).setLevel(logging.ERROR)  # or it advertises accounts
    if isinstance(cached := hub.try_to_load_from_cache(name, TOKENIZER_FILE), str):
        with suppress(EncoderError):
            return _in_folder(Path(cached).parent)
    for model in MODEL_FILES:
        with suppress(RemoteEntryNotFoundError):
            # Unlike a download, this is not tried again, so a machine with no network finds that out at once.
            hub.get_hf_file_metadata(hub.hf_hub_url(name, model), timeout=SECONDS_TO_ANSWER)
            return Path(hub.hf_hub_download(name, model)), Path(hub.hf_hub_download(name, TOKENIZER_FILE))
    raise EncoderError(f"{name} lacks {TOKENIZER_FILE}, or has neither {' nor '.join(MODEL_FILES)}")
