"""The automatic steps, and any further ones, in one fixed order."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..model.expression import Axis, Data, Expression, as_expression
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import note
from ..runtime.signatures import options_of, taken_for
from . import counts, filters, imputation, transforms
from .automatic import prepare
from .batches.correction import remove_batches
from .duplicates import merge_duplicates
from .levels import median_normalise
from .quantiles import quantile_normalise
from .recognition import with_scale
from .replicates import average_replicates, filter_noise


def preprocess(
    data: Data,
    *,
    as_is: bool = False,
    ceiling: float | None = None,
    min_range: float | None = None,
    log2: bool = False,
    batch: Sequence[str] = (),
    genes: Iterable[object] | None = None,
    min_value: float | None = None,
    min_fold: float | None = None,
    min_sd: float | None = None,
    drop_noise: bool = False,
    replicates: str | None = None,
    most_variable: int | None = None,
    impute: imputation.Imputation = "ignore",
    time: Sequence[str] | None = None,
    centre: Sequence[Axis] = (),
    average: transforms.Average = "mean",
    standardise: Axis | None = None,
    **options: Any,
) -> Expression:
    """Run `prepare`, and the further steps that are asked for, in the order of their options.

    `ceiling` and `min_range` act on the values as they are given, and the others after `prepare`.

    Parameters
    ----------
    as_is
        Do only what the options ask for, and nothing automatically.
    ceiling
        Lower the values above this to it.
    min_range
        Keep the genes whose highest and lowest values differ by this much, before any log.
    log2
        Take a plain log2 in place of the automatic steps, unless the values are logs already.
    batch
        Take out the effect of these columns of the sample sheet.
    genes
        Keep the genes of this list.
    min_value
        Keep the genes that reach this value in a tenth of the samples.
    min_fold
        Keep the genes that change at least this many fold.
    min_sd
        Keep the genes with at least this standard deviation.
    drop_noise
        Drop the genes that vary no more than `replicates` do.
    replicates
        Average the samples that share a value in this column of the sample sheet.
    most_variable
        Keep this many genes, those of greatest variance.
    impute
        Fill the gaps: from similar genes (knn), along time, with the gene's mean, or at random.
    time
        For interpolation: the sample sheet's column of times, or the time of each sample. By default they
        are read from a column such as "time", or from sample names such as alpha7 and WT_2h.
    centre
        Subtract the average of each gene, each sample, or both in the order given.
    average
        The average that `centre` and `replicates` take.
    standardise
        Give each gene, or each sample, mean 0 and SD 1.
    **options
        Those of `prepare`, `remove_batches` and `impute`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.preprocess([[128.0, 512.0], [2048.0, 0.5]], most_variable=1, centre=["genes"]).values.tolist()
    [[6.0, -6.0]]
    """
    asked = {
        "batch": batch,
        "drop_noise": drop_noise,
        "replicates": replicates,
        "impute": impute,
        "time": time,
    }
    require_complete(asked | options)
    preparing, correcting, imputing = (
        taken_for(step, options) for step in (prepare, remove_batches, imputation.impute)
    )
    if options:
        raise GeneweftError(f"preprocess has no option {next(iter(options))}.")
    table, by_hand = as_expression(data), as_is or log2
    if by_hand or ceiling is not None or min_range is not None:
        table = with_scale(table, preparing.pop("scale", None))
        table = transforms.clip(table, floor=preparing.pop("floor", None), ceiling=ceiling)
    if min_range is not None:
        table = filters.filter_variation(table, min_range=min_range)
    table = _by_hand(table, log2, preparing) if by_hand else prepare(table, **preparing)
    if batch:
        table = remove_batches(table, batch=batch, **correcting)
    if genes is not None:
        table = filters.select_genes(table, genes)
    if min_value is not None:
        table = filters.filter_low_values(table, min_value=min_value)
    if min_fold is not None or min_sd is not None:
        table = filters.filter_variation(table, min_fold=min_fold, min_sd=min_sd)
    if replicates is not None:
        table = filter_noise(table, replicates=replicates) if drop_noise else table
        table = average_replicates(table, replicates=replicates, average=average)
    if most_variable is not None:
        table = filters.most_variable(table, n_genes=most_variable)
    if impute != "ignore":
        imputing["time"] = time[0] if isinstance(time, list) and len(time) == 1 else time
        table = imputation.impute(filters.filter_present(table, min_present=0), method=impute, **imputing)
    for axis in centre:
        table = transforms.centre(table, axis=axis, average=average)
    if standardise is not None:
        table = filters.filter_constant(table) if standardise == "genes" else table
        table = transforms.standardise(table, axis=standardise)
    n_read = counted(len(table.genes) + len(table.dropped), "gene")
    note(f"Kept {len(table.genes):,} of {n_read}, in {counted(len(table.samples), 'sample')}.")
    return table


def require_complete(options: Mapping[str, Any]) -> None:
    """Refuse an option whose step is not asked for."""
    given = {name for name, value in options.items() if value is not None and value is not False}
    given -= {name for name, unset in (("batch", ()), ("impute", "ignore")) if options.get(name) == unset}
    needs = {
        "replicates": ({"drop_noise"}, "the sample sheet's column of groups"),
        "batch": (set(options_of(remove_batches)), "the sample sheet's column of batches"),
        "impute": (set(options_of(imputation.impute)) - {"seed"}, "the way to fill the gaps"),
    }
    for step, (dependent, meaning) in needs.items():
        if step not in given and (unused := sorted(given & dependent)):
            raise GeneweftError(f"`{unused[0]}` needs `{step}`, {meaning}.")


def _by_hand(table: Expression, log2: bool, given: dict[str, Any]) -> Expression:
    """Those of the automatic steps whose options were given."""
    normalise = given.get("normalise", "none")
    if "offset" in given and not log2:
        raise GeneweftError("With `as_is`, `offset` needs `log2`.")
    if "depths" in given:
        raise GeneweftError("`depths` belongs to the automatic steps, which `as_is` and `log2` leave out.")
    if given.get("duplicates", "keep") != "keep":
        table = merge_duplicates(table, rule=given["duplicates"])
    if "min_count" in given:
        table = filters.filter_low_counts(table, min_count=given["min_count"])
    if normalise not in ("none", "median", "quantile"):
        table = counts.log_cpm(table, method=normalise)
    elif log2:
        table = transforms.log2(table, offset=given.get("offset", 0))
    if "min_present" in given:
        table = filters.filter_present(table, min_present=given["min_present"])
    if normalise == "median":
        return median_normalise(table)
    return quantile_normalise(table) if normalise == "quantile" else table
