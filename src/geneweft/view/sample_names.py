"""Samples that are named after their files, without what all those names share."""

import re
from collections.abc import Iterable

from ..model.sheets.sample_names import shared_folder_and_end


def short_names(ids: Iterable[object]) -> list[str]:
    """`run/WT_1.sorted.bam` and `run/KO_1.sorted.bam` are labelled `WT_1` and `KO_1`."""
    names = list(map(str, ids))
    folder, shared_end = shared_folder_and_end(names)
    ending = re.sub(r"\A[^./\\]*", "", shared_end)
    short = [name.removeprefix(folder).removesuffix(ending) for name in names]
    are_files = re.search(r"\.[A-Za-z]\w*\Z", ending)  # in "mutant/WT 0.5" they mean something else
    return short if are_files and all(short) and len(set(short)) == len(set(names)) > 1 else names
