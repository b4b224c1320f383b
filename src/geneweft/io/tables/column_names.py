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
_UNIT = _words(
    r"(?:read|num)?(?:count|read(?=s))s?|[fr]pkm|tpm|cpm|normali[sz]ed|vst|rlog|z-?score|(?:max)?lfq|intensity|ibaq"
    r"|spectral"
)
_GENE_HEADING = re.compile(r"gene|probe|symbol|orf|transcript|protein|feature|ensembl|entrez|hugo|idref")
_GENE_ACCESSION = re.compile(
    r"ENS[A-Z]*[GT]\d{11}|[NX][MR]_\d{6}|FBgn\d{7}|WBGene\d{8}|AT[1-5]G\d{5}|Y[A-P][LR]\d{3}[WC]|ILMN_\d{6}"
    r"|X?\d+(?:_[a-z])?_at$|A_\d\d_P\d|MMT\d{8}",
    re.IGNORECASE,
)
# Large families of genes, of which any long list of symbols has several.
_GENE_FAMILY = re.compile(
    r"(ZNF|ZFP|SLC|RP[LS]|MRP[LS]|TMEM|CCDC|FAM|CYP|COL|NDUF[ABSV]|PSM[A-D]|EIF|ATP|KRT|C[CX]C?L|RAB|UBE|DDX|USP|CDK"
    r"|HSP[AB]|IFIT?|MCM|MMP|KIF)\d",
    re.IGNORECASE,
)


def named_as_annotation(names: Sequence[str]) -> np.ndarray:
    """A mask of the columns whose names say that they are no samples."""
    plain = [plain_name(name) for name in names]
    named = [
        _ANNOTATION.fullmatch(word) or _NEVER_A_LEVEL.search(name)
        for name, word in zip(names, plain, strict=True)
    ]
    return np.array(list(map(bool, named)), dtype=bool) | names_places(names)


def names_places(names: Sequence[str]) -> np.ndarray:
    """A mask of the columns named for a chromosome, or for a position beside one."""
    plain = [plain_name(name) for name in names]
    places = _CHROMOSOMES | _PLACES if _CHROMOSOMES.intersection(plain) else set()
    return np.array([word in places for word in plain], dtype=bool)


def names_genes(heading: str) -> bool:
    return bool(_GENE_HEADING.search(plain_name(heading)))


def look_like_genes(names: Sequence[str]) -> bool:
    """Whether names are mostly accessions of genes or probes, or have the symbols of several families."""
    seen = names[:: max(1, len(names) // 1000)]
    families = {found[1].upper() for found in map(_GENE_FAMILY.match, seen) if found}
    return len(families) > 4 or 2 * sum(map(bool, map(_GENE_ACCESSION.match, seen))) > max(len(seen), 4)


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
    """The columns of each unit, if their names give several: A_count or A beside A_TPM."""
    blocks: dict[str, list[int]] = {}
    for at in columns:
        blocks.setdefault(re.sub(r"s\b", "", units_of(names[at]).lower()), []).append(at)
    stems = {frozenset(plain_name(_UNIT.sub("", names[at])) for at in block) for block in blocks.values()}
    return list(blocks.values()) if len(blocks) > 1 and ("" not in blocks or len(stems) == 1) else []
