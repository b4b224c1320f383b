"""Remove genes. Each filter records the genes that it removes, and why, in `dropped`."""

import re
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd

from ..model.expression import Data, Expression, as_expression
from ..model.gene_names import plain_names
from ..model.identifiers import id_order
from ..model.sample_groups import PerSample, sample_groups
from ..runtime.errors import GeneweftError, check_count, counted, some_of, warn
from ..runtime.signatures import as_list
from .counts import require_counts
from .draft import Draft, without
from .row_statistics import are_equal, row_counts, row_limits, row_means, row_variances
from .scales import scale_of

# Lets a value that equals its limit pass, however the limit was rounded.
_ROUNDING = 1 - 1e-12
_SYMBOL_HEADING = re.compile(r"symbol|^(gene.?)?name$|^identifier$", re.IGNORECASE)


def filter_present(data: Data, *, min_present: float = 0.8) -> Expression:
    """Keep the genes that have a value in enough samples, and in one at least.

    Parameters
    ----------
    min_present
        The least share of the samples, from 0 to 1.
    """
    return _after(drop_scarce, data, min_present)


def drop_scarce(draft: Draft, min_present: float) -> None:
    if not 0 <= min_present <= 1:
        raise GeneweftError(f"min_present must be a share from 0 to 1, such as 0.8, not {min_present}.")
    draft.drop_genes(draft.summary.n_values == 0, "no values")
    scarce = draft.summary.n_values < min_present * draft.shape[1] * _ROUNDING
    draft.drop_genes(scarce, f"values in under {100 * min_present:g}% of the samples")


def filter_constant(data: Data) -> Expression:
    """Remove the genes whose measured values are all the same, up to rounding."""
    return _after(drop_constant, data)


def drop_constant(draft: Draft) -> None:
    draft.drop_genes(are_equal(draft.summary.low, draft.summary.high), "the same value in every sample")


def filter_low_counts(
    data: Data, *, min_count: float = 10, min_samples: int | None = None, groups: PerSample | None = None
) -> Expression:
    """Keep the genes with enough reads in enough samples, allowing for each sample's depth.

    A gene needs the counts per million that `min_count` reads make in the median library, and 1.5 x
    `min_count` reads in all. With `groups`, this is edgeR's `filterByExpr`.

    Parameters
    ----------
    min_count
        The reads needed in a library of median size.
    min_samples
        The samples that must reach it. By default a tenth of them, and at least 2, so that the markers of
        a small group stay although the groups are not yet known.
    groups
        The sample sheet's column of groups. The smallest, of size n, then sets the default of
        `min_samples`: n, or 10 + 0.7 (n - 10) above 10.

    References
    ----------
    Chen, Lun and Smyth (2016), F1000Research 5:1438.
    """
    expression = as_expression(data)
    require_counts(expression)
    if min_samples is None and groups is not None:
        min_samples = samples_needed(pd.factorize(sample_groups(expression, groups))[0])
    return _after(drop_low_counts, expression, min_count, min_samples)


def samples_needed(groups: np.ndarray) -> int:
    """How many samples must express a gene, from the smallest group that has replicates."""
    sizes = np.bincount(groups[groups >= 0])
    smallest = sizes[sizes > 1].min(initial=sizes.max())
    return int(np.ceil(min(smallest, 10 + 0.7 * (smallest - 10)) * _ROUNDING))


def drop_low_counts(draft: Draft, min_count: float, min_samples: int | None) -> None:
    min_samples = _enough_samples(draft, min_samples)
    totals = draft.column_sums()
    needed = min_count * _ROUNDING * np.where(totals > 0, totals / (np.median(totals) or 1), np.inf)

    def are_low(counts: np.ndarray) -> np.ndarray:
        few_samples = np.count_nonzero(counts >= needed, axis=1) < min_samples
        return few_samples | (row_means(counts) * row_counts(counts) < 1.5 * min_count * _ROUNDING)

    reason = f"too few reads: it takes about {min_count:g} in {counted(min_samples, 'sample')}"
    draft.drop_genes(draft.per_row(are_low), reason)


def filter_low_values(data: Data, *, min_value: float, min_samples: int | None = None) -> Expression:
    """Keep the genes that reach some level in enough samples.

    Parameters
    ----------
    min_value
        The level, on the scale of the data.
    min_samples
        The samples that must reach it. By default a tenth of them, and at least 2.
    """
    return _after(drop_low_values, data, min_value, min_samples)


def drop_low_values(draft: Draft, min_value: float, min_samples: int | None = None) -> None:
    min_samples = _enough_samples(draft, min_samples)
    low = draft.per_row(lambda values: np.count_nonzero(values >= min_value, axis=1)) < min_samples
    draft.drop_genes(low, f"poor expression: it takes {min_value:g} in {counted(min_samples, 'sample')}")


def filter_variation(
    data: Data, *, min_fold: float | None = None, min_range: float | None = None, min_sd: float | None = None
) -> Expression:
    """Keep the genes that change enough. A gene must reach every limit that is given.

    Parameters
    ----------
    min_fold
        The least ratio of a gene's highest value to its lowest. On a log scale, 2 to the power of their
        difference.
    min_range
        The least difference between a gene's highest and lowest value.
    min_sd
        The least standard deviation (divisor n - 1).

    References
    ----------
    Tamayo et al. (1999), PNAS 96:2907.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.filter_variation([[100, 900], [100, 300], [2, 90]], min_fold=5, min_range=500).genes.tolist()
    [0]
    """
    if min_fold is None and min_range is None and min_sd is None:
        raise GeneweftError("Give at least one of min_fold, min_range and min_sd.")
    expression = as_expression(data)
    if min_fold is not None:
        expression = without(
            expression, ~_changes_by(expression, min_fold), f"a change under {min_fold:g}-fold"
        )
    if min_range is not None:
        low, high = row_limits(expression.values)
        expression = without(
            expression, ~(high - low >= min_range * _ROUNDING), f"a range under {min_range:g}"
        )
    if min_sd is not None:
        enough = np.sqrt(row_variances(expression.values)) >= min_sd * _ROUNDING
        expression = without(expression, ~enough, f"an SD under {min_sd:g}")
    return expression


def most_variable(data: Data, *, n_genes: int) -> Expression:
    """Keep the genes of greatest variance, in their order. Ties go to the first identifier.

    Parameters
    ----------
    n_genes
        How many to keep.
    """
    check_count("n_genes", n_genes)
    expression = as_expression(data)
    by_id = id_order(expression.genes, expression.values)
    # In single precision, equal variances tie whatever the order of the columns.
    variances = row_variances(expression.values).astype(np.float32)
    rest = np.zeros(len(by_id), dtype=bool)
    rest[by_id[np.argsort(-variances[by_id], kind="stable")[n_genes:]]] = True
    return without(expression, rest, f"less variance than the top {n_genes:,}")


def select_genes(data: Data, genes: Iterable[object]) -> Expression:
    """Keep the genes of a list, in the order of the data. Names that match no gene get a warning.

    A name matches an identifier, or else a column of symbols in the annotation. The version of an
    accession is ignored, and so is letter case where the exact spelling is not there.
    """
    expression = as_expression(data)
    unmatched = set(plain_names(as_list(genes)))
    n_listed, kept = len(unmatched), np.zeros(len(expression.genes), dtype=bool)
    symbols = [cells for name, cells in expression.gene_info.items() if _SYMBOL_HEADING.search(str(name))]
    folds: list[Callable[[str], str]] = [str, str.casefold]
    for names, fold in product(map(plain_names, [expression.genes, *symbols]), folds):
        wanted, present = set(map(fold, unmatched)), list(map(fold, names))
        kept |= np.array([name in wanted for name in present], dtype=bool)
        wanted.difference_update(present)
        unmatched = {name for name in unmatched if fold(name) in wanted}
    if not kept.any():
        raise GeneweftError(
            f"None of the listed genes ({some_of(sorted(unmatched), 3)}) is in the data, whose identifiers "
            f"look like {some_of(expression.genes[:3])}."
        )
    if unmatched:
        warn(f"The data lack {len(unmatched):,} of {n_listed:,} listed genes: {some_of(sorted(unmatched))}.")
    return without(expression, ~kept, "no place in the gene list")


def _after(step: Callable[..., None], data: Data, *options: object) -> Expression:
    draft = Draft(as_expression(data))
    step(draft, *options)
    return draft.expression()


def _enough_samples(draft: Draft, min_samples: int | None) -> int:
    n_samples = draft.shape[1]
    if min_samples is None:
        return max(n_samples // 10, 2 if n_samples > 3 else 1)
    check_count("min_samples", min_samples, most=n_samples)
    return min_samples


def _changes_by(expression: Expression, fold: float) -> np.ndarray:
    if not fold >= 1:
        raise GeneweftError(f"min_fold must be at least 1, not {fold}.")
    low, high = row_limits(expression.values)
    if scale_of(expression) == "log":
        return high - low >= np.log2(fold) * _ROUNDING
    if (low < 0).any():
        raise GeneweftError(
            f"A fold change is not defined for negative values, as in {some_of(expression.genes[low < 0])}. "
            "Raise them to a floor first, such as 20."
        )
    return (high > 0) & (high >= low * fold * _ROUNDING)
