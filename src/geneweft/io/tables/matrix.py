"""From the cells of a table, and the role of each column, to an Expression."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...model.frozen_arrays import handed_over
from ...model.missing import cell_texts
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.parallel import spans
from .cell_values import cell_values, choose_notation, either_way
from .column_names import named_as_annotation
from .grid import Grid
from .headers import ANNOTATION_MARK, unmarked
from .numbers import INFINITE, Decimal, Notation, find_notation, is_ambiguous, is_number
from .sheets import distinct, require_width

_SEEN_COLUMNS = 300
_MOST_STRAY_WORDS = 4
_GCT_FILLER = "-666"


@dataclass(frozen=True)
class Choices:
    """What the user has settled about a table: see `read`."""

    id_column: str | None = None
    sample_columns: tuple[str, ...] = ()
    annotation_columns: tuple[str, ...] = ()
    na_values: tuple[str, ...] = ()
    decimal: Decimal | None = None
    transposed: bool | None = None
    is_own: bool = False  # geneweft wrote it, and marked whatever names do not tell


@dataclass(frozen=True)
class Cells:
    """The rows under a header, both as text and as numbers."""

    names: list[str]
    body: Grid
    values: np.ndarray
    widths: np.ndarray
    notation: Notation
    _texts: dict[int, list[str]] = field(default_factory=dict)

    def take(self, rows: Sequence[int]) -> "Cells":
        """Some of the rows, in their order."""
        run = slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] == len(rows) - 1 else None
        chosen = run or np.array(rows, dtype=np.int64)
        return replace(
            self,
            body=self.body[run] if run else self.body.take(rows),
            values=self.values[chosen],
            widths=self.widths[chosen],
            _texts={at: texts[run] for at, texts in self._texts.items() if run},
        )

    def fetch(self, columns: Iterable[int]) -> None:
        """Cut out the text of several columns in one pass, for `column` to give."""
        lacking = [at for at in columns if at not in self._texts]
        self._texts.update(zip(lacking, self.body.columns(lacking), strict=True))

    def has(self, at: int) -> bool:
        return at in self._texts

    def column(self, at: int) -> list[str]:
        self.fetch([at])
        return self._texts[at]

    def chosen_id(self, choices: Choices, usual: int) -> int:
        return usual if choices.id_column is None else self._matching([choices.id_column], "id_column")[0]

    def chosen_samples(self, choices: Choices, possible: Sequence[int]) -> list[int]:
        """Those of the `possible` columns that the user's choices leave as samples."""
        wanted = set(self._matching(choices.sample_columns, "sample_columns") or possible)
        wanted -= set(self._matching(choices.annotation_columns, "annotation_columns"))
        return [at for at in possible if at in wanted]

    def _matching(self, patterns: Sequence[str], given_as: str) -> list[int]:
        """The columns with these names. A name that none has may be a pattern, as in GSM*."""
        names = list(map(unmarked, self.names))
        found = []
        for pattern in patterns:
            hits = [at for at, name in enumerate(names) if name == pattern]
            hits = hits or [at for at, name in enumerate(names) if fnmatchcase(name.lower(), pattern.lower())]
            if not hits:
                raise GeneweftError(
                    f"`{given_as}` names {pattern}, but the columns of {self.body.name} are "
                    f"{some_of(names, 12)}."
                )
            found += hits
        return found

    def rows_about(self, samples: list[int]) -> list[tuple[str, list[str]]]:
        """Each row's first cell, with its cells under the samples."""
        rows = [self.body.cells(row) + [""] * len(self.names) for row in range(len(self.body))]
        return [(cells[0], [cells[at] for at in samples]) for cells in rows]

    def require_full_rows(self) -> None:
        """Refuse rows that are too long, or too short unless the file's empty cells at line ends were cut."""
        names, body = self.names, self.body
        require_width(names, body, np.flatnonzero(self.widths > len(names)).tolist())
        short = np.flatnonzero(self.widths < len(names))
        if not len(short):
            return
        row = int(short[0])
        found = counted(int(self.widths[row]), "cell")
        message = f"{body.place(row)} has {found}, but the header has {len(names):,}"
        if len(short) == len(body) and self.widths.max() == self.widths.min():
            raise GeneweftError(f"{message}. Check that the header has one name for each column.")
        if row == len(body) - 1:
            raise GeneweftError(f"{message}. The file may be cut short; if not, write NA for missing values.")
        if len(short) == 1 and not np.isnan(np.delete(self.values, row, axis=0)).any():
            raise GeneweftError(f"{message}. Write NA for each missing value, so that none is out of place.")
        warn(f"{message}. In {counted(len(short), 'such row')}, the last values are taken to be missing.")

    def weights(self, columns: list[int]) -> np.ndarray:
        """The numbers in some columns, with 1 for empty cells."""
        self._require_numbers(columns)
        return np.nan_to_num(self.values[:, columns], nan=1)

    def expression(self, id_column: int | None, samples: list[int]) -> Expression:
        """The matrix of `samples`, with the other columns as annotation. This uses up `values`."""
        if not samples:
            raise GeneweftError(f"{self.body.name} has no samples.")
        self._require_numbers(samples)
        names = list(map(unmarked, self.names))
        if unnamed := [at for at in samples if not names[at]]:
            raise GeneweftError(
                f"Column {unnamed[0] + 1} of {self.body.name} holds values, but has no name. Name or delete "
                "it."
            )
        others = sorted(set(range(len(names))) - {id_column, *samples})
        weighing = [at for at in others if names[at].upper() == "GWEIGHT"][:1]
        others = [at for at in others if names[at] and at not in weighing]
        self.fetch(others if id_column is None else [id_column, *others])
        if id_column is None:
            genes = pd.Index([str(row + 1) for row in range(len(self.body))], dtype=object)
        else:
            genes = pd.Index(self.column(id_column), name=names[id_column] or None, dtype=object)
        info = dict(zip(distinct(names[at] for at in others), map(self.column, others), strict=True))
        for at in others:
            if names[at].upper() == "GORDER":
                info[names[at]] = self.weights([at])[:, 0]  # type: ignore[assignment]
        weights = self.weights(weighing)[:, 0] if weighing else None
        values = _keep_columns(self.values, samples)
        for number in map(self.notation._replace(na_values=()).parse, self.notation.na_values):
            values[values == number] = np.nan
        ids = pd.Index([names[at] for at in samples], dtype=object)
        return Expression(handed_over(values), genes, ids, pd.DataFrame(info), gene_weights=weights)

    def _require_numbers(self, columns: list[int]) -> None:
        odd = np.isinf(self.values)
        if not odd.any(axis=0)[columns].any():
            return
        rows, hits = np.nonzero(odd[:, columns])
        places = [(int(row), columns[hit]) for row, hit in zip(rows[:200], hits[:200], strict=True)]
        cells = list(dict.fromkeys(self.body.cells(row)[at][:60] for row, at in places))
        row, at = places[0]
        where, cell = self.body.place(row, self.names[at] or str(at + 1)), cells[0]
        if is_ambiguous(cell) and not self.notation.grouped:
            raise GeneweftError(f"{where}: {either_way(cell)}")
        if self.values[row, at] == INFINITE:
            fault = "is infinite, as from the log of zero"
        elif is_number(cell):
            fault = "is not written like the other numbers"
        else:
            fault = "is not a number"
        more = f", like {counted(len(rows) - 1, 'other cell')}" if len(rows) > 1 else ""
        if len(cells) > _MOST_STRAY_WORDS:
            advice = "Save these cells as plain numbers"
        else:
            settings = " ".join(f"`na_values`={_quoted(cell)}" for cell in cells)
            advice = f"Correct it, or read it as missing with {settings}"
        if np.count_nonzero(hits == hits[0]) > 1:
            advice += f". If the column is no sample, pass `annotation_columns`={_quoted(self.names[at])}"
        raise GeneweftError(f"{where}: {cell!r} {fault}{more}. {advice}.")


def _quoted(text: str) -> str:
    """Text to paste into a shell, or into Python."""
    return shlex.quote(text) if "'" in text else f"'{text}'"


def parse_cells(names: list[str], body: Grid, choices: Choices) -> Cells:
    if not len(body):
        raise GeneweftError(f"{body.name} has a header, but no rows of values.")
    named = named_as_annotation(names[:_SEEN_COLUMNS])
    columns = [at for at in range(1, len(named)) if not named[at] and not names[at].endswith(ANNOTATION_MARK)]
    notation = choose_notation(body, columns, choices.decimal, choices.na_values)
    return Cells(names, body, *cell_values(body, len(names), notation), notation)


def _keep_columns(values: np.ndarray, columns: list[int]) -> np.ndarray:
    """Move some columns to the front of the same memory, as a second copy might not fit."""
    n_rows, n_columns = len(values), len(columns)
    if 2 * n_columns < values.shape[1]:
        return values.take(columns, axis=1)
    chosen = slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] == n_columns - 1 else columns
    kept = values.reshape(-1)[: n_rows * n_columns].reshape(n_rows, n_columns)
    for rows in spans(n_rows, max(1, 2**15 // n_columns)):
        kept[rows] = values[rows, chosen]
    return kept


def sample_annotation(
    fields: Iterable[tuple[str, Sequence[str]]], notation: Notation | None = None
) -> pd.DataFrame:
    """Named columns of text as a table: numbers where all cells are numbers, and NaN where unknown."""
    fields = list(fields)
    notation = notation or find_notation(cell for _, cells in fields for cell in cells[:200]) or Notation()
    columns = {}
    for name, (_, cells) in zip(distinct(name for name, _ in fields), fields, strict=True):
        known = {cell: notation.parse(cell) for cell in set(cell_texts(cells)) - {"", _GCT_FILLER}}
        numbers = [number for number in known.values() if not np.isnan(number)]
        # 035 is a name, and so are 1.1 and 1.10 when both occur.
        named = any(cell[0] == "0" and cell[1:2].isdigit() for cell in known) or len(set(numbers)) < len(
            numbers
        )
        if numbers and np.isfinite(numbers).all() and not named:
            column = pd.Series([known.get(cell, np.nan) for cell in cells], dtype=np.float64)
            whole = (column % 1 == 0).all() and column.abs().max() < 2**53
            columns[name] = column.astype(np.int64) if whole else column
        else:
            columns[name] = pd.Series([cell if cell in known else np.nan for cell in cells], dtype=object)
    return pd.DataFrame(columns)
