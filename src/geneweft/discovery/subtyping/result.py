"""Groups of samples, with their evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ...model.charts import Chart
from ...model.partition import Partition
from . import wording
from .level_chart import level_chart
from .model import SubtypeModel

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class Subtypes(Partition):
    """Samples in groups, at up to three nested levels. `labels` are those of the default level.

    `details` holds each sample's `confidence`, its `reason` for a 0, and `level_1`, `level_2`, … from coarse
    to fine. `parameters` holds `default_level`, `p_one_group` with the `level` that it must reach,
    `genes_correlate`, and in `by_count` the `likelihood` and `modularity` (below 20 samples, `silhouette`) of
    each number of groups, unless the groups stand so far apart that none had to be weighed.

    Attributes
    ----------
    markers
        The genes that lie highest in each `cluster`: `id`, `difference` of mean logs from the other samples,
        and `t`. The groups were drawn from the same data, so t ranks genes but is no test.
    associations
        For each `column` of the sample sheet, its `strength` from 0 to 1, `p`, `fdr`, and the `finding` in
        words. Like `markers`, it is empty for one group.
    notes
        What was found, in plain sentences.
    levels
        A row for each `group` of each `level`: its `parent` in the level above, `size`, `name`, whether the
        level is the `default`, and `p` of the test for one group within the parent, if that was split.
    marker_terms
        If there were gene sets, the telling terms of each `cluster`'s markers.
    remarks
        What the sheet says of each cluster.
    model
        What `assign_subtypes` needs; None for one group.
    """

    heading = "Groups of samples"

    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    associations: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    marker_terms: pd.DataFrame = field(default_factory=pd.DataFrame)
    remarks: Mapping[int, str] = field(default_factory=dict)
    model: SubtypeModel | None = None
    noun: str = field(default="sample", kw_only=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        own = {
            "subtype_levels": self.levels,
            "markers": self.markers,
            "marker_terms": self.marker_terms,
            "associations": self.associations,
        }
        return super().tables() | {stem: table for stem, table in own.items() if len(table)}

    def findings(self) -> tuple[str, ...]:
        return self.notes

    def highlights(self) -> Mapping[int, str]:
        return self.remarks

    def cautions(self) -> Mapping[int, str]:
        if self.count_reason and self.n_clusters > 1:
            return dict.fromkeys(
                self.sizes.index.tolist(), "the number of groups was asked for, and is untested"
            )
        return {}

    def methods_text(self) -> str:
        has_finer_levels = f"level_{self.parameters.get('default_level', 1) + 1}" in self.details
        return wording.methods(self.n_clusters, self.parameters, bool(self.count_reason), has_finer_levels)

    def references(self) -> tuple[str, ...]:
        return wording.REFERENCES if self.n_clusters > 1 else ()

    def charts(self) -> list[Chart]:
        return [level_chart(self.levels)] if len(self.levels) and self.levels["level"].max() > 1 else []

    def __repr__(self) -> str:
        names = [f"{number}: {name}" for number, name in self.names.items()]
        return "\n  ".join([super().__repr__(), *self.notes, *names[:_MOST_SHOWN]])
