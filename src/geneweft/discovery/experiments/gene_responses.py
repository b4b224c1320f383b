"""Test each gene for a response to the conditions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...model.design import Column, Design
from ...model.expression import Data, Expression
from ...model.gene_sets import GeneSets, Sets, as_gene_sets
from ...model.section import for_methods
from ...model.sheets.headings import topic_of
from ...model.sheets.levels import has_control
from ...model.study import Study
from ...model.symbols import with_symbols
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.messages import muted, note
from ...runtime.signatures import as_list
from ...stats.corrections import benjamini_hochberg
from ..samples.intake import sound_study
from .formulas import as_factor, column_named, plan_of_terms, read_formula, variable_of
from .gene_table import Differential
from .gene_tests import run_plan, weights_in_tests
from .plans import Plan, plan_of, plan_of_ratios

MAX_FDR = 0.05


def differential(
    data: Data | Study,
    *,
    design: str | None = None,
    contrast: tuple[str, str, str] | None = None,
    covariate: Sequence[str] = (),
    max_fdr: float = MAX_FDR,
    gene_sets: Sets | None = None,
    seed: int = 0,
    **options: Any,
) -> Differential:
    """Test each gene by a linear model with robust empirical Bayes, as limma does.

    Counts are weighted by voom; other data get a trend in the prior variance. Each gene is fitted to the
    values that it has. By default each group of replicates has a mean, beside the blocks and batches, and
    the tests are: any change at all, each interaction, and each level against the first. A time course
    without replicates is fitted by a spline.

    Parameters
    ----------
    design
        A formula in place of the roles, such as "~ donor + strain * time". It takes the sheet's columns,
        factor(column) and ns(column, df).
    contrast
        A column and two of its levels: test only the first against the second.
    covariate
        Further columns to allow for, such as age or sex.
    max_fdr
        The false discovery rate up to which a gene is said to respond.
    gene_sets
        From `read_annotation`: for a GSEA of each contrast, and for the genes' symbols.
    seed
        Fixes GSEA's random sets.
    **options
        Those of `study_of`, among them the roles `condition`, `time`, `block` and `batch`.

    References
    ----------
    Smyth 2004, Stat Appl Genet Mol Biol 3:3. Law et al. 2014, Genome Biology 15:R29. Phipson et al. 2016,
    Ann Appl Stat 10:946.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> names = ["ctrl_1", "ctrl_2", "ctrl_3", "drug_1", "drug_2", "drug_3"]
    >>> logs = pd.DataFrame(np.random.default_rng(0).normal(8, 0.2, (100, 6)), columns=names)
    >>> logs.iloc[:3, 3:] += 2
    >>> gw.differential(logs, max_fdr=0.001).responding.tolist()
    [0, 1, 2]
    """
    study = data if isinstance(data, Study) else sound_study(data, **options)
    result = tested(study, plan_for(study.design, design, contrast, covariate), max_fdr, gene_sets, seed)
    if study is data:
        return result
    (checks,), notes = study.checks, study.design.notes
    doubts = checks.findings()[:1] if len(study.unusual) or len(study.logs.dropped_samples) else ()
    return replace(
        result,
        preparation=(*for_methods([*study.logs.notes, *notes]), checks.methods_text()),
        on_samples=(*doubts, *(sentence for sentence in notes if "confounded" in sentence)),
        checks=checks,
        dropped=study.logs.dropped,
    )


def plan_for(
    design: Design,
    formula: str | None = None,
    contrast: tuple[str, str, str] | None = None,
    covariates: Sequence[str] = (),
) -> Plan:
    if contrast is not None and (isinstance(contrast, str) or len(contrast) != 3):
        raise GeneweftError("`contrast` takes a column and two of its levels, as in dex treated control.")
    asked = None if contrast is None else (as_factor(column_named(design, contrast[0])), *contrast[1:])
    extra = [column_named(design, name) for name in as_list(covariates)]
    if formula is not None:
        return plan_of_terms(
            [*((variable_of(column),) for column in extra), *read_formula(formula, design)], asked
        )
    named = [column.name for column in extra]
    factors = [c for c in (*design.with_role("condition"), *design.with_role("time")) if c.name not in named]
    others = [*(c for c in design.with_role("block", "batch") if c.name not in named), *extra]
    if not factors and design.courses:
        factors = _from_courses(design)
    if asked is None and design.ratio is not None:
        return plan_of_ratios(design.ratio, extra)
    if asked is not None:
        column = asked[0]
        if column.name not in [factor.name for factor in factors]:
            factors, others = [column], [other for other in (*factors, *others) if other.name != column.name]
        factors = [column if factor.name == column.name else factor for factor in factors]
    traits = [c for c in design.with_role("trait") if c.type == "category" and c.name not in named]
    # Sex and the like stand beside most groupings, and are the question only where nothing else is.
    grouping = [c for c in traits if topic_of(c.name, c.levels) not in ("person", "household", "quality")]
    for likely in (traits, grouping, [c for c in grouping if has_control(c.levels)]):
        if not factors and len(likely) == 1:
            factors = likely
    if not factors:
        columns = some_of((column.name for column in design.columns), 12)
        advice = (
            f"Name it with `condition` (the sheet has {columns})"
            if columns
            else "Give a sheet with `samples`; at least one condition needs replicates"
        )
        raise GeneweftError(f"Nothing says which condition each sample is in. {advice}.")
    return plan_of(factors, others, asked)


def _from_courses(design: Design) -> list[Column]:
    """Time courses that only the samples' names show."""
    courses, times = np.full((2, len(design.samples)), np.nan)
    for code, course in enumerate(design.courses):
        courses[course.columns], times[course.columns] = code, course.times
    time = as_factor(Column("time", "time", "time", times, unit=design.courses[0].unit))
    names = tuple(course.name for course in design.courses)
    return [Column("series", "category", "condition", courses, names), time][len(names) == 1 :]


def tested(study: Study, plan: Plan, max_fdr: float, gene_sets: Sets | None, seed: int) -> Differential:
    if not 0 < max_fdr < 1:
        raise GeneweftError(f"max_fdr must lie between 0 and 1, as 0.05 does, and not be {max_fdr}.")
    sets = None if gene_sets is None else as_gene_sets(gene_sets)
    logs = with_symbols(study.logs, sets)
    model = plan.description
    if (unknown := np.isnan(plan.models[0].matrix).any(axis=1)).any():
        left_out = counted(unknown.sum(), "sample")
        model += f", without {left_out} of unknown condition or covariate ({some_of(logs.samples[unknown])})"
    if (noisy := np.flatnonzero((weights := weights_in_tests(study, plan)) < 1)).size:
        shares = some_of(f"{logs.samples[at]} {weights[at]:.2g}" for at in noisy)
        model += f", and less weight for far noisier samples ({shares})"
    note(f"Testing each gene with {model}.")
    outcomes, means = run_plan(study, plan)
    changes, statistics, p = (
        pd.DataFrame(np.column_stack(part), logs.genes, list(outcomes))
        for part in zip(*outcomes.values(), strict=True)
    )
    fdr = pd.DataFrame(np.apply_along_axis(benjamini_hochberg, 0, p.to_numpy()), p.index, p.columns)
    genes = pd.DataFrame({"mean": means}, logs.genes)
    if (symbols := logs.symbols) is not None:
        genes.insert(0, "symbol", symbols.to_numpy())
    gsea = _gsea(statistics.loc[:, changes.notna().any()], study.logs, sets, seed)
    if len(gsea):
        # Genes that merely move together pass GSEA's test too, so a set counts only beside called genes.
        gsea["fdr"] = gsea["fdr"].where(gsea["test"].map(fdr.min()) <= max_fdr)
    numbers, from_counts = (changes, statistics, p, fdr), study.depths is not None
    result = Differential(*numbers, genes, max_fdr, plan.subject, model, from_counts, gsea, plan.interactions)
    return replace(result, of_ratios=not plan.models[0].has_trend)


def _gsea(t: pd.DataFrame, logs: Expression, sets: GeneSets | None, seed: int) -> pd.DataFrame:
    if sets is not None and not t.empty:
        from ...enrichment.many_rankings import gsea_of_each

        try:
            with muted():
                return gsea_of_each(t, sets.match(logs.genes, logs.gene_info), sets, seed)
        except GeneweftError as error:
            warn(f"GSEA was skipped. {error}")
    return pd.DataFrame()
