"""The method that made some clusters, so that it can be run again."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from ...clustering.methods import METHODS, TreeThenCut, choose_method, metric_of
from ...clustering.trees.diana import divisive
from ...distance.agglomeration.dispatch import Linkage
from ...distance.metrics import Metric
from ...model.expression import Expression
from ...model.methods import Method
from ...model.partition import Partition
from ...runtime.errors import GeneweftError, some_of

_AUTOMATIC = ("gene_modules", "subtypes")
# Options that settle the number of clusters without naming it.
COUNT_DECIDERS = ("grid", "threshold")


class Recipe(NamedTuple):
    name: str
    options: dict[str, Any]

    @classmethod
    def recorded(cls, name: str, parameters: Mapping[str, Any]) -> "Recipe | None":
        """From a partition's `method` and `parameters`, if they tell enough."""
        if name in _AUTOMATIC:
            return cls(name, {})
        if name in get_args(Linkage):
            name, parameters = "hierarchical", {**parameters, "linkage": name}
        if name not in METHODS or parameters.get("metric", "euclidean") not in get_args(Metric):
            return None
        if parameters.get("linkage", "divisive") not in ("divisive", *get_args(Linkage)):
            return None
        # Each draw gets a seed of its own, and as many clusters as there are.
        known = METHODS[name].options.keys() - {"seed", "n_clusters"}
        return cls(name, {option: value for option, value in parameters.items() if option in known})

    @classmethod
    def chosen(cls, name: str | None, clusters: Partition, options: Mapping[str, Any]) -> "Recipe | None":
        """A method's name and options override those on the record of the clusters."""
        if clusters.parameters.get("metric") == "given":
            raise GeneweftError("These clusters were made from distances, and validation needs the values.")
        recorded = cls.recorded(clusters.method, clusters.parameters)
        if recorded and name in (None, recorded.name):
            replaced = COUNT_DECIDERS if "n_clusters" in options else ()
            kept = {option: value for option, value in recorded.options.items() if option not in replaced}
            return cls(recorded.name, {**kept, **options})
        if name is None and (own := options.keys() - {"metric"}):
            raise GeneweftError(f"Name the --method that {some_of(sorted(own))} is meant for.")
        return cls(name, dict(options)) if name else None

    @property
    def is_automatic(self) -> bool:
        return self.name in _AUTOMATIC

    def method(self, n_clusters: int) -> tuple[Method, Any]:
        """The function, and the metric that it uses."""
        options = dict(self.options)
        if self.is_automatic:
            if misfits := sorted(options.keys() - {"metric"}):
                raise GeneweftError(f"{self.name} takes no {some_of(misfits)}. Name another --method.")
            return partial(_automatic, self.name), options.get("metric", "pearson")
        if METHODS[self.name].cut is None and not options.keys() & COUNT_DECIDERS:
            options.setdefault("n_clusters", n_clusters)
        if is_divisive := options.get("linkage") == "divisive":
            del options["linkage"]
        chosen = choose_method(self.name, **options)
        metric: Any = metric_of(chosen)
        if is_divisive:
            grow = partial(divisive, metric=metric)
            chosen = TreeThenCut(grow, chosen.cut) if isinstance(chosen, TreeThenCut) else grow
        return chosen, metric


def _automatic(name: str, items: Expression, seed: int) -> Partition:
    from ..coexpression import gene_modules
    from ..subtyping import subtypes

    return (
        gene_modules(items, n_draws=0, seed=seed) if name == "gene_modules" else subtypes(items.T, seed=seed)
    )
