"""A result as a command's output."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..model.section import HasResults, Section
from ..pipeline.analysis import Analysis
from ..pipeline.folder import require_writable
from ..pipeline.records import check_formats
from ..pipeline.result_files import REPORT
from ..runtime.messages import log, note


@contextmanager
def saving_result(
    output: Path | None, files: Collection[str] = (), **drawing: Any
) -> Iterator[Callable[[Analysis | Section], None]]:
    """Give the function that tells a result's findings and, if there is an `output`, saves it.

    A folder that cannot take the report or the `files` is refused before the work starts.
    """
    check_formats(drawing.get("figures", ()))
    if output is not None:
        require_writable(output, [REPORT, *files])
    said: set[str] = set()

    def listen(entry: logging.LogRecord) -> bool:
        said.add(entry.getMessage())
        return True

    def save(result: Analysis | Section) -> None:
        summary = getattr(result, "summary", ()) if isinstance(result, HasResults) else ()
        for sentence in result.findings() if isinstance(result, Section) else ():
            if sentence not in said and sentence not in summary:
                note(sentence)
        if summary:
            note("\n  ".join(["\nIn short:", *summary]) + "\n")
        if output is not None:
            result.save(output, **drawing)
            note(f"Open {output / REPORT} to explore the result.")

    log.addFilter(listen)
    try:
        yield save
    finally:
        log.removeFilter(listen)
