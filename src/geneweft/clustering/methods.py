"""Every clustering method by name. To add one, write its function and give it a line in `METHODS`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ..model.expression import Data
from ..model.methods import Method
from ..model.pairwise import Distances
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.errors import GeneweftError, check_choice, check_count, some_of
from ..runtime.signatures import options_of, taken_for
from .partitions.cast import cast, check_threshold
from .partitions.control import random_clusters
from .partitions.fuzzy import check_fuzzifier, fuzzy_cmeans
from .partitions.k_means import kmeans
from .partitions.k_medoids import kmedoids
from .partitions.mixtures import gaussian_mixture
from .partitions.som import grid_for, som
from .trees.agglomerative import hierarchical
from .trees.diana import divisive
from .trees.dynamic_cut import adaptive_cut

MethodName = Literal[
    "hierarchical", "adaptive", "divisive", "kmeans", "kmedoids", "som", "cast", "fuzzy", "mixture", "random"
]


def level_cut(
    tree: Tree, data: Data, *, n_clusters: int | None = None, height: float | None = None
) -> Partition:
    """Cut a tree straight across.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    height
        Cut the tree at this height, instead of into a number of clusters.
    """
    return tree.cut(n_clusters, height=height)


def _check_level(n_clusters: int | None, height: float | None) -> None:
    if n_clusters is not None and height is not None:
        raise GeneweftError("Cut a tree either by `n_clusters` or by `height`, not both.")


class Entry(NamedTuple):
    """A method's options are the keyword-only parameters of its functions."""

    function: Method
    cut: Method | None = None  # if `function` gives a tree
    check: Callable[..., object] | None = None  # takes the options whose rules their types cannot state

    @property
    def options(self) -> dict[str, inspect.Parameter]:
        return options_of(self.function) | (options_of(self.cut) if self.cut else {})

    @property
    def takes_distances(self) -> bool:
        return Distances in get_args(inspect.signature(self.function).parameters["data"].annotation)


METHODS: Mapping[str, Entry] = {
    "hierarchical": Entry(hierarchical, level_cut, _check_level),
    "adaptive": Entry(hierarchical, adaptive_cut),
    "divisive": Entry(divisive, level_cut, _check_level),
    "kmeans": Entry(kmeans),
    "kmedoids": Entry(kmedoids),
    "som": Entry(som, check=grid_for),
    "cast": Entry(cast, check=check_threshold),
    "fuzzy": Entry(fuzzy_cmeans, check=check_fuzzifier),
    "mixture": Entry(gaussian_mixture),
    "random": Entry(random_clusters),
}

# For `with_options`: the functions whose options become flags.
OPTION_SOURCES = tuple(
    dict.fromkeys(f for entry in METHODS.values() for f in (entry.function, entry.cut) if f)
)


@dataclass(frozen=True)
class TreeThenCut:
    grow: Method
    cut: Method

    def __call__(self, data: Data) -> Partition:
        return self.cut(self.grow(data), data)


def choose_method(name: str, *, count_later: bool = False, **options: Any) -> Method:
    """Check at once that the options fit the named method, and give it as a function of the data.

    That function pickles. It gives a Partition or, for a tree method with no cut asked for, a Tree. Options
    that are None count as not given, and any method accepts a `seed`. With `count_later`, the caller will
    pass `n_clusters` itself, or cut the tree.
    """
    check_choice("method", name, MethodName)
    entry, known = METHODS[name], METHODS[name].options
    given = {option: value for option, value in options.items() if value is not None}
    if "seed" not in known:
        given.pop("seed", None)
    for option, value in given.items():
        _check_option(name, option, value, known)
    settings = {option: parameter.default for option, parameter in known.items()} | given
    if count_later and "n_clusters" in known and not entry.cut:
        settings["n_clusters"] = given.get("n_clusters", 2)
    if settings.get("n_clusters") is inspect.Parameter.empty:
        raise GeneweftError(f"The method {name} needs a number of clusters: give `n_clusters`.")
    if entry.check:
        entry.check(**{option: settings[option] for option in inspect.signature(entry.check).parameters})
    of_cut = taken_for(entry.cut, given) if entry.cut else {}
    method = partial(entry.function, **given)
    if entry.cut and (of_cut or entry.cut is not level_cut):
        return TreeThenCut(method, partial(entry.cut, **of_cut))
    return method


def tree_and_partition(method: Method, data: Data | Distances) -> tuple[Tree | None, Partition | None]:
    """Run a chosen method, and keep the tree that it cuts."""
    result = _first_step(method)(data)
    if isinstance(result, Partition):
        return None, result
    return result, method.cut(result, data) if isinstance(method, TreeThenCut) else None


def metric_of(method: Method) -> str:
    """The metric that a chosen method will use, by which to set aside the rows that it cannot compare."""
    parameter = inspect.signature(_first_step(method)).parameters.get("metric")
    return parameter.default if parameter else "euclidean"


def _first_step(method: Method) -> Method:
    return method.grow if isinstance(method, TreeThenCut) else method


def _check_option(name: str, option: str, value: Any, known: dict[str, inspect.Parameter]) -> None:
    if option not in known:
        owners = [other for other, entry in METHODS.items() if option in entry.options]
        raise GeneweftError(
            f"The method {name} has no option {option}"
            + (f", which belongs to {some_of(owners, len(METHODS))}" if owners else "")
            + f". Its options are {', '.join(known)}."
        )
    kind = known[option].annotation
    if get_origin(kind) is Literal:
        check_choice(f"For the method {name}, {option}", value, kind)
    elif kind in (int, int | None):
        check_count(option, value, least=0 if option in ("seed", "deep_split") else 1)
