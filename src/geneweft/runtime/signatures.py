"""A function's options, as its signature states them and as its callers give them."""

import inspect
import os
from collections.abc import Callable
from typing import Any


def options_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The keyword-only parameters, by name."""
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: option for name, option in parameters.items() if option.kind is option.KEYWORD_ONLY}


def defaults_of(*functions: Callable[..., Any]) -> dict[str, Any]:
    return {name: option.default for function in functions for name, option in options_of(function).items()}


def taken_for(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """Remove the function's own from some options, and give them."""
    return {name: options.pop(name) for name in options_of(function) if name in options}


def as_list(given: Any) -> list[Any]:
    """The items of an option that takes several, where one name or path may stand alone."""
    return [] if given is None else [given] if isinstance(given, str | os.PathLike) else list(given)
