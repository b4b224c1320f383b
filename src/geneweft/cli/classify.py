"""`geneweft classify`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from cyclopts import Parameter

from ..classification.gene_function import GeneFunctions, classify_genes
from ..classification.sample_class import SampleClasses, classify_samples
from ..classification.similar import similar_genes
from ..distance.usable import set_aside_unusable
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from ..io.tables.sheets import write_table
from ..model.classes import as_classes, class_name
from ..model.expression import Axis, Expression
from ..model.partition import Partition
from ..pipeline.folder import Draft, output_folder
from ..preprocessing.automatic import prepare
from ..runtime.errors import GeneweftError, some_of
from ..runtime.messages import note
from .known_classes import CLASSES_HELP, known_classes
from .options import Options, OutputFolder, with_options

_FILES = (
    *("classes.tsv", "classes.png", "candidates.tsv", "set_aside.tsv", "similar_genes.tsv"),
    *("predictions.tsv", "cross_validation.tsv", "signature.tsv"),
)
# These describe one file, while the other options of reading suit both cohorts.
_OF_ONE_FILE = ("samples", "sample_columns", "annotation_columns", "id_column", "worksheet")


@with_options(
    learning=[classify_genes, classify_samples, similar_genes],
    annotation=read_annotation,
    preparing_genes=prepare,
    reading=read,
    without=["new_classes"],
)
def classify(
    data: Path,
    /,
    *,
    output: OutputFolder,
    classes: Annotated[str | None, Parameter(alias="--clusters", help=CLASSES_HELP)] = None,
    axis: Axis | None = None,
    new: Path | None = None,
    new_classes: str | None = None,
    like: list[str] | None = None,
    learning: Options,
    annotation: Options,
    preparing_genes: Options,
    reading: Options,
) -> None:
    """Predict gene function or sample class.

    Gene function: `geneweft classify yeast.tsv --organism yeast -o functions`

    Sample class: `geneweft classify train.gct --classes train.cls --new test.gct -o calls`

    Similar genes: `geneweft classify yeast.tsv --like YBL002W -o similar`

    Parameters
    ----------
    data
        The expression matrix, or a result folder.
    axis
        Whether the classes are of genes or of samples, where they could be of either.
    new
        A new cohort of samples to predict, as it was measured.
    new_classes
        The new cohort's true classes, given in the same ways, to count the right calls.
    like
        List the genes that behave most like these.
    """
    if new_classes is not None and new is None:
        raise GeneweftError("--new-classes needs --new, the cohort that they belong to.")
    axis = axis or ("samples" if new else None)
    with output_folder(output, "classify.json", _FILES) as out:
        table = read(data, **reading)
        out.record["options"] = learning | annotation | preparing_genes | reading | {"like": like}
        out.record_inputs([*table.sources, classes, new, new_classes])
        if like:
            _refuse_others("--like", similar_genes, learning, annotation | {"classes": classes, "new": new})
            similar = similar_genes(_prepared(table, preparing_genes, "euclidean", out), like, **learning)
            write_table(similar, out / "similar_genes.tsv")
            note(f"Most like {some_of(like)}: {some_of(similar['id'])}.")
            return
        if (sets := read_annotation(**annotation)) is None:
            axis, known = known_classes(table, classes, axis)
        elif classes is None and axis != "samples":
            axis = "genes"
            out.record_inputs(sets.sources)
        else:
            raise GeneweftError(
                "GO and gene sets are classes of genes: leave out --classes, --new and --axis."
            )
        result: GeneFunctions | SampleClasses
        if axis == "genes":
            _refuse_others("classes of genes", classify_genes, learning, {"new": new})
            table = _prepared(table, preparing_genes, learning.get("metric", "pearson"), out)
            result = classify_genes(table, _gene_classes(known) if sets is None else sets, **learning)
            tables = {"candidates.tsv": result.candidates}
        else:
            _refuse_others("classes of samples", classify_samples, learning, preparing_genes)
            result = _classify_samples(table, known, new, new_classes, reading, learning)
            tables = _sample_tables(result)
        for name, frame in (tables | {"classes.tsv": result.table}).items():
            write_table(frame, out / name)
        _draw(result, out / "classes.png")
        note(result.summary)
        out.record["summary"] = result.summary


def _prepared(table: Expression, options: Options, metric: str, out: Draft) -> Expression:
    table = set_aside_unusable(prepare(table, **options), metric)
    write_table(table.dropped, out / "set_aside.tsv")
    out.record["notes"] = table.notes
    return table


def _gene_classes(known: pd.Series) -> Partition:
    """A column of 1 and 0, or the like, marks the members of one class."""
    names = pd.Series([class_name(cell).lower() for cell in known], known.index)
    if set(names) - {""} in ({"1", "0"}, {"1", "-1"}, {"+1", "-1"}, {"true", "false"}, {"yes", "no"}):
        known = names.isin(["1", "+1", "true", "yes"]).map({True: str(known.name), False: ""})
    return as_classes(known)


def _classify_samples(
    table: Expression,
    classes: pd.Series,
    new: Path | None,
    actual: str | None,
    reading: Options,
    options: Options,
) -> SampleClasses:
    """The cohorts go in as measured: preparing each by itself would filter and scale them differently."""
    if new is None:
        return classify_samples(table, classes, **options)
    cohort = read(new, **{name: value for name, value in reading.items() if name not in _OF_ONE_FILE})
    truth = None if actual is None else known_classes(cohort, actual, "samples")[1]
    return classify_samples(table, classes, cohort, new_classes=truth, **options)


def _sample_tables(result: SampleClasses) -> dict[str, pd.DataFrame]:
    tables = {"cross_validation.tsv": result.cross_validation, "signature.tsv": result.genes}
    return tables | {"predictions.tsv": result.predictions} if len(result.predictions) else tables


def _draw(result: GeneFunctions | SampleClasses, path: Path) -> None:
    from ..plot.classifiers import classifier_performance

    classifier_performance(result).savefig(path)


def _refuse_others(job: str, function: Callable[..., Any], learning: Options, others: Options) -> None:
    """An option that would be ignored shows that the user expects another job."""
    foreign = [name for name in learning if name not in inspect.signature(function).parameters]
    foreign += [name for name, value in others.items() if value is not None]
    if foreign:
        raise GeneweftError(
            f"With {job}, leave out {some_of('--' + name.replace('_', '-') for name in foreign)}."
        )
