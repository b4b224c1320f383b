"""Plain Python on a second core, which threads cannot give."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Only the command sets this: another program's process may hold what a fork would harm.
owns_process: ContextVar[bool] = ContextVar("owns_process", default=False)


@contextmanager
def meanwhile(write_files: Callable[[], object]) -> Iterator[None]:
    """Have files written by the end of the block: beside it in a fork where that is safe, else after it."""
    from .parallel import thread_count  # not for --help, as it loads NumPy

    is_safe = owns_process.get() and sys.platform == "linux" and threading.active_count() == 1
    if not (is_safe and thread_count() > 1):
        yield
        write_files()
        return
    if (child := os.fork()) == 0:
        status = 1
        try:
            write_files()
            status = 0
        finally:
            os._exit(status)
    try:
        yield
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitpid(child, 0)[1]
    if status:
        write_files()  # so that its error is raised here
