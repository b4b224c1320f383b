"""`geneweft classify`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from cyclopts import Parameter

from ..classification.calls import SampleClasses
from ..classification.gene_function import classify_genes
from ..classification.sample_class import classify_samples
from ..classification.similar import similar_genes
from ..distance.usable import set_aside_unusable
from ..io.annotation.sources import read_annotation
from ..io.reading import read
from ..model.classes import as_classes
from ..model.expression import Axis, Expression
from ..model.missing import cell_texts
from ..model.partition import Partition
from ..model.section import PlainSection
from ..pipeline.loading import load
from ..preprocessing.automatic import prepare
from ..runtime.errors import GeneweftError, some_of
from .known_classes import CLASSES_HELP, known_classes
from .options import Options, OutputFolder, with_options
from .results import saving_result

_FILES = ("classes.tsv", "candidates.tsv", "similar_genes.tsv", "predictions.tsv", "signature.tsv")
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
    classes: Annotated[str | None, Parameter(alias=["--clusters", "--condition"], help=CLASSES_HELP)] = None,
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

    Later samples: `geneweft classify calls --new later.gct -o later_calls`

    Similar genes: `geneweft classify yeast.tsv --like YBL002W -o similar`

    Parameters
    ----------
    data
        The expression matrix, or a result folder. With --new, also the folder of an earlier `classify`.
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
    with saving_result(output, _FILES) as save:
        if new and classes is None and (trained := _stored_classifier(data)) is not None:
            _refuse_others("a stored classifier", trained.predict, learning, annotation | preparing_genes)
            cohort, truth = _new_cohort(new, new_classes, reading)
            save(trained.predict(cohort, new_classes=truth, **learning))
            return
        table = read(data, **reading)
        if like:
            _refuse_others("--like", similar_genes, learning, annotation | {"classes": classes, "new": new})
            save(_similar(_prepared(table, preparing_genes, "euclidean"), like, learning))
            return
        if (sets := read_annotation(**annotation)) is None:
            axis, known = known_classes(table, classes, axis)
        elif classes is None and axis != "samples":
            axis = "genes"
        else:
            raise GeneweftError(
                "GO and gene sets are classes of genes: leave out --classes, --new and --axis."
            )
        if axis == "genes":
            _refuse_others("classes of genes", classify_genes, learning, {"new": new})
            table = _prepared(table, preparing_genes, learning.get("metric", "pearson"))
            save(classify_genes(table, _gene_classes(known) if sets is None else sets, **learning))
            return
        # The cohorts go in as measured: preparing each by itself would filter and scale them differently.
        _refuse_others("classes of samples", classify_samples, learning, preparing_genes)
        shared = {name: value for name, value in reading.items() if name not in _OF_ONE_FILE}
        cohort, truth = _new_cohort(new, new_classes, shared) if new else (None, None)
        save(classify_samples(table, known, cohort, new_classes=truth, **learning))


def _stored_classifier(folder: Path) -> SampleClasses | None:
    stored = load(record) if (record := folder / "classify.json").is_file() else None
    return stored if isinstance(stored, SampleClasses) else None


def _new_cohort(path: Path, classes: str | None, reading: Options) -> tuple[Any, pd.Series | None]:
    cohort = read(path, **reading)
    return cohort, None if classes is None else known_classes(cohort, classes, "samples")[1]


def _prepared(table: Expression, options: Options, metric: str) -> Expression:
    return set_aside_unusable(prepare(table, **options), metric)


def _similar(table: Expression, like: list[str], options: Options) -> PlainSection:
    similar = similar_genes(table, like, **options)
    frames = {"similar_genes": similar, "not_classified": table.dropped}
    finding = f"Most like {some_of(like)}: {some_of(similar['id'])}."
    return PlainSection(
        "similar_genes", "Similar genes", "genes", "classify", frames, (finding,), " ".join(table.notes)
    )


def _gene_classes(known: pd.Series) -> Partition:
    """A column of 1 and 0, or the like, marks the members of one class."""
    names = pd.Series([text.lower() for text in cell_texts(known)], known.index)
    if set(names) - {""} in ({"1", "0"}, {"1", "-1"}, {"+1", "-1"}, {"true", "false"}, {"yes", "no"}):
        known = names.isin(["1", "+1", "true", "yes"]).map({True: str(known.name), False: ""})
    return as_classes(known)


def _refuse_others(job: str, function: Callable[..., Any], learning: Options, others: Options) -> None:
    """An option that would be ignored shows that the user expects another job."""
    foreign = [name for name in learning if name not in inspect.signature(function).parameters]
    foreign += [name for name, value in others.items() if value is not None]
    if foreign:
        raise GeneweftError(f"With {job}, leave out {some_of(f'`{name}`' for name in foreign)}.")
