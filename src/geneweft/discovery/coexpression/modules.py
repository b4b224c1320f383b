"""The result of a search for modules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd

from ...model.charts import Chart
from ...model.partition import Partition
from ...runtime.errors import some_of
from .eigengene_fit import Eigengenes

STABLE = 0.7
_METHODS = {
    "cores": (
        "Gene modules were sought in {n_draws} random halves of the {subjects}. In each, genes were linked "
        "to their 12 nearest neighbours, after far values were drawn in and the axes partly whitened, and "
        "cut into communities (Traag et al. 2011). Groups of {min_size} or more genes that kept their links "
        "to themselves across the halves, and were tighter than chance allows, became modules (geneweft's "
        "gene_modules). A module's stability estimates the chance that as many new samples would show it."
    ),
    "spheres": (
        "Genes that varied beyond noise were joined by Ward's method after partial whitening, and settled "
        "as a mixture of Gaussian spheres (geneweft's gene_modules). A module's stability is its mean "
        "Jaccard index with its best match in {n_draws} random halves of the {subjects} and genes."
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class GeneModules(Partition):
    """Genes in modules.

    `details` holds each gene's broad `pattern`, its `nearest` module (a member's own) and its `membership`
    (kME) in that; then a member's `confidence`, or the `reason` why a gene is in no module.

    Attributes
    ----------
    table
        A row for each module: `cluster`, `size`, `pattern`, `stability`, the share of its variance that its
        eigengene has `explained`, and its `hubs`. The modules of a pattern have consecutive numbers.
    notes
        What was found and decided, in plain sentences.
    eigengenes
        The modules' profiles and weights, with which new samples are scored; None if there is no module.
    doubts
        Why some modules should not be trusted.
    """

    heading: ClassVar[str] = "Gene modules"

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    eigengenes: Eigengenes | None = None
    doubts: Mapping[int, str] = field(default_factory=dict, kw_only=True)

    @property
    def by_stability(self) -> list[int]:
        """The modules' numbers, the most stable first, and those in doubt last."""
        ranked = self.table.sort_values(["stability", "size"], ascending=False)["cluster"].tolist()
        return sorted(ranked, key=self.doubts.__contains__)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | (self.eigengenes.tables() if self.eigengenes else {})

    def findings(self) -> tuple[str, ...]:
        return self.notes or super().findings()

    def cautions(self) -> Mapping[int, str]:
        return self.doubts

    def charts(self) -> list[Chart]:
        return self.eigengenes.tree_of(self.by_stability) if self.eigengenes else []

    def methods_text(self) -> str:
        if (text := _METHODS.get(self.parameters.get("search", ""))) is None:
            return ""
        text = text.format(**self.parameters)
        return f"{text} {self.eigengenes.methods_text()}" if self.eigengenes else text

    def references(self) -> tuple[str, ...]:
        own = ("Traag et al. 2011, Phys Rev E 84:016114",) * (self.parameters.get("search") == "cores")
        return own + (self.eigengenes.references() if self.eigengenes else ())

    def __repr__(self) -> str:
        patterns = "" if self.patterns is None else f"\n  patterns: {some_of(self.patterns.sizes, 12)}"
        return super().__repr__() + patterns
