"""The coloured strips beside the heat map."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from ..model.design import Column, Design
from ..model.partition import Partition
from ..model.sheets.column_types import category
from .arrangement import patterns_of
from .colours import ABSENT, NO_LEVEL, QUANTITY, as_hex, cluster_colour, level_colour, pattern_colour, shades
from .findings import Findings
from .gene_text import description_columns

MOST_LEVELS = 12
_FIRST_GENE_COLOUR = 6  # past those that the samples' tracks most often use
_MOST_GENE_TRACKS, _MOST_USUAL_TRACKS = 2, 5
_SHADES = 32
_ABSENT = ("false", "no", "neg", "negative", "0")
_OTHER = "other"


@dataclass(frozen=True, eq=False)
class Track:
    """A colour for each item: `colours[codes]`, which stands for `levels[codes]`.

    The `kind` is "cluster", "pattern", "category" or "quantity", whose levels rise. Code 0 means
    unassigned or not known.

    Attributes
    ----------
    numbers
        For clusters, the number of each level.
    values
        For a quantity, each item's number, or its day for dates.
    """

    name: str
    kind: str
    codes: np.ndarray
    levels: list[str]
    colours: list[str]
    numbers: list[int] | None = None
    values: np.ndarray | None = None
    is_date: bool = False

    def take(self, items: np.ndarray) -> "Track":
        return replace(
            self, codes=self.codes[items], values=None if self.values is None else self.values[items]
        )


def gene_tracks(findings: Findings, cluster_noun: str) -> list[Track]:
    """From the outside in: classes that came with the genes, then broad patterns and clusters."""
    data, colours = findings.data, _colour_book(_FIRST_GENE_COLOUR)
    described = [*(cells.name for cells in description_columns(data)), "Strand", "Chr"]  # from featureCounts
    columns = (
        category(str(name), cells.map(str, na_action="ignore"))
        for name, cells in data.gene_info.items()
        if name not in described and cells.astype(str).nunique() <= MOST_LEVELS + 1
    )
    tracks = list(
        islice((_category(one, colours) for one in columns if _makes_groups(one)), _MOST_GENE_TRACKS)
    )
    if (patterns := patterns_of(findings.gene_clusters)) is not None:
        numbers = range(patterns.max() + 1)
        levels = ["none", *map(str, numbers[1:])]
        tracks.append(Track("pattern", "pattern", patterns, levels, list(map(pattern_colour, numbers))))
    return tracks + _cluster_tracks(findings.gene_clusters, cluster_noun)


def sample_tracks(findings: Findings, design: Design, cluster_noun: str) -> list[Track]:
    """All that there are: the design's columns and the sample clusters, then the traits that matter most."""
    # Sex has one very clear module, which says less than a trait's many.
    weight: dict[object, float] = defaultdict(float)
    for table in map(findings.tables().get, ("associations", "module_traits")):
        if table is not None and len(table):
            strengths = -np.log10(table["p"].astype(float).fillna(1).clip(1e-300))
            for name, mean in strengths.groupby(table["column"]).mean().items():
                weight[name] += mean
    colours = _colour_book(0)

    def tracks_of(columns: list[Column] | tuple[Column, ...]) -> list[Track]:
        return [track for column in columns if (track := _of_column(column, colours))]

    designed = [*_series(design), *design.with_role("condition", "time", "block", "batch")]
    others = sorted(
        design.with_role("trait", "none"), key=lambda one: (one.role == "none", -weight[one.name])
    )
    is_taken = any(column.name.lower() == cluster_noun for column in design.columns)
    clusters = _cluster_tracks(findings.sample_clusters, cluster_noun + " found" * is_taken)
    if findings.design is not None and design.kind == "experiment":
        return tracks_of(designed) + tracks_of(others) + clusters
    return clusters + tracks_of(designed) + tracks_of(others)


def usual_tracks(tracks: list[Track], design: Design) -> list[Track]:
    """Those that are drawn unless the user chooses: the first few whose colours can be told apart."""
    unclear = [column.name for column in design.columns if column.type == "censored_time"]
    clear = [one for one in tracks if one.kind != "category" or len(one.levels) <= MOST_LEVELS + 1]
    return [track for track in clear if track.name not in unclear][:_MOST_USUAL_TRACKS]


def _series(design: Design) -> list[Column]:
    """Time courses that only the samples' names tell apart."""
    if design.time is not None or not design.courses:
        return []
    places = np.where(design.course_codes < 0, len(design.courses), design.course_codes)
    names = [*(course.name or "time" for course in design.courses), _OTHER][: places.max() + 1]
    return [Column("series", "category", "condition", places.astype(float), tuple(names))]


def _cluster_tracks(clusters: Partition | None, name: str) -> list[Track]:
    if clusters is None or (clusters.labels == clusters.labels.iloc[0]).all():
        return []
    present, codes = np.unique(np.append(clusters.labels.to_numpy(), 0), return_inverse=True)
    numbers = present.tolist()
    levels = ["none", *(f"{n}: {clusters.names[n]}" if n in clusters.names else str(n) for n in numbers[1:])]
    return [Track(name, "cluster", codes[:-1], levels, list(map(cluster_colour, numbers)), numbers)]


def _colour_book(first: int) -> dict[object, str]:
    """Gives each new level the next colour, so that tracks with the same levels have the same colours."""
    return defaultdict(map(level_colour, count(first)).__next__)


def _makes_groups(column: Column) -> bool:
    return 2 <= len(column.levels) < int(np.count_nonzero(column.codes >= 0))


def _of_column(column: Column, book: dict[object, str]) -> Track | None:
    if column.type in ("category", "identifier"):
        return _category(column, book) if _makes_groups(column) or column.role == "condition" else None
    values = np.unique(column.values[np.isfinite(column.values)])
    if len(values) < 2:
        return None

    def text(value: float) -> str:
        if column.type == "date":
            return str(np.datetime64(int(value), "D"))
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"

    if len(values) <= (MOST_LEVELS if column.type == "time" else 4):
        colours = as_hex(shades(QUANTITY, np.linspace(0, 1, len(values))))
        return Track(
            column.name,
            "category",
            column.codes + 1,
            ["", *(column.levels or map(text, values))],
            [NO_LEVEL, *colours],
        )
    steps = np.linspace(values[0], values[-1], _SHADES)
    codes = np.nan_to_num(np.interp(column.values, steps, np.arange(1, _SHADES + 1)).round()).astype(np.int64)
    colours = [NO_LEVEL, *as_hex(shades(QUANTITY, np.linspace(0, 1, _SHADES)))]
    return Track(
        column.name,
        "quantity",
        codes,
        ["", *map(text, steps)],
        colours,
        None,
        column.values,
        column.type == "date",
    )


def _category(column: Column, book: dict[object, str]) -> Track:
    levels = column.levels
    quiet = (_OTHER, *_ABSENT) if len(levels) == 2 and column.role != "condition" else (_OTHER,)
    whole = frozenset(levels)
    colours = [ABSENT if level.lower() in quiet else book[whole, level] for level in levels]
    return Track(column.name, "category", column.codes + 1, ["", *levels], [NO_LEVEL, *colours])
