"""The Broad Institute's formats: GCT 1.2 and 1.3, RES and CLS."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ...runtime.files import PathLike
from ..tables.column_values import counts_rows
from ..tables.grid import Grid
from ..tables.matrix import Choices, parse_cells, sample_annotation
from ..tables.numbers import Notation, find_notation
from ..tables.text import read_text


def is_gct(grid: Grid) -> bool:
    return grid.cells(0) in (["#1.2"], ["#1.3"], ["#1,2"], ["#1,3"])


def read_gct(grid: Grid, choices: Choices) -> Expression:
    is_long = grid.cells(0)[0].endswith("3")
    sizes = _whole_numbers(" ".join(grid.cells(1))) if len(grid) > 2 else []
    if len(sizes) != (4 if is_long else 2):
        wanted = "rows, samples, row annotations and column annotations" if is_long else "rows and samples"
        raise GeneweftError(
            f"{grid.name} begins as a GCT file, but line 2 does not give the numbers of {wanted}."
        )
    n_rows, n_samples, n_gene_fields, n_sample_fields = sizes if is_long else (*sizes, 1, 0)
    names, body = grid.cells(2), grid[3 + n_sample_fields :]
    _require_stated(grid, 1, "sample", n_samples, len(names) - 1 - n_gene_fields)
    _require_stated(grid, 1, "row", n_rows, len(body))
    cells = parse_cells(names, body, choices)
    cells.require_full_rows()
    samples = cells.chosen_samples(choices, range(1 + n_gene_fields, len(names)))
    about_samples = replace(cells, body=grid[3 : 3 + n_sample_fields]).rows_about(samples)
    # GTEx's files of one tissue begin with the numbers of the rows.
    is_numbered = (
        is_long and names[:2] == ["id", "Name"] and n_gene_fields > 0 and counts_rows(cells.values[:, 0])
    )
    cells = replace(cells, names=["", *names[1:]]) if is_numbered and not choices.id_column else cells
    data = cells.expression(cells.chosen_id(choices, int(is_numbered)), samples)
    info = data.gene_info.mask(data.gene_info.isin(["na", "-666"]), "")
    if not is_long:
        info = info.loc[:, (info != "").any()]
    return replace(data, gene_info=info, sample_info=sample_annotation(about_samples))


def is_res(grid: Grid) -> bool:
    return [cell.lower() for cell in grid.cells(0)[:2]] == ["description", "accession"] and any(
        _is_row_count(grid, row) for row in (1, 2)
    )


def _is_row_count(grid: Grid, row: int) -> bool:
    return row < len(grid) and len(cells := grid.cells(row)) == 1 and len(_whole_numbers(cells[0])) == 1


def read_res(grid: Grid, choices: Choices) -> Expression:
    count_row = 1 if _is_row_count(grid, 1) else 2  # the line of descriptions may be blank
    names, body = grid.cells(0), grid[count_row + 1 :]
    _require_stated(grid, count_row, "row", int(grid.cells(count_row)[0]), len(body))
    # Each value is followed by its call, in a column without a name.
    samples = list(range(2, len(names), 2))
    names = [name if at < 2 or at % 2 == 0 else "" for at, name in enumerate(names)] + [""] * (len(names) % 2)
    cells = parse_cells(names, body, choices)
    cells.require_full_rows()
    return cells.expression(cells.chosen_id(choices, 1), cells.chosen_samples(choices, samples))


def _whole_numbers(line: str) -> list[int]:
    words = line.split()
    return [int(word) for word in words] if all(re.fullmatch(r"[0-9]{1,18}", word) for word in words) else []


def _require_stated(grid: Grid, row: int, noun: str, stated: int, found: int) -> None:
    if stated != found:
        raise GeneweftError(
            f"{grid.place(row)} states {counted(stated, noun)}, but the file has {max(found, 0):,}. "
            "It may be cut short; if it was edited, correct that number."
        )


def is_cls(text: str) -> bool:
    return bool(
        re.match(r'\s*("?#[ \t]*numeric|\d+[ \t,;]+\d+[ \t,;]+1[\s,;]*\n[\s,;]*"?#)', text, re.IGNORECASE)
    )


def read_cls(path: PathLike) -> pd.Series | pd.DataFrame:
    """Read the class of each sample from a CLS file, as GSEA and GenePattern use.

    The format has no sample names, so this alone is matched by position: the index counts from 0.
    Labels that are the class names stand for themselves. The numbers 0, 1, ... count through the names on
    line 2, as in GenePattern. Other labels take those names in order of first appearance, as in GSEA.

    Returns
    -------
    A Series of class names or, for a `#numeric` file, of numbers. A numeric file with several profiles
    gives a DataFrame with a column for each.
    """
    text = read_text(path)
    lines = [line for line in (line.strip(" \t,;").replace('"', "") for line in text.split("\n")) if line]
    if lines and re.fullmatch(r"#\s*numeric", lines[0], re.IGNORECASE):
        return _profiles(lines[1:], path)
    sizes = _whole_numbers(re.sub("[,;]", " ", lines[0])) if len(lines) > 2 else []
    if len(sizes) not in (2, 3) or not lines[1].startswith("#"):
        raise GeneweftError(
            f"{path} is not a CLS file, which has three lines: the numbers of samples and classes and a 1; "
            "a # and the class names; and a label for each sample."
        )
    names = _words(lines[1].lstrip("# \t,;"), sizes[1])
    labels = _words(" ".join(lines[2:]), sizes[0])
    seen = list(dict.fromkeys(labels))
    if len(labels) != sizes[0] or len(set(names)) != sizes[1] or not len(seen) <= len(names) == sizes[1]:
        raise GeneweftError(
            f"{path} states {counted(sizes[0], 'sample')} in {counted(sizes[1], 'class', 'classes')}, but "
            f"has {counted(len(labels), 'label')} of {len(seen):,} kinds and the class names "
            f"{some_of(names)}."
        )
    meaning = _class_names(seen, names, path)
    return pd.Series([meaning[label] for label in labels], name="class", dtype=object)


def _words(line: str, n_stated: int) -> list[str]:
    """GSEA parts them at spaces alone, so that ER+,PR+ is one; a spreadsheet may have put commas."""
    words = [word.strip(",;") for word in line.split()]
    return words if len(words) == n_stated else re.split(r"[\s,;]+", line)


def _class_names(seen: list[str], names: list[str], path: PathLike) -> dict[str, str]:
    for by_label in ({name: name for name in names}, {name.lower(): name for name in names}):
        keys = seen if by_label.keys() == set(names) else [label.lower() for label in seen]
        if len(by_label) == len(names) and set(keys) <= by_label.keys():
            return {label: by_label[key] for label, key in zip(seen, keys, strict=True)}
    by_appearance = dict(zip(seen, names, strict=False))
    for first in (0, 1):
        by_number = {str(number): name for number, name in enumerate(names, first)}
        if set(seen) <= by_number.keys():
            if any(by_number[label] != name for label, name in by_appearance.items()):
                warn(
                    f"In {path}, label {seen[0]} is taken to mean {by_number[seen[0]]}, as GenePattern "
                    "would; GSEA gives out the names in order of first appearance. Use the names as labels "
                    "to be sure."
                )
            return by_number
    return by_appearance


def _profiles(lines: list[str], path: PathLike) -> pd.Series | pd.DataFrame:
    profiles: dict[str, list[str]] = {}
    for line in lines:
        if line.startswith("#"):
            words = profiles.setdefault(line.lstrip("# \t").strip(), [])
        elif profiles:
            words += re.split(r"[\s;]+", line) if re.search(r"[\s;]", line) else line.split(",")
    notation = find_notation(word for words in profiles.values() for word in words) or Notation()
    numbers = {name: [notation.parse(word) for word in words] for name, words in profiles.items()}
    lengths = {len(profile) for profile in numbers.values()}
    if len(lengths) != 1 or lengths == {0} or np.isinf(list(numbers.values())).any():
        raise GeneweftError(f"After #numeric, {path} needs a #name line and then a number for each sample.")
    frame = pd.DataFrame(numbers)
    return frame.iloc[:, 0] if len(numbers) == 1 else frame
