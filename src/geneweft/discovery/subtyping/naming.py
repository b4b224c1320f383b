"""Names for groups of samples: the level of the sheet that each follows, or else its markers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...model.design import Column
from .groupings import indicators

_MOST = 0.7
_LEAST_EXCESS = 0.2  # of a level's share in a group, over that in all samples
_N_MARKERS = 2
_NEEDS_ITS_COLUMN = re.compile(
    r"..?|\W*\d.*|[IVX]+|yes|true|false|none|pos(itive)?|neg(ative)?|high|low|present|absent|mut\w*|wild.?type|other",
    re.IGNORECASE,
)


class Match(NamedTuple):
    """A level that most of a group's samples have. `overlap` is low if many others have it too."""

    words: str
    shared: int
    size: int
    overlap: float

    @property
    def name(self) -> str:
        return self.words if self.shared == self.size else f"mostly {self.words}"

    @property
    def remark(self) -> str:
        return f"{self.shared:,} of {self.size:,} are {self.words}"


def matched_levels(labels: np.ndarray, columns: Sequence[Column]) -> dict[int, Match]:
    """The best match of each group that has one, best first. Of equals, the earlier column wins."""
    matches: dict[int, Match] = {}
    for name, levels, codes in (reading for column in columns for reading in _readings(column)):
        known = codes >= 0
        counts = indicators(labels[known], labels.max() + 1).T @ indicators(codes[known])
        sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
        shares = counts / np.maximum(sizes, 1)[:, None]
        typical = (shares >= _MOST) & (shares >= totals / known.sum() + _LEAST_EXCESS)
        for group, level in np.argwhere(typical & (2 * sizes >= np.bincount(labels))[:, None]).tolist():
            words, count = levels[level], int(counts[group, level])
            words = f"{name} = {words}" if _NEEDS_ITS_COLUMN.fullmatch(words) else words
            match = Match(words, count, int(sizes[group]), count / max(sizes[group], totals[level]))
            if group not in matches or match.overlap > matches[group].overlap:
                matches[group] = match
    return dict(sorted(matches.items(), key=lambda item: (-item[1].overlap, item[0])))


def _readings(column: Column) -> Iterator[tuple[str, Sequence[str], np.ndarray]]:
    """Its name, levels and codes; and again without the levels' numbers, so that T1 to T4 count as T."""
    if column.levels:
        yield column.name, column.levels, column.codes
        codes, stems = pd.factorize(pd.Series(column.levels).str.replace(r"(?<=[A-Za-z])\d$", "", regex=True))
        if 1 < len(stems) < len(codes):
            yield column.name, stems.tolist(), np.r_[codes, -1][column.codes]


def group_names(labels: np.ndarray, markers: pd.DataFrame, columns: Sequence[Column]) -> dict[int, str]:
    """Such as "mostly Mesenchymal", "CD3D/LCK high", or both if many others share the level."""
    words = markers["id"].astype(str)
    if "symbol" in markers:
        words = markers["symbol"].where(markers["symbol"].fillna("") != "", words)
    leading = words.groupby(markers["cluster"]).agg(lambda own: "/".join(own.unique()[:_N_MARKERS]))
    names = {group: f"{genes} high" for group, genes in zip(leading.index.tolist(), leading, strict=True)}
    for group, match in matched_levels(labels, columns).items():
        if match.overlap >= _MOST:
            names[group] = match.name
        elif match.overlap >= _MOST / 2 and group in names:
            names[group] = f"{match.name}, {names[group]}"
    return names
