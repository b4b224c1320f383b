"""Carry a result's modules and subtypes over to new samples."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..discovery.coexpression.eigengene_fit import Eigengenes, eigengenes
from ..discovery.coexpression.module_preservation import FEWEST_SAMPLES, Preservation, preservation
from ..discovery.coexpression.trait_tests import columns_to_test
from ..discovery.coexpression.traits import ModuleTraits, tested_traits
from ..discovery.samples.intake import study_of
from ..discovery.subtyping.assignment import assign_subtypes
from ..discovery.subtyping.associations import associate, related_columns
from ..discovery.subtyping.outcome import survival_of
from ..discovery.subtyping.result import Subtypes
from ..model.charts import Chart
from ..model.design import Design
from ..model.expression import Data, Expression, as_expression
from ..model.identifiers import id_order
from ..model.partition import Partition
from ..model.section import HasResults, PlainSection, Section
from ..model.study import Study
from ..preprocessing.automatic import Choices, prepare, prepared, settle
from ..preprocessing.counts import into_log_cpm
from ..preprocessing.draft import Draft
from ..runtime.errors import GeneweftError, counted, some_of, warn
from ..runtime.files import PathLike
from ..runtime.messages import muted
from ..runtime.signatures import taken_for
from .analysis import Analysis
from .loading import load

_FEWEST_FOR_A_STUDY = 3  # fewer samples cannot be judged against each other


@dataclass(frozen=True, eq=False, repr=False)
class Projection(Section, HasResults):
    """Stored modules and subtypes in new samples. A part is None where it does not apply.

    Attributes
    ----------
    eigengenes
        Each module's score in each new sample.
    preservation, traits, survival
        Whether each module holds together there, and what it goes with.
    subtypes
        The subtype of each new sample.
    further
        What the subtypes go with, the modules' hazard ratios, and the checks of the samples and batches.
    """

    kind: ClassVar[str] = "projection"
    heading: ClassVar[str] = "New samples"
    command: ClassVar[str] = "project"

    eigengenes: Eigengenes | None = None
    preservation: Preservation | None = None
    traits: ModuleTraits | None = None
    subtypes: Partition | None = None
    survival: Section | None = None
    further: tuple[Section, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def results(self) -> Sequence[Section]:
        parts = (self.preservation, self.traits, self.subtypes, self.survival, self.eigengenes, *self.further)
        return [part for part in parts if part is not None]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {stem: table for part in self.results for stem, table in part.tables().items()}

    @property
    def summary(self) -> tuple[str, ...]:
        """The main findings of each part."""
        found = [part.findings()[: 4 if part is self.traits else 1] for part in self.results]
        return tuple(dict.fromkeys(sentence for own in found for sentence in own))

    def findings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.summary, *self.notes]))

    def highlights(self) -> Mapping[int, str]:
        return next((part.highlights() for part in (self.traits, self.preservation) if part), {})

    def methods_text(self) -> str:
        scoring = "Modules were scored in the new samples with the stored weights of the shared genes."
        texts = [scoring] * (self.eigengenes is not None) + [part.methods_text() for part in self.results]
        return " ".join(filter(None, texts))

    def references(self) -> tuple[str, ...]:
        return tuple(sorted({work for part in self.results for work in part.references()}))

    def charts(self) -> list[Chart]:
        return [chart for part in self.results if part is not self.eigengenes for chart in part.charts()]


def project(
    result: Analysis | Partition | PathLike,
    data: Data | Study,
    *,
    n_permutations: int = 200,
    seed: int = 0,
    **options: Any,
) -> Projection:
    """Score stored modules in new samples, test whether they are preserved, and give each sample a subtype.

    The new data may be of another platform: genes are matched by identifier, symbol or Entrez id, and too
    few are refused. With a sample sheet, the modules are tested against its traits and survival. A single
    sample is scored too, but the tests take eight.

    Parameters
    ----------
    result
        The folder or result of `run` or `cluster`. Modules or subtypes alone do too, without preservation.
    n_permutations
        The random sets of genes against which each module's preservation is judged.
    seed
        Fixes all random choices.
    **options
        Those of `study_of`, for the new data.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.project("females", gw.read("males.tsv", samples="mice.tsv")).save("males")  # doctest: +SKIP
    """
    result = load(result) if isinstance(result, str | os.PathLike) else result
    old, modules, groups = _stored(result)
    study = _study(data, options)
    found, notes = Projection(), list[str]()
    if modules is not None:
        try:
            found, notes = _with_modules(found, old, modules, study, n_permutations, seed)
        except GeneweftError as error:
            if groups is None or len(study.logs.samples) >= _FEWEST_FOR_A_STUDY:
                raise
            notes = [f"No module was scored. {error}"]
    if groups is not None:
        try:
            with muted():
                found = replace(found, subtypes=assign_subtypes(groups, study, seed=seed))
        except GeneweftError as error:
            if found.eigengenes is None:
                raise
            warn(sentence := f"No subtype was assigned. {error}")
            notes.append(sentence)
    scores = None if found.eigengenes is None else found.eigengenes.values
    survival = survival_of(study.design, found.subtypes, scores)
    hazards = survival.with_modules(modules)[1:] if survival and modules else ()
    ties = _associations(found.subtypes, study.design, seed)
    before = next((part for part in getattr(result, "results", ()) if isinstance(part, ModuleTraits)), None)
    if before and found.traits:
        found = replace(found, traits=found.traits.beside(before, found.preservation))
    return replace(found, survival=survival, further=(*ties, *hazards, *study.checks), notes=tuple(notes))


def _associations(subtypes: Partition | None, design: Design, seed: int) -> list[Section]:
    """What the assigned subtypes go with in the new sheet."""
    if subtypes is None or subtypes.n_clusters < 2 or len(design.samples) < FEWEST_SAMPLES:
        return []
    order = id_order(design.samples)
    table = associate(subtypes.labels.to_numpy()[order], design.take(order).columns, seed)
    related = some_of(related_columns(table), 4) or "no column of the sheet"
    finding = f"In the new samples, the subtypes go with {related}."
    section = PlainSection(
        "associations", axis="samples", frames={"associations": table}, sentences=(finding,)
    )
    return [section] if len(table) else []


def _stored(result: Any) -> tuple[Expression | None, Partition | None, Subtypes | None]:
    """The old matrix if it was kept, the clusters of genes, and the subtypes."""
    old = result.data if isinstance(result, Analysis) else None
    parts = [part for part in getattr(result, "results", [result]) if isinstance(part, Partition)]
    of_genes = [part for part in parts if part.axis == "genes" and part.n_clusters]
    modules = next((part for part in of_genes if old is not None or getattr(part, "eigengenes", None)), None)
    groups = next((part for part in parts if isinstance(part, Subtypes) and part.model is not None), None)
    if modules is None and groups is None:
        raise GeneweftError(
            "This result has no modules and no subtypes to carry over. Give the result of run, or of cluster "
            "on genes; for clusters from elsewhere, see gw.preservation and gw.eigengenes."
        )
    return old, modules, groups


def _study(data: Data | Study, options: dict[str, Any]) -> Study:
    if isinstance(data, Study):
        return data
    data, choices = as_expression(data), Choices(**taken_for(prepare, dict(options)))
    if len(data.samples) >= _FEWEST_FOR_A_STUDY:
        study = study_of(data, **options)
    else:
        settle(draft := Draft(data), choices)
        logs, depths = prepared(draft, choices)
        study = Study(logs, logs, Design(logs.samples), depths)
        data = data.T.take(draft.columns).T
    if study.depths is None or len(study.depths) >= FEWEST_SAMPLES or study.adjusted is not study.logs:
        return study
    # Among a few patients, a gene without reads is not unmeasured but off, which may be the finding.
    with muted():
        settle(draft := Draft(data.T.take(study.input_samples.positions).T), choices)
        draft.merge_duplicates(None if choices.duplicates == "keep" else choices.duplicates)
    if (counts := draft.expression()).scale != "counts":
        return study
    values = into_log_cpm(np.array(counts.values, dtype=np.float64), study.depths)
    logs = replace(counts, values=values, scale="log", level="absolute")
    return replace(study, logs=logs, adjusted=logs, origin=None)


def _with_modules(
    found: Projection,
    old: Expression | None,
    modules: Partition,
    study: Study,
    n_permutations: int,
    seed: int,
) -> tuple[Projection, list[str]]:
    with muted():
        fitted = getattr(modules, "eigengenes", None) or eigengenes(old, modules)
    scored = replace(fitted, names=modules.names).score(study)
    n_modules, n_samples = scored.values.shape
    notes = [f"Scored {counted(n_modules, 'module')} in {counted(n_samples, 'sample')}.", *scored.notes]
    kept = traits = None
    if old is None:
        notes.append("Preservation was not tested, as the old samples were not kept: see gw.preservation.")
    elif min(n_samples, len(old.samples)) < FEWEST_SAMPLES:
        notes.append(f"Preservation was not tested, as it takes {FEWEST_SAMPLES} samples on each side.")
    else:
        with muted():
            kept = preservation(old, modules, study, n_permutations=n_permutations, seed=seed)
    if n_samples >= FEWEST_SAMPLES and columns_to_test(study.design):
        traits = tested_traits(scored, study.design, kept.preserved if kept else ())
    return replace(found, eigengenes=scored, preservation=kept, traits=traits), notes
