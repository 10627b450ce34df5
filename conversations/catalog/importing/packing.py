"""Keeps a table's cells packed, since ten million rows of Python strings would take gigabytes."""

import re
import weakref
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

IN_MEMORY = 16 * 2**20  # bytes; a larger table goes to a temporary file
_BETWEEN = "\0"  # which no cell holds
_WHOLE_NUMBERS = re.compile(rb"(?:(?:0|[1-9]\d{0,17}+)(?:\0(?!\Z)|\Z))++")


class Packet(NamedTuple):
    start: int
    size: int


class Packer:
    def __init__(self) -> None:
        self._file, self._end = SpooledTemporaryFile(IN_MEMORY), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def pack(self, cells: Sequence[str]) -> Packet:
        """There must be at least one cell."""
        self._file.seek(self._end)
        packet = Packet(self._end, self._file.write(_BETWEEN.join(cells).encode()))
        self._end += packet.size
        return packet

    def unpack(self, packet: Packet) -> list[str]:
        return self._read(packet).decode().split(_BETWEEN)

    def whole_numbers(self, packets: Iterable[Packet]) -> NDArray[np.int64] | None:
        """The cells as numbers, without making a string of each. None unless all are plain: not 007, +7 or 7.0."""
        parts = [np.empty(0, np.int64)]
        for text in map(self._read, packets):
            if not _WHOLE_NUMBERS.fullmatch(text):
                return None
            parts.append(np.fromstring(text.replace(_BETWEEN.encode(), b" "), np.int64, sep=" "))
        return np.concatenate(parts)

    def _read(self, packet: Packet) -> bytes:
        self._file.seek(packet.start)
        return self._file.read(packet.size)
