"""Weight matrices in the MEME and JASPAR formats."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...model.motif import Motif
from ...runtime.errors import GeneweftError, some_of
from ...runtime.files import PathLike, replacing
from ..tables.text import read_text

_Line = tuple[int, str]  # with its number
_MEME_HEADER = (
    "MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n\n"
    "Background letter frequencies\nA 0.25 C 0.25 G 0.25 T 0.25\n\n"
)


def read_motifs(path: PathLike) -> list[Motif]:
    """Read DNA motifs in MEME's text format, or as JASPAR's counts with or without brackets."""
    path = Path(path)
    stripped = (line.strip() for line in read_text(path).splitlines())
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line and line[0] != "#"]
    try:
        if any(line.startswith(("MOTIF", "MEME version")) for _, line in lines):
            motifs = [_meme_motif(block) for block in _blocks(lines, r"MOTIF\s+\S")]
        else:
            blocks = _blocks(lines, r">\s*\S") or (
                [[(1, f">{path.stem}"), *lines]] if len(lines) == 4 else []
            )
            motifs = [_jaspar_motif(block) for block in blocks]
    except GeneweftError as error:
        raise GeneweftError(f"{path.name}: {error}") from None
    if not motifs:
        raise GeneweftError(f"{path.name} holds no motif in MEME or JASPAR format.")
    if repeated := [name for name, count in Counter(motif.id for motif in motifs).items() if count > 1]:
        raise GeneweftError(f"{path.name} has several motifs called {some_of(repeated)}. Rename them.")
    return motifs


def write_meme(motifs: Iterable[Motif], path: PathLike) -> None:
    """Write motifs in MEME's minimal text format, which Tomtom, FIMO and `read_motifs` take."""
    blocks = [_MEME_HEADER]
    for motif in motifs:
        names = ["_".join(name.split()) for name in dict.fromkeys([motif.id, motif.name])]
        rows = "".join(" " + " ".join(f"{share:.6f}" for share in row) + "\n" for row in motif.frequencies)
        blocks.append(
            f"MOTIF {' '.join(names)}\n"
            f"letter-probability matrix: alength= 4 w= {len(motif)} nsites= {motif.n_sites} E= 0\n{rows}\n"
        )
    with replacing(path) as draft:
        draft.write_text("".join(blocks), encoding="utf-8", newline="\n")


def _blocks(lines: list[_Line], heading: str) -> list[list[_Line]]:
    starts = [at for at, (_, line) in enumerate(lines) if re.match(heading, line)]
    return [lines[start:stop] for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False)]


def _meme_motif(block: list[_Line]) -> Motif:
    number, heading = block[0]
    accession, name = (*heading.split()[1:3], "")[:2]
    tables = _blocks(block, "letter-probability matrix")
    if not tables:
        raise GeneweftError(f"motif {accession} on line {number:,} has no letter-probability matrix.")
    (_, description), *rest = tables[0]
    sizes = {key: int(value) for key, value in re.findall(r"(\w+) *= *([0-9]{1,9})", description)}
    n_rows = next((at for at, (_, line) in enumerate(rest) if line[0] not in "0123456789."), len(rest))
    if n_rows != sizes.get("w", n_rows):
        raise GeneweftError(f"motif {accession} on line {number:,} has {n_rows} rows, not w= {sizes['w']}.")
    # JASPAR's MEME files repeat the accession before the name.
    return Motif(
        accession, _matrix(rest[:n_rows]), name.removeprefix(f"{accession}."), sizes.get("nsites") or 20
    )


def _jaspar_motif(block: list[_Line]) -> Motif:
    (number, heading), *rows = block
    accession, name = (*heading[1:].split()[:2], "")[:2]
    bases = "".join(line[0].upper() for _, line in rows)
    if len(rows) != 4 or (bases.isalpha() and set(bases) != set("ACGT")):
        raise GeneweftError(f"motif {accession} on line {number:,} needs one row each for A, C, G and T.")
    if bases.isalpha():
        rows = [(at, line[1:]) for at, line in sorted(rows, key=lambda row: row[1].upper())]
    counts = _matrix([(at, re.sub(r"[][|:]", " ", line)) for at, line in rows]).T
    total = counts.sum(axis=1).max(initial=0)
    return Motif(accession, counts, name, round(total) if 1.5 < total < np.inf else 20)


def _matrix(lines: list[_Line]) -> np.ndarray:
    rows: list[list[float]] = []
    for number, line in lines:
        try:
            rows.append([float(cell) for cell in line.split()])
        except ValueError:
            raise GeneweftError(f"line {number:,} should hold numbers, not {line[:40]!r}.") from None
        if len(rows[-1]) != len(rows[0]):
            raise GeneweftError(f"line {number:,} has {len(rows[-1])} numbers, the row above {len(rows[0])}.")
    return np.array(rows)
