"""Keeps a table's cells packed, since ten million rows of Python strings would take gigabytes."""

import weakref
from collections.abc import Sequence
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

IN_MEMORY = 16 * 2**20  # bytes; a larger table goes to a temporary file
_BETWEEN = "\0"  # which no cell holds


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
        self._file.seek(packet.start)
        return self._file.read(packet.size).decode().split(_BETWEEN)
