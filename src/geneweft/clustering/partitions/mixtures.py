"""Gaussian mixtures, chosen by BIC."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ...model.expression import Data
from ...model.partition import Partition
from ...runtime.errors import GeneweftError, check_choice, check_count, counted, warn
from ...runtime.memory import require_memory
from ...runtime.messages import note
from ...runtime.parallel import run_tasks
from ..points import PointMetric, points_of
from ..reduction.pca import principal_axes
from .hartigan.starts import fit_points
from .mixture_models import Covariance, Fit, Model, from_labels
from .soft import soft_fields

CovarianceChoice = Literal["auto", "EII", "VII", "EEE", "VVV"]

_TRIAL_STEPS = 8
_MOST_STEPS = 500
_TOLERANCE = 1e-5
_NULL_VARIANCE = 1e-12
_CENTRED = 1e-2


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Partition):
    """The partition of the best mixture.

    Attributes
    ----------
    bic
        The BIC of each number of clusters and covariance: larger is better, and NaN means not fitted.
        A fit that is far behind a simpler covariance is stopped early, so its figure may be a little low.
    """

    bic: pd.DataFrame = field(default_factory=pd.DataFrame)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"bic": self.bic.reset_index()}


class _Job(NamedTuple):
    points: np.ndarray
    covariances: tuple[str, ...]
    n_starts: int
    seed: int


def gaussian_mixture(
    data: Data,
    *,
    n_clusters: int | None = None,
    max_clusters: int = 9,
    covariance: CovarianceChoice = "auto",
    metric: PointMetric = "euclidean",
    n_starts: int = 4,
    seed: int = 0,
) -> Mixture:
    """Model the rows as a mixture of Gaussians, and let BIC choose their number and shape.

    BIC = 2 ln L - parameters x ln n. Each fit starts from k-means. Directions in which the rows do not vary,
    as after centring them, are left out; so is a model in which a cluster collapses. Missing values are
    estimated from the leading principal components, for this computation only. An iteration costs rows x
    columns x clusters, and for VVV that times the columns.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    max_clusters
        The most clusters that a mixture tries, if their number is not given.
    covariance
        The shape of a mixture's clusters: equal spheres (EII), spheres of any size (VII), one ellipsoid for
        all (EEE) or one for each (VVV). By default BIC chooses.
    metric
        The distance. Under a correlation, rows are standardised first, so that only their shape counts.
    n_starts
        How many starts of k-means compete to give the first partition.
    seed
        Fixes the random choices.

    Returns
    -------
    Mixture
        Each row is labelled by its most probable cluster; `memberships` has all the probabilities.

    References
    ----------
    Fraley and Raftery (2002), JASA 97:611. Yeung et al. (2001), Bioinformatics 17:977.
    """
    check_choice("covariance", covariance, CovarianceChoice)
    check_count("max_clusters", max_clusters)
    check_count("n_starts", n_starts)
    points = points_of(data, metric, n_clusters)
    values = _varying_coordinates(points.values)
    counts = [n_clusters] if n_clusters else list(range(1, min(max_clusters, len(values) - 1) + 1))
    require_memory(
        8.0 * len(values) * (sum(counts) + 8 * counts[-1]), "The mixture", "Ask for fewer clusters."
    )
    job = _Job(values, get_args(Covariance) if covariance == "auto" else (covariance,), n_starts, seed)
    rows, fits = zip(*run_tasks(_fit_shapes, job, counts[::-1], "Fitting mixtures")[::-1], strict=True)
    bic = pd.DataFrame(rows, pd.Index(counts, name="n_clusters"), job.covariances).replace(-np.inf, np.nan)
    if bic.isna().all(axis=None):
        raise GeneweftError(
            f"No mixture fits {counted(len(values), 'row')} in {counted(values.shape[1], 'dimension')}: some "
            "cluster always collapses. Ask for fewer clusters, or for the covariance EII."
        )
    best, shape = divmod(int(np.nanargmax(bic.to_numpy())), bic.shape[1])
    if bic.size > 1:
        note(f"BIC chose {counted(counts[best], 'cluster')} with the covariance {job.covariances[shape]}.")
    if n_clusters is None and counts[best] == max_clusters > 1:
        warn(f"BIC chose the most clusters that were tried, {max_clusters}; raise `max_clusters` for more.")
    options = {
        "n_clusters": counts[best],
        "covariance": job.covariances[shape],
        "metric": metric,
        "seed": seed,
    }
    figures = {"n_starts": n_starts, "bic": bic.iat[best, shape], "log_likelihood": fits[best].log_likelihood}
    return Mixture(
        method="mixture", parameters=options | figures, bic=bic, **soft_fields(points, fits[best].shares)
    )


def _varying_coordinates(values: np.ndarray) -> np.ndarray:
    """Principal coordinates, without the directions that would make every covariance singular."""
    means = values.mean(axis=1, keepdims=True)
    # Rows that were centred and then rounded for a file keep a trace of variance along their mean.
    if (np.abs(means) < _CENTRED * values.std(axis=1, keepdims=True)).all():
        values = values - means
    coordinates = principal_axes(values - values.mean(axis=0), min(values.shape))[0]
    variances = coordinates.var(axis=0)
    if not (values != values[0]).any():
        raise GeneweftError("A mixture needs rows that differ, and these are all alike under this metric.")
    return coordinates.compress(variances > _NULL_VARIANCE * variances.max(), axis=1)


def _fit_shapes(job: _Job, n_clusters: int) -> tuple[list[float], Fit]:
    """Each covariance's BIC, and the best fit."""

    def k_means(points: np.ndarray) -> Fit:
        return from_labels(fit_points(points, n_clusters, n_starts=job.n_starts, seed=job.seed).labels)

    starts = [k_means(job.points)]
    scored: list[tuple[float, Fit]] = []
    for covariance in job.covariances:
        if covariance in ("EEE", "VVV") and len(starts) == 1 and n_clusters > 1:
            # k-means cuts across long clusters that lie side by side, unless all axes are made alike.
            starts.append(k_means(job.points / job.points.std(axis=0)))
        model, to_beat = Model(job.points, covariance), max((bic for bic, _ in scored), default=-np.inf)
        trials = [model.improve(start, _TRIAL_STEPS, _TOLERANCE, to_beat) for start in starts]
        fit = model.improve(
            max(trials, key=lambda trial: trial.log_likelihood), _MOST_STEPS, _TOLERANCE, to_beat
        )
        scored.append((model.bic(fit), fit))
    return [bic for bic, _ in scored], max(scored, key=lambda entry: entry[0])[1]
