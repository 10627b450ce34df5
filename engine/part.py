import json
import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save, save_file
from scipy.sparse import csr_array

from engine.errors import EngineError

_CSR_ARRAYS = ("data", "indices", "indptr")
# Larger files are mapped into memory, so that all of a machine's processes share one copy. Smaller ones are read,
# which keeps them serving even if the file is later overwritten.
SHARED_FROM_BYTES = 32 * 2**20
_DTYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "I32": "<i4", "U8": "u1", "BOOL": "?"}


@dataclass(frozen=True, eq=False)
class Part:
    """A dataclass of arrays, sparse matrices and JSON values that can be stored as one safetensors file.

    The file carries the part's `format`. Whoever changes a part's fields raises that number, and has `upgraded` turn
    the values of every earlier format into the present ones.
    """

    name: ClassVar[str]
    format: ClassVar[int] = 1

    @classmethod
    def upgraded(cls, values: dict[str, Any], stored_format: int) -> dict[str, Any]:
        return values

    @classmethod
    def absent(cls) -> Self | None:
        """What stands in for the part in a model that was trained before there was such a part, if anything can."""
        return None

    @classmethod
    def file_name(cls) -> str:
        return f"{cls.name}.safetensors"

    def tensors(self) -> dict[str, np.ndarray]:
        tensors: dict[str, np.ndarray] = {}
        for name, value in self._values().items():
            if isinstance(value, csr_array):
                tensors |= {f"{name}.{array}": getattr(value, array) for array in _CSR_ARRAYS}
            elif isinstance(value, np.ndarray):
                tensors[name] = np.ascontiguousarray(value)
        return tensors

    def is_finite(self) -> bool:
        """By their ends, which takes no memory. Those are NaN if any value is."""
        ends = [end(tensor, initial=0) for tensor in self.tensors().values() for end in (np.min, np.max)]
        return bool(np.isfinite(ends).all())

    def to_bytes(self) -> bytes:
        return save(self.tensors(), metadata=self._header())

    def save(self, path: Path) -> None:
        """Unlike `to_bytes`, this makes no copy in memory."""
        try:
            save_file(self.tensors(), path, metadata=self._header())
        except SafetensorError as error:
            if number := re.search(r"os error (\d+)", str(error)):  # such as a full disk
                raise OSError(int(number[1]), os.strerror(int(number[1]))) from error
            raise

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, framework="np") as file:
            tensors = _mapped(path) if path.stat().st_size > SHARED_FROM_BYTES else file.get_tensors()
            values = {name: json.loads(text) for name, text in (file.metadata() or {}).items()}
        stored_format = values.pop("format", 1)
        if stored_format > cls.format:
            raise EngineError(f"{path.name} was written by a later version of RFCR. Upgrade, or train again.")
        for name, shape in values.items():
            if f"{name}.indptr" in tensors:
                arrays = tuple(tensors.pop(f"{name}.{array}") for array in _CSR_ARRAYS)
                values[name] = csr_array(arrays, shape=tuple(shape))
        values |= tensors
        return cls(**(values if stored_format == cls.format else cls.upgraded(values, stored_format)))

    def _header(self) -> dict[str, str]:
        plain = {
            name: json.dumps(value.shape if isinstance(value, csr_array) else value)
            for name, value in self._values().items()
            if not isinstance(value, np.ndarray)
        }
        return plain | {"format": str(self.format)}

    def _values(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.metadata.get("stored", True)}


def _mapped(path: Path) -> dict[str, np.ndarray]:
    """safetensors copies every NumPy array that it reads, so this follows its header instead."""
    content = np.asarray(np.memmap(path, np.uint8, mode="c"))
    end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    return {
        name: content[end:][slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(content[8:end].tobytes()).items()
        if name != "__metadata__"
    }
