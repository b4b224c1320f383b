"""Expectation-maximisation for Gaussian mixtures with four shapes of covariance, named as in mclust."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ...runtime.parallel import spans, stop_if_cancelled

Covariance = Literal["EII", "VII", "EEE", "VVV"]

_PATIENCE = 100  # steps at the present pace, within which a fit must be able to catch up
_SINGULAR = 1e-12
_NEGLIGIBLE_LOG = -100.0  # subnormal shares would slow the products a hundredfold
_NEGLIGIBLE_SHARE = 1e-10


class Fit(NamedTuple):
    log_likelihood: float  # minus infinity if a cluster collapsed
    shares: np.ndarray  # clusters x points


class Model:
    """One shape of covariance, on centred points."""

    def __init__(self, points: np.ndarray, covariance: str) -> None:
        self.points, self.covariance = points, covariance
        self.norms = np.vecdot(points, points)
        self.scatter = points.T @ points if covariance == "EEE" else np.empty(0)
        self.least_variance = _SINGULAR * self.norms.mean() / points.shape[1]

    def bic(self, fit: Fit) -> float:
        """2 ln L - parameters x ln n, so that larger is better."""
        (n, width), k = self.points.shape, len(fit.shares)
        triangle = width * (width + 1) // 2
        of_covariance = {"EII": 1, "VII": k, "EEE": triangle, "VVV": k * triangle}[self.covariance]
        return 2 * fit.log_likelihood - (of_covariance + k * width + k - 1) * math.log(n)

    def improve(self, fit: Fit, most_steps: int, tolerance: float, to_beat: float = -np.inf) -> Fit:
        """Iterate until the log-likelihood per point gains under `tolerance`, or a BIC is out of reach."""
        for _ in range(most_steps):
            stop_if_cancelled()
            try:
                previous, fit = fit, self._step(fit.shares)
            except np.linalg.LinAlgError:
                return Fit(-np.inf, fit.shares)
            gain = fit.log_likelihood - previous.log_likelihood
            if gain < tolerance * len(self.points) or self.bic(fit) + 2 * _PATIENCE * gain < to_beat:
                break
        return fit

    def _step(self, shares: np.ndarray) -> Fit:
        n, width = self.points.shape
        sizes = shares.sum(axis=1)
        if sizes.min() < {"VII": 1.5, "VVV": width + 1}.get(self.covariance, 0.5):
            raise np.linalg.LinAlgError
        means = shares @ self.points / sizes[:, None]
        densities = {"EEE": self._shared_ellipsoid, "VVV": self._ellipsoids}.get(
            self.covariance, self._spheres
        )
        logs, common = densities(shares, sizes, means)
        logs += np.log(sizes / n)[:, None]
        logs -= (peaks := logs.max(axis=0))
        shares = np.exp(np.maximum(logs, _NEGLIGIBLE_LOG, out=logs), out=logs)
        shares /= (totals := shares.sum(axis=0))
        constant = common - n * width * math.log(2 * math.pi) / 2
        return Fit(float(peaks.sum() + np.log(totals).sum() + constant), shares)

    # Each of these gives the log densities, and the total of a part that all clusters have in common.

    def _spheres(self, shares: np.ndarray, sizes: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, float]:
        width, lengths = means.shape[1], np.vecdot(means, means)
        variances = (shares @ self.norms / sizes - lengths) / width
        if self.covariance == "EII":
            variances[:] = np.average(variances, weights=sizes)
        if variances.min() <= self.least_variance:
            raise np.linalg.LinAlgError
        logs = means @ self.points.T
        logs -= self.norms / 2
        logs /= variances[:, None]
        logs -= (lengths / variances + width * np.log(variances))[:, None] / 2
        return logs, 0.0

    def _shared_ellipsoid(
        self, shares: np.ndarray, sizes: np.ndarray, means: np.ndarray
    ) -> tuple[np.ndarray, float]:
        n = len(self.points)
        whitening, log_volume = self._whitening((self.scatter - (means.T * sizes) @ means) / n)
        pulls = means @ whitening @ whitening.T
        logs = pulls @ self.points.T
        logs -= np.vecdot(pulls, means)[:, None] / 2
        return logs, -n * log_volume - float(np.vdot(whitening, self.scatter @ whitening)) / 2

    def _ellipsoids(
        self, shares: np.ndarray, sizes: np.ndarray, means: np.ndarray
    ) -> tuple[np.ndarray, float]:
        logs = np.empty_like(shares)
        for cluster, (share, size, mean) in enumerate(zip(shares, sizes, means, strict=True)):
            stop_if_cancelled()
            weighted = self.points[involved := share > _NEGLIGIBLE_SHARE]
            weighted -= mean
            weighted *= np.sqrt(share[involved] / size)[:, None]
            whitening, log_volume = self._whitening(weighted.T @ weighted)
            for tile in spans(len(share), 1024):
                white = (self.points[tile] - mean) @ whitening
                logs[cluster, tile] = -np.vecdot(white, white) / 2 - log_volume
        return logs, 0.0

    def _whitening(self, covariance: np.ndarray) -> tuple[np.ndarray, float]:
        """The matrix that makes this covariance spherical, and half the log of its determinant."""
        root = np.linalg.cholesky(covariance)
        if root.diagonal().min() ** 2 <= self.least_variance:
            raise np.linalg.LinAlgError
        return np.linalg.inv(root).T, float(np.log(root.diagonal()).sum())


def from_labels(labels: np.ndarray) -> Fit:
    return Fit(-np.inf, (np.arange(labels.max() + 1)[:, None] == labels).astype(np.float64))
