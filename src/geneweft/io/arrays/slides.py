"""Join the spot tables of two-colour slides, and name their spots."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ...model.cells import as_numbers
from ...model.scans import CONTROL, NEGATIVE_CONTROL, POSITIVE_CONTROL, Slides
from ...runtime.errors import GeneweftError, counted, some_of
from ...runtime.memory import require_memory
from ...runtime.messages import note, progress
from ..tables.grid import read_grid
from .spot_tables import SpotTable, read_gal, spot_table

_PLACEHOLDER = re.compile(r"|-+|n/?a|none|null|control|unknown\b.*|unresolved|no.?seq", re.IGNORECASE)
_NO_TARGET = re.compile(
    r"empty|blank|buffer|water|d*h2o|(\d+ ?%? ?)?dmso|([\d.]+ ?x ?)?ssc"
    r"|neg(ative)?(.?c(on)?tro?l)?|arabidopsis",
    re.IGNORECASE,
)
_MOST_PLACEHOLDERS = 0.2


def read_slides(paths: list[Path], targets: pd.DataFrame, gal: Path | None, id_column: str | None) -> Slides:
    first = spot_table(read_grid(paths[0]))
    require_memory(120 * len(paths) * len(first.places), "Reading the slides", "Take them in batches.")
    channels = np.empty((4, len(first.places), len(paths)))
    flagged = np.empty(channels.shape[1:], dtype=bool)
    with progress("Reading slides", len(paths)) as advance:
        for slide, path in enumerate(paths):
            table = spot_table(read_grid(path)) if slide else first
            order = _aligned(table, path, first, paths[0], same_names=gal is None)
            channels[..., slide], flagged[:, slide] = table.channels[:, order], table.flagged[order]
            advance(1)
    labels = first.labels if gal is None else _listed(gal, first.places)
    spots, naming = _spots(labels, first.places, id_column)
    found = (
        f"Read {counted(len(paths), first.program + ' slide')} of {counted(len(spots), 'spot')}, {naming}."
    )
    note(found)
    red, green, red_background, green_background = channels
    tips = first.places.get_level_values("block").to_numpy()
    return Slides(red, green, red_background, green_background, flagged, tips, spots, targets, (found,))


def _aligned(
    table: SpotTable, path: Path, first: SpotTable, first_path: Path, same_names: bool
) -> np.ndarray:
    """Where the first slide's spots are in another's table."""
    order = table.places.get_indexer(first.places)
    if len(table.places) != len(first.places) or (order < 0).any():
        raise GeneweftError(
            f"{path} ({counted(len(table.places), 'spot')}) is not laid out like {first_path} "
            f"({len(first.places):,}). Is one cut short? Take slides of different layouts separately."
        )
    for name in ("ID", "ProbeName") if same_names else ():
        if name in table.labels and name in first.labels:
            here, there = table.labels[name].to_numpy()[order], first.labels[name].to_numpy()
            for spot in np.flatnonzero(here != there)[:1]:
                raise GeneweftError(
                    f"{path} has {here[spot]!r} where {first_path} has {there[spot]!r}. Take slides of "
                    "different prints separately; if only the names changed, give one GAL file for all."
                )
    return order


def _listed(gal: Path, places: pd.MultiIndex) -> pd.DataFrame:
    labels = read_gal(gal)
    if (absent := ~places.isin(labels.index)).any():
        block, row, column = places[absent][0]
        raise GeneweftError(
            f"{gal} lacks {counted(int(absent.sum()), 'spot')} of these slides, such as the one in block "
            f"{block}, row {row}, column {column}. Is it the array list of another print?"
        )
    return labels.reindex(places).reset_index(drop=True)


def _spots(labels: pd.DataFrame, places: pd.MultiIndex, id_column: str | None) -> tuple[pd.DataFrame, str]:
    """Annotation by identifier, and how the identifiers were chosen."""
    ids = np.array([f"spot_{block}_{row}_{column}" for block, row, column in places], dtype=object)
    names = labels.drop(columns="ControlType", errors="ignore")
    if names.shape[1] == 0:
        return pd.DataFrame({CONTROL: ""}, index=ids), "named by their places, as no GAL file was given"
    unnamed = {name: _matching(_PLACEHOLDER, cells) for name, cells in names.items()}
    if id_column is None:
        chosen = min(unnamed, key=lambda name: max(unnamed[name].mean(), _MOST_PLACEHOLDERS))
    elif not (chosen := next((name for name in unnamed if name.lower() == id_column.lower()), "")):
        raise GeneweftError(f"id_column must be one of {some_of(unnamed)}, not {id_column!r}.")
    for name in [*reversed(unnamed), chosen]:
        ids = np.where(unnamed[name], ids, names[name].to_numpy())
    if "ControlType" in labels:
        kinds = as_numbers(labels["ControlType"])
        negative, positive = kinds < 0, kinds > 0
    else:
        blank = (names == "").all(axis=1).to_numpy()
        negative = blank | np.any([_matching(_NO_TARGET, cells) for _, cells in names.items()], axis=0)
        positive = np.zeros_like(negative)
    control = np.select([negative, positive], [NEGATIVE_CONTROL, POSITIVE_CONTROL], "")
    spots = names.drop(columns=chosen).assign(**{CONTROL: control}).set_axis(pd.Index(ids))
    return spots, f"named by their {chosen}; negative controls and empty spots: {negative.sum():,}"


def _matching(pattern: re.Pattern[str], cells: pd.Series) -> np.ndarray:
    return np.array([pattern.fullmatch(cell) is not None for cell in cells.tolist()], dtype=bool)
