"""Notes and progress. The library only reports them; the command line shows them."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial

Advance = Callable[[float], None]
ProgressDisplay = Callable[[str, float], AbstractContextManager[Advance]]

# How a message names an option, which the terminal and the report each show in their own way.
OPTION = re.compile(r"`([a-z][a-z_0-9]*)`")

log = logging.getLogger("geneweft")
progress_display: ContextVar[ProgressDisplay | None] = ContextVar("progress_display", default=None)
is_muted: ContextVar[bool] = ContextVar("is_muted", default=False)
_held: ContextVar[list[Callable[[], None]] | None] = ContextVar("held", default=None)


def note(*sentences: str) -> None:
    """Tell the user of a decision or a finding."""
    for sentence in sentences:
        deliver(partial(log.info, sentence))


def deliver(message: Callable[[], None]) -> None:
    if is_muted.get():
        return
    if (waiting := _held.get()) is None:
        message()
    else:
        waiting.append(message)


@contextmanager
def held() -> Iterator[list[Callable[[], None]]]:
    """Keep notes and warnings until the block ends. Clear the list if the work that they tell of is void."""
    waiting: list[Callable[[], None]] = []
    token = _held.set(waiting)
    try:
        yield waiting
    finally:
        _held.reset(token)
        for message in waiting:
            deliver(message)


@contextmanager
def muted() -> Iterator[None]:
    """Silence notes and warnings, as around a method that resampling calls hundreds of times."""
    token = is_muted.set(True)
    try:
        yield
    finally:
        is_muted.reset(token)


@contextmanager
def progress(label: str | None, total: float) -> Iterator[Advance]:
    """Give a function to call with each finished amount of `total`. Only the outermost job shows."""
    display = progress_display.get()
    if display is None or label is None:
        yield lambda amount: None
        return
    token = progress_display.set(None)
    try:
        with display(label, total) as advance:
            yield advance
    finally:
        progress_display.reset(token)
