"""A small sentence encoder, run through ONNX Runtime."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from engine.arrays import Floats

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
MOST_TOKENS = 128
REQUESTS_REMEMBERED = 4096


class Encoder:
    """Turns a text into a unit vector, so that the product of two says how alike their meanings are."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime  # here, so that commands and sites without an encoder start sooner

        self.checksum = hashlib.sha256(model.read_bytes() + tokenizer.read_bytes()).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers run several texts side by side instead
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        editable = Tokenizer.from_file(str(tokenizer))
        editable.padding, editable.truncation = None, Truncation(max_length=MOST_TOKENS)
        self._tokenizer = editable.compile()
        self.request_vector = lru_cache(REQUESTS_REMEMBERED)(self.vector)
        self.dimensions = len(self.vector(""))

    def vector(self, text: str) -> Floats:
        """Texts go one at a time. A quantised model scales a whole batch together, so a batch would change them."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [tokens], *_ = self._session.run(None, {name: inputs[name] for name in self._inputs})
        mean = tokens.mean(axis=0)
        unit: Floats = mean / max(float(np.linalg.norm(mean)), 1e-9)
        return unit

    def vectors(self, texts: Iterable[str]) -> Floats:
        return np.array(list(map(self.vector, texts)), np.float32).reshape(-1, self.dimensions)
