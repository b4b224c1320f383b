"""Targets files: which RNA went on to each slide or chip."""

import os
import re
from pathlib import Path, PureWindowsPath

import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ..tables.headers import plain_name
from ..tables.sheets import read_sheet

_SUFFIXES = re.compile(r"(\.(gpr|spot|cel|txt|tsv|csv|xlsx?|gz))+$", re.IGNORECASE)
_FILE_HEADING = re.compile(r".*file.*|names?")
_DYES = {"Cy3": re.compile(r".*cy3.*|green"), "Cy5": re.compile(r".*cy5.*|red")}


def scan_name(path: Path | str) -> str:
    """A file's name without folders, of either kind, and without the suffixes of its format."""
    return _SUFFIXES.sub("", PureWindowsPath(path).name)


def read_targets(path: Path, scans: list[Path]) -> tuple[list[Path], pd.DataFrame]:
    """The scans in the order of the file, and their annotation. Without `scans`, it names them."""
    sheet = read_sheet(path)
    for dye, heading in _DYES.items():
        columns = [name for name in sheet.columns if heading.fullmatch(plain_name(name))]
        if len(columns) > 1 and not (
            columns := [name for name in columns if plain_name(name) == dye.lower()]
        ):
            raise GeneweftError(
                f"Several columns of {path} could name the {dye} RNA. Call the right one {dye}."
            )
        sheet = sheet.rename(columns=dict.fromkeys(columns[:1], dye))
    if ("Cy3" in sheet) != ("Cy5" in sheet):
        raise GeneweftError(f"{path} names the RNA of one dye only. It needs both columns, Cy3 and Cy5.")
    column, scans = _file_column(sheet, path, scans) if scans else _listed_files(sheet, path)
    listed = pd.Index([scan_name(cell).lower() for cell in sheet[column]])
    by_name = {scan_name(scan).lower(): scan for scan in scans}
    if (repeated := listed.duplicated() & listed.isin(by_name)).any():
        raise GeneweftError(f"{path} lists {some_of(sheet[column][repeated])} twice. Remove one line.")
    if absent := [scan.name for name, scan in by_name.items() if name not in listed]:
        raise GeneweftError(
            f"{path} has no line for {some_of(absent)}; it lists {some_of(sheet[column])}. "
            "Add the lines, or leave those files out."
        )
    given = listed.isin(by_name)
    ordered = [by_name[name] for name in listed[given]]
    return ordered, sheet[given].drop(columns=column).set_axis([scan_name(scan) for scan in ordered])


def _file_column(sheet: pd.DataFrame, path: Path, scans: list[Path]) -> tuple[str, list[Path]]:
    names = {scan_name(scan).lower() for scan in scans}
    hits = {column: len({scan_name(cell).lower() for cell in sheet[column]} & names) for column in sheet}
    if not any(hits.values()):
        raise GeneweftError(
            f"No column of {path} names files such as {scans[0].name}. Add a column FileName that does."
        )
    return max(hits, key=hits.__getitem__), scans


def _listed_files(sheet: pd.DataFrame, path: Path) -> tuple[str, list[Path]]:
    columns = [name for name in sheet.columns if _FILE_HEADING.fullmatch(plain_name(name))]
    if not columns or sheet.empty:
        raise GeneweftError(f"{path} lists no scans under a heading such as FileName. Name the files too.")
    column = max(columns, key=lambda name: "file" in name.lower())
    scans = [path.parent / cell.replace("\\", "/") for cell in sheet[column]]
    if absent := [cell for cell, scan in zip(sheet[column], scans, strict=True) if not os.path.isfile(scan)]:  # noqa: PTH113
        raise GeneweftError(f"{path} lists {some_of(absent)}, not found beside it. Name the files too.")
    return column, scans
