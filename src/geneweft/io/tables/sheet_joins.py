"""Give each sample its row of a sheet, which may list lanes, patients, or more samples than there are."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of, warn
from .headers import plain_name
from .sample_matches import file_stem, folded, match_names, match_parts
from .sheets import as_texts

# Nobody types these, so one that a sheet lacks is no slip.
_ACCESSION = re.compile(r"(?:TCGA|TARGET|GTEX)\W|(?:GSM|[SED]R[RSX])\d{4}", re.IGNORECASE)
_OF_A_LANE = re.compile(r"fastq|^fq\d|lane|^run|^file|flowcell|bytes|bases|spots|md5|^read[12]")


class Joined(NamedTuple):
    """The sheet's other columns, with a row for each sample, and how they were matched."""

    info: pd.DataFrame
    summary: str


def join_sheet(samples: list[str], sheet: pd.DataFrame, name: str, *, may_lack: bool) -> Joined:
    """With `may_lack`, names left over on both sides are not taken for slips."""
    if sheet.empty:
        raise GeneweftError(
            f"{name} has no rows. A sample sheet has a header, and then a row for each sample."
        )
    keys = [as_texts(column) for _, column in sheet.items()]
    key, rows, by_parts = _best_column(samples, keys, [str(heading) for heading in sheet.columns])
    absent = [sample for sample, row in zip(samples, rows, strict=True) if row < 0]
    used = {keys[key][row] for row in rows[rows >= 0]}
    spare = [entry for entry in dict.fromkeys(keys[key]) if entry and entry not in used]
    if absent and (not used or (spare and not (may_lack or all(map(_ACCESSION.match, absent))))):
        raise GeneweftError(_mismatch(absent, spare, name, str(sheet.columns[key])))
    if absent:
        warn(f"{name} has no row for {some_of(absent)}, whose annotation is left empty.")
    of_lanes = _columns_of_lanes(sheet, np.array(keys[key], dtype=object), used, name, may_lack)
    # A patient's name tells which samples belong together.
    is_shared = by_parts and len(used) < np.count_nonzero(rows >= 0)
    kept = [at for at in range(len(keys)) if (at != key or is_shared) and at not in of_lanes]
    info = sheet.iloc[:, kept].reset_index(drop=True).reindex(rows)
    summary = f"Joined {name} by {sheet.columns[key] or 'the first column'}"
    changed = [(own, keys[key][row]) for own, row in zip(samples, rows, strict=True) if row >= 0]
    if example := next((pair for pair in changed if file_stem(pair[0]) != file_stem(pair[1])), None):
        summary += f", with {example[1]} for {example[0]} and so on"
    summary += f": {some_of(filter(None, info.columns), 8) or 'no more columns'}."
    if of_lanes:
        summary += f" Left out, as they differ between a sample's rows: {some_of(sheet.columns[of_lanes])}."
    return Joined(info, summary + (f" Not in the data: {some_of(spare)}." if spare else ""))


def _best_column(
    samples: list[str], keys: list[list[str]], headings: list[str]
) -> tuple[int, np.ndarray, bool]:
    """The column that names most samples, the row of each, and whether only parts of the names match."""
    # Most columns of a large sheet have too few entries to name the samples.
    n_distinct = [len(set(names)) for names in keys]
    best, rows = 0, np.full(len(samples), -1)
    for at, names in enumerate(keys):
        if n_distinct[at] > (most := np.count_nonzero(rows >= 0)) and most < len(samples):
            found = match_names(samples, names)
            best, rows = (at, found) if np.count_nonzero(found >= 0) > most else (best, rows)
    if 2 * np.count_nonzero(rows >= 0) >= len(samples):
        return best, rows, False
    # A condition may begin the samples' names too, but stands on many rows.
    has_lanes = any(_OF_A_LANE.search(plain_name(heading)) for heading in headings)
    telling = [
        at
        for at, heading in enumerate(map(plain_name, headings))
        if n_distinct[at] == max(n_distinct) or heading.endswith("id") or (has_lanes and "sample" in heading)
    ]
    attempts = {at: match_parts(samples, keys[at]) for at in telling[:20]}
    at = max(attempts, key=lambda at: (np.count_nonzero(attempts[at] >= 0), n_distinct[at], -at))
    if 2 * np.count_nonzero(attempts[at] >= 0) > len(samples):
        return at, attempts[at], True
    if (rows < 0).all():
        best = max(telling, key=lambda at: (_likeness(samples, keys[at]), -at))
    return best, rows, False


def _columns_of_lanes(
    sheet: pd.DataFrame, names: np.ndarray, used: set[str], source: str, may_lack: bool
) -> list[int]:
    """The columns that differ between the rows of one sample because those are lanes, runs or treatments."""
    listed = pd.Index(names)
    repeated = listed.duplicated(keep=False) & (names != "")
    if not listed[repeated].isin(used).any():
        return []
    rows = (
        sheet[repeated]
        .astype(str)
        .map(lambda cell: folded(cell).rstrip("."))
        .set_axis(range(sheet.shape[1]), axis=1)
    )
    differs = rows.groupby(names[repeated]).nunique() > 1
    matters = differs[differs.index.isin(used)]
    varying = np.flatnonzero(matters.any()).tolist()
    named = [at for at in varying if _OF_A_LANE.search(plain_name(str(sheet.columns[at])))]
    is_the_rule = len(differs) > max(1, listed.nunique() / 2) and (named or len(varying) < sheet.shape[1] / 2)
    if may_lack and is_the_rule:  # a portal's table has no slips, and only some patients' treatments differ
        return varying
    for at in varying:
        is_rows_own = named and (rows[at].is_unique and sheet.iloc[:, at].is_unique)
        if not (at in named or is_rows_own or (is_the_rule and differs[at].mean() > 0.5)):
            raise GeneweftError(
                f"{source} has rows that disagree for {some_of(matters.index[matters[at]])}, in the column "
                f"{sheet.columns[at]}. Keep one for each sample."
            )
    return varying


def _likeness(samples: Sequence[str], names: Sequence[str]) -> float:
    return max(difflib.SequenceMatcher(None, samples[0][-100:], name[-100:]).ratio() for name in names[:200])


def _mismatch(absent: list[str], spare: list[str], name: str, column: str) -> str:
    def with_nearest(sample: str) -> str:
        nearest = difflib.get_close_matches(file_stem(sample)[:100], by_stem, n=1, cutoff=0.5)
        return f"{sample} (nearest: {by_stem[nearest[0]]})" if nearest else sample

    by_stem = {file_stem(entry)[:100]: entry for entry in spare[:2000]}
    return (
        f"The samples do not match the column {column or 1} of {name}. "
        f"Only in the data: {some_of([*map(with_nearest, absent[:5]), *absent[5:]])}. "
        f"Only in the sheet: {some_of(spare) or 'none'}. Make the names the same."
    )
