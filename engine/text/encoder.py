"""A small sentence encoder, run through ONNX Runtime."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, Truncation

from engine.arrays import Floats
from engine.errors import EngineError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
MOST_TOKENS = 128
MOST_CHARACTERS = 20 * MOST_TOKENS  # spares the tokenizer the rest of a long description
REQUESTS_REMEMBERED = 4096
MOST_THREADS = 8


class EncoderError(EngineError):
    pass


class Encoder:
    """Turns a text into a unit vector, so that the product of two says how alike their meanings are."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        self.checksum = checksum_of(model, tokenizer)
        self.request_vector = lru_cache(REQUESTS_REMEMBERED)(self.vector)
        # Neither library has a class for its errors.
        try:
            editable = Tokenizer.from_file(str(tokenizer))
            editable.padding, editable.truncation = None, Truncation(max_length=MOST_TOKENS)
            self._tokenizer = editable.compile()
        except Exception as error:
            raise EncoderError(f"{tokenizer} is damaged, or is not a tokenizer ({error}).") from error
        try:
            self._session = _session(model)
            self._inputs = [given.name for given in self._session.get_inputs()]
            trial = self.vector("zebra " * MOST_TOKENS)
            if trial.ndim != 1 or not np.isfinite(trial).all():
                raise ValueError("it does not give a vector for each token")
        except Exception as error:
            raise EncoderError(f"{model} is damaged, or is not a sentence encoder in ONNX ({error}).") from error
        self.dimensions = len(trial)

    def vector(self, text: str) -> Floats:
        """Texts go one at a time. A quantised model scales a whole batch together, so a batch would change them."""
        ids = np.array([self._tokenizer.encode(text[:MOST_CHARACTERS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [tokens], *_ = self._session.run(None, {name: inputs[name] for name in self._inputs})
        mean = tokens.mean(axis=0)
        unit: Floats = mean / max(float(np.linalg.norm(mean)), 1e-9)
        return unit

    def vectors(self, texts: Iterable[str]) -> Floats:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
            return np.array(list(threads.map(self.vector, texts)), np.float32).reshape(-1, self.dimensions)


def checksum_of(model: Path, tokenizer: Path) -> str:
    return hashlib.sha256(model.read_bytes() + tokenizer.read_bytes()).hexdigest()


def _session(model: Path) -> Any:
    # ONNX Runtime reports its use to its makers unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # several texts run side by side instead
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
