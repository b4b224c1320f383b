"""What geneweft raises and warns about, and the wording that messages share."""

import sys
import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any, get_args

from .messages import deliver


class GeneweftError(ValueError):
    """Input that cannot be used. The message says what is wrong, where, and what to do."""


class GeneweftWarning(UserWarning):
    """Something that the user should check, though the work goes on."""


def warn(message: str) -> None:
    deliver(lambda: warnings.warn(message, GeneweftWarning, stacklevel=_depth_of_caller()))


def _depth_of_caller() -> int:
    """A warning should point at the user's own line."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("geneweft.", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    return depth


def some_of(names: Iterable[object], most: int = 5) -> str:
    """The first few names, as in "a, b and 12 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def listed(items: Iterable[object], last: str = "and") -> str:
    """All of one or more items, as in "a, b and c"."""
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, as in "1 gene" and "2,467 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def check_choice(option: str, value: object, choices: Any) -> None:
    """Refuse a value that is not in the `Literal` type `choices`."""
    if value not in get_args(choices):
        raise GeneweftError(f"{option} must be one of {', '.join(get_args(choices))}, not {value!r}.")


def check_count(option: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse a value that is not a whole number in the given range."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise GeneweftError(f"{option} must be a whole number {span}, not {value!r}.")


def check_share(option: str, value: float) -> None:
    if not 0 < value <= 1:
        raise GeneweftError(f"`{option}` must be above 0 and at most 1, not {value}.")
