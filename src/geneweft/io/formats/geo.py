"""GEO's series matrix and DataSet (GDS) SOFT files, with what they say about each sample."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, counted, some_of, warn
from ..tables.grid import Grid
from ..tables.matrix import Choices, parse_cells, sample_annotation

PLATFORM_ADVICE = " `platform` maps them to genes."
_ROW_COUNTS = (
    "dataset_feature_count",
    "dataset_maximum_probes",
    "sample_data_row_count",
    "platform_data_row_count",
)
_SAMPLE_FIELDS = {"title": "title", "source_name_ch1": "source", "source_name_ch2": "source ch2"}


def is_geo(grid: Grid) -> bool:
    return (
        grid.lines[0]
        .lower()
        .startswith(("!series_", "!sample_", "^database", "^dataset", "^series", "^sample"))
    )


def read_geo(grid: Grid, choices: Choices) -> Expression:
    if grid.lines[0].startswith("!"):
        return _read_series_matrix(grid, choices)
    if any(line.upper().startswith("^DATASET") for line in grid.lines[:50]):
        return _read_dataset(grid, choices)
    if sum(line[0] == "^" for line in grid.lines) == 1 and grid.lines[0].upper().startswith("^SAMPLE"):
        return _read_sample(grid, choices)
    raise GeneweftError(
        f"{grid.name} is a GEO family file. Give the series matrix instead, which `geneweft fetch` downloads."
    )


def marked_table(grid: Grid, kind: str) -> tuple[Grid, Grid]:
    """The lines above `!<kind>_table_begin`, and the table, header first, that follows it."""
    marks = {
        line.lower().rstrip(grid.delimiter + " "): row
        for row, line in enumerate(grid.lines)
        if line[0] == "!"
    }
    begin, end = marks.get(f"!{kind}_table_begin"), marks.get(f"!{kind}_table_end")
    if begin is None and end is None and (found := _unmarked_table(grid)):
        return found
    if begin is None or end is None or end < begin:
        lacking = "begin" if begin is None else "end"
        raise GeneweftError(
            f"{grid.name} has no line !{kind}_table_{lacking}, so it is cut short. Download it again."
        )
    return grid[:begin], grid[begin + 1 : end]


def _unmarked_table(grid: Grid) -> tuple[Grid, Grid] | None:
    """GEO's first files have no marks around the table. The number of rows tells whether they are whole."""
    start = next((row for row, line in enumerate(grid.lines) if line[0] not in "!^#"), None)
    if start is None or grid.cells(start)[0] not in ("ID_REF", "ID"):
        return None
    stated = [value for key in _ROW_COUNTS for value in stated_values(grid, key) if value.isdecimal()]
    if stated and int(stated[0]) > (n_rows := len(grid) - start - 1):
        raise GeneweftError(
            f"{grid.name} has {n_rows:,} of its {int(stated[0]):,} rows. It is cut short; download it again."
        )
    return grid[:start], grid[start:]


def stated_values(grid: Grid, key: str) -> list[str]:
    """What the lines `!key<tab>value` or `!key = value` at the top of a file say."""
    top = takewhile(lambda row: grid.lines[row][0] in "!^#", range(len(grid)))
    rows = [grid.cells(row) for row in top if grid.lines[row].lower().startswith(f"!{key}")]
    values = [cell for cells in rows for cell in (cells[1:] or [cells[0].partition("=")[2].strip()])]
    return list(dict.fromkeys(filter(None, values)))


def _read_series_matrix(grid: Grid, choices: Choices) -> Expression:
    above, table = marked_table(grid, "series_matrix")
    if len(table) < 2:
        raise GeneweftError(empty_table_advice(above, grid.name))
    cells = parse_cells(table.cells(0), table[1:], choices)
    cells.require_full_rows()
    samples = cells.chosen_samples(choices, list(range(1, len(cells.names))))
    info = _characteristics(above, cells.names)
    info = sample_annotation((name, [texts[at] for at in samples]) for name, texts in info.items())
    data = replace(cells.expression(0, samples), sample_info=info)
    return _naming_platform(data, stated_values(above, "sample_platform_id"))


def empty_table_advice(above: Grid, name: str) -> str:
    n_samples = len(stated_values(above, "sample_geo_accession"))
    files = [url.rpartition("/")[2] for url in stated_values(above, "series_supplementary_file")]
    files = [name for name in files if "." in name]
    where = f"its supplementary files ({some_of(files)})" if files else "the files of each sample"
    return (
        f"{name} describes {counted(n_samples, 'sample')}, but its table is empty, as is usual for "
        f"sequencing. GEO has this series' values in {where}; `geneweft fetch --supplementary` gets those. "
        "For most human series, `geneweft fetch` also finds the counts that NCBI has made."
    )


def series_samples(grid: Grid) -> pd.DataFrame:
    """What a series matrix says about its samples, as text, whether or not it has any values."""
    above, table = marked_table(grid, "series_matrix")
    names = table.cells(0) if len(table) else ["", *stated_values(above, "sample_geo_accession")]
    return pd.DataFrame({"sample": names, **_characteristics(above, names)}, dtype=object).iloc[1:]


def _characteristics(above: Grid, names: list[str]) -> dict[str, list[str]]:
    """Each field's cell under each of `names`. One line may mix keys, so each cell is taken by itself."""
    rows = [above.cells(row) for row, line in enumerate(above.lines) if line[:8].lower() == "!sample_"]
    accessions = next((cells for cells in rows if cells[0].lower() == "!sample_geo_accession"), names)
    position = {name: at for at, name in enumerate(names)}
    fields: dict[str, list[str]] = defaultdict(lambda: [""] * len(names))
    for cells in rows:
        kind = cells[0][8:].lower()
        for accession, cell in zip(accessions[1:], cells[1:], strict=False):
            if kind.startswith("characteristics"):
                key, colon, value = cell.partition(":")
                key, value = (key.strip(), value.strip()) if colon and key else ("characteristics", cell)
                key += " ch2" if kind.endswith("ch2") else ""
            else:
                key, value = _SAMPLE_FIELDS.get(kind, ""), cell
            if key and value and (at := position.get(accession)):
                fields[key][at] = f"{fields[key][at]}; {value}" if fields[key][at] else value
    return fields


def _read_dataset(grid: Grid, choices: Choices) -> Expression:
    above, table = marked_table(grid, "dataset")
    if len(table) < 2:
        raise GeneweftError(f"The table of {grid.name} is empty.")
    cells = parse_cells(table.cells(0), table[1:], choices)
    cells.require_full_rows()
    samples = [at for at, name in enumerate(cells.names) if re.fullmatch(r"GSM\d+", name)]
    data = cells.expression(cells.chosen_id(choices, 0), cells.chosen_samples(choices, samples))
    fields = _subsets(above)
    info = sample_annotation(
        (name, [by.get(sample, "") for sample in data.samples]) for name, by in fields.items()
    )
    return _naming_platform(replace(data, sample_info=info), stated_values(above, "dataset_platform ")[:1])


def _read_sample(grid: Grid, choices: Choices) -> Expression:
    above, table = marked_table(grid, "sample")
    if len(table) < 2 or "VALUE" not in (names := table.cells(0)):
        raise GeneweftError(f"{grid.name} describes one sample, but has no values.")
    cells = parse_cells(names, table[1:], choices)
    cells.require_full_rows()
    accession, column = above.cells(0)[0].partition("=")[2].strip() or "VALUE", names.index("VALUE")
    data = replace(
        cells, names=[names[0], *(accession * (at == column) for at in range(1, len(names)))]
    ).expression(0, [column])
    series = some_of(stated_values(above, "sample_series_id")[:1]) or "GSE…"
    warn(f"{grid.name} is one sample. `geneweft fetch {series}` gets its series.")
    return _naming_platform(data, stated_values(above, "sample_platform_id"))


def _subsets(above: Grid) -> dict[str, dict[str, str]]:
    """The title of each sample, and its level of each factor."""
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    subsets: list[dict[str, str]] = [{}]
    for row in range(len(above)):
        key, _, value = (part.strip() for part in above.delimiter.join(above.cells(row)).partition("="))
        if key.startswith("^"):
            subsets.append({})
        elif key.startswith("#GSM"):
            fields["title"][key[1:]] = value.partition(": ")[2].partition("; src")[0]
        subsets[-1][key.lower()] = value
    for subset in subsets:
        for sample in re.findall(r"GSM\d+", subset.get("!subset_sample_id", "")):
            fields[subset.get("!subset_type", "subset")][sample] = subset.get("!subset_description", "")
    return fields


def _naming_platform(data: Expression, platforms: list[str]) -> Expression:
    if len(platforms) != 1:
        return data
    return replace(data, notes=(f"The rows are probes of {platforms[0]}.{PLATFORM_ADVICE}",))
