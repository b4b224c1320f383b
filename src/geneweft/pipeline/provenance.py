"""How a result was asked for, so that it can be repeated. Files are named, and their folders never."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

_READ_FROM_A_RESULT = ("expression.tsv", "expression.npz", "samples.tsv", "gene_clusters.tsv")


class Invocation(NamedTuple):
    line: str = ""
    options: Mapping[str, Any] = {}
    inputs: tuple[Path, ...] = ()


invocation: ContextVar[Invocation] = ContextVar("invocation", default=Invocation())  # noqa: B039


@contextmanager
def invoked(command: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> Iterator[None]:
    """Have the results that are saved in this block record the command line and its input files."""
    if invocation.get().line:  # one command calls another
        yield
        return
    given = {name: value for name, value in options.items() if name != "output" and value is not None}
    words = ["geneweft", command, *_words(arguments)]
    for name, value in given.items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        words += [flag] if isinstance(value, bool) else [flag, *_words(value)]
    files = [Path(value) for value in _flat([*arguments, *given.values()]) if _is_path(value)]
    files += [folder / name for folder in files if folder.is_dir() for name in _READ_FROM_A_RESULT]
    shown = {name: without_folders(value) for name, value in given.items()}
    token = invocation.set(Invocation(shlex.join([*words, "-o", "results"]), shown, tuple(files)))
    try:
        yield
    finally:
        invocation.reset(token)


def repeating(function: str, options: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    """The command line if there is one, and else the Python call."""
    given = {name: without_folders(value) for name, value in options.items()}
    changed = [
        f"{name}={value!r}"
        if all(isinstance(item, str | int | float) for item in _flat(value))
        else f"{name}={name}"
        for name, value in given.items()
        if value is not None and repr(value) != repr(defaults.get(name))
    ]
    return invocation.get().line or f"gw.{function}({', '.join(['data', *changed])})"


def without_folders(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(without_folders, value))
    return (Path(value).name or ".") if _is_path(value) else value


def _is_path(value: Any) -> bool:
    """Some options take a column's name or a file's."""
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.exists(value))  # noqa: PTH110


def _words(value: Any) -> Iterable[str]:
    return (str(without_folders(item)) for item in _flat(value))


def _flat(value: Any) -> list[Any]:
    return [item for part in value for item in _flat(part)] if type(value) in (list, tuple) else [value]
