"""Support for the branches of a tree, from the multiscale bootstrap."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..distance.agglomeration.dispatch import Linkage, merge_space
from ..distance.metrics import Metric
from ..distance.spaces import space_of
from ..distance.usable import require_usable
from ..model.expression import Data, Expression, as_expression
from ..model.identifiers import require_ids
from ..model.methods import Method
from ..model.tree import Tree
from ..runtime.compilation import kernel
from ..runtime.errors import GeneweftError, counted
from ..runtime.parallel import run_tasks, stop_if_cancelled
from ..runtime.seeds import random_stream
from .reclustering import Call, batches, in_id_order

SIGNIFICANT = 0.95
_SCALES = np.arange(5, 15) / 10
_FEWEST_COLUMNS = 6
_FEWEST_SCALES = 3
_EXTREME = 0.001

# From drawn columns and a generator to the children of each merge.
_Grow = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass(frozen=True, eq=False, repr=False)
class Support:
    """How well the data support each branch of a tree.

    Attributes
    ----------
    table
        A row for each merge of `tree`: its `node`, `size` and `height`; `bp`, the plain bootstrap
        probability; `au`, the approximately unbiased one; and `au_error`, its standard error.
    frequencies
        The share of trees that hold each node (rows), by the share of the columns that was drawn.
    """

    tree: Tree
    table: pd.DataFrame
    frequencies: pd.DataFrame

    def members(self, node: int) -> pd.Index:
        return self.tree.ids[self.tree.leaves(node)]

    def __repr__(self) -> str:
        branches = self.table["au"].iloc[:-1]
        return (
            f"Support: {(branches >= SIGNIFICANT).sum():,} of {counted(len(branches), 'branch', 'branches')} "
            f"have an AU of {SIGNIFICANT} or more"
        )


def branch_support(
    data: Data,
    method: Method | None = None,
    *,
    metric: Metric = "pearson",
    linkage: Linkage = "average",
    n_draws: int = 1000,
    seed: int = 0,
) -> Support:
    """Grow the tree again from resampled columns, and give each branch its bootstrap and AU probability.

    Columns are drawn with replacement, at ten scales r from 0.5 to 1.4 times their number. With BP the share
    of trees that hold a branch, -Φ⁻¹(BP) = v√r + c/√r is fitted by weighted least squares; then
    bp = Φ(-v - c) and AU = Φ(c - v). A branch that is nearly always or never found scores 1 or 0. The columns
    count as independent, so correlated genes or time points overstate the support. Missing values are
    handled as in `hierarchical`. The cost is that of 10 x `n_draws` trees.

    Parameters
    ----------
    data
        The leaves are its rows: pass `data.T` for a tree of the samples.
    method
        A function from data to a Tree. By default, `hierarchical` with the next two options.
    metric
        How rows are compared.
    linkage
        How clusters are compared.
    n_draws
        The number of trees at each of the ten scales.
    seed
        Sets the draws.

    References
    ----------
    Shimodaira (2002), Systematic Biology 51:492. Suzuki and Shimodaira (2006), Bioinformatics 22:1540.
    """
    given = as_expression(data)
    n_items, n_columns = given.shape
    if n_items < 3 or n_columns < _FEWEST_COLUMNS:
        raise GeneweftError(
            f"Branch support needs at least 3 leaves and {_FEWEST_COLUMNS} columns to resample, "
            f"not {n_items:,} and {n_columns:,}."
        )
    sizes = np.unique(np.rint(_SCALES * n_columns).astype(np.int64))
    tasks = [(size, draws) for size in sizes.tolist() for draws in batches(n_draws, given.values.size / 10)]
    expression, rows = in_id_order(given)
    grow: _Grow
    if method is None:
        require_usable(given, metric)
        grow = partial(_own_tree, expression, metric, linkage)
        merges = merge_space(space_of(expression.values, metric, expression.sample_weights), linkage)
        tree = Tree.from_merges(merges.children(), merges.heights, expression.genes, metric, linkage)
    else:
        grow = partial(_their_tree, Call.of(method), expression)
        tree = _tree_of(Call.of(method), expression, random_stream(seed))
    positions = tree.starts[:n_items].copy()
    job = grow, n_columns, positions, _runs(tree.children, positions), seed
    found = np.reshape(run_tasks(_count, job, tasks, "Branch support"), (len(sizes), -1, n_items - 1))
    frequencies, scales = found.sum(axis=1).T / n_draws, sizes / n_columns
    nodes = np.arange(n_items, 2 * n_items - 1)
    table = pd.DataFrame({"node": nodes, "size": tree.sizes[n_items:], "height": tree.heights})
    table["bp"], table["au"], table["au_error"] = fit_scales(frequencies, scales, n_draws)
    by_input = tree.over(given.genes, rows)
    return Support(by_input, table, pd.DataFrame(frequencies, pd.Index(nodes, name="node"), scales))


def fit_scales(
    frequencies: np.ndarray, scales: np.ndarray, n_draws: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """BP, AU and the error of AU, from each branch's frequency (rows) at each scale."""
    usable = (frequencies > _EXTREME) & (frequencies < 1 - _EXTREME)
    fitted = usable.sum(axis=1) >= _FEWEST_SCALES
    shares = np.where(usable, frequencies, 0.5)[fitted]
    z = -ndtri(shares)
    weights = usable[fitted] * n_draws * _density(z) ** 2 / (shares * (1 - shares))
    design = np.column_stack([np.sqrt(scales), 1 / np.sqrt(scales)])
    covariance = np.linalg.inv(np.einsum("bs,si,sj->bij", weights, design, design))
    distance, curvature = np.einsum("bij,sj,bs->ib", covariance, design, weights * z)
    variance = covariance[:, 0, 0] + covariance[:, 1, 1] - 2 * covariance[:, 0, 1]
    bp = (frequencies.mean(axis=1) >= 0.5).astype(np.float64)
    au, error = bp.copy(), np.zeros(len(bp))
    bp[fitted], au[fitted] = ndtr(-distance - curvature), ndtr(curvature - distance)
    error[fitted] = _density(distance - curvature) * np.sqrt(variance)
    return bp, au, error


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def _count(job: tuple[_Grow, int, np.ndarray, np.ndarray, int], task: tuple[int, range]) -> np.ndarray:
    """How many of some trees at one scale hold each branch."""
    grow, n_columns, positions, branches, seed = job
    size, draws = task
    found = []
    for draw in draws:
        stop_if_cancelled()
        random = random_stream(seed, size, draw)
        found.append(_runs(grow(np.sort(random.integers(n_columns, size=size)), random), positions))
    runs = np.sort(np.concatenate(found))
    return np.searchsorted(runs, branches, side="right") - np.searchsorted(runs, branches)


def _own_tree(
    expression: Expression, metric: str, linkage: str, columns: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    # A column that is drawn twice weighs double.
    drawn, weights = np.unique(columns, return_counts=True)
    if expression.sample_weights is not None and expression.sample_weights[drawn].any():
        weights = weights * expression.sample_weights[drawn]
    return merge_space(space_of(expression.values.take(drawn, axis=1), metric, weights), linkage).children()


def _their_tree(
    call: Call, expression: Expression, columns: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    return _tree_of(call, expression.T.take(columns).T, random).children


def _tree_of(call: Call, expression: Expression, random: np.random.Generator) -> Tree:
    """The method's tree, with its leaves numbered as the rows are."""
    tree = None if call.needs_count else call(expression, None, random)
    if not isinstance(tree, Tree):
        raise GeneweftError(
            "Branch support needs a method that gives a Tree. For clusters, use gw.stability."
        )
    if tree.ids.equals(expression.genes):
        return tree
    require_ids(expression.genes, tree.ids, "the method's tree")
    return tree.over(expression.genes, require_ids(tree.ids, expression.genes, "the data"))


@kernel
def _runs(children: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A code for each merge whose leaves are one run of `positions`, as a true branch's are; else -1."""
    n = len(positions)
    first, last, size = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64), np.empty(2 * n, np.int64)
    for leaf in range(n):
        first[leaf], last[leaf], size[leaf] = positions[leaf], positions[leaf], 1
    codes = np.empty(n - 1, np.int64)
    for merge in range(n - 1):
        node, left, right = n + merge, children[merge, 0], children[merge, 1]
        first[node], last[node] = min(first[left], first[right]), max(last[left], last[right])
        size[node] = size[left] + size[right]
        codes[merge] = first[node] * n + last[node] if last[node] - first[node] + 1 == size[node] else -1
    return codes
