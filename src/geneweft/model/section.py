"""The one shape of every result. A result folder, and its report, is a list of sections."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from ..runtime.files import PathLike
from .charts import Chart

if TYPE_CHECKING:
    from ..plot.canvas import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Section:
    """A result that offers its tables, findings, methods text and figures, and that can be saved.

    A subclass is a frozen dataclass. Its fields hold plain values, arrays, pandas objects, and tuples,
    mappings, named tuples or dataclasses of these, so that it is stored without pickles and loads as its own
    type. In its tables, a column `id` names genes or samples, and `cluster` their clusters, of its `axis`.

    Attributes
    ----------
    describes
        The `fingerprint` of the clusters that this result is about, or "". Beside other clusters it is stale.
    """

    kind: ClassVar[str] = ""  # names it in a folder, as in "enrichment"
    heading: ClassVar[str] = ""  # its title in the report
    axis: ClassVar[str] = "genes"

    describes: str = field(default="", kw_only=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by the stem of its file. The index is not written."""
        return {}

    def findings(self) -> tuple[str, ...]:
        """What was found, in plain sentences. The first stands alone in a summary."""
        return ()

    def methods_text(self) -> str:
        """Sentences for a paper's methods."""
        return ""

    def references(self) -> tuple[str, ...]:
        """The works that `methods_text` cites, as in "Smyth 2004, Stat Appl Genet Mol Biol 3:3"."""
        return ()

    def charts(self) -> list[Chart]:
        """What to draw, as data: the figures and the report's linked views both come from these."""
        return []

    def figures(self) -> "dict[str, Figure]":
        """Each figure by the stem of its file."""
        from ..plot.sections import figures_of

        return figures_of(self)

    def save(self, folder: PathLike, **drawing: Any) -> Path:
        """Write the tables and figures into a folder, and into its report. `gw.load` opens it again."""
        from ..pipeline.saving import save_section

        return save_section(self, folder, **drawing)
