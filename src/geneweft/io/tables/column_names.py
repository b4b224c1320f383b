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
# The gut, stationary phase, total RNA and an intradermal dose are named so too.
_ALSO_OF_SAMPLES = re.compile(r"gi|stat|total|.+[_ .]id", re.IGNORECASE)
_CHROMOSOMES = {"genechr", "chr", "chrom", "chromosome", "chromosomename", "seqnames", "seqname"}
# These are also names of samples, except beside a chromosome.
_PLACES = {"start", "end", "stop", "pos", "chromstart", "chromend"}


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.IGNORECASE)


_NEVER_A_LEVEL = _words(
    r"(?<=[_ .])id$|(?:adj)?[pq][-_ .]?val(?:ue)?s?|p[_.]?adj(?:ust(?:ed)?)?|fdr(?![-_ .]?\d)"
    r"|t[-_ .]?test|anova|detection|lfcse|stde?v|stderr?|conf[_ .](?:lo|hi)|nbeads|narrays"
)
# Columns of these are the samples of a table that has nothing else.
_DERIVED = _words(r"log2?[_ .]?fc|(?:log2?)?fold[_ .]?change|mean|avg(?![_ .]signal)|average")
_SPREAD = _words(r"sd|sem?|cv|var(?:iance)?")
_MEAN = _words(r"mean|avg|average|median")
_STATISTIC = _words(r"[tbfzw]|lrt?|lods|wald|chisq|(?:[tfz]|test)?[-_ .]?(?:stat(?:istic)?|score|value)")
_P_VALUE = _words(r"p|pval(?:ue)?s?")
_UNIT = _words(
    r"(?:read|num)?(?:count|read(?=s))s?|[fr]pkm|tpm|cpm|normali[sz]ed|vst|rlog|z-?score|(?:max)?lfq|intensity|ibaq"
    r"|spectral|quantity|nrof[a-z]+|(?<=\()norm(?=\))"
)
_GENE_HEADING = re.compile(r"gene|probe|symbol|orf|transcript|protein|feature|ensembl|entrez|hugo|idref")


def named_as_annotation(names: Sequence[str]) -> np.ndarray:
    """A mask of the columns whose names say that they are no samples."""
    plain = [plain_name(name) for name in names]
    named = [
        _ANNOTATION.fullmatch(word) or _NEVER_A_LEVEL.search(name)
        for name, word in zip(names, plain, strict=True)
    ]
    return np.array(list(map(bool, named)), dtype=bool) | names_places(names)


def may_name_a_sample(name: str) -> bool:
    return bool(_ALSO_OF_SAMPLES.fullmatch(name))


def named_as_summaries(names: Sequence[str], columns: list[int]) -> tuple[list[int], list[int]]:
    """Those named for a mean, and those named for a spread, as samples may be too."""
    columns = [at for at in columns if not _NEVER_A_LEVEL.search(names[at])]
    means = [at for at in columns if _MEAN.search(names[at])]
    return means, [at for at in columns if _SPREAD.search(names[at]) and at not in means]


def names_a_statistic(name: str) -> bool:
    return bool(_STATISTIC.search(name))


def names_p_values(name: str) -> bool:
    return bool(_P_VALUE.search(name))


def names_places(names: Sequence[str]) -> np.ndarray:
    """A mask of the columns named for a chromosome, or for a position beside one."""
    plain = [plain_name(name) for name in names]
    places = _CHROMOSOMES | _PLACES if _CHROMOSOMES.intersection(plain) else set()
    return np.array([word in places for word in plain], dtype=bool)


def names_genes(heading: str) -> bool:
    return bool(_GENE_HEADING.search(plain_name(heading)))


def named_as_derived(samples: Sequence[str]) -> np.ndarray:
    """A mask of the means and fold changes that stand beside the samples from which they were made."""
    derived = np.array([bool(_DERIVED.search(name)) for name in samples], dtype=bool)
    if derived.any():
        derived |= np.array([bool(_SPREAD.search(name)) and not name[-1].isdigit() for name in samples])
    return derived & (np.count_nonzero(~derived) > 1)


def units_of(name: str) -> str:
    """The words of a column's name that tell its unit, such as TPM."""
    return " ".join(_UNIT.findall(name))


def blocks_by_unit(names: Sequence[str], columns: list[int]) -> list[list[int]]:
    """The columns of each unit, if their names give several: A_count or A beside A_TPM.

    Where the same samples stand in two named units, other columns are in no block.
    """
    blocks: dict[str, list[int]] = {}
    for at in columns:
        blocks.setdefault(re.sub(r"s\b", "", units_of(names[at]).lower()), []).append(at)
    if len(blocks) < 2:
        return []
    stems = {
        unit: frozenset(plain_name(_UNIT.sub("", names[at])) for at in block)
        for unit, block in blocks.items()
    }
    if "" not in blocks or len(set(stems.values())) == 1:
        return list(blocks.values())
    bare = stems.pop("")
    shared = frozenset.intersection(*stems.values())
    is_extra = len(stems) > 1 and len(shared) > 1 and not bare & shared
    return [blocks[unit] for unit in stems] if is_extra else []
