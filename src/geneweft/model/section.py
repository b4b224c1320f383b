"""The one shape of every result. A result folder, and its report, is a list of sections."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

import pandas as pd

from ..runtime.errors import GeneweftError, some_of
from ..runtime.files import PathLike
from .charts import Chart

if TYPE_CHECKING:
    from ..plot.canvas import Figure

_ADVICE = re.compile(r"(?:(?<=\.) |^|; )(?:(?!\. |; ).)*`\w+`.*?(?=\. |\.?$)")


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
    command: ClassVar[str] = ""  # the stem of its record, where that is not `kind`

    describes: str = field(default="", kw_only=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by the stem of its .tsv file, or by a whole file name. The index is not written."""
        return {}

    def findings(self) -> tuple[str, ...]:
        """What was found, in plain sentences. The first stands alone in a summary."""
        return ()

    def highlights(self) -> Mapping[int, str]:
        """A short phrase for each cluster about which it found something, the most notable first."""
        return {}

    def cautions(self) -> Mapping[int, str]:
        """Why a cluster should not be trusted, as in "follows one sample, F2_221". It then never leads."""
        return {}

    def sample_names(self) -> Sequence[Any]:
        """The samples that it was made from, if known. It joins no analysis that lacks them."""
        return ()

    def facts(self) -> dict[str, Any]:
        """Plain values for its JSON record, beside the findings, its `notes` and its `parameters`."""
        return {}

    def methods_text(self) -> str:
        """Sentences for a paper's methods."""
        return ""

    def references(self) -> tuple[str, ...]:
        """The works that `methods_text` cites, as in "Smyth 2004, Stat Appl Genet Mol Biol 3:3"."""
        return ()

    def charts(self) -> list[Chart]:
        """What to draw, as data: the figures and the report's linked views both come from these."""
        return []

    def without_repeats(self, results: "Sequence[Section]", steps: str) -> "Section":
        """As it joins an analysis that has these results, and whose methods tell these steps."""
        return self

    def figures(self) -> "dict[str, Figure]":
        """Each figure by the stem of its file."""
        from ..plot.sections import figures_of

        return figures_of(self)

    def save(self, folder: PathLike, **drawing: Any) -> Path:
        """Write the tables and figures into a folder, and into its report. `gw.load` opens it again.

        `figures` names the formats, as in `figures=["pdf", "svg"]`.
        """
        from ..pipeline.saving import save_section

        return save_section(self, folder, **drawing)

    def __repr__(self) -> str:
        return "\n  ".join([self.heading or type(self).__name__, *self.findings()])


@dataclass(frozen=True, eq=False, repr=False)
class PlainSection(Section):
    """A result that is nothing but tables and words."""

    kind: str = ""  # type: ignore[misc]
    heading: str = ""  # type: ignore[misc]
    axis: str = "genes"  # type: ignore[misc]
    command: str = ""  # type: ignore[misc]
    frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    sentences: tuple[str, ...] = ()
    text: str = ""

    def tables(self) -> dict[str, pd.DataFrame]:
        return dict(self.frames)

    def findings(self) -> tuple[str, ...]:
        return self.sentences

    def methods_text(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return "\n  ".join([f"{self.heading or self.kind}: {some_of(self.frames)}", *self.sentences])


Wanted = TypeVar("Wanted", bound=Section)


class HasResults:
    """What holds several results, and gives each by its kind or type."""

    @property
    def results(self) -> Sequence[Section]:
        raise NotImplementedError

    @overload
    def section(self, kind: str) -> Any: ...
    @overload
    def section(self, kind: type[Wanted]) -> Wanted: ...
    def section(self, kind: str | type[Section]) -> Any:
        """The result of a kind or command, such as "gsea" or "validate", or of a type."""
        for result in self.results:
            if isinstance(result, kind) if isinstance(kind, type) else kind in (result.kind, result.command):
                return result
        there = some_of((result.kind for result in self.results), 20) or "none"
        raise GeneweftError(
            f"There is no result {getattr(kind, '__name__', kind)}; the results are: {there}."
        )


def for_methods(notes: Sequence[str]) -> list[str]:
    """Notes without what speaks to the user of an option, which has no place in a paper."""
    plain = (_ADVICE.sub("", note).replace("..", ".").strip(" .") for note in notes)
    return [f"{sentence}." for sentence in plain if sentence]


def with_ids(table: pd.DataFrame, heading: str = "id") -> pd.DataFrame:
    """The table with its index as a first column."""
    while heading in table:
        heading += "_id"
    return table.rename_axis(heading).reset_index()
