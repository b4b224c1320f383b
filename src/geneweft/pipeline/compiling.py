"""Compile routines before they are needed: all at once, or beside a first run."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import __version__
from ..runtime.cache import cache_folder
from ..runtime.errors import GeneweftError
from ..runtime.messages import note
from ..runtime.parallel import thread_count


def compile() -> Path:
    """Compile every routine now, for a container image or a shared install, and give the cache's folder.

    The code is made for this kind of processor. `GENEWEFT_CACHE` sets the folder; it need not be writable
    afterwards.
    """
    from .rehearsals import REHEARSALS, rehearse

    folder = cache_folder("kernels")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in REHEARSALS:
            _mark(name).touch()
    except OSError as error:
        raise GeneweftError(f"Cannot write into {folder}: {error.strerror}. Set GENEWEFT_CACHE.") from None
    with _in_second_process(list(REHEARSALS)[::-1]):
        rehearse(REHEARSALS)
    note(f"All routines are compiled, in {folder}.")
    return folder


@contextmanager
def compiling_ahead(*names: str) -> Iterator[None]:
    """On a first run, let a second process compile the later steps of the block: the rehearsals named."""
    try:
        untried = [name for name in names if not _mark(name).exists()]
        for name in untried:
            _mark(name).parent.mkdir(parents=True, exist_ok=True)
            _mark(name).touch()
    except OSError:  # without a cache, nothing could be handed over
        untried = []
    with _in_second_process(untried):
        yield


def _mark(name: str) -> Path:
    return cache_folder("kernels") / f"{name} {__version__}"


@contextmanager
def _in_second_process(names: list[str]) -> Iterator[None]:
    """What it has not finished in time, this process compiles for itself; so its failure costs nothing."""
    if not names or thread_count() == 1:
        yield
        return
    command = [sys.executable, "-P", "-m", f"{__package__}.rehearsals", *names]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as second:
        try:
            yield
        finally:
            second.kill()
