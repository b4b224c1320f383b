"""A design written as in R. The text is only parsed: nothing in it is run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from ...model.design import Column, Design
from ...model.sample_groups import heading_among
from ...runtime.errors import GeneweftError, listed, some_of
from ...stats.design_matrix import design_matrix, is_factor, require_estimable
from ...stats.linear_model import is_estimable, known_rows
from ...stats.smoothing import natural_spline
from .layout import level_codes, level_name, preposition
from .plans import Contrast, Model, Plan, Tests

_AS_FACTOR = re.compile(r"(?:C|factor|as\.factor)\(`?([^()`]+)`?\)")
_AS_SPLINE = re.compile(r"ns\(`?([^()`,]+)`?, *(?:df *= *)?([1-9]\d?)\)")


class Variable(NamedTuple):
    """A factor, or a number with a spline of `freedom` coefficients: 1 is a slope."""

    column: Column
    freedom: int = 0


Term = tuple[Variable, ...]


def column_named(design: Design, name: str) -> Column:
    return design[heading_among(name, [column.name for column in design.columns])]


def as_factor(column: Column) -> Column:
    if column.levels:
        return column
    levels = tuple(f"{value:.10g}" for value in np.unique(column.values[~np.isnan(column.values)]))
    return replace(column, levels=levels)


def variable_of(column: Column) -> Variable:
    return Variable(column, 0 if is_factor(column) else 1)


def read_formula(text: str, design: Design) -> list[Term]:
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    try:
        formula = Formula(text)
    except (FormulaicError, SyntaxError):
        formula = None
    terms = list(formula) if isinstance(formula, SimpleFormula) else []
    names = [[factor.expr for factor in term.factors] for term in terms if term.degree]
    if not names:
        raise GeneweftError(
            f'The design {text} cannot be read. Write columns of the sheet as in "~ donor + strain * time", '
            "with a name that has spaces or signs between backticks."
        )
    return [tuple(_variable(name, design) for name in term) for term in names]


def _variable(name: str, design: Design) -> Variable:
    if name not in [column.name for column in design.columns]:
        if found := _AS_FACTOR.fullmatch(name):
            return Variable(as_factor(column_named(design, found[1])))
        if found := _AS_SPLINE.fullmatch(name):
            if (column := column_named(design, found[1])).type in ("category", "identifier"):
                raise GeneweftError(
                    f"{name} needs numbers, but {column.name} holds {some_of(column.levels)}."
                )
            return Variable(column, int(found[2]))
        if "(" in name:
            raise GeneweftError(f"A design takes columns, factor(column) and ns(column, df), but not {name}.")
    return variable_of(column_named(design, name))


def plan_of_terms(terms: Sequence[Term], contrast: Contrast | None = None) -> Plan:
    """Test each term but the blocks and batches. The last one leads, as it does in limma and DESeq2."""
    n_samples = len(terms[0][0].column.values)
    parts = _coefficients(terms, {})
    design = design_matrix(
        {name: np.column_stack(list(part.values())) for name, part in parts.items()}, n_samples
    )
    known = known_rows(design.matrix)
    if contrast is not None:
        tests = _contrast(terms, contrast, known)
        wanted = [_name(term) for term in terms if contrast[0].name in _names(term)]
    else:
        asked = [term for term in terms if not any(_is_nuisance(v.column) for v in term)] or terms
        asked = [asked[-1], *asked[:-1]]
        tests, wanted = {}, [_name(term) for term in asked]
        for term in asked:
            rows, setting = design.contrasts(_name(term)), _setting(term, terms)
            if len(rows) > 1 or len(term) > 1:
                tests[_name(term) + setting] = rows
            if len(term) == 1 and term[0].freedom < 2:
                tests |= {
                    name + setting: row[None] for name, row in zip(parts[_name(term)], rows, strict=True)
                }
    for name, rows in tests.items():
        if not is_estimable(design.matrix[known], rows).all():
            require_estimable(design, *wanted)
            raise GeneweftError(f"{name} cannot be estimated: some combination of levels has no sample.")
    slopes = dict.fromkeys(v.column.name for term in terms for v in term if v.freedom == 1)
    description = f"the design ~ {' + '.join(parts)}" + (
        f", with a slope for {listed(slopes)}" if slopes else ""
    )
    interactions = tuple(_name(term) + _setting(term, terms) for term in terms if len(term) > 1)
    return Plan((Model(design.matrix, tests),), next(iter(tests)), wanted[0], description, interactions)


def _coefficients(terms: Sequence[Term], fixed: Mapping[str, int]) -> dict[str, dict[str, np.ndarray]]:
    """Each term's columns by name, with some factors `fixed` at one level in all samples."""
    present = {frozenset(), *(frozenset(_names(term)) for term in terms)}
    parts = {}
    for term in terms:
        # As in R, a factor loses its first level only if the term without it is in the model.
        coded = [
            _columns(variable, fixed, frozenset(_names(term)) - {variable.column.name} in present)
            for variable in term
        ]
        parts[_name(term)] = {
            ":".join(names): reduce(
                np.multiply, [part[name] for part, name in zip(coded, names, strict=True)]
            )
            for names in product(*coded)
        }
        if not parts[_name(term)]:
            raise GeneweftError(f"All samples are alike in {_name(term)}, so it cannot be in the design.")
    return parts


def _columns(variable: Variable, fixed: Mapping[str, int], relative: bool) -> dict[str, np.ndarray]:
    column = variable.column
    if variable.freedom == 1:
        return {column.name: column.values}
    if variable.freedom:
        return {str(i): bend for i, bend in enumerate(natural_spline(column.values, variable.freedom).T)}
    codes = np.where(column.codes < 0, np.nan, fixed.get(column.name, column.codes))
    against = f" vs {level_name(column, 0)}" if relative else ""
    return {
        level_name(column, code) + against: np.where(np.isnan(codes), np.nan, codes == code)
        for code in range(relative, len(column.levels))
    }


def _contrast(terms: Sequence[Term], contrast: Contrast, known: np.ndarray) -> Tests:
    """The difference of two levels, averaged over the settings of whatever the column interacts with."""
    name, *levels = contrast[0].name, *contrast[1:]
    factors = [v.column for term in terms for v in term if v.column.name == name and not v.freedom]
    if not factors:
        raise GeneweftError(f"To compare two levels of {name}, the design must hold factor({name}).")
    codes = level_codes(factors[0], levels)
    top, bottom = (
        np.column_stack(
            [
                np.ones(len(known)),
                *(c for p in _coefficients(terms, {name: code}).values() for c in p.values()),
            ]
        )
        for code in codes
    )
    title = " vs ".join(level_name(factors[0], code) for code in codes)
    return {title: np.unique((top - bottom)[known], axis=0).mean(axis=0, keepdims=True)}


def _setting(term: Term, terms: Sequence[Term]) -> str:
    """Beside an interaction, a term's own coefficients hold only at the first level of its partners."""
    own = set(_names(term))
    partners = {v.column.name: v for other in terms if own < set(_names(other)) for v in other}
    return "".join(
        f" at {name} {0 if freedom == 1 else np.nanmin(column.values):g}"
        if freedom
        else f" {preposition(column)} {level_name(column, 0)}"
        for name, (column, freedom) in partners.items()
        if name not in own
    )


def _is_nuisance(column: Column) -> bool:
    return column.technical or column.role in ("block", "batch")


def _names(term: Term) -> list[str]:
    return [variable.column.name for variable in term]


def _name(term: Term) -> str:
    return ":".join(_names(term))
