"""Files as bytes or text, gzipped or not, within the limits on size."""

import gzip
import io
import math
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from ...runtime.errors import GeneweftError
from ...runtime.files import PathLike
from ...runtime.memory import require_memory

MAX_BYTES = 32 * 2**30
# Tables of almost nothing but zeros pack about a hundredfold.
MAX_PACKING = 400
_ANY_PACKING_BYTES = 32 * 2**20
_CHUNK_BYTES = 16 * 2**20
_LONGEST_LINE = 2**20
# While text is decoded and cut into lines, this many copies of it exist.
_TEXT_COPIES = 3


def require_size(name: object, unpacked: int, packed: int) -> None:
    """Refuse a file that is, or unpacks to, more than any real one."""
    if unpacked > MAX_BYTES:
        raise GeneweftError(f"{name} holds more than the limit of {MAX_BYTES >> 30} GB. Split or filter it.")
    if unpacked > max(_ANY_PACKING_BYTES, MAX_PACKING * packed):
        raise GeneweftError(
            f"{name} unpacks to more than {MAX_PACKING} times its size, which real data does not. "
            "If you trust it, unpack it yourself and give the result."
        )


@contextmanager
def open_binary(path: PathLike) -> Iterator[BinaryIO]:
    """Stream a file's bytes, unpacked if it is gzipped."""
    if Path(path).is_dir():
        raise GeneweftError(f"{path} is a folder; name a file.")
    with ExitStack() as stack:
        try:
            file = stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise GeneweftError(f"Cannot read {path}: {error.strerror}.") from None
        size = Path(path).stat().st_size
        require_size(path, size, size)
        yield unpacking(file, path)


def unpacking(file: io.BufferedReader, name: object) -> BinaryIO:
    """The stream itself, or what it unpacks to."""
    return io.BufferedReader(_Unpacking(file, name), 2**16) if file.peek(2)[:2] == b"\x1f\x8b" else file


class _Unpacking(io.RawIOBase):
    def __init__(self, packed: BinaryIO, name: object) -> None:
        self._packed, self._file, self._name = packed, gzip.GzipFile(fileobj=packed), name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            n_bytes = self._file.readinto(memoryview(buffer)[:_CHUNK_BYTES])
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise GeneweftError(f"{self._name} is damaged or cut short. Copy or download it again.") from None
        require_size(
            self._name, self._file.tell(), self._packed.tell() if self._packed.seekable() else MAX_BYTES
        )
        return n_bytes


def read_bytes(path: PathLike) -> bytes:
    """All bytes of a file, unpacked if it is gzipped."""
    with open_binary(path) as stream:
        return read_stream(stream, path, Path(path).stat().st_size)


def read_stream(stream: BinaryIO, name: object, least: int = 0) -> bytes:
    """All of a stream of at least `least` bytes, refused as soon as it outgrows the memory."""
    chunks: list[bytes] = []
    total = 0
    while True:
        need = _TEXT_COPIES * max(total, least) - total
        require_memory(need, f"Reading {name}", "Split the file, or use a machine with more.")
        if not (chunk := stream.read(max(least - total, _CHUNK_BYTES))):
            return b"".join(chunks)
        chunks.append(chunk)
        total += len(chunk)


def read_text(path: PathLike) -> str:
    """A file's text, from UTF-8, UTF-16 or cp1252, with every line end as a newline."""
    return as_text(read_bytes(path), path)


def as_text(raw: bytes, name: object) -> str:
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    # The library's own ranking is by likeness to prose, and takes a UTF-8 table with µ or − for cp1252.
    found = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if found is None or "\0" in (text := str(found)):
        raise GeneweftError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def streamed_lines(path: PathLike) -> Iterator[Iterator[str]]:
    """The lines of a database's dump, which may be far larger than the part that is needed."""
    with open_binary(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
        yield iter(lambda: text.readline(_LONGEST_LINE), "")
