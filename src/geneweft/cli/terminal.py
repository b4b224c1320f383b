"""Notes, warnings and progress on stderr."""

import logging
import re
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..runtime.errors import GeneweftWarning
from ..runtime.messages import OPTION, Advance, log, progress_display

_PATIENCE_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 20.0
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    """The library writes an option as `n_clusters`, which is --n-clusters here."""
    message = OPTION.sub(lambda option: "--" + option[1].replace("_", "-"), message)
    # Messages quote users' files, whose text must not steer the terminal.
    sys.stderr.write(_CONTROL_CHARACTERS.sub("?", message) + "\n")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Show the library's warnings and, unless quiet, its notes and progress."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("default", GeneweftWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        if not quiet:
            log.addHandler(handler := _Notes())
            stack.callback(log.removeHandler, handler)
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.INFO)
            stack.callback(progress_display.reset, progress_display.set(_progress_line))
        yield


@contextmanager
def _progress_line(label: str, total: float) -> Iterator[Advance]:
    """Quick work shows nothing. A terminal gets one line that updates, and a log file a line at times."""
    live = sys.stderr.isatty()
    lock = threading.Lock()
    done, due, shown = 0.0, time.monotonic() + (_PATIENCE_SECONDS if live else _SECONDS_BETWEEN_LINES), False

    def advance(amount: float) -> None:
        nonlocal done, due, shown
        with lock:
            done += amount
            if time.monotonic() >= due:
                due, shown = time.monotonic() + (0.1 if live else _SECONDS_BETWEEN_LINES), True
                sys.stderr.write(f"{label}: {min(done / total, 1):.0%}" + ("\x1b[K\r" if live else "\n"))

    try:
        yield advance
    finally:
        if live and shown:
            sys.stderr.write("\x1b[K")
