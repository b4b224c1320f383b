"""`geneweft preprocess`: filter, normalise and impute."""

from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from ..io.annotation.gene_lists import read_gene_list
from ..io.reading import read
from ..model.expression import Axis, Expression
from ..preprocessing import counts, filters, imputation, transforms
from ..preprocessing.automatic import prepare
from ..preprocessing.recognition import with_scale
from ..preprocessing.duplicates import merge_duplicates
from ..preprocessing.levels import median_normalise
from ..preprocessing.quantiles import quantile_normalise
from ..preprocessing.replicates import average_replicates, filter_noise
from ..runtime.errors import GeneweftError, counted
from ..runtime.messages import note
from .matrix_output import matrix_output
from .options import Force, Options, OutputFile, with_options

_STEP = Parameter(group=Group("Further steps, in the order in which they run", sort_key=0), negative=())


@with_options(preparing=prepare, imputing=imputation.impute, reading=read, without=["method"])
def preprocess(
    data: list[Path],
    /,
    *,
    output: OutputFile,
    as_is: Annotated[bool, Parameter(negative=())] = False,
    force: Force = False,
    ceiling: Annotated[float | None, _STEP] = None,
    min_range: Annotated[float | None, _STEP] = None,
    log2: Annotated[bool, _STEP, Parameter(name="--log2")] = False,
    genes: Annotated[Path | None, _STEP] = None,
    min_value: Annotated[float | None, _STEP] = None,
    min_fold: Annotated[float | None, _STEP] = None,
    min_sd: Annotated[float | None, _STEP] = None,
    drop_noise: Annotated[bool, _STEP] = False,
    replicates: Annotated[str | None, _STEP] = None,
    most_variable: Annotated[int | None, _STEP] = None,
    impute: Annotated[imputation.Imputation, _STEP] = "ignore",
    time: Annotated[list[str] | None, _STEP] = None,
    centre: Annotated[list[Axis] | None, _STEP] = None,
    average: Annotated[transforms.Average, _STEP] = "mean",
    standardise: Annotated[Axis | None, _STEP] = None,
    preparing: Options,
    imputing: Options,
    reading: Options,
) -> None:
    """Filter, normalise and impute.

    The automatic steps of `geneweft run` bring the data on to a log scale. Further steps run only when
    asked for: --ceiling and --min-range on the values as read, and the others afterwards. The dropped genes
    are written beside the output, as NAME.dropped.tsv.

        geneweft preprocess counts.csv -o clean.tsv --most-variable 2000 --standardise genes

    Parameters
    ----------
    data
        The expression matrix, in any format; or HTSeq's files, or folders or archives of them.
    as_is
        Do only what the options ask for, and nothing automatically.
    ceiling
        Lower the values above this to it.
    min_range
        Keep the genes whose highest and lowest values differ by this much, before any log.
    log2
        Take a plain log2 in place of the automatic steps, unless the values are logs already.
    genes
        Keep the genes that this file lists.
    min_value
        Keep the genes that reach this value in a tenth of the samples.
    min_fold
        Keep the genes that change at least this many fold.
    min_sd
        Keep the genes with at least this standard deviation.
    drop_noise
        Drop the genes that vary no more than --replicates do.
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
        The average that --centre and --replicates take.
    standardise
        Give each gene, or each sample, mean 0 and SD 1.
    """
    if drop_noise and replicates is None:
        raise GeneweftError("--drop-noise needs --replicates, the sample sheet's column of groups.")
    if impute == "ignore" and (unused := sorted({*imputing, *["time"] * bool(time)} - {"seed"})):
        raise GeneweftError(f"`{unused[0]}` needs --impute, the way to fill the gaps.")
    with matrix_output(output, force) as save:
        listed = None if genes is None else read_gene_list(genes)
        table = read(data, **reading)
        by_hand = as_is or log2
        if by_hand or ceiling is not None or min_range is not None:
            table = with_scale(table, preparing.pop("scale", None))
            table = transforms.clip(table, floor=preparing.pop("floor", None), ceiling=ceiling)
        if min_range is not None:
            table = filters.filter_variation(table, min_range=min_range)
        table = _by_hand(table, log2, preparing) if by_hand else prepare(table, **preparing)
        if listed is not None:
            table = filters.select_genes(table, listed)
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
            imputing["time"] = time[0] if time and len(time) == 1 else time
            table = imputation.impute(filters.filter_present(table, min_present=0), method=impute, **imputing)
        for axis in centre or ():
            table = transforms.centre(table, axis=axis, average=average)
        if standardise is not None:
            table = filters.filter_constant(table) if standardise == "genes" else table
            table = transforms.standardise(table, axis=standardise)
        save(table)
        note(
            f"Kept {len(table.genes):,} of {counted(len(table.genes) + len(table.dropped), 'gene')}, "
            f"in {counted(len(table.samples), 'sample')}."
        )


def _by_hand(table: Expression, log2: bool, given: Options) -> Expression:
    """Those of the automatic steps whose options were given."""
    normalise = given.get("normalise", "none")
    if "offset" in given and not log2:
        raise GeneweftError("With --as-is, --offset needs --log2.")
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
