"""Name samples after their files or folders."""

import re
from pathlib import Path

# What the programs call their files, at the end of a name. Only these are looked for in folders within.
PROGRAMS_FILE = re.compile(
    r"[._-]?(?:quant(?:\.genes)?\.sf|abundance\.tsv|(?:genes|isoforms)\.results|ReadsPerGene\.out\.tab"
    r"|(?:rna_seq\.)?(?:augmented_)?star_gene_counts\.tsv|htseq[._]counts(?:\.txt)?"
    r"|(?:mirbase\d+\.)?mirnas\.quantification|gene[._]abund(?:ances?)?(?:\.tab)?)(?:\.(?:txt|csv|tsv|xlsx))?(?:\.gz)?$",
    re.IGNORECASE,
)
_SUFFIXES = re.compile(
    r"(\.(gz|txt|tsv|csv|tab|out|sf|counts?|featureCounts|htseq(-count)?|gbgout|bam|sam|xlsx))+$",
    re.IGNORECASE,
)


def sample_names(files: list[str]) -> list[str]:
    """Each file's name less its ending; or, where those are not enough, the folders that differ."""
    paths = [Path(file).absolute() for file in files]
    stems = [_SUFFIXES.sub("", PROGRAMS_FILE.sub("", path.name)) for path in paths]
    names = [stem or path.parent.resolve().name for stem, path in zip(stems, paths, strict=True)]
    if len(set(names)) == len(names):
        return names
    levels = list(
        zip(
            *([stem, *path.parent.parts[::-1]] for stem, path in zip(stems, paths, strict=True)), strict=False
        )
    )
    telling = [level for level in levels if len(set(level)) > 1]
    for depth in range(1, len(telling) + 1):
        longer = ["_".join(filter(None, parts[::-1])) for parts in zip(*telling[:depth], strict=True)]
        if len(set(longer)) == len(longer):
            return longer
    return names
