"""Output folders that are replaced whole, and never at the cost of a file that geneweft did not write.

Files are written to a hidden draft inside the folder. One rename marks the draft as complete; its files
then move into place, the record last. Whoever opens the folder next finishes a move that a kill cut short.
"""

import json
import os
import platform
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import psutil

from .. import __version__
from ..runtime.errors import GeneweftError, some_of, warn
from ..runtime.files import PathLike, file_hash
from ..runtime.messages import note
from ..runtime.parallel import on_threads

FORMAT_VERSION = 2
RECORD = "run.json"
_DRAFT = f".geneweft-draft-{platform.node()}-"
_COMPLETE = ".geneweft-complete"
_LIBRARIES = ("numpy", "scipy", "pandas", "numba")


@dataclass(frozen=True)
class Draft:
    """Write files to `draft / name`, and add what should be remembered to `record`."""

    path: Path
    record: dict[str, Any] = field(default_factory=dict)

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def record_inputs(self, paths: Iterable[PathLike | None]) -> None:
        files = [Path(path) for path in paths if path is not None and Path(path).is_file()]
        self.record.setdefault("inputs", []).extend(
            {"name": file.name, "sha256": file_hash(file)} for file in dict.fromkeys(files)
        )


@contextmanager
def output_folder(path: PathLike, record_name: str, names: Collection[str] = ()) -> Iterator[Draft]:
    """Replace the earlier result that `record_name` describes, if the block succeeds.

    The results whose records the draft's record lists under "retires" are removed in the same move.
    """
    folder = Path(path)
    require_writable(folder, [record_name, *names])
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(folder)
    draft = Draft(folder / f"{_DRAFT}{os.getpid()}-{uuid4().hex[:8]}")
    try:
        draft.path.mkdir()
    except OSError as error:
        raise GeneweftError(f"Cannot write into {folder}: {error.strerror}.") from None
    try:
        yield draft
        _write_record(draft, record_name)
        _refuse_foreign(folder, [file.name for file in draft.path.iterdir()])
        finish_pending_move(folder)
        draft.path.rename(folder / _COMPLETE)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
        finish_pending_move(folder)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    note(f"Wrote {folder}.")


def require_writable(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder that cannot take these files, so that no work is wasted."""
    nearest = next(place for place in (folder, *folder.resolve().parents) if place.exists())
    if not nearest.is_dir():
        raise GeneweftError(f"{nearest} is a file; name a folder for the results.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise GeneweftError(f"Cannot write into {folder}: Permission denied.")
    finish_pending_move(folder)
    _refuse_foreign(folder, names)


def records_in(folder: Path) -> dict[str, dict[str, Any]]:
    return {file.name: record for file in sorted(folder.glob("*.json")) if (record := read_record(file))}


def read_record(path: Path) -> dict[str, Any] | None:
    """The record in a file, or None if geneweft did not write it."""
    with suppress(OSError, ValueError):
        record = json.loads(path.read_text(encoding="utf-8"))
        if isinstance(record, dict) and record.get("program") == "geneweft":
            return record
    return None


def finish_pending_move(folder: Path) -> None:
    complete = folder / _COMPLETE
    for name, record in records_in(complete).items():
        _remove_outdated(folder, name, record)
        for file in sorted(complete.iterdir(), key=lambda file: file.name == name):
            file.replace(folder / file.name)
    with suppress(FileNotFoundError):
        complete.rmdir()


def _remove_outdated(folder: Path, name: str, new: dict[str, Any]) -> None:
    """While old and new files mix, the folder has no record of them, and so does not look finished."""
    records = records_in(folder)
    going = {own: records.pop(own)["files"] for own in {name, *new.get("retires", ())} & records.keys()}
    staying = _entries(record["files"] for record in records.values())
    present = {file.name for file in folder.iterdir() if file.is_file()} - new["files"].keys()
    for own, files in sorted(going.items()):
        hashes = {file: file_hash(folder / file) for file in sorted(present & files.keys())}
        unclaimed = [file for file, found in hashes.items() if (file, found) not in staying]
        removed = [file for file in unclaimed if hashes[file] == files[file]]
        for file in removed:
            (folder / file).unlink()
            present.remove(file)
        (folder / own).unlink()
        if own != name and removed:
            note(f"Removed {some_of([own, *removed])}, which belonged to the earlier result.")
        if edited := [file for file in unclaimed if (file, hashes[file]) not in _entries(going.values())]:
            warn(f"{some_of(edited)} in {folder} belonged to the earlier result, and stays as you edited it.")


def _entries(listings: Iterable[dict[str, str]]) -> set[tuple[str, str]]:
    return {entry for files in listings for entry in files.items()}


def _write_record(draft: Draft, name: str) -> None:
    record = {
        "program": "geneweft",
        "format_version": FORMAT_VERSION,
        **draft.record,
        "versions": {
            "geneweft": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
        "files": _hashes(sorted(draft.path.iterdir())),
    }
    text = json.dumps(record, indent=2, ensure_ascii=False, default=_plain)
    (draft / name).write_text(text + "\n", encoding="utf-8")


def _hashes(files: list[Path]) -> dict[str, str]:
    return {file.name: found for file, found in zip(files, on_threads(file_hash, files), strict=True)}


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return value.name  # results are passed on, and a path would tell where the user keeps things
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _refuse_foreign(folder: Path, names: Collection[str]) -> None:
    records = records_in(folder)
    written = _entries(record["files"] for record in records.values())
    present = [
        name for name in dict.fromkeys(names) if os.path.lexists(folder / name) and name not in records
    ]
    hashes = _hashes([folder / name for name in present if (folder / name).is_file()])
    foreign = [name for name in present if (name, hashes.get(name)) not in written]
    if foreign:
        raise GeneweftError(
            f"{folder} holds {some_of(foreign)}, which geneweft did not write or which changed since. "
            "Move that away, or choose another output folder."
        )


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{_DRAFT}*"):
        pid = draft.name.removeprefix(_DRAFT).partition("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(draft, ignore_errors=True)
