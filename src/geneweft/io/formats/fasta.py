"""Promoters from a FASTA file, given as they are or cut from a genome."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

from ...model.promoters import LONGEST_PROMOTER, Promoters
from ...runtime.errors import GeneweftError, check_count, counted, some_of, warn
from ...runtime.files import PathLike
from ..tables.text import open_binary, read_text
from .gff import Gene, read_genes

_BLOCK = 2**24
_DATABASES = {"lcl", "gi", "ref", "gb", "emb", "dbj"}  # as in ref|NM_000546.6|
_NOT_SEQUENCE = b" \t\r\n0123456789"
_COMPLEMENTS = bytes.maketrans(b"ACGTUacgtu", b"TGCAAtgcaa")


class _Record(NamedTuple):
    id: str
    aliases: tuple[str, ...]
    sequence: bytes


def read_promoters(path: PathLike, *, features: PathLike | None = None, upstream: int = 600) -> Promoters:
    """Read promoters from a FASTA file, or cut them from a genome.

    A promoter belongs to the gene that the first word of its header names. Further names joined to that
    word by `|` or `::` are matched too. Of several sequences for one gene, the longest is kept.

    Parameters
    ----------
    path
        A FASTA file, gzipped or not: of promoters, or, with `features`, of chromosomes.
    features
        The genome's genes, as GFF3 or GTF. The FASTA file is then read as the genome.
    upstream
        The bases to cut before each gene of `features`. The default suits yeast; animals need 1,000 or so.
    """
    check_count("upstream", upstream, most=LONGEST_PROMOTER)
    path = Path(path)
    if features is None:
        records = [_named(*record) for record in _records(BytesIO(read_text(path).encode()), path)]
    else:
        records = _cut(path, read_genes(features), upstream)
    longest: dict[str, _Record] = {}
    repeated = {}
    for record in records:
        first = longest.setdefault(record.id, record)
        if first.sequence != record.sequence:
            repeated[record.id] = True
            longest[record.id] = max(first, record, key=lambda own: (len(own.sequence), own.sequence))
    if repeated:
        warn(f"{path.name} has several sequences for {some_of(repeated)}; the longest of each is used.")
    ids, aliases, sequences = zip(*longest.values(), strict=True)
    try:
        promoters = Promoters.from_letters(ids, sequences)
    except GeneweftError as error:
        raise GeneweftError(f"{path.name}: {error}") from None
    return replace(promoters, aliases=aliases, sources=(path, Path(features)) if features else (path,))


def _records(file: IO[bytes], path: Path) -> Iterator[tuple[str, bytes]]:
    """The first word of each header, with its sequence. Text above the first header is passed over."""
    name, pieces = None, []
    while block := file.read(_BLOCK) + file.readline():
        rest, *entries = (b"\n" + block).split(b"\n>")
        pieces.append(rest.translate(None, _NOT_SEQUENCE))
        for entry in entries:
            if name is not None:
                yield name, b"".join(pieces)
            header, _, lines = entry.partition(b"\n")
            if not (words := header.decode(errors="replace").split()):
                where = "the first header" if name is None else f"the header after {name}"
                raise GeneweftError(f"{path.name}: {where} has no name.")
            name, pieces = words[0], [lines.translate(None, _NOT_SEQUENCE)]
    if name is None:
        raise GeneweftError(f"{path.name} is no FASTA file: no line starts with '>'.")
    yield name, b"".join(pieces)


def _named(word: str, sequence: bytes) -> _Record:
    """BioMart joins names by |, and bedtools appends ::place and the strand."""
    first, *others = [name for name in re.split(r"\||::.*|\([+-]\)$", word) if name] or [word]
    if others and first in _DATABASES:
        first, *others = others
    # BioMart has no sequence for some genes, and says so in its place.
    return _Record(first, tuple(others), b"" if sequence == b"Sequenceunavailable" else sequence)


def _cut(path: Path, genes: list[Gene], upstream: int) -> list[_Record]:
    waiting = defaultdict(list)
    for gene in genes:
        waiting[_chromosome_key(gene.chromosome)].append(gene)
    records, names = [], []
    with open_binary(path) as file:
        for name, chromosome in _records(file, path):
            names.append(name)
            for gene in waiting.pop(_chromosome_key(name), ()):
                if gene.start > len(chromosome):
                    raise GeneweftError(
                        f"{gene.id} starts at {gene.start:,}, but {name} in {path.name} has only "
                        f"{len(chromosome):,} bases. Are genome and genes of the same assembly?"
                    )
                records.append(_Record(gene.id, gene.aliases, _upstream_of(gene, chromosome, upstream)))
    absent = [on_it[0].chromosome for on_it in waiting.values()]
    if not records:
        raise GeneweftError(
            f"The genes lie on {some_of(absent)}, but the sequences in {path.name} are {some_of(names)}. "
            "Take both files from the same source."
        )
    if absent:
        n_lost = counted(len(genes) - len(records), "gene")
        warn(f"{path.name} lacks {some_of(absent)}, which leaves {n_lost} without a promoter.")
    return records


def _chromosome_key(name: str) -> str:
    return name.lower().removeprefix("chr")


def _upstream_of(gene: Gene, chromosome: bytes, length: int) -> bytes:
    if gene.strand == "+":
        return chromosome[max(0, gene.start - 1 - length) : gene.start - 1]
    return chromosome[gene.end : gene.end + length][::-1].translate(_COMPLEMENTS)
