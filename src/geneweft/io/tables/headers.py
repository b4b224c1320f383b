"""Find the line that names the columns, under any titles and comments."""

import re
from statistics import median_high, median_low

from ...runtime.errors import GeneweftError, warn
from .grid import Grid
from .numbers import Notation, is_missing, is_number

# These follow a column's name to settle what it is. With the first, nothing about a table is guessed.
ID_MARK, ANNOTATION_MARK = " (id)", " (annotation)"
# Under the names of its columns, Orange has a line of these types, and then one of roles.
ORANGE_TYPES = frozenset({"continuous", "discrete", "string", "time", "c", "d", "s"})

_MOST_LINES_ABOVE = 2000
_SEEN_COLUMNS = 60
_PUNCTUATION = re.compile(r"[\W_]+")
_ID_NAME = re.compile(
    r"(?:ensembl|entrez|hgnc|mgi|ncbi|target|tracking|unique|clone|spot)?"
    r"(?:gene|probe|probeset|feature|transcript|protein|locus|sample|array|row|orf|yorf|item|cell)?s?"
    r"(?:id|identifier|name|symbol|accession|tag)?s?"
    r"|hugosymbol|ensgene|idref|uniqid|uid|gid|index|unnamed0"
)


def plain_name(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return _PUNCTUATION.sub("", name.lower())


def unmarked(name: str) -> str:
    return name.removesuffix(ID_MARK).removesuffix(ANNOTATION_MARK)


def names_ids(name: str) -> bool:
    """Whether a header cell is empty, or a usual name for a column of identifiers."""
    return name.endswith(ID_MARK) or bool(_ID_NAME.fullmatch(plain_name(name)))


def split_sheet(grid: Grid) -> tuple[list[str], Grid]:
    """The column names and the rows of a table that may be all text."""
    width = _usual_width(grid)
    rows = [grid.cells(row) for row in range(min(len(grid), 200))]
    # cBioPortal describes each column in four comments above its name.
    for row, cells in enumerate(rows[1:10], 1):
        if {"PATIENT_ID", "SAMPLE_ID"} & set(cells) and any(cell[:1] == "#" for cell in rows[row - 1]):
            return _split(grid, row)
    wide = [row for row, cells in enumerate(rows) if _could_be_header(cells, width)] or [0]
    spoken = [row for row in wide if not rows[row][0].startswith("#")] or wide
    # Names of groups may stand above those of the columns, and end before the last.
    if (
        len(spoken) > 1
        and len(rows[spoken[0]]) < width <= len(rows[spoken[1]])
        and _heads_numbers(rows, spoken[1])
    ):
        spoken = spoken[1:]
    first = spoken[0]
    # With few columns, a title such as "Samples, March 2020" is as wide as the header.
    is_title = " " in "".join(rows[first]) or rows[first][0].endswith(":") or "" in rows[first][1:]
    starts = [cells[0] for cells in rows]
    for row in [row for row in wide if row <= first + 3 and not starts[row].endswith(":")]:
        telling = rows[row] if is_title or row <= first else rows[row][: starts.count(starts[row]) == 1]
        if any(map(names_ids, filter(None, telling))) and (len(rows[row]) >= width or not is_title):
            return _split(grid, row)
    is_narrow_title = is_title and len(rows[first]) < width < 4 and len(spoken) > 1
    return _split(grid, spoken[1] if is_narrow_title else first)


def _heads_numbers(rows: list[list[str]], row: int) -> bool:
    """Whether a line is all words, and has one above a column that is all numbers."""
    columns = zip(*rows[row + 1 :], strict=False)
    numeric = (len(cells) > 2 and all(map(is_number, cells)) for cells in columns)
    return not any(is_number(cell) or is_missing(cell) for cell in rows[row]) and any(numeric)


def split_matrix(grid: Grid) -> tuple[list[str] | None, Grid]:
    """The column names, or None if the first line is data, and the rows of a table of numbers."""
    width = _usual_width(grid)
    usual = median_high(_count_numbers(grid.cells(row)) for row in _later_rows(grid))
    above: dict[int, list[str]] = {}
    for row in range(min(len(grid), _MOST_LINES_ABOVE)):
        cells = grid.cells(row)
        if _is_plainly_header(cells, width):
            return _split(grid, row)
        wide, n_numbers = _could_be_header(cells, width), _count_numbers(cells)
        if (
            usual
            and 2 * n_numbers >= usual
            and (wide or above)
            and not _is_preamble(grid[row : row + 2], width)
        ):
            break
        if wide:
            above[row] = cells
    else:
        return split_sheet(grid)

    def merit(row: int) -> tuple[bool, int, bool, int]:
        first, *rest = above[row]
        known = names_ids(first)
        return known or not first.startswith("#"), len(set(rest) - {""}), known, row

    if not above:
        return _split(grid, row) if _are_names(cells, grid[row + 1 :]) else (None, grid[row:])
    best = max(above, key=merit)
    numbered = cells[0] and names_ids(cells[0]) and len(cells[0]) > 1 and not names_ids(above[best][0])
    return _split(grid, row if numbered and _are_titles(above[best], width) else best)


def _is_plainly_header(cells: list[str], width: int) -> bool:
    named = bool(plain_name(cells[0])) and names_ids(cells[0]) and not cells[0].endswith(":")
    whole = len(set(cells)) == len(cells) >= max(width, 2)
    return cells[0].endswith(ID_MARK) or "GWEIGHT" in cells or (named and whole and cells[0][0] != "#")


def _are_titles(cells: list[str], width: int) -> bool:
    return len(cells) != width or " " in cells[0] or cells[0].startswith("#")


def _is_preamble(two_rows: Grid, width: int) -> bool:
    """Whether a line that has numbers is a title or a setting, such as "Heat shock, yeast, 2020"."""
    cells, following = two_rows.cells(0), two_rows.cells(len(two_rows) - 1)
    if cells[0].endswith(":") or (cells[0].startswith("# ") and len(cells) != width):
        return True
    return " " in cells[0] and _is_plainly_header(following, width) and not _count_numbers(following)


def _later_rows(grid: Grid) -> list[int]:
    """Rows from the second half, which titles do not reach."""
    half = len(grid) // 2
    return [half + row for row in grid[half:].spread(15)]


def _usual_width(grid: Grid) -> int:
    return median_low(len(grid.cells(row)) for row in _later_rows(grid))


def _count_numbers(cells: list[str]) -> int:
    return sum(map(is_number, cells[1 :: max(1, len(cells) // _SEEN_COLUMNS)]))


def _could_be_header(cells: list[str], width: int) -> bool:
    filled = 1 + sum(not is_missing(cell) for cell in cells[1:])
    return len(cells) >= width - 1 and 2 * filled >= width and (width < 3 or filled > 1)


def _are_names(cells: list[str], below: Grid) -> bool:
    """Whether a first line of numbers names samples (times, doses, patients) or is a gene like the rest."""
    if names_ids(cells[0]) or not len(below):
        return True
    rows = [below.cells(row) for row in below.spread(max(5, 5000 // len(cells)))]
    columns = [column for column in range(1, len(cells)) if not is_missing(cells[column])]
    numeric = [column for column in columns if is_number(cells[column])]
    if any(is_number(row[column]) for column in set(columns) - set(numeric) for row in rows if row[column:]):
        return True
    if all(len(row) == len(cells) + 1 for row in rows):
        return True
    names = [cells[column] for column in numeric]
    if len(set(names)) < len(names):
        return False
    values = [Notation().parse(name.replace(",", ".")) for name in names]
    rising = values == sorted(values)
    if any(re.match(r"0\d", name) for name in names) or (rising and len(names) > 7):
        return True
    unlike = name_shape(cells[0]) not in {name_shape(row[0]) for row in rows}
    whole = all(name.isdigit() for name in names)
    whole_below = all(row[column].isdigit() for row in rows for column in numeric if row[column:])
    return (unlike and (rising or whole)) or (rising and whole and not whole_below and len(names) > 2)


def name_shape(name: str) -> str:
    """What names of one series share: "A_9" for WT_1 and KO_12."""
    return re.sub(r"\d+", "9", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", name)))


def _split(grid: Grid, header: int) -> tuple[list[str], Grid]:
    """The names, put in step with the rows below them."""
    names, body = grid.cells(header), grid[header + 1 :]
    rows = body.spread(50)
    filled = [len(body.cells(row)) for row in rows]
    written = [body.lines[row].count(body.delimiter) + 1 for row in rows]
    header_written = grid.lines[header].count(grid.delimiter) + 1
    one_more = filled and max(filled) == len(names) + 1 and median_low(written) > header_written
    if one_more and names[0] and names_ids(names[0]) and len(names[0]) > 1 and not _has_two_texts(body):
        raise GeneweftError(
            f"{grid.place(header)} names {len(names):,} columns, but the lines below have one more. "
            "Add the name that is lacking."
        )
    if one_more and names[0]:
        return ["", *names], body  # R writes no name above the row names
    if filled and not names[0] and max(written) == len(names) - 1:
        return names[1:], body
    if filled and not names[0] and max(filled) == len(names) - 1 and _has_stray_start(names, body):
        warn(
            f"{grid.place(header)} begins with an empty cell and ends one column beyond the values, "
            "so each name is taken to belong to the column before it."
        )
        return names[1:], body
    return names, body


def _has_stray_start(names: list[str], body: Grid) -> bool:
    """Whether the header is one cell too far right, rather than the last sample having no values."""
    if len(names) < 5 or not is_number([*body.cells(0), ""][1]) or any(body.columns([len(names) - 1])[0]):
        return False
    first, second, before_last, last = map(name_shape, [*names[1:3], *names[-2:]])
    return before_last == last != first and (names_ids(names[1]) or second != last)


def _has_two_texts(body: Grid) -> bool:
    """Whether the second column could hold identifiers too, as when R has put row names before them."""
    second = body.take(body.spread(50)).columns([0, 1])
    return not all(map(is_number, second[1])) or all(map(str.isdigit, second[0]))
