"""The one place that decides which columns of a table hold the identifiers, annotation and samples.

Names are weighed by `column_names`, and values by `column_values`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...model.gene_names import are_serial_numbers
from ...runtime.errors import GeneweftError, counted, some_of
from .column_names import (
    blocks_by_unit,
    may_name_a_sample,
    named_as_annotation,
    named_as_derived,
    named_as_summaries,
    names_places,
    units_of,
)
from .column_values import (
    counts_rows,
    follows,
    further_samples,
    is_whole,
    seen_rows,
    unlike_samples,
)
from .derived_columns import MOST_COLUMNS_WITH_MEANS, repeated_blocks, statistics_of_tests, sums_and_means
from .headers import ANNOTATION_MARK, ID_MARK, names_ids, plain_name
from .matrix import Cells, Choices
from .numbers import TEXT
from .orientation import unlike_genes

# Numbers that are lost as such: 0,5 among points, <0.1, 12.5%, 1,234, (0.5) and 0.5- for negative ones.
_NEARLY_NUMBER = re.compile(
    r"[<>≤≥~(]? ?[-+−]?(?:\d*[.,]\d+(?:[eE][-+]?\d+)? ?[%*)-]?|\d+ ?[%*)-])|[<>≤≥] ?\d+"
)
_CHROMOSOME = re.compile(r"chr(?:\d{1,2}[LR]?|[XYM]|MT|[IVX]+)", re.IGNORECASE)
_SEEN_ROWS = 2000
_SEEN_COLUMNS = 30
_ROW_NUMBER = ("unnamed0", "index", "row", "no", "nr", "sno")


class ColumnRoles(NamedTuple):
    id_column: int | None
    samples: list[int]
    odd: dict[int, str] = {}  # noqa: RUF012  (why columns of numbers are annotation; never changed)
    repeats: tuple[int, ...] = ()  # the samples once more, in other units


def holds_text(values: np.ndarray, cells: Sequence[str]) -> bool:
    """Whether a column is text, rather than a sample with some bad cells."""
    rows = np.flatnonzero(values == TEXT)
    n_numbers = np.count_nonzero(np.isfinite(values))
    texts = {cells[row] for row in rows[:: max(1, len(rows) // _SEEN_ROWS)]}
    if len(rows) <= n_numbers or 2 * sum(map(bool, map(_NEARLY_NUMBER.fullmatch, texts))) > len(texts):
        return False
    return n_numbers == 0 or len(texts) > 2


def sort_columns(cells: Cells, choices: Choices) -> ColumnRoles:
    names, values = cells.names, cells.values
    upper = [name.upper() for name in names]
    worded = np.flatnonzero((values == TEXT).any(axis=0)).tolist()
    cells.fetch([at for at in worded if 2 * np.isfinite(values[:, at]).sum() < len(values)])
    texts = {
        at: cells.column(at) for at in worded if cells.has(at) and holds_text(values[:, at], cells.column(at))
    }
    # TreeView's rule, where samples follow GWEIGHT.
    border = upper.index("GWEIGHT") if "GWEIGHT" in upper else -1
    if all(at in texts or upper[at] == "GORDER" for at in range(border + 1, len(names))):
        border = -1
    stated = names[0].endswith(ID_MARK) or border > 0

    if choices.id_column is not None:
        id_column: int | None = cells.chosen_id(choices, 0)
    elif upper[0] == "GID" and len(names) > 2 and (border > 1 or cells.column(0)[0].startswith("GENE")):
        id_column = 1
    else:
        id_column = 0 if stated or choices.is_own else _id_column(cells, texts, bool(choices.transposed))
    allowed = cells.chosen_samples(choices, [at for at in range(len(names)) if at != id_column])
    if choices.sample_columns:
        return ColumnRoles(id_column, allowed)

    never = {*range(border + 1), *_sparing_samples(texts, values)}
    samples = [
        at
        for at in allowed
        if at not in never
        and not names[at].endswith(ANNOTATION_MARK)
        and upper[at] not in ("GWEIGHT", "GORDER")
        if names[at] or not np.isnan(values[:, at]).all()
    ]
    if id_column and 0 in samples and (not names[0] or counts_rows(values[:, 0]) or _numbers_rows(cells)):
        samples.remove(0)  # the row numbers that R and pandas write
    odd: dict[int, str] = {}
    blocks: list[list[int]] = []
    if choices.transposed and not stated:  # genes may differ from each other in any way
        odd = dict.fromkeys(unlike_genes(names, values, samples) if samples else (), "no gene")
    elif choices.is_own and not stated:
        odd = dict.fromkeys(
            set(samples) & set(np.flatnonzero(named_as_annotation(names)).tolist()), "by name"
        )
    elif not stated:
        odd, blocks = not_samples(names, values, samples, last_text=max(texts, default=-1))
    samples = [at for at in samples if at not in odd]
    kept = _block_of_counts(cells, blocks) if blocks else samples
    odd = {at: reason for at, reason in sorted(odd.items()) if np.isfinite(values[:, at]).any()}
    if not any(np.isfinite(values[:, at]).any() or at in worded for at in kept):
        raise GeneweftError(_no_samples(cells, odd))
    return ColumnRoles(id_column, kept, odd, tuple(sorted(set(samples) - set(kept))))


def not_samples(
    names: Sequence[str], values: np.ndarray, columns: list[int], *, last_text: int = -1
) -> tuple[dict[int, str], list[list[int]]]:
    """Why any of `columns` are no samples; and the others in blocks, if they repeat in several units."""
    odd: dict[int, str] = {}

    def left() -> list[int]:
        return [at for at in columns if at not in odd]

    def blocks() -> list[list[int]]:
        return blocks_by_unit(names, left()) or repeated_blocks(values, left())

    named = named_as_annotation(names)
    plain = [at for at in columns if not named[at]][:_SEEN_COLUMNS]
    odd |= {
        at: "by name"
        for at in columns
        if named[at] and not (may_name_a_sample(names[at]) and _is_like_samples(values, at, plain))
    }
    derived = named_as_derived([names[at] for at in left()])
    odd |= {at: "by name" for at, is_derived in zip(left(), derived, strict=True) if is_derived}
    # SD may be sleep deprivation, and average_1 an average responder.
    if len(columns) <= MOST_COLUMNS_WITH_MEANS:
        for at in further_samples(values, *named_as_summaries(names, list(odd)), left()):
            del odd[at]
    odd |= statistics_of_tests(names, values, left())
    odd |= sums_and_means(names, values, left())
    found = blocks()
    if not found and (unlike := unlike_samples(names, values, left(), last_text=last_text)):
        odd |= unlike
        odd |= sums_and_means(names, values, left())
        found = blocks()
    in_blocks = {at for block in found for at in block}
    return odd | {at: "of no sample in any unit" for at in left() if found and at not in in_blocks}, found


def _is_like_samples(values: np.ndarray, column: int, samples: list[int]) -> bool:
    """Whether a column ranks the genes as the samples do and, unlike their total, is often below one."""
    own, others = seen_rows(values)[:, column], seen_rows(values)[:, samples]
    return follows(own, others) and bool((own[:, None] < others).any(axis=1).mean() > 0.1)


def _block_of_counts(cells: Cells, blocks: list[list[int]]) -> list[int]:
    """Of the same samples in several units, the raw counts, from which the others were made."""
    units = [units_of(cells.names[block[0]]) for block in blocks]
    whole = [at for at, block in enumerate(blocks) if is_whole(seen_rows(cells.values)[:, block])]
    counts = [at for at, unit in enumerate(units) if re.fullmatch(r"(read|num)?(count|read)s?", unit.lower())]
    counts = [at for at in counts if at in whole] or counts or [at for at in whole if not units[at]]
    if len(counts) == 1 and len(blocks[counts[0]]) == max(map(len, blocks)) > 1:
        return blocks[counts[0]]
    if all(units):
        best = next((unit for unit in units if re.search("lfq|quantity", unit.lower())), units[0])
        raise GeneweftError(
            f"{cells.body.name} has columns of {some_of(units)}, which cannot be compared. "
            f"Choose one kind, as with `sample_columns`='*{best}*'."
        )
    raise GeneweftError(
        f"{cells.body.name} has the same {counted(len(blocks[0]), 'sample')} in {len(blocks)} units, as in "
        f"{some_of(cells.names[block[0]] for block in blocks)}. Choose one kind with `sample_columns`."
    )


def _id_column(cells: Cells, texts: dict[int, list[str]], is_turned: bool) -> int | None:
    """The first column, unless it counts the rows, gives their place or is a sample."""
    names, values = cells.names, cells.values
    first = values[:, 0]

    def merit(at: int) -> tuple[int, bool, bool, bool, int]:
        return (
            len(set(texts[at])),
            " " not in texts[at][0],
            names_ids(names[at]),
            names[at].lower().endswith("id"),
            -at,
        )

    def next_ids() -> int | None:
        telling = [at for at in texts if at and 2 * len(set(texts[at])) > len(first)]
        return next(
            (at for at in telling if names_ids(names[at]) and " " not in texts[at][0]),
            min(telling, default=None),
        )

    is_place = names_places(names)[0] or all(map(_CHROMOSOME.fullmatch, texts.get(0, [""])[:50]))
    if list(map(plain_name, names[:2])) in (["start", "end"], ["start", "stop"]):
        is_place = is_whole(values[:, :2]) and bool((first <= values[:, 1]).all())
    is_gene = is_turned and np.isfinite(first).all() and not names_ids(names[0])
    if (is_place or is_gene) and (better := next_ids()):
        return better
    if np.isinf(first).any() or not np.isfinite(first).any():
        mostly_numbers = 2 * np.count_nonzero(np.isfinite(first)) > len(first)
        if not mostly_numbers or is_whole(first):
            # A few words that repeat, such as biotypes, name no rows.
            n_words = len(set(texts.get(0, ())))
            is_category = (4 if n_words < 5 else 20) * n_words < len(first) and not names_ids(names[0])
            if is_category and (better := next_ids()):
                return better
            if np.isinf(first).any() or (names[0] and not np.isnan(first).all()) or not texts:
                return 0
            return 0 if names[0] and names_ids(names[0]) else min(texts)
    if _numbers_rows(cells) and (better := next_ids()) and (counts_rows(first) or names_ids(names[better])):
        return better
    if (counts_rows(first) and first[0] <= 1) or names_ids(names[0]):
        return 0
    if named_as_annotation(names[:1])[0]:
        is_id = plain_name(names[0]).endswith(("id", "entrez", "gi")) or not texts
        return 0 if is_id else next_ids() or 0
    others = seen_rows(values)[:, [at for at in range(1, min(len(names), _SEEN_COLUMNS)) if at not in texts]]
    distinct = len(np.unique(first)) > 0.9 * len(first)
    if np.isfinite(first).all() and is_whole(first) and distinct and not follows(seen_rows(first), others):
        return 0
    return max(texts, key=merit, default=None)


def _numbers_rows(cells: Cells) -> bool:
    """Whether the first column has the numbers of the rows, perhaps from before they were filtered."""
    name, first = cells.names[0], cells.values[:, 0]
    is_said, is_unnamed = plain_name(name) in _ROW_NUMBER, plain_name(name) in ("", "x")
    if names_ids(name) and not (is_said or is_unnamed):
        return False
    if counts_rows(first):
        return is_said or bool(first[0] <= 1)
    is_serial = (is_said or is_unnamed) and np.isfinite(first).all() and is_whole(first)
    return bool(is_serial and are_serial_numbers(first) and len(np.unique(first)) == len(first))


def _sparing_samples(texts: dict[int, list[str]], values: np.ndarray) -> list[int]:
    """The columns of text, but for any between samples that has just one word: that sample has failed."""
    numeric = set(range(1, values.shape[1])) - texts.keys()

    def has_failed(at: int) -> bool:
        amid = {at - 1, at + 1} <= numeric and np.isfinite(values[:, [at - 1, at + 1]]).any(axis=0).all()
        return bool(amid and np.count_nonzero(values[:, at] == TEXT) == 1 < len(values))

    return [at for at in texts if not has_failed(at)]


def _no_samples(cells: Cells, odd: dict[int, str]) -> str:
    if odd:
        return (
            f"{cells.body.name} has no samples: its columns of numbers "
            f"({some_of(cells.names[at] for at in odd)}) look like annotation or statistics. If they are "
            f"samples, name them with `sample_columns`."
        )
    start = some_of([cell[:30] for cell in cells.body.cells(0)], 4)
    return (
        f"{cells.body.name} has no column of numbers (line {cells.body.line_numbers[0]} reads: {start}). "
        "Give a table with a gene in each row and a sample in each column."
    )
