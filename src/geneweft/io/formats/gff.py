"""Where genes lie, from a GFF3 or GTF file."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...runtime.errors import GeneweftError
from ...runtime.files import PathLike
from ..tables.text import streamed_lines

_ATTRIBUTE = re.compile(r'(?:^|;)\s*(\w+)(?:=([^;]*)| +"([^"]*)"| +([^;]*))')
_NAME_KEYS = ("locus_tag", "gene_id", "ID", "Name", "gene", "gene_name")
_PARTS = {"mRNA", "transcript", "exon", "CDS"}


class Gene(NamedTuple):
    id: str
    aliases: tuple[str, ...]
    chromosome: str
    strand: str
    start: int  # from 1, with the end included
    end: int


def read_genes(path: PathLike) -> list[Gene]:
    """The gene features that have a strand or, in a file without any, the span of each gene's parts."""
    path = Path(path)
    genes: list[Gene] = []
    spanned: dict[tuple[str, str, str], Gene] = {}
    with streamed_lines(path) as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line.startswith(("##FASTA", ">")):
                break
            if not line or line.startswith(("#", "track ", "browser ")):
                continue
            fields = line.split("\t")
            if len(fields) < 8 or not all(re.fullmatch("[0-9]{1,12}", field) for field in fields[3:5]):
                raise GeneweftError(
                    f"{path.name}, line {number:,}: a GFF or GTF line has nine fields between tabs, "
                    "with the start and the end in the fourth and fifth."
                )
            is_gene = fields[2].endswith("gene")
            if not (is_gene or (not genes and fields[2] in _PARTS)) or (gene := _gene(fields)) is None:
                continue
            if is_gene:
                genes.append(gene)
            else:
                first = spanned.setdefault(key := (gene.id, gene.chromosome, gene.strand), gene)
                spanned[key] = first._replace(
                    start=min(first.start, gene.start), end=max(first.end, gene.end)
                )
    if not genes and not spanned:
        raise GeneweftError(f"{path.name} has no gene, transcript, exon or CDS with a name and a strand.")
    return genes or list(spanned.values())


def _gene(fields: list[str]) -> Gene | None:
    found = _ATTRIBUTE.findall(fields[8]) if len(fields) > 8 else []
    attributes = {key: unquote("".join(value)).strip() for key, *value in found}
    keys = _NAME_KEYS if fields[2].endswith("gene") else ("Parent", *_NAME_KEYS)
    # Ensembl and NCBI put the feature's type before its identifier.
    names = [re.sub("^gene[:-]", "", attributes.get(key, "")) for key in keys]
    names += re.findall(r"GeneID:(\d+)", "".join(fields[8:]))
    names = list(dict.fromkeys(filter(None, names)))
    if not names or fields[6] not in ("+", "-"):
        return None
    start, end = sorted(max(1, int(field)) for field in fields[3:5])
    return Gene(names[0], tuple(names[1:]), fields[0], fields[6], start, end)
