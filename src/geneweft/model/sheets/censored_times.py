"""Pairs of columns that say how long each patient was followed, and whether the event happened."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from ...runtime.errors import GeneweftError, some_of
from ..design import Column
from ..missing import cell_texts
from .column_types import numbers_in
from .levels import words_of
from .times import UNIT_AFTER, read_times, unit_of_heading

_TIME_WORDS = {"time", "t", "futime", "duration", "length", "survtime", "tte"}
_EVENT_WORDS = {"event", "events", "e", "censored", "censor", "censoring", "cens", "cnsr"}
_STATUS_WORDS = {"status", "stat", "fustat", "indicator", "ind", "flag", "outcome", "state"}
_FILLERS = {
    "to",
    "of",
    "or",
    "in",
    "is",
    "at",
    "from",
    "ch",
    "last",
    "diagnosis",
    "patient",
    "demographic",
    "diagnoses",
}
_FOLLOW_UP = {"follow", "up", "followup", "fu", "contact"}
_OVERALL = {
    "os",
    "overall",
    "survival",
    "surv",
    "vital",
    "death",
    "dead",
    "died",
    "deceased",
    "alive",
    "living",
}
_ENDPOINT = re.compile(
    r"[a-z]{1,3}f[sir]|dss|css|bcr|ttp|ttr|relapsed?|recurrence|progression|metastasis|free|specific"
)
# The event that ends each kind of time, where its column is not named after that time.
_ENDED_BY = {
    "progress": {"pfs", "pfi", "ttp", "progression"},
    "relaps|recur": {"rfs", "rfi", "dfs", "dfi", "ttr", "relapse", "recurrence", "disease"},
    "metasta": {"mfs", "dmfs", "metastasis"},
}
_OPPOSITE = {"censored", "censor", "cnsr", "alive", "living"}  # headings under which "yes" means no event
_ANSWERS = {"yes": 1, "y": 1, "true": 1, "t": 1, "no": 0, "n": 0, "false": 0, "f": 0}
_NO_EVENT = re.compile(r"\b(alive|living|censored|ned|awd|no|not|non|none|lost)\b|free|^a$")
_EVENT = re.compile(r"\b(dead|deceased|died|death|dod|expired|event|relaps|recur|progress|metasta)|^d$")
_CODED = re.compile(r"([01]) ?: ?\D.*")


def find_censored_times(sheet: Mapping[str, pd.Series]) -> list[tuple[Column, set[str]]]:
    """Each censored time, overall survival first, with the columns that it was made from."""
    times = [name for name in sheet if _may_be_time(name) and _times(sheet[name]) is not None]
    events = [name for name in sheet if _may_be_event(name) and _events(name, sheet[name]) is not None]
    found: list[tuple[Column, set[str]]] = []
    used: set[str] = set()
    # Follow-up alone is the time only if there is no time of death or of survival.
    times.sort(key=lambda name: (_endpoint(name) != "", _is_follow_up(name), name.lower()))
    rules: list[Callable[[str, str], bool]] = [partial(_are_pair, sheet), _ends]
    for fits, time in product(rules, times):
        fitting = [event for event in events if event not in used and fits(time, event)]
        if time in used or not (fitting or _follow_up_of(sheet, time)):
            continue
        event = max(fitting, key=lambda name: len({*words_of(name)} & {*words_of(time)}), default=None)
        found.append(censored_time(sheet, time, event))
        used |= found[-1][1]
    return found


def censored_time(sheet: Mapping[str, pd.Series], time: str, event: str | None) -> tuple[Column, set[str]]:
    """The column, named after the time. Where only the dead have one, the last follow-up fills the gaps."""
    if (times := _times(sheet[time])) is None:
        raise GeneweftError(
            f"The time {time} should hold numbers, but has {some_of(sheet[time].dropna().unique())}. "
            "Name the time first, and then the event."
        )
    events = _events(event, sheet[event]) if event else np.isfinite(times).astype(float)
    if events is None:
        raise GeneweftError(
            f"The column {event} should say whether the event happened, as 0 and 1, 1 and 2, no and yes, or "
            f"Alive and Dead do. It has {some_of(sheet[str(event)].dropna().unique())}."
        )
    sources = {time, event or time}
    if follow_up := _follow_up_of(sheet, time):
        times = np.where(np.isnan(times), numbers_in(cell_texts(sheet[follow_up])), times)
        sources.add(follow_up)
    unknown = np.isnan(events) | ~(times >= 0)
    times, events = np.where(unknown, np.nan, times), np.where(unknown, np.nan, events)
    return Column(time, "censored_time", "trait", times, unit=unit_of_heading(time), events=events), sources


def _endpoint(heading: str) -> str:
    """What a heading says beside "time" or "status": "" for overall survival."""
    plain = _TIME_WORDS | _EVENT_WORDS | _STATUS_WORDS | _FILLERS | _FOLLOW_UP | _OVERALL
    return " ".join(
        word for word in words_of(heading) if word not in plain and not UNIT_AFTER.fullmatch(word)
    )


def _names_endpoint(heading: str) -> bool:
    return any(word in _OVERALL or _ENDPOINT.fullmatch(word) for word in words_of(heading))


def _is_follow_up(heading: str) -> bool:
    return not _endpoint(heading) and not _FOLLOW_UP.isdisjoint(words_of(heading))


def _may_be_time(heading: str) -> bool:
    words = set(words_of(heading))
    timely = bool(words & _TIME_WORDS or unit_of_heading(heading))
    return timely or (
        not words & (_EVENT_WORDS | _STATUS_WORDS) and (_names_endpoint(heading) or _is_follow_up(heading))
    )


def _may_be_event(heading: str) -> bool:
    return bool({*words_of(heading)} & (_EVENT_WORDS | _STATUS_WORDS)) or _names_endpoint(heading)


def _are_pair(sheet: Mapping[str, pd.Series], time: str, event: str) -> bool:
    """A time course may have a `time` and a `status` too, but its samples share their times."""
    if time == event or _endpoint(time) != _endpoint(event):
        return False
    if _names_endpoint(time) or _EVENT_WORDS.intersection(words_of(event)):
        return True
    if not _endpoint(time) and any(_EVENT.search(text.lower()) for text in set(cell_texts(sheet[event]))):
        return True
    return (not _endpoint(time)) and sheet[time].nunique() > sheet[time].count() / 2


def _ends(time: str, event: str) -> bool:
    """Whether an event of another name ends this time, as `relapse` or a bare `event` ends `RFS`."""
    words, own = set(words_of(time)), " ".join(words_of(event))
    return time != event and any(
        words & kinds and (re.match(stem, own) or own in _EVENT_WORDS) for stem, kinds in _ENDED_BY.items()
    )


def _follow_up_of(sheet: Mapping[str, pd.Series], time: str) -> str | None:
    if "death" not in words_of(time) or _endpoint(time) or not (cell_texts(sheet[time]) == "").any():
        return None
    fitting = (
        name for name in sheet if _is_follow_up(name) and unit_of_heading(name) == unit_of_heading(time)
    )
    return next((name for name in fitting if name != time and _times(sheet[name]) is not None), None)


def _times(cells: pd.Series) -> np.ndarray | None:
    texts = cell_texts(cells)
    times = numbers_in(texts)
    if np.isnan(times[texts != ""]).any() and all(text[:1].isdigit() for text in texts if text):
        times = read_times(texts.tolist())[0]
    known = times[(texts != "") & ~_are_strays(texts, np.isnan(times))]
    return times if np.isfinite(known).all() and not set(known) <= {0, 1} else None


def _events(heading: str, cells: pd.Series) -> np.ndarray | None:
    codes, texts = pd.factorize(cell_texts(cells))
    # As in R, 1 and 2 stand for censored and dead.
    numbers = {"1": 0, "2": 1} if "2" in texts else {"0": 0, "1": 1}
    opposite = not _OPPOSITE.isdisjoint(words_of(heading)) and not {"dead", "death"} & {*words_of(heading)}
    events: list[float] = []
    for text in map(str.lower, texts):
        words = " ".join(words_of(text))
        if not text:
            events.append(np.nan)
        elif (answer := (numbers | _ANSWERS).get(text)) is not None:
            events.append(1 - answer if opposite and "2" not in texts else answer)
        elif coded := _CODED.fullmatch(text):
            events.append(int(coded[1]))
        elif _NO_EVENT.search(words) or _EVENT.search(words):
            events.append(words.startswith(("dead", "died")) or not _NO_EVENT.search(words))
        else:
            events.append(np.nan)
    found, cell_text = np.array(events, dtype=np.float64)[codes], np.asarray(texts, dtype=object)[codes]
    unread = np.isnan(found) & (cell_text != "")
    return found if any(texts) and (unread == _are_strays(cell_text, unread)).all() else None


def _are_strays(texts: np.ndarray, unread: np.ndarray) -> np.ndarray:
    """A few words such as "n.d." are missing cells. A further number would be a code that is not known."""
    strays = unread & np.array([text[:1].isalpha() for text in texts], dtype=bool)
    return strays & (strays.sum() <= np.count_nonzero(texts != "") / 10)
