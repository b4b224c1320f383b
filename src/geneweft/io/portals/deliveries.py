"""The matrix in a portal's or pipeline's folder, and the files that were delivered with a matrix."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...runtime.errors import GeneweftError, some_of
from ..quantifiers.sample_names import PROGRAMS_FILE
from ..tables.archives import archive_members, is_archive

# The folders of nf-core/rnaseq's routes, the default first.
_NF_CORE_ROUTES = ("", "star_salmon", "star_rsem", "bowtie2_salmon", "salmon", "kallisto")
_NF_CORE_COUNTS = re.compile(r".*merged\.gene_counts(_length_scaled)?\.tsv(\.gz)?")
_CBIOPORTAL_VALUES = re.compile(r"data_(?:mrna|expression|rna_seq)(?!.*mirna).*\.txt(?:\.gz)?", re.IGNORECASE)
_CBIOPORTAL_SHEET = re.compile(r"data_(bcr_)?clinical_(data_)?(sample|patient)\.txt(\.gz)?")
_OF_A_STUDY = re.compile(r"cases_\w+\.txt|meta_study|(data|meta)_(\w+_)?(clinical|mrna|cna|mutations)")
_RECOUNT3_SUMS = re.compile(r"(\w+)\.gene_sums\.(.+)\.\w{4}(?:\.gz)?")
_NCBI_COUNTS = re.compile(r"(GSE\d+)_(raw_counts|norm_counts_\w+?)_(GRC.+)_NCBI\.tsv(?:\.gz)?")


class Delivered(NamedTuple):
    """What its name says about a matrix: the sheets and gene annotation beside it, and if it has counts."""

    sheets: list[Path]
    genes: Path | None = None
    has_counts: bool = False


def matrix_in(folder: Path) -> Path | None:
    """The table of values in the results of nf-core/rnaseq, a cBioPortal study or a like download."""
    for route in _NF_CORE_ROUTES:
        if found := _named(folder / route, _NF_CORE_COUNTS):
            return max(found, key=lambda path: "length_scaled" in path.name)
    if found := _named(folder, _CBIOPORTAL_VALUES):
        # Z-scores have lost the genes' levels, and sequencing covers more genes than an array.
        return min(
            found,
            key=lambda path: [
                *(word in path.name.lower() for word in ("zscore", "normal_samples", "normals")),
                "seq" not in path.name.lower(),
            ],
        )
    found = _named(folder, _RECOUNT3_SUMS) + _named(folder, _NCBI_COUNTS)
    found = [path for path in found if "norm_counts" not in path.name] or found
    if len(found) > 1:
        raise GeneweftError(
            f"{folder} holds several tables: {some_of(path.name for path in found)}. Name one."
        )
    return found[0] if found else None


@contextmanager
def unpacked_study(path: Path) -> Iterator[Path]:
    """For a cBioPortal archive, a temporary folder with its values and clinical files; else the path."""
    firsts = (PurePosixPath(name).name for name, _ in archive_members(path)) if is_archive(path) else ()
    if not any(
        map(_OF_A_STUDY.match, takewhile(lambda name: not PROGRAMS_FILE.search(name), islice(firsts, 12)))
    ):
        yield path
        return
    with tempfile.TemporaryDirectory() as parent:
        (folder := Path(parent, path.name)).mkdir()
        for name, content in archive_members(path):
            name = PurePosixPath(name).name
            if _CBIOPORTAL_VALUES.fullmatch(name) or _CBIOPORTAL_SHEET.fullmatch(name):
                (folder / Path(name).name).write_bytes(content())
        if matrix_in(folder) is None:
            raise GeneweftError(f"{path} is a cBioPortal study without mRNA values.")
        yield folder


def delivered_with(matrix: Path) -> Delivered:
    folder = matrix.parent
    if _NF_CORE_COUNTS.fullmatch(matrix.name):
        return Delivered([], has_counts=True)
    if _CBIOPORTAL_VALUES.fullmatch(matrix.name):
        return Delivered(cbioportal_sheets(folder))
    if found := _RECOUNT3_SUMS.fullmatch(matrix.name):
        return Delivered(_named(folder, re.escape(f"{found[1]}.{found[1]}.{found[2]}") + r"\.MD(\.gz)?")[:1])
    if found := _NCBI_COUNTS.fullmatch(matrix.name):
        sheets = _named(folder, found[1] + r"(-GPL\d+)?_series_matrix\.txt(\.gz)?")
        genes = _named(folder, rf"\w+\.{re.escape(found[3])}\.annot\.tsv(\.gz)?")
        return Delivered(
            sheets if len(sheets) == 1 else [], genes[0] if genes else None, found[2] == "raw_counts"
        )
    return Delivered([])


def cbioportal_sheets(folder: Path) -> list[Path]:
    """The sheet of the samples, and then that of the patients."""
    sheets = _named(folder, _CBIOPORTAL_SHEET)
    return [
        path for kind in ("sample", "patient") for path in [one for one in sheets if kind in one.name][:1]
    ]


def gdc_sheet(path: Path) -> Path | None:
    """The GDC's latest sample sheet in a folder, or beside a folder or file."""
    places = [path, path.resolve().parent]
    return next((found[-1] for place in places if (found := _named(place, r"gdc_sample_sheet.*"))), None)


def _named(folder: Path, pattern: str | re.Pattern[str]) -> list[Path]:
    return sorted(path for path in folder.glob("*") if re.fullmatch(pattern, path.name) and path.is_file())
