"""The door: scale, samples and design are settled once, for every analysis that follows."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from ...model.expression import Data, Expression, as_expression
from ...model.study import Placement, Study
from ...preprocessing.automatic import Choices, prepare, prepared, settle
from ...preprocessing.batches.correction import without_batches
from ...preprocessing.draft import Draft
from ...preprocessing.roles import read_design
from ...runtime.errors import GeneweftError, counted
from ...runtime.messages import held, note
from ...runtime.signatures import options_of, taken_for
from .batches import Batches
from .checks import SampleChecks
from .variation import batch_checks
from .verdicts import judge

_WEIGHTLESS = "a weight of 0"


def study_of(data: Data | Study, *, keep_samples: bool = False, **options: Any) -> Study:
    """Prepare the values, read the design, judge the samples and take out the batches.

    A sample that fails is set aside, and the others are prepared afresh, so that it leaves no trace.

    Parameters
    ----------
    keep_samples
        Set no failed sample aside.
    **options
        Those of `read_design` and `prepare`.
    """
    if isinstance(data, Study):
        return data
    study = sound_study(data, keep_samples=keep_samples, **options)
    study = replace(study, adjusted=without_batches(study.logs, study.design))
    if (batches := batch_checks(study)) is None:
        return study
    if not any("confounded" in sentence for sentence in study.design.notes):  # which warned of it
        note(batches.findings()[0])
    return replace(study, checks=(*study.checks, batches))


def sound_study(data: Data, *, keep_samples: bool = False, **options: Any) -> Study:
    """`study_of` with the batches left in, for models that have them as terms."""
    roles = taken_for(read_design, options)
    if unknown := [name for name in options if name not in Choices._fields]:
        known = ", ".join(["keep_samples", *options_of(read_design), *Choices._fields])
        raise GeneweftError(
            f"There is no option {unknown[0]}. Those that say how to take the data are {known}."
        )
    study, checks = _sound_study(as_expression(data), Choices(**options), roles, keep_samples)
    note(*checks.findings())
    return replace(study, checks=(checks,))


def qc(data: Data, **options: Any) -> SampleChecks:
    """Judge each sample: "failed" for a technical fault, "unusual" if merely unlike the others, or "ok".

    The measures are depth, genes detected, the share of the top genes, gaps, spread, and the distance from
    the nearest neighbours. It also looks for copies, for a sample among another condition's replicates, and
    for a sex that contradicts the sheet; and it measures the batches.

    Parameters
    ----------
    **options
        Those of `read_design` and `prepare`.

    Examples
    --------
    >>> import geneweft as gw
    >>> gw.qc(gw.read("counts.csv", samples="samples.csv")).failed  # doctest: +SKIP
    ['trt_6']
    """
    checks, *batches = study_of(data, **options).checks
    return replace(
        cast(SampleChecks, checks), alone=True, batches=cast(Batches, batches[0]) if batches else None
    )


def _sound_study(
    given: Expression, choices: Choices, roles: dict[str, Any], keep_samples: bool
) -> tuple[Study, SampleChecks]:
    _require_samples(given.shape[1])
    failures = pd.DataFrame({"reason": []})
    while True:
        with held() as messages:
            study = _prepared_study(given, choices, roles, failures["reason"])
            verdicts = judge(study).set_axis(study.input_samples.positions)
            failed = verdicts[verdicts["verdict"] == "failed"]
            if (kept := keep_samples or len(verdicts) - len(failed) < 2) or failed.empty:
                break
            messages.clear()
        failures = pd.concat([failures, failed]) if len(failures) else failed
        del study  # its matrix goes before the next is made
    study = replace(study, unusual=np.flatnonzero(verdicts["verdict"] != "ok"))
    table = pd.concat([verdicts, failures] if len(failures) else [verdicts]).reindex(range(given.shape[1]))
    unmeasured = table["verdict"].isna().to_numpy()
    reasons = study.input_samples.reasons(np.full(len(verdicts), ""))[unmeasured]
    table["id"] = given.samples
    table.loc[unmeasured, "verdict"] = ["ok" if reason == _WEIGHTLESS else "failed" for reason in reasons]
    table.loc[unmeasured, "reason"] = [f"it has {reason}" for reason in reasons]
    return study, SampleChecks(table.dropna(axis=1, how="all"), kept and not failed.empty)


def _prepared_study(given: Expression, choices: Choices, roles: dict[str, Any], failures: pd.Series) -> Study:
    """`failures` has the reasons by the samples' positions."""
    draft = Draft(given)
    if given.sample_weights is not None:
        draft.drop_samples(given.sample_weights == 0, _WEIGHTLESS)
    failed = np.isin(draft.columns, failures.index)
    draft.drop_samples(failed, failures.sort_index().to_numpy(), noted=False)
    settle(draft, choices)
    # Read only now, so that neither the unit nor a failed sample has a say in it.
    read_for = draft.columns
    design = read_design(draft.excerpt(), **_for_samples(roles, read_for, given.shape[1]))
    groups = Placement(given.samples, read_for, pd.DataFrame()).spread(design.groups, -1)
    logs, depths = prepared(draft, choices, groups if design.kind == "experiment" else None)
    _require_samples(logs.shape[1])
    genes = Placement(given.genes, draft.rows, logs.dropped)
    samples = Placement(given.samples, draft.columns, logs.dropped_samples)
    design = design.take(np.searchsorted(read_for, draft.columns))
    return Study(logs, logs, design, depths, origin=(genes, samples))


def _for_samples(roles: dict[str, Any], columns: np.ndarray, n_given: int) -> dict[str, Any]:
    """Replicates may be given as one value for each sample, in order."""
    replicates = roles.get("replicates")
    by_name = isinstance(replicates, pd.Series) and not isinstance(replicates.index, pd.RangeIndex)
    if replicates is None or isinstance(replicates, str) or by_name or len(replicates) != n_given:
        return roles
    return roles | {"replicates": np.asarray(replicates, dtype=object)[columns]}


def _require_samples(n_samples: int) -> None:
    if n_samples < 2:
        raise GeneweftError(
            f"This takes at least 2 samples, and the data have {counted(n_samples, 'sample')}. "
            "Genes must be rows, and samples columns."
        )


def logs_of(data: Data | Study) -> Expression:
    return data.adjusted if isinstance(data, Study) else prepare(data, duplicates="keep")
