"""Flags made from the library's own signatures and docstrings, so that each is defined once."""

import inspect
import operator
from collections.abc import Callable, Collection, Sequence
from functools import reduce, wraps
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import docstring_parser
from cyclopts import Group, Parameter

from ..pipeline.provenance import invoked
from ..runtime.signatures import options_of

Options = dict[str, Any]
Function = Callable[..., Any]

_FOLDER = Parameter(name=["--output", "-o"], help="The folder for the results.")
OutputFolder = Annotated[Path, _FOLDER]
OptionalFolder = Annotated[Path | None, _FOLDER]
OutputFile = Annotated[Path, Parameter(name=["--output", "-o"], help="The file; its suffix sets the format.")]
Force = Annotated[bool, Parameter(negative=(), help="Replace the output even if geneweft did not write it.")]
Axis = Annotated[Literal["genes", "samples"], Parameter(help="Whether to work on the genes or the samples.")]

_SHORT_FLAGS = {"n_clusters": "-k"}


def with_options(
    *, without: Collection[str] = (), **sources: Function | Sequence[Function]
) -> Callable[[Function], Function]:
    """Give a command the keyword-only options of library functions as its flags.

    With `reading=read`, the command's parameter `reading` receives a dict of those options of `read` that
    the user gave, and the help lists them under "Reading". Left out are options in `without`, those that
    the command declares itself, and those that cannot be typed.
    """

    def decorate(command: Function) -> Function:
        own = inspect.signature(command).parameters
        flags = {name: parameter for name, parameter in own.items() if name not in sources}
        if (first := next(iter(own.values()))).kind is first.POSITIONAL_OR_KEYWORD:
            flags[first.name] = first.replace(kind=first.POSITIONAL_ONLY)
        taken: dict[str, list[str]] = {}
        for rank, (target, source) in enumerate(sources.items()):
            group = Group(target.replace("_", " ").capitalize(), sort_key=rank + 1)
            found = _flags(source if isinstance(source, Sequence) else [source], group)
            taken[target] = [name for name in found if name not in own and name not in without]
            flags |= {name: found[name] for name in taken[target] if name not in flags}

        @wraps(command)
        def run(*arguments: Any, **given: Any) -> Any:
            options = {target: {n: given[n] for n in names if n in given} for target, names in taken.items()}
            with invoked(command.__name__, arguments, given):
                return command(*arguments, **{name: given[name] for name in given if name in own}, **options)

        run.__signature__ = inspect.Signature(list(flags.values()))  # type: ignore[attr-defined]
        run.__annotations__ = {name: parameter.annotation for name, parameter in flags.items()}
        return run

    return decorate


def _flags(functions: Sequence[Function], group: Group) -> dict[str, inspect.Parameter]:
    uses: dict[str, list[inspect.Parameter]] = {}
    helps: dict[str, str] = {}
    for function in functions:
        docstring = docstring_parser.parse(inspect.getdoc(function) or "", docstring_parser.Style.NUMPYDOC)
        for entry in docstring.params:
            for name in entry.arg_name.split(","):
                helps.setdefault(name.strip(), entry.description or "")
        for name, parameter in options_of(function).items():
            if _typeable(parameter.annotation):
                uses.setdefault(name, []).append(parameter)
    return {name: _flag(found, helps.get(name, ""), group, len(functions)) for name, found in uses.items()}


def _flag(uses: list[inspect.Parameter], help: str, group: Group, n_functions: int) -> inspect.Parameter:
    """One flag for an option that several functions may have, each with its own choices and default."""
    first = uses[0]
    kinds = [kind for use in uses for kind in _typeable(use.annotation)]
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    kinds = [kind for kind in kinds if get_origin(kind) is not Literal]
    kinds = [Literal[tuple(dict.fromkeys(choices))], *kinds] if choices else kinds
    agreed = all(use.default == first.default for use in uses)
    default = first.default if agreed and (n_functions == 1 or first.default is not first.empty) else None
    kinds += [None] * (default is None)
    flag = Parameter(
        alias=_SHORT_FLAGS.get(first.name),
        help=help,
        group=group,
        show_default=_shown_default(default),
        negative=() if default is False else None,
    )
    return first.replace(annotation=Annotated[reduce(operator.or_, kinds), flag], default=default)


def _shown_default(default: Any) -> Any:
    if default is False or default in (None, (), inspect.Parameter.empty):
        return False
    return (lambda items: " ".join(map(str, items))) if isinstance(default, tuple) else True


def _typeable(annotation: Any) -> list[Any]:
    """The members of a type that can be written on a command line."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        kinds = [kind for member in get_args(annotation) for kind in _typeable(member)]
        return [Path] if Path in kinds else kinds
    if PathLike in (origin, annotation):
        return [Path]
    if origin in (Sequence, Collection, list):
        return [list[kind] for kind in _typeable(get_args(annotation)[0])]  # type: ignore[valid-type]
    plain = origin in (Literal, tuple) or annotation in (bool, int, float, str, Path)
    return [annotation] if plain else []
