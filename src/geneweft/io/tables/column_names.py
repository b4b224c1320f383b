"""What its name says about a column of numbers."""

import re
from collections.abc import Sequence

import numpy as np

from .headers import plain_name

_ANNOTATION = re.compile(
    # what a gene is
    r"(?:gene|probe|probeset|clone|spot|transcript|protein|feature|locus|tax|ncbi|ncbigene|hgnc|mgi|ensembl)"
    r"(?:id|name|symbol|title|type|biotype|description|number)s?|entrez\w*|id|gi|gid|gene|names?|symbols?"
    r"|description|desc|identifier|accession|alias(?:es)?|synonyms?|annotation|biotype|notes?|comments?"
    # where it lies, and how large it is
    r"|chr|chrom|chromosome(?:name)?|seqnames?|strand|(?:gene|chrom|tx|cds|transcript)(?:start|end)(?:bp)?"
    r"|(?:start|end)(?:position|pos)|position|(?:gene|transcript|tx|exon|exonic|cds|eff|effective)?length(?:bp)?"
    r"|genelen|width|gccontent|percentgc|gcpercent|percentagegenegccontent|mol(?:ecular)?weight\w*|copies"
    r"|coverage|classcode"
    # what an earlier analysis made of it
    r"|gweight|gorder|cluster|module|rank|index|order|zscore"
    r"|(?:row|grand)?(?:totals?|sums?|means?|median|average)|avg|sd|stdev|variance|basemean|aveexpr|logcpm"
    r"|log2?(?:fc|foldchange)|foldchange|lfcse|stat"
)
_CHROMOSOMES = {"chr", "chrom", "chromosome", "chromosomename", "seqnames", "seqname"}
# These are also names of samples, except beside a chromosome.
_PLACES = {"start", "end", "stop", "pos"}


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.IGNORECASE)


_NEVER_A_LEVEL = _words(
    r"(?<=[_ .])id$|(?:adj)?[pq][-_ .]?val(?:ue)?s?|p[_.]?adj(?:ust(?:ed)?)?|fdr(?![-_ .]?\d)"
    r"|t[-_ .]?test|anova|detection|lfcse|stde?v|stderr?|conf[_ .](?:lo|hi)|nbeads|narrays"
)
# Columns of these are the samples of a table that has nothing else.
_DERIVED = _words(r"log2?[_ .]?fc|(?:log2?)?fold[_ .]?change|mean|avg(?![_ .]signal)|average")
_UNIT = _words(r"(count|reads|numreads|fpkm|rpkm|tpm|cpm)s?")


def named_as_annotation(names: Sequence[str]) -> np.ndarray:
    """A mask of the columns whose names say that they are no samples."""
    plain = [plain_name(name) for name in names]
    places = _PLACES if _CHROMOSOMES.intersection(plain) else set()
    return np.array(
        [
            bool(_ANNOTATION.fullmatch(word) or _NEVER_A_LEVEL.search(name)) or word in places
            for name, word in zip(names, plain, strict=True)
        ],
        dtype=bool,
    )


def named_as_derived(samples: Sequence[str]) -> np.ndarray:
    """A mask of the means and fold changes that stand beside the samples from which they were made."""
    derived = np.array([bool(_DERIVED.search(name)) for name in samples], dtype=bool)
    return derived & (np.count_nonzero(~derived) > 1)


def mixed_units(samples: Sequence[str]) -> list[str]:
    """The units, as they are written, if every sample names one and they differ: A_count beside A_TPM."""
    units = {}
    for name in samples:
        if not (found := _UNIT.findall(name)):
            return []
        units[found[-1].lower()] = found[-1]
    return list(units.values()) if len(units) > 1 else []
