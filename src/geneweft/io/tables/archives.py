"""The files in a tar archive, within the limits on size."""

import io
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from ...runtime.errors import GeneweftError
from .text import open_binary, read_stream, require_size, unpacking


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_binary(path) as stream:
        return stream.read(262)[257:] == b"ustar"


def archive_members(file: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """The name of each file that is not hidden, and a function that reads it until the next is asked for."""
    unpacked = 0

    def content(archive: tarfile.TarFile, member: tarfile.TarInfo, name: str) -> bytes:
        nonlocal unpacked
        require_size(file, unpacked + member.size, file.stat().st_size)
        with _naming_damage(file):
            packed = read_stream(archive.extractfile(member), name, member.size)  # type: ignore[arg-type]
        raw = read_stream(unpacking(io.BufferedReader(io.BytesIO(packed)), name), name)
        unpacked += len(raw)
        return raw

    with (
        _naming_damage(file),
        open_binary(file) as stream,
        tarfile.open(fileobj=stream, mode="r|") as archive,
    ):
        for member in archive:
            if member.isfile() and not PurePosixPath(member.name).name.startswith("."):
                name = f"{file}/{member.name}"
                yield name, partial(content, archive, member, name)


@contextmanager
def _naming_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except tarfile.TarError:
        raise GeneweftError(f"{file} is damaged or cut short. Copy or download it again.") from None
