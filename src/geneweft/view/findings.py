"""All that an analysis found: data, trees, clusters, and a list of further results."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..model.design import Design
from ..model.expression import Axis, Expression
from ..model.partition import Partition
from ..model.section import HasResults, Section, with_ids
from ..model.tree import Tree

_MOST_NAME_COLUMNS = 3


def _table(stem: str) -> Any:
    return property(lambda findings: findings.tables().get(stem), doc=f"The table {stem}.tsv, or None.")


@dataclass(frozen=True, eq=False, repr=False)
class Findings(HasResults):
    """The results of an analysis. Trees and partitions have the rows or columns of `data`, in its order.

    Attributes
    ----------
    data
        What was clustered, with its notes and its dropped rows.
    sections
        The further results, such as tests, terms and checks of the samples. `section` picks one.
    axis, nouns
        The axis that was asked about, and what a row and a column are.
    account, steps
        The summary's sentences, and the methods, of what no section covers: the data and the trees.
    cited
        The works that `steps` cites.
    told
        The kinds of result whose words are in `account` and `steps` already.
    command
        The command or call that repeats the analysis.
    """

    data: Expression
    title: str = "geneweft"
    gene_tree: Tree | None = None
    sample_tree: Tree | None = None
    gene_clusters: Partition | None = None
    sample_clusters: Partition | None = None
    _: KW_ONLY
    sections: tuple[Section, ...] = ()
    design: Design | None = None
    axis: Axis = "genes"
    nouns: tuple[str, str] = ("gene", "sample")
    account: tuple[str, ...] = ()
    steps: str = ""
    cited: tuple[str, ...] = ()
    told: tuple[str, ...] = ()
    command: str = ""

    cluster_summary = _table("cluster_summary")
    enrichment = _table("enrichment")
    markers = _table("markers")
    associations = _table("associations")

    def __post_init__(self) -> None:
        if (groups := self.sample_clusters) is not None and groups.axis != "samples" and not groups.noun:
            object.__setattr__(self, "sample_clusters", replace(groups, noun="sample"))

    @property
    def results(self) -> tuple[Section, ...]:
        """In reading order: the clusters that were asked for, the results on their axis, the other axis."""
        results = dict.fromkeys(filter(None, (self.gene_clusters, self.sample_clusters, *self.sections)))
        return tuple(sorted(results, key=lambda result: result.axis != self.axis))

    @cached_property
    def summary(self) -> tuple[str, ...]:
        """The first finding of each result, in plain sentences."""
        found = [first for result in self._untold() for first in result.findings()[:1]]
        further = dict.fromkeys(first for first in found if first not in self.account)
        # Where the account tells of the clusters, it leads.
        return (*self.account, *further) if self.told else (*further, *self.account)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        texts = [result.methods_text() for result in self._untold()]
        return " ".join(
            [self.steps, *dict.fromkeys(text for text in texts if text not in self.steps)]
        ).strip()

    @property
    def references(self) -> tuple[str, ...]:
        """The works that `methods` cites."""
        return tuple(
            sorted({*self.cited, *(work for result in self._untold() for work in result.references())})
        )

    @property
    def motifs(self) -> pd.DataFrame | None:
        return self._of("motifs", "table", None)

    @property
    def motif_matrices(self) -> Mapping[str, np.ndarray]:
        return self._of("motifs", "matrices", {})

    @property
    def sample_pca(self) -> pd.DataFrame | None:
        return self._of("sample_pca", "scores", None)

    @property
    def pca_variance(self) -> tuple[float, ...]:
        return self._of("sample_pca", "variance", ())

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of the result folder by their stems, but for the matrix and the trees."""
        return dict(self._tables)

    def is_described_by(self, section: Section) -> bool:
        """Whether a result is about these clusters, or about none."""
        clusters = filter(None, (self.gene_clusters, self.sample_clusters))
        return not section.describes or any(section.describes == own.fingerprint for own in clusters)

    def admits(self, section: Section) -> bool:
        """Whether a result that was saved on its own is about these samples and clusters."""
        known = set(map(str, [*self.data.samples, *self.data.dropped_samples["id"]]))
        return self.is_described_by(section) and known.issuperset(map(str, section.sample_names()))

    def with_sections(self, *sections: Section) -> Self:
        """With further results, each in place of an earlier one of its kind."""
        by_kind = {section.kind: section for section in (*self.sections, *sections)}
        told = tuple(kind for kind in self.told if kind not in [section.kind for section in sections])
        return replace(self, sections=tuple(by_kind.values()), told=told)

    def with_clusters(self, genes: Partition | None = None, samples: Partition | None = None) -> Self:
        """With other clusters, and without the results about the earlier ones."""
        new = replace(
            self, gene_clusters=genes or self.gene_clusters, sample_clusters=samples or self.sample_clusters
        )
        return replace(new, sections=tuple(filter(new.is_described_by, self.sections)))

    def _untold(self) -> list[Section]:
        return [result for result in self.results if result.kind not in self.told]

    def _of(self, kind: str, attribute: str, absent: Any) -> Any:
        return next((getattr(own, attribute, absent) for own in self.sections if own.kind == kind), absent)

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        data = self.data
        tables: dict[str, pd.DataFrame] = {}
        for result in self.results:
            tables |= result.tables()
        for stem, clusters, annotation in (
            ("gene_clusters", self.gene_clusters, data.gene_info),
            ("sample_clusters", self.sample_clusters, data.sample_info),
        ):
            if clusters is not None:  # symbols and descriptions make the table readable
                table = tables[stem] if stem in tables else clusters.to_frame()
                further = [name for name in annotation if name not in table][:_MOST_NAME_COLUMNS]
                tables[stem] = pd.concat([table, annotation[further].reset_index(drop=True)], axis=1)
        if data.sample_info.shape[1]:
            tables["samples"] = with_ids(data.sample_info, "sample")
        if len(data.dropped_samples):
            tables["dropped_samples"] = data.dropped_samples
        return tables | {"dropped": data.dropped}
