"""Cluster gene-expression data, test the clusters, and explain them."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Each of these lists its public names in its __init__.pyi, and loads them on first use.
_PACKAGES = (
    "runtime",
    "model",
    "distance",
    "io",
    "preprocessing",
    "clustering",
    "validation",
    "enrichment",
    "classification",
    "regulation",
    "discovery.samples",
    "discovery.experiments",
    "discovery.coexpression",
    "discovery.subtyping",
    "discovery.evaluation",
    "pipeline",
)

if TYPE_CHECKING:
    from . import plot as plot
    from .classification import *  # noqa: F403
    from .clustering import *  # noqa: F403
    from .discovery.coexpression import *  # noqa: F403
    from .discovery.evaluation import *  # noqa: F403
    from .discovery.experiments import *  # noqa: F403
    from .discovery.samples import *  # noqa: F403
    from .discovery.subtyping import *  # noqa: F403
    from .distance import *  # noqa: F403
    from .enrichment import *  # noqa: F403
    from .io import *  # noqa: F403
    from .model import *  # noqa: F403
    from .pipeline import *  # noqa: F403
    from .preprocessing import *  # noqa: F403
    from .regulation import *  # noqa: F403
    from .runtime import *  # noqa: F403
    from .validation import *  # noqa: F403
else:

    def _packages():
        return (import_module(f"{__name__}.{name}") for name in _PACKAGES)

    def __dir__():
        return sorted(["plot", *(name for package in _packages() for name in package.__all__)])

    def __getattr__(name):
        if name == "plot":
            return import_module(f"{__name__}.plot")
        if name == "__all__":
            return __dir__()
        for package in _packages():
            if name in package.__all__:
                return getattr(package, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
