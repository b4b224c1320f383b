"""Which rows of a table are not genes: lines about the samples, remarks, totals and summaries."""

import re
from collections.abc import Sequence

import numpy as np

from .derived_columns import is_sum
from .headers import plain_name
from .matrix import Cells
from .numbers import TEXT
from .sheets import is_remark

_TREEVIEW_ROWS = ("AID", "EWEIGHT", "EORDER")
_MOST_LEADING_ROWS = 200
_DIGITS = re.compile(r"\d+")
_SAMPLE_ROW = re.compile(
    r"time(?:point)?s?(?:h|hrs?|hours|min|minutes|days)?|hours|minutes|days?|dose|batch|replicate|group|class"
    r"|condition|treatment|age"
)
_TOTAL = re.compile(
    r"\n(?=[gcstmal])((?:(?:grand|column|col|sub)[ _.]?)?(?:totals?|sums?|means?|average|median)"
    r"(?:[ _.](?:counts?|reads))?:?"
    r"|lib(?:rary)?[ _.]?size|summe|gesamt)(?=\n)",
    re.IGNORECASE,
)
_UNCOUNTED = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
SUMMARY_ROWS = frozenset(
    {*_UNCOUNTED, *(f"__{name}" for name in _UNCOUNTED)}
    | {"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"}  # STAR's
)


def sort_rows(cells: Cells, labels: list[str], stated: bool) -> tuple[list[int], list[int]]:
    """The rows that describe the samples, and those of genes. Remarks are neither."""
    special = [row for row, label in enumerate(labels) if label.upper() in _TREEVIEW_ROWS]
    weights = [row for row in special[:3] if row < 200 and labels[row].upper() == "EWEIGHT"]
    leading = 0 if stated else _count_sample_rows(labels, cells.values[:, 1:])
    if weights and "GWEIGHT" in map(str.upper, cells.names):
        # TreeView takes every row down to EWEIGHT for annotation; Cluster lets it stand among the genes.
        column = [name.upper() for name in cells.names].index("GWEIGHT")
        if not np.isfinite(cells.values[: weights[0], column]).any():
            leading = max(leading, weights[0])
    about_samples = sorted({*range(leading), *special})
    left_out = set(about_samples) if stated else {*about_samples, *_remarks(cells, labels)}
    rows = range(len(labels))
    return about_samples, [row for row in rows if row not in left_out] if left_out else list(rows)


def _remarks(cells: Cells, labels: list[str]) -> list[int]:
    """Comments, repeats of the header, and notes under the table."""
    body, first = cells.body, cells.names[0]
    remarks = []
    for row in [row for row, label in enumerate(labels) if label == first or label[:1] == "#"]:
        texts = body.cells(row)
        comment = texts[0][:1] == "#" and not np.isfinite(cells.values[row, 1:]).any()
        if comment or texts[0].startswith("# ") or texts in (cells.names, cells.names[1:]):
            remarks.append(row)
    for row in range(len(labels) - 1, 0, -1):
        apart = body.line_numbers[row] > body.line_numbers[row - 1] + 1 or cells.widths[row] == 1
        worded = is_remark(labels[row]) or labels[row].endswith(":") or (apart and " " in labels[row])
        if not worded or np.count_nonzero(np.isfinite(cells.values[row])) > (len(cells.names) > 3):
            break
        remarks.append(row)
    return remarks


def _count_sample_rows(labels: Sequence[str], values: np.ndarray) -> int:
    """How many rows straight under the header describe the samples. `values` lacks the first column."""
    head = values[: 2 * _MOST_LEADING_ROWS]
    numbers, texts = np.isfinite(head), head == TEXT
    numeric = numbers.any(axis=0)
    upper = [label.upper() for label in labels[:_MOST_LEADING_ROWS]]
    for row, label in enumerate(upper):
        worded = texts[row, numeric].sum() >= max(2, numeric.sum() / 2) and not numbers[row].any()
        # A row that is numbered like the last is a gene, whatever its cells hold.
        worded = worded and _DIGITS.sub("9", label) != _DIGITS.sub("9", labels[-1].upper())
        named = label in _TREEVIEW_ROWS or describes_samples(label)
        empty = not label and not numbers[row].any()
        if not (worded or named or empty):
            return row
    return len(upper)


def describes_samples(name: str) -> bool:
    return bool(_SAMPLE_ROW.fullmatch(plain_name(name)))


def not_genes(ids: Sequence[str], values: np.ndarray) -> dict[int, str]:
    """The rows that hold totals or uncounted reads, or have no identifier, each with the reason."""
    reasons = {}
    suspects = {"", *SUMMARY_ROWS, *_TOTAL.findall("\n".join(["", *ids, ""]))}
    for row in [row for row, name in enumerate(ids) if name in suspects]:
        if ids[row] in SUMMARY_ROWS:
            reasons[row] = "a count of reads that belong to no gene"
        else:
            reasons[row] = "a total or average of the other rows" if ids[row] else "no identifier"
    last = len(ids) - 1
    if last > 4 and values.shape[1] > 2 and is_sum(values[last], values[:last]):
        reasons[last] = "the total of the other rows"
    return reasons


def could_lose_rows(id_name: str, ids: list[str], values: np.ndarray) -> bool:
    """Whether the rules above might take a gene for something else, were this matrix written plainly."""
    return bool(ids) and bool(
        np.isnan(values[0]).all()
        or (np.isfinite(values[-1]).sum() < 2 and (is_remark(ids[-1]) or ids[-1].endswith(":")))
        or any(name[:1] == "#" or name == id_name for name in ids)
        or _count_sample_rows(ids, values)
        or not_genes(ids, values)
    )
