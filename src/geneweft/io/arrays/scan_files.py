"""Tell the files of a microarray experiment apart, and read them together."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.scans import Chips, Slides
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.files import PathLike
from ...runtime.memory import require_memory
from ...runtime.messages import note
from ...runtime.parallel import on_threads
from ...runtime.signatures import as_list
from ..tables.grid import as_grid, read_grid
from ..tables.headers import plain_name
from ..tables.text import open_binary
from .cdf import is_cdf, read_cdf
from .cel import is_cel, read_cel
from .slides import read_slides
from .spot_tables import find_header
from .targets import read_targets, scan_name

_HEAD_BYTES = 2**16
_KINDS = ("slide", "CEL", "GAL", "CDF", "targets")
_SCAN_SUFFIX = re.compile(r"\.(gpr|spot|cel|gal|cdf)(\.gz)?$", re.IGNORECASE)


def read_scans(
    files: PathLike | Iterable[PathLike] = (),
    *,
    targets: PathLike | None = None,
    gal: PathLike | None = None,
    cdf: PathLike | None = None,
    id_column: str | None = None,
) -> Slides | Chips:
    """Read raw two-colour slides (GenePix, Spot, Agilent) or Affymetrix chips (CEL), gzipped or not.

    Files are recognised by their content, so the targets, GAL or CDF file may be among `files`, and a
    folder stands for the files in it. Pass the result to `normalise_slides` or `mas5`.

    Parameters
    ----------
    files
        The scans, or their folder. By default, those that the targets file lists.
    targets
        A table with a line for each scan: its file's name and, for slides, the RNA in Cy3 and Cy5.
    gal
        The GenePix array list that names the spots. Spot's output has no names without it.
    cdf
        The chip's layout, text or binary, which CEL files need.
    id_column
        The column that names the spots, such as ID, Name or GeneName. By default ID or ProbeName, unless
        over a fifth of its cells are placeholders such as "N/A".
    """
    found = _sorted_by_kind(as_list(files))
    if found["slide"] and found["CEL"]:
        raise GeneweftError(
            f"{found['slide'][0]} and {found['CEL'][0]} are of different platforms. Take each alone."
        )
    scans = found["slide"] + found["CEL"]
    names = pd.Index([scan_name(scan) for scan in scans])
    if (repeated := names.str.lower().duplicated(keep=False) if scans else np.zeros(0)).any():
        same = (scan for scan, clash in zip(scans, repeated, strict=True) if clash)
        raise GeneweftError(f"Some scans have the same name: {some_of(same)}. Rename them.")
    sheet = pd.DataFrame(index=names)
    if targets := _only("targets", targets, found):
        scans, sheet = read_targets(targets, scans)
    if not scans:
        raise GeneweftError("Found no scans. Give GenePix, Spot, Agilent or CEL files, or a folder of them.")
    read: Slides | Chips
    if _kind(scans[0]) == "CEL":
        if not (layout := _only("CDF", cdf, found)):
            chip_type = read_cel(scans[0]).chip_type or "these chips"
            raise GeneweftError(
                f"CEL files need their chip's layout. Give the CDF file of {chip_type} as `cdf`."
            )
        read = _read_chips(scans, sheet, layout)
    else:
        layout = _only("GAL", gal, found)
        read = read_slides(scans, sheet, layout, id_column)
    return replace(read, sources=(*scans, *(Path(file) for file in (targets, layout) if file)))


def _sorted_by_kind(files: list[PathLike]) -> dict[str, list[Path]]:
    named = [Path(file) for file in files]
    kinds = {path: _kind(path) for path in named if not path.is_dir()}
    others = []
    for file in sorted(file for folder in named if folder.is_dir() for file in folder.iterdir()):
        # Images, notes and earlier results lie beside scans, but a damaged scan must not pass for one.
        if not file.is_file() or file.name.startswith(".") or file.name.endswith(".samples.tsv"):
            continue
        try:
            kinds[file] = _kind(file)
        except GeneweftError:
            if _SCAN_SUFFIX.search(file.name):
                raise
            others.append(file.name)
    if others:
        note(f"Left out {counted(len(others), 'other file')}: {some_of(others)}.")
    return {kind: [path for path in kinds if kinds[path] == kind] for kind in _KINDS}


def _kind(path: Path) -> str:
    with open_binary(path) as stream:
        head = stream.read(_HEAD_BYTES)
    if is_cel(head) or is_cdf(head):
        return "CEL" if is_cel(head) else "CDF"
    # Whole lines, which in UTF-16 end on an even byte. A workbook can only be read whole.
    end = head.rfind(b"\n") + 1 + head.startswith(b"\xff\xfe")
    whole = len(head) < _HEAD_BYTES or head.startswith(b"PK") or b"\n" not in head
    grid = read_grid(path) if whole else as_grid(head[:end], str(path))
    if kind := find_header(grid)[0]:
        return "GAL" if kind == "GAL" else "slide"
    for row in range(min(len(grid), 10)):
        names = [plain_name(cell) for cell in grid.cells(row)]
        if {name[-3:] for name in names} >= {"cy3", "cy5"} and "ratio" not in names:
            return "targets"
    raise GeneweftError(
        f"{path} is no scan (GenePix, Spot, Agilent, CEL), GAL or CDF file, and has no columns Cy3 and Cy5. "
        "Leave it out, or give it as `targets` if it describes the samples."
    )


def _only(kind: str, given: PathLike | None, found: dict[str, list[Path]]) -> Path | None:
    if given is not None:
        return Path(given)
    if len(found[kind]) > 1:
        raise GeneweftError(
            f"There are several {kind} files: {some_of(found[kind])}. Give one as `{kind.lower()}`."
        )
    return next(iter(found[kind]), None)


def _read_chips(paths: list[Path], targets: pd.DataFrame, cdf: Path) -> Chips:
    layout = read_cdf(cdf)

    def cells_of(path: Path) -> tuple[np.ndarray, str]:
        intensities, chip_type = read_cel(path)
        if intensities.shape != layout.shape:
            raise GeneweftError(
                f"{path} is a {chip_type or 'chip'} of {' x '.join(map(str, intensities.shape))} cells, but "
                f"{cdf} describes {' x '.join(map(str, layout.shape))}. Give the CDF file of that chip."
            )
        return intensities.ravel(), chip_type

    first, _ = cells_of(paths[0])
    require_memory(
        first.nbytes * (len(paths) + 40), "Reading the chips", "MAS5 allows taking them in batches."
    )
    intensities = np.empty((len(paths), len(first)), dtype=np.float32)

    def fill(chip: int) -> str:
        intensities[chip], chip_type = cells_of(paths[chip])
        return chip_type

    types = sorted(set(on_threads(fill, range(len(paths)), "Reading chips")) - {""})
    if len(types) > 1:
        raise GeneweftError(f"The chips are of several types ({some_of(types)}). Take each type alone.")
    for chip_type in types:
        _check_type(chip_type, layout.name, cdf)
    found = f"Read {counted(len(paths), 'chip')} with {counted(len(layout.probe_sets), 'probe set')}."
    note(found)
    return Chips(intensities, layout, targets, (found,))


def _check_type(chip_type: str, layout_name: str, cdf: Path) -> None:
    """Chips of one size can differ (HG-U133A and B), and a binary CDF states its type only in its name."""
    name = re.sub(r"(?i)GPL\d+", "", layout_name)
    _, match, rest = plain_name(name).partition(plain_name(chip_type) or " ")
    if match and len(rest) not in (1, 2):  # as in HG_U95Av2 for HG_U95A
        return
    if re.search(r"\d", name):
        raise GeneweftError(
            f"The chips are of the type {chip_type}, and {cdf} seems to be for another. "
            f"If it is the right layout, rename it {chip_type}.cdf."
        )
    warn(f"Make sure that {cdf} is the layout of {chip_type} chips: its name does not say.")
