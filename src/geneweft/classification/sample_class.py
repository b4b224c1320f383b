"""Learn classes of samples, such as tumour types, and call them in a new cohort."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..model.alignment import align_genes, gene_names_of
from ..model.classes import class_names
from ..model.expression import Data, Expression, as_expression
from ..model.gene_names import plain_names
from ..model.identifiers import id_order
from ..model.partition import Partition
from ..model.sample_groups import PerSample
from ..runtime.errors import GeneweftError, check_choice, check_count, some_of, warn
from ..runtime.messages import note
from ..runtime.parallel import run_tasks
from ..runtime.seeds import random_stream
from .calls import SampleClasses
from .classifier import Classifier, fewest_shared
from .cohorts import Scaling, chosen_scaling, rescaled
from .confidence import Familiar, fit_slope
from .folds import folds_by_patient, performance
from .patients import find_patients
from .signatures import SampleMethod, Signature, class_scores, fit_signatures

_SMALLEST_CLASS = 3


def classify_samples(
    data: Data,
    classes: PerSample | Partition,
    new: Data | None = None,
    *,
    new_classes: PerSample | Partition | None = None,
    block: Sequence[str] = (),
    method: SampleMethod = "svm",
    n_genes: int = 100,
    scaling: Scaling | None = None,
    centre_cohorts: bool = False,
    min_confidence: float = 0.65,
    n_folds: int = 10,
    seed: int = 0,
) -> SampleClasses:
    """Train on labelled samples, cross-validate, and predict a new cohort.

    Give both cohorts as they were measured, genes as rows; genes are matched by name. Each class gets
    a linear rule on the genes that best tell it from the rest, chosen and scaled anew in every fold. A
    missing value counts for neither side. Confidence is a probability fitted to the held-out scores, so a
    classifier that learned nothing makes hardly any calls. Nor is there a call for a sample that is far
    from all the training data, or lacks most of the genes. Time grows with genes x samples x folds.
    The result's `predict` calls further cohorts, also after it was saved and loaded.

    Parameters
    ----------
    data
        The training cohort. Its unlabelled samples are predicted too.
    classes
        A column of its sample sheet, labels by sample or in order, or a Partition such as `subtypes` gives.
    new
        The cohort to predict.
    new_classes
        Its true classes, used only to count the right calls.
    block
        The sheet's column of patients, whose samples stay in one fold, or "none". By default it is found in
        the sheet or the names; failing that, samples that are nearly the same stay together.
    method
        A linear support vector machine, or Golub's weighted voting, whose score is the prediction strength
        and must also reach his 0.3 for a call.
    n_genes
        The genes in each class's rule.
    scaling
        How samples are made comparable. By default "ranks" within each sample, as normal scores; for a
        panel of under 200 genes, "log" (of the value + 1) or, if they are logs already, "none".
    centre_cohorts
        Remove each gene's mean in each cohort. For another platform, if the classes are about as common.
    min_confidence
        Less confident samples get no call.
    n_folds
        The folds of the cross-validation, or the samples, or the patients of a class, if those are fewer.
    seed
        Decides the folds.

    References
    ----------
    Golub et al. 1999, Science 286:531. Ambroise and McLachlan 2002, PNAS 99:6562.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> values = np.random.default_rng(0).normal(size=(50, 12))
    >>> values[:20, 6:] += 3
    >>> gw.classify_samples(values, ["normal"] * 6 + ["tumour"] * 5 + [""]).predictions["call"].tolist()
    ['tumour']
    """
    check_choice("method", method, SampleMethod)
    if scaling is not None:
        check_choice("scaling", scaling, Scaling)
    check_count("n_genes", n_genes)
    check_count("n_folds", n_folds, least=2)
    if not 0 <= min_confidence <= 1:
        raise GeneweftError(f"`min_confidence` must be from 0 to 1, not {min_confidence}.")
    if new is None and (new_classes is not None or centre_cohorts):
        raise GeneweftError("`new_classes` and `centre_cohorts` are about a new cohort, but none was given.")
    training, cohort = as_expression(data), None if new is None else as_expression(new)
    actual, ids = class_names(training, classes), training.samples
    names = _learnable(actual)
    order = id_order(ids, training.values.T)
    taught = order[np.isin(actual[order], names)]
    codes = names.get_indexer(actual[taught])
    genes, values = _usable_genes(training, cohort)
    scaling = chosen_scaling(training, values, scaling)
    values = rescaled(values, scaling)
    untaught, known = np.setdiff1d(np.arange(len(ids)), taught), values[taught]

    patients, sentence = find_patients(training, taught, codes, known, block)
    if sentence:
        note(sentence)
    folds = folds_by_patient(codes, patients, random_stream(seed).permutation(patients.max() + 1), n_folds)
    fit = partial(fit_signatures, method=method, n_genes=n_genes)
    # No sample is in fold -1, so that one trains on all.
    *by_fold, final = run_tasks(_fit_without, (fit, known, codes, folds), [*np.unique(folds), -1], "Training")
    held_out = np.empty((len(taught), len(names)))
    for fold, signatures in enumerate(by_fold):
        held_out[folds == fold] = class_scores(signatures, known[folds == fold])
    slope = fit_slope(held_out, codes)
    classifier = Classifier(genes, scaling, names, tuple(final), Familiar.of(known), slope, min_confidence)

    best, sizes = held_out.argmax(axis=1), np.bincount(codes)
    right, wrong = (np.bincount(best[mask], minlength=len(names)) for mask in (best == codes, best != codes))
    tested = classifier.calls(ids[taught], held_out, actual[taught], np.full(len(taught), "", dtype=object))
    result = SampleClasses(
        classifier.predict(ids[untaught], values[untaught], actual[untaught]),
        tested.assign(fold=folds + 1).iloc[np.argsort(taught)].reset_index(drop=True),
        pd.concat([pd.DataFrame({"name": names}), performance(sizes, right, wrong)], axis=1),
        classifier.weights(),
        classifier,
        (sentence,) if sentence else (),
        {"method": method, "n_genes": n_genes, "scaling": scaling, "n_folds": n_folds, "seed": seed},
    )
    if cohort is None:
        return result
    applied = result.predict(cohort, new_classes=new_classes, centre_cohorts=centre_cohorts)
    both = [calls for calls in (result.predictions, applied.predictions) if len(calls)]
    return replace(applied, predictions=pd.concat(both, ignore_index=True))


def _usable_genes(training: Expression, cohort: Expression | None) -> tuple[pd.DataFrame, np.ndarray]:
    """The names and values of the genes that vary, and that the new cohort has, sorted by identifier."""
    ids = pd.Index(plain_names(training.genes), dtype=object)
    genes, values = gene_names_of(training).set_axis(ids), pd.DataFrame(training.values, ids, copy=False)
    if ids.has_duplicates:
        note(f"Averaged the rows of repeated identifiers: {some_of(ids[ids.duplicated()].unique())}.")
        values = values.groupby(level=0).mean()
        genes = genes.iloc[id_order(ids, training.values)].groupby(level=0).head(1).loc[values.index]
    usable = (values.max(axis=1) > values.min(axis=1)).to_numpy()
    if not usable.any():
        raise GeneweftError("No gene varies among the training samples.")
    rows = np.flatnonzero(usable)[id_order(genes.index[usable])]
    if cohort is not None:
        shared = align_genes(genes.iloc[rows], cohort, fewest=fewest_shared(len(rows), cohort))
        (warn if shared.found.mean() < 0.5 else note)(f"{shared.summary} Only those are used.")
        rows = rows[shared.found]
    return genes.iloc[rows], values.to_numpy()[rows]


def _learnable(actual: np.ndarray) -> pd.Index:
    sizes = pd.Series(actual[actual != ""]).value_counts().sort_index()
    if (sizes >= _SMALLEST_CLASS).sum() < 2:
        found = some_of([f"{name} ({size:,})" for name, size in sizes.items()]) or "no class"
        raise GeneweftError(
            f"Training needs two classes of at least {_SMALLEST_CLASS} samples; the labels give {found}."
        )
    if len(rare := sizes.index[sizes < _SMALLEST_CLASS]):
        warn(f"Classes of under {_SMALLEST_CLASS} samples are predicted, not learned: {some_of(rare)}.")
    return sizes.index[sizes >= _SMALLEST_CLASS]


def _fit_without(job: tuple, fold: int) -> list[Signature]:
    fit, values, classes, folds = job
    return list(fit(values[folds != fold], classes[folds != fold]))
