"""Work on a second core beside plain Python, which threads cannot give."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import BinaryIO, TypeVar

from .messages import progress_display

Result = TypeVar("Result")

# Only the command sets this: another program's process may hold what a fork would harm.
owns_process: ContextVar[bool] = ContextVar("owns_process", default=False)


@contextmanager
def meanwhile(job: Callable[[], Result], pays: bool = True) -> Iterator[Callable[[], Result]]:
    """Start a job in a fork, where that is safe and pays, and give the function that waits for its result.

    Without a fork, that function does the job. Call it once, inside the block.
    """
    from .parallel import thread_count  # not for --help, as it loads NumPy

    is_safe = owns_process.get() and sys.platform == "linux" and threading.active_count() == 1
    if not (pays and is_safe and thread_count() > 1):
        yield job
        return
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

        def result() -> Result:
            status = os.waitpid(child, 0)[1]
            running.clear()
            if status:
                return job()  # so that its error is raised here
            for file in (handover, messages):
                file.seek(0)
            sys.stderr.write(messages.read().decode(sys.stderr.encoding))
            return pickle.load(handover)

        try:
            yield result
        finally:
            if running:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _memory_file() -> BinaryIO:
    return os.fdopen(os.memfd_create("geneweft"), "w+b")
