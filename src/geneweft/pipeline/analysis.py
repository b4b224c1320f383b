"""The result of a whole analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..runtime.files import PathLike
from ..view.colours import Palette
from ..view.findings import Findings
from ..view.shading import Show
from .folder import RECORD, output_folder
from .provenance import invocation, without_folders
from .records import FigureFormat, check_formats, outdated_by, sections_in, study_mark
from .result_files import CORE_FILES, REPORT, write_analysis

if TYPE_CHECKING:
    from ..plot.canvas import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Findings):
    """Data, trees, clusters and a list of further results. In a notebook it shows as the interactive report.

    Attributes
    ----------
    data
        What was clustered, with its `notes` and `dropped` rows.
    gene_tree, sample_tree, gene_clusters, sample_clusters
        Each has the rows or columns of `data`, in its order.
    design
        The sample sheet's columns with their roles, from `run`.
    sections
        The further results. `section("differential")` picks one, and `tables()` gives all their tables.
    cluster_summary, enrichment, motifs, markers, associations, sample_pca
        The tables of the output folder, or None for those that were not made.
    summary, methods, references, command
        What was found; how, for a paper; the works cited; and how to repeat it.
    options
        What the analysis was asked to do, defaults included.
    is_derived
        Whether geneweft computed the values, so that their last digits mean nothing.
    """

    options: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()
    is_derived: bool = False

    def save(
        self,
        folder: PathLike,
        *,
        figures: Sequence[FigureFormat] = ("png",),
        palette: Palette = "blue_red",
        show: Show = "auto",
    ) -> Path:
        """Write the output folder: report, figures, tables and files for Java TreeView.

        An earlier result there is replaced only once the new one is whole, and what described its clusters
        goes with it. Files that geneweft did not write are never replaced or deleted.

        Parameters
        ----------
        figures
            The formats of the figures; text stays editable in PDF and SVG.
        palette
            "blue_red" and "blue_yellow" are safe for colour-blind readers; "green_red" is Eisen's.
        show
            What the colours stand for: the "values", each gene "centred", or its "z_scores". "auto" shows
            log ratios as they are, and centres other values.
        """
        check_formats(figures)
        folder = Path(folder)
        with output_folder(folder, RECORD, [REPORT, *CORE_FILES]) as draft:
            marks = [own.fingerprint for own in (self.gene_clusters, self.sample_clusters) if own is not None]
            retired = outdated_by(folder, marks, [result.kind for result in self.results])
            beside = sections_in(folder, retired, study := study_mark(self.data))
            shown = self.with_sections(*filter(self.admits, beside))
            write_analysis(
                self, shown, draft, formats=figures, palette=palette, show=show, is_derived=self.is_derived
            )
            draft.record.update(
                options={name: without_folders(value) for name, value in self.options.items()},
                seed=self.options.get("seed"),
                drawing={"palette": palette, "show": show},
                study=study,
                fingerprints=marks,
                retires=retired,
            )
            draft.record_inputs([*self.sources, *invocation.get().inputs])
        return folder

    def figures(self) -> "dict[str, Figure]":
        """The figures of its results by their stems. `gw.plot` draws the heat map and the overview."""
        return {stem: figure for result in self.results for stem, figure in result.figures().items()}

    def __repr__(self) -> str:
        return "\n  ".join([f"Analysis of {self.title}", *self.summary])

    def _repr_html_(self) -> str:
        from ..report.page import notebook_html

        return notebook_html(self)
