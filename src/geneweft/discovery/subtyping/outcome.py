"""Whether subtypes and modules go with survival."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...model.charts import Chart
from ...model.design import Design
from ...model.identifiers import id_order
from ...model.partition import Partition
from ...model.section import Section
from ...runtime.errors import counted
from ...stats.corrections import benjamini_hochberg
from ...stats.survival import cox, kaplan_meier, log_rank
from .survival_charts import curve_chart, hazard_chart

_FEWEST_EVENTS = 10
_FEWEST_PATIENTS = 3  # the log-rank test makes too much of one or two early deaths
_FDR = 0.05
_MOST_MEDIANS = 8
_Z = 1.959964
_COLUMNS = ["subject", "p", "fdr", "hazard_ratio", "low", "high", "patients", "events"]


@dataclass(frozen=True, eq=False, repr=False)
class Survival(Section):
    """Tests of the subtypes and the modules against a censored time.

    Attributes
    ----------
    table
        A row for each `subject`, which is "subtypes" or a module's number: `p`, `fdr` among its kind, and
        `hazard_ratio` with its 95% limits `low` and `high`. The ratio is for one standard deviation of a
        module's eigengene, or for subtype 2 against 1 if there are only these. Empty if events are too few.
    subtypes
        For each `cluster`: its `name`, `patients`, `events`, the events `expected` if all fared alike, and
        its `median` survival, which is NaN if over half outlived the study.
    patients
        The `id`, `time`, `event` and `cluster` of the one sample that stands for each patient.
    column, unit
        The sheet's name for the time, and its unit if that is known.
    """

    kind, heading, axis = "survival", "Survival", "samples"

    table: pd.DataFrame
    subtypes: pd.DataFrame
    patients: pd.DataFrame
    column: str
    unit: str = ""

    @property
    def modules(self) -> pd.DataFrame:
        """The rows of `table` that are modules, best first."""
        return (
            self.table[self.table["subject"] != "subtypes"].dropna(subset="p").sort_values("p", kind="stable")
        )

    @property
    def p_subtypes(self) -> float:
        return float(self.table.loc[self.table["subject"] == "subtypes", "p"].min())

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"survival": self.table} | ({"subtype_survival": self.subtypes} if len(self.subtypes) else {})

    def findings(self) -> tuple[str, ...]:
        n_events, subject = int(self.patients["event"].sum()), f"Survival ({self.column})"
        among = f"{counted(n_events, 'event')} among {counted(len(self.patients), 'patient')}"
        if n_events < _FEWEST_EVENTS:
            return (f"{subject} was not tested: it takes {_FEWEST_EVENTS} events, and has {among}.",)
        clauses, details = [], [f"There are {among}."]
        if not np.isnan(p := self.p_subtypes):
            if p <= _FDR:
                best = self.subtypes.loc[(self.subtypes["events"] / self.subtypes["expected"]).idxmin()]
                name = best["name"].partition("; ")[0]
                who = f"subtype {best['cluster']} does best{f': {name}' * bool(name)}"
                clauses.append(f"differs between the subtypes (log-rank p = {p:.2g}; {who})")
                details += self._medians()
            else:
                clauses.append(f"shows no clear difference between the subtypes (log-rank p = {p:.2g})")
        if len(modules := self.modules):
            n_found = int((modules["fdr"] <= _FDR).sum())
            clauses.append(f"goes with {n_found or 'none'} of {counted(len(modules), 'module')} (FDR {_FDR})")
        if not clauses:
            return (f"{subject} was not tested, as there are no subtypes or modules to compare.",)
        return (f"{subject} {', and '.join(clauses)}.", *details)

    def _medians(self) -> list[str]:
        medians = self.subtypes.set_index("cluster")["median"].sort_values()
        unit = {"d": "days", "h": "hours"}.get(self.unit, self.unit)
        each = [
            f"{'not reached' if np.isnan(time) else f'{time:,.{1 if time < 100 else 0}f} {unit}'.strip()} "
            f"in subtype {number}"
            for number, time in medians[:_MOST_MEDIANS].items()
        ]
        return [f"Median survival is {', '.join(each)}."] if medians.notna().any() else []

    def highlights(self) -> Mapping[int, str]:
        """The subtypes whose events lie more than two standard deviations from those expected."""
        if not self.p_subtypes <= _FDR:
            return {}
        rows = self.subtypes.dropna(subset="expected").set_index("cluster")
        events, expected = rows["events"], rows["expected"]
        excess = (events - expected) / np.sqrt(expected * (1 - expected / expected.sum()))
        clear = excess[excess.abs() > _Z].sort_values(key=abs, ascending=False).index.tolist()
        return {
            number: f"{_fate(excess[number] > 0)} ({events[number]} events, {expected[number]:.0f} expected)"
            for number in clear
        }

    def methods_text(self) -> str:
        if self.table.empty:
            return ""
        return (
            f"Survival ({self.column}) was analysed with one sample for each patient. Subtypes of "
            f"{_FEWEST_PATIENTS} or more patients were compared by the log-rank test, and each module's "
            "eigengene was tested by Cox regression (Cox 1972), with Efron's rule for ties and no other "
            "covariate. The FDR is that of Benjamini and Hochberg among the modules."
        )

    def references(self) -> tuple[str, ...]:
        return ("Cox 1972, J R Stat Soc B 34:187",) if len(self.table) else ()

    def charts(self) -> list[Chart]:
        if np.isnan(self.p_subtypes):
            return []
        axis = self.column if self.unit in self.column else f"{self.column} ({self.unit})"
        return [curve_chart(self.patients, self.subtypes, axis, self.p_subtypes, self.p_subtypes <= _FDR)]

    def with_modules(self, modules: Partition) -> tuple[Section, ...]:
        """Itself, and what it says of each module as a section about the genes."""
        return (
            (self, ModuleSurvival(self.modules, describes=modules.fingerprint))
            if len(self.modules)
            else (self,)
        )

    def __repr__(self) -> str:
        return "\n  ".join(self.findings())


@dataclass(frozen=True, eq=False, repr=False)
class ModuleSurvival(Section):
    """The rows of `Survival.table` that are modules, best first."""

    kind, heading = "module_survival", "Modules and survival"

    table: pd.DataFrame = field(default_factory=pd.DataFrame)

    def highlights(self) -> Mapping[int, str]:
        found = self.table.loc[self.table["fdr"] <= _FDR, ["subject", "hazard_ratio", "fdr"]].to_numpy()
        return {
            int(number): f"{_fate(ratio > 1)} (hazard ratio {ratio:.2f} per SD, FDR {fdr:.1g})"
            for number, ratio, fdr in found
        }

    def charts(self) -> list[Chart]:
        return [hazard_chart(self.table, _FDR)]


def survival_of(
    design: Design, groups: Partition | None = None, eigengenes: pd.DataFrame | None = None
) -> Survival | None:
    """Test groups of samples by log-rank, and each module by Cox regression; None if there is no survival.

    Of a patient's samples, the first by name that has a time counts. Fewer than 10 events are not tested.

    Parameters
    ----------
    design
        From `read_design`, which finds the time and event columns or takes them as `survival`.
    groups
        Subtypes, or any other clusters of the samples.
    eigengenes
        Modules by samples, as in `eigengenes(...).values`.
    """
    if (column := design.survival) is None or column.events is None:
        return None
    known = id_order(design.samples)
    known = known[~np.isnan(column.values + column.events)[known]]
    known = known[np.sort(np.unique(design.subjects[known], return_index=True)[1])]
    ids, times, events = design.samples[known], column.values[known], column.events[known]
    labels = np.zeros(len(ids), dtype=np.int64) if groups is None or not len(ids) else groups.labels_for(ids)
    patients = pd.DataFrame({"id": ids, "time": times, "event": events.astype(np.int64), "cluster": labels})
    parts: list[pd.DataFrame] = []
    subtypes = pd.DataFrame()
    if events.sum() >= _FEWEST_EVENTS:
        if groups is not None and groups.n_clusters > 1:
            subtypes, parts = _by_subtype(times, events, labels, groups.names)
        if eigengenes is not None and len(eigengenes):
            scores = eigengenes[ids].to_numpy()
            # An eigengene is missing where a sample has none of its genes: that sample counts as average.
            tests = _hazards(times, events, np.nan_to_num(scores))
            parts.append(
                tests.assign(subject=eigengenes.index.astype(str), fdr=benjamini_hochberg(tests["p"]))
            )
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    table = table.reindex(columns=_COLUMNS)
    describes = "" if groups is None else groups.fingerprint
    return Survival(table, subtypes, patients, column.name, column.unit, describes=describes)


def _fate(is_worse: bool) -> str:
    return "worse survival" if is_worse else "better survival"


def _hazards(times: np.ndarray, events: np.ndarray, covariates: np.ndarray) -> pd.DataFrame:
    slope, error, p = cox(times, events, covariates)
    ratios = {"hazard_ratio": slope, "low": slope - _Z * error, "high": slope + _Z * error}
    return np.exp(pd.DataFrame(ratios)).assign(p=p, patients=len(times), events=int(events.sum()))


def _by_subtype(
    times: np.ndarray, events: np.ndarray, labels: np.ndarray, names: Mapping[int, str]
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """What is known of each subtype, and the row of their test if two can be compared."""
    numbers, sizes = np.unique(labels[labels > 0], return_counts=True)
    curves = [kaplan_meier(times[labels == number], events[labels == number]) for number in numbers]
    subtypes = pd.DataFrame(
        {
            "cluster": numbers,
            "name": [names.get(number, "") for number in numbers.tolist()],
            "patients": sizes,
            "events": [curve.events.sum() for curve in curves],
            "expected": np.nan,
            "median": [curve.median for curve in curves],
        }
    )
    if len(compared := numbers[sizes >= _FEWEST_PATIENTS]) < 2:
        return subtypes, []
    times, events, labels = (values[np.isin(labels, compared)] for values in (times, events, labels))
    test = log_rank(times, events, labels)
    subtypes.loc[sizes >= _FEWEST_PATIENTS, "expected"] = test.expected
    contrast = np.where(len(compared) == 2, labels == compared[1], np.nan)
    return subtypes, [
        _hazards(times, events, contrast[None]).assign(subject="subtypes", p=test.p, fdr=test.p)
    ]
