"""Work on a second core beside plain Python, which threads cannot give."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any, BinaryIO, TypeVar

from .messages import progress_display

Result = TypeVar("Result")
# Waits for a fork, and gives its result in a list, which is empty if it failed.
_Outcome = Callable[[], list[Any]]

# Only the command sets this: another program's process may hold what a fork would harm.
owns_process: ContextVar[bool] = ContextVar("owns_process", default=False)
_spares: list[tuple[BinaryIO, _Outcome]] = []


@contextmanager
def meanwhile(job: Callable[[], Result], pays: bool = True) -> Iterator[Callable[[], Result]]:
    """Start a job in a fork, where that is safe and pays, and give the function that waits for its result.

    Without a fork, or if that fails, the function does the job and raises its error. Call it once.
    """
    if not (pays and _may_fork()):
        yield job
        return
    with _forked(job) as outcome:
        yield lambda: (outcome() or [job()])[0]


@contextmanager
def standing_by(*modules: str) -> Iterator[None]:
    """Let a fork import these modules while the block starts up, and then wait for `delegated`."""
    if not (modules and _may_fork()):
        yield
        return
    reading_end, writing_end = os.pipe()

    def serve() -> Any:
        os.close(writing_end)
        for module in modules:
            import_module(module)
        return pickle.load(os.fdopen(reading_end, "rb"))()

    with _forked(serve) as outcome, os.fdopen(writing_end, "wb") as jobs:
        os.close(reading_end)
        _spares[:] = [(jobs, outcome)]
        try:
            yield
        finally:
            _spares.clear()


@contextmanager
def delegated(job: Callable[[], Result], is_small: bool) -> Iterator[Callable[[], Result]]:
    """As `meanwhile`, but a job that is quick to pickle goes to the fork that is standing by."""
    if not (_spares and is_small):
        with meanwhile(job) as result:
            yield result
        return
    jobs, outcome = _spares.pop()
    with suppress(BrokenPipeError), jobs:
        jobs.write(pickle.dumps(job, pickle.HIGHEST_PROTOCOL))
    try:
        yield lambda: (outcome() or [job()])[0]
    except BaseException:
        outcome()  # so that it writes into no folder that is being removed
        raise


def _may_fork() -> bool:
    from .parallel import thread_count  # not for --help, as it loads NumPy

    is_safe = owns_process.get() and sys.platform == "linux" and threading.active_count() == 1
    return is_safe and thread_count() > 1


@contextmanager
def _forked(job: Callable[[], Any]) -> Iterator[_Outcome]:
    sys.stderr.flush()
    with _memory_file() as handover, _memory_file() as messages:
        if (child := os.fork()) == 0:
            status = 1
            try:
                os.dup2(messages.fileno(), sys.stderr.fileno())  # to be shown in their turn
                progress_display.set(None)
                pickle.dump(job(), handover)
                handover.flush()
                status = 0
            finally:
                os._exit(status)
        running = [child]

        def outcome() -> list[Any]:
            status = os.waitpid(child, 0)[1] if running else 1
            running.clear()
            if status:
                return []
            for file in (handover, messages):
                file.seek(0)
            sys.stderr.write(messages.read().decode(sys.stderr.encoding))
            return [pickle.load(handover)]

        try:
            yield outcome
        finally:
            if running:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _memory_file() -> BinaryIO:
    return os.fdopen(os.memfd_create("geneweft"), "w+b")
