"""Match the names of samples, as programs and portals change them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

# What aligners add to a sample's name, which featureCounts then writes as a path.
_FILE_ENDING = re.compile(
    r"(?:[._-]?aligned)?(?:[._-](?:sortedbycoord|out|sorted|sort|dedup|markdup|counts?|htseq))*"
    r"\.(?:bam|sam|cram|cel|txt|tsv|counts?|gbgout)(?:\.gz|\.gbgout)?$"
)
# Where a longer name may end a shorter one: before punctuation, or between a digit and a letter.
_BOUNDARY = re.compile(r"(?<=[^\W_])(?=[\W_])|(?<=\d)(?=[^\W\d_])")


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def file_stem(name: str) -> str:
    return _FILE_ENDING.sub("", re.split(r"[/\\]", folded(name))[-1])


def as_r_writes(name: str) -> str:
    """What R's `make.names` gives, in lower case: x1o for 1O, and tcga.a1 for TCGA-A1."""
    return re.sub(r"[^\w.]", ".", "x" * (not re.match(r"[^\W\d_]|\.\D", name)) + folded(name))


def match_names(samples: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """The row of each sample, or -1. Case, folder, file ending and R's changes may differ, if clearly."""
    rows = np.full(len(samples), -1)
    forms: tuple[Callable[[str], str], ...] = (str.strip, folded, file_stem, as_r_writes, _as_number)
    for form in forms:
        if not (unmatched := np.flatnonzero(rows < 0).tolist()):
            break
        taken = {names[row] for row in rows[rows >= 0]}
        free = {name: row for row, name in reversed(list(enumerate(names))) if name and name not in taken}
        here = Counter(map(form, {samples[at] for at in unmatched}))
        keys = list(map(form, free))
        there, row_of = Counter(keys), dict(zip(keys, free.values(), strict=True))
        for at in unmatched:
            if here[key := form(samples[at])] == there[key] == 1:
                # R gives CD4+ and CD4- one name, so one side must be as it writes.
                is_sure = form is not as_r_writes or key in (folded(samples[at]), folded(names[row_of[key]]))
                rows[at] = row_of[key] if is_sure else -1
    return rows


def _as_number(name: str) -> str:
    """A spreadsheet makes 7 of 007."""
    return name.lstrip("0") if name.isdigit() else name


def match_parts(samples: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """As `match_names`, where one side's names are a part of the other's. A row may serve several samples."""
    ours, theirs = ([re.sub(r"[-. ]", ".", file_stem(name)) for name in side] for side in (samples, names))
    first_row = {name: row for row, name in reversed(list(enumerate(theirs))) if name}
    attempts = [np.array([_longest_start(name, first_row) for name in ours])]

    place = {name: at for at, name in enumerate(ours)}
    claims = [(_longest_start(name, place), row) for name, row in first_row.items()]
    n_claims = Counter(at for at, _ in claims)
    row_of = {at: row for at, row in claims if n_claims[at] == 1}
    attempts.append(np.array([row_of.get(at, -1) for at in range(len(ours))]))

    for name in list(first_row)[:2000]:
        for ends, is_theirs in ((_ends(name, ours[0]), True), (_ends(ours[0], name), False)):
            if ends is not None:
                longer = (
                    {ends[0] + key + ends[1]: row for key, row in first_row.items()}
                    if not is_theirs
                    else first_row
                )
                rows = np.array(
                    [longer.get(ends[0] + own + ends[1] if is_theirs else own, -1) for own in ours]
                )
                if len(ours) > 1 and (rows >= 0).all():
                    return rows
    return max(attempts, key=lambda rows: np.count_nonzero(rows >= 0))


def _longest_start(name: str, known: dict[str, int]) -> int:
    cuts = [found.start() for found in _BOUNDARY.finditer(name)][::-1]
    return next((known[name[:cut]] for cut in cuts if name[:cut] in known and not name[:cut].isdigit()), -1)


def _ends(longer: str, shorter: str) -> tuple[str, str] | None:
    """What stands before and after one name in another, unless that would change a number or a word."""
    before, found, after = longer.rpartition(shorter) if shorter else ("", "", "")
    if not found or not any(map(str.isalpha, shorter)) or before[-1:].isalnum():
        return None
    return None if after[:1].isdigit() or (after[:1].isalpha() and shorter[-1].isalpha()) else (before, after)
