"""Find and read the files of single samples, in folders or tar archives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.messages import progress
from ...runtime.parallel import on_threads, thread_count
from ..tables.archives import archive_members, is_archive
from ..tables.grid import Grid, as_grid
from ..tables.matrix import Choices
from ..tables.text import read_bytes
from .layouts import HTSEQ, Layout, SampleFile, likely_layout, read_sample_file
from .sample_names import PROGRAMS_FILE
from .stacks import Stack
from .templates import Template

_NEVER_COUNTS = (".bam", ".bai", ".sam", ".cram", ".fastq", ".fq", ".fa", ".gtf", ".h5", ".bw", ".bigwig")
# A program writes the second of each pair beside the first.
_WITH_GENES = {"genes.results": "isoforms.results", "quant.genes.sf": "quant.sf"}
# Below this many rows in all, loading Numba would cost more than it saves.
_COMPILED_FROM_ROWS = 250_000


class _Entry(NamedTuple):
    name: str
    file: Path
    raw: bytes | None = None  # of a member of an archive
    is_wanted: bool = False  # it must be a sample's


def read_one_sample(
    found: tuple[Layout, list[str], Grid], choices: Choices, tx2gene: Path | None
) -> Expression:
    file = read_sample_file(*found, choices)
    stack = Stack(file, tx2gene)
    stack.add(file)
    warn(f"{file.name} is one sample, from {file.layout.program}. Give the folder of all to compare them.")
    return stack.expression()


def read_samples(paths: Sequence[Path], choices: Choices, tx2gene: Path | None) -> Expression:
    """The matrix with a column for each sample's file, in order of name."""
    files = [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    files = [file for file in files if file in paths or not _has_better(file, tx2gene is not None)]
    files = [file for file in files if file in paths or not ("tx2gene" in file.name or file == tx2gene)]
    entries = (entry for file in files for entry in _entries(file, file in paths))
    stacks: dict[Layout, Stack] = {}
    bare: list[SampleFile] = []  # these may yet prove to be other tables
    sources: dict[str, Path] = {}
    skipped, template = [], None
    with progress("Reading counts", len(files)) as advance:
        while batch := list(islice(entries, 2 * thread_count() if sources else 1)):
            found = on_threads(partial(_read, choices=choices, template=template), batch)
            for entry, file in zip(batch, found, strict=True):
                advance(entry.raw is None)
                if file is None:
                    skipped.append(PurePosixPath(entry.name).name)
                    continue
                sources[file.name] = entry.file
                is_first = file.layout not in stacks if file.layout != HTSEQ else not bare
                if (
                    is_first
                    and max(len(files), 20 * (entry.raw is not None)) * len(file.ids) > _COMPILED_FROM_ROWS
                ):
                    template = Template.of(file, entry.raw or read_bytes(entry.file))
                if file.layout == HTSEQ:
                    bare.append(file)
                    continue
                if is_first:
                    stacks[file.layout] = Stack(file, tx2gene or _table_beside(file, paths))
                stacks[file.layout].add(file)
    stack = _one_kind(list(stacks.values()), bare, skipped, paths)
    data = stack.expression()
    return replace(data, sources=(*dict.fromkeys(map(sources.__getitem__, stack.names)), *data.sources))


def _one_kind(
    stacks: list[Stack], bare: list[SampleFile], skipped: list[str], paths: Sequence[Path]
) -> Stack:
    if len(stacks) > 1:
        kinds = [f"{stack.first.layout.program} (as {stack.first.name})" for stack in stacks]
        raise GeneweftError(f"The counts of {' and '.join(kinds)} cannot be compared. Give the files of one.")
    if stacks and len(stacks[0].names) > len(bare):
        # Logs may lie beside the samples, but a file that is named like them should be one.
        endings = {_ending(name) for name in stacks[0].names if not PROGRAMS_FILE.search(name)}
        if others := [file.name for file in bare] + [name for name in skipped if _ending(name) in endings]:
            warn(f"Left out, as not the counts of {stacks[0].first.layout.program}: {some_of(others)}.")
        return stacks[0]
    if not bare:
        raise GeneweftError(
            f"{some_of(paths)} holds no count files of salmon, kallisto, RSEM, STAR, HTSeq or the GDC. "
            "To read a table of several samples, name that file."
        )
    if skipped := skipped + [name for stack in stacks for name in stack.names]:
        warn(
            f"Left out {counted(len(skipped), 'file')} without a gene and a count on each line: "
            f"{some_of(skipped)}."
        )
    stack = Stack(bare[0], None)
    for file in bare:
        stack.add(file)
    return stack


def _ending(name: str) -> str:
    return Path(name.removesuffix(".gz")).suffix


def _files_in(folder: Path) -> list[Path]:
    """Those that a program has named, up to three folders down; and all others in the folder itself."""
    inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    files = [
        path
        for path in inside
        if path.is_file() and not path.name.lower().removesuffix(".gz").endswith(_NEVER_COUNTS)
    ]
    below = {
        path: sorted(
            file
            for depth in range(3)
            for file in path.glob("*/" * depth + "[!.]*")
            if PROGRAMS_FILE.search(file.name)
        )
        for path in inside
        if path.is_dir() and path.name != "work"  # Nextflow's, which has every file once more
    }
    lacking = [path.name for path, found in below.items() if not found]
    if 0 < 2 * len(lacking) < len(below):
        warn(f"Found no counts in {some_of(lacking)}, as in the other folders of {folder}. Did they fail?")
    return files + [file for found in below.values() for file in found]


def _has_better(file: Path, wants_transcripts: bool) -> bool:
    """Whether the same sample is there as both genes and transcripts, and this is the other."""
    for pair in _WITH_GENES.items():
        better, worse = pair[::-1] if wants_transcripts else pair
        if worse in file.name and file.with_name(file.name.replace(worse, better)).is_file():
            return True
    return False


def _table_beside(file: SampleFile, paths: Sequence[Path]) -> Path | None:
    """The one table named tx2gene that lies in the folder given, or beside it."""
    if not file.layout.of_transcripts or "gene_id" in file.info or "genes.sf" in file.name:
        return None
    for folder in (paths[0], paths[0].resolve().parent):
        if len(tables := list(folder.glob("*tx2gene*"))) == 1 and tables[0].is_file():
            return tables[0]
    return None


def _entries(file: Path, is_named: bool) -> Iterator[_Entry]:
    """The file, or each file in an archive. Nothing is written to disk."""
    if not is_archive(file):
        yield _Entry(str(file), file, None, is_named or bool(PROGRAMS_FILE.search(file.name)))
        return
    for name, content in archive_members(file):
        yield _Entry(name, file, content(), bool(PROGRAMS_FILE.search(name)))


def _read(entry: _Entry, choices: Choices, template: Template | None) -> SampleFile | None:
    """None for a log, a sample sheet or whatever else lies beside the samples."""
    raw = read_bytes(entry.file) if entry.raw is None else entry.raw
    if template and (file := template.read(raw, entry.name)):
        return file
    found = None
    with suppress(*() if entry.is_wanted else [GeneweftError]):
        found = likely_layout(as_grid(raw, entry.name, decimal=choices.decimal or "."))
    if found is None and entry.is_wanted:
        raise GeneweftError(
            f"{entry.name} is not the counts of one sample, and only such files can be read together."
        )
    return found and read_sample_file(*found, choices)
