"""Imputation and normalisation."""

import numpy as np

import geneweft as gw

from ..job import DATA, Job, in_r, leukaemia


def _with_gaps():
    frame = leukaemia()
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02)


def _scikit_learn(frame):
    from sklearn.impute import KNNImputer

    return KNNImputer(n_neighbors=10, weights="distance").fit_transform(frame.to_numpy())


def _counts():
    """60,000 genes in 200 libraries, drawn around the airway counts."""
    random = np.random.default_rng(0)
    means = gw.read(DATA / "rnaseq/airway_rawcounts.csv").values[:60_000].mean(axis=1, keepdims=True)
    return random.poisson(means * random.uniform(0.5, 2, 200) * random.gamma(10, 0.1, (60_000, 200))) * 1.0


def _bladder():
    folder = DATA / "studies/bladderbatch"
    return gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")


def _sva(data):
    batches = data.sample_info["batch"].astype(float)
    return in_r("library(sva)", "y <- ComBat(x, as.vector(batches))", "t(y)", x=data.values, batches=batches)


def _within(tolerance):
    def check(loaded, ours, theirs):
        np.testing.assert_allclose(np.ravel(ours), np.ravel(theirs), atol=tolerance, rtol=0)

    return check


JOBS = [
    Job(
        "knn",
        "KNN imputation, ALL with 2% missing",
        _with_gaps,
        lambda frame: gw.impute(frame, n_neighbours=10).values,
        "scikit-learn",
        _scikit_learn,
        _within(1e-8),
        target=20,
    ),
    Job(
        "log_cpm",
        "TMM and log-CPM, 60,000 x 200",
        _counts,
        lambda counts: gw.log_cpm(counts).values,
        "edgeR",
        lambda counts: in_r(
            "library(edgeR)", "y <- cpm(calcNormFactors(DGEList(x)), log=TRUE)", "t(y)", x=counts
        ),
        _within(1e-6),
    ),
    Job(
        "quantile",
        "Quantile normalisation, ALL",
        leukaemia,
        lambda frame: gw.quantile_normalise(frame).values,
        "limma",
        lambda frame: in_r("library(limma)", "y <- normalizeQuantiles(x)", "t(y)", x=frame),
        _within(1e-9),
    ),
    Job(
        "combat",
        "ComBat, bladderbatch",
        _bladder,
        lambda data: gw.remove_batches(data, batch="batch", correction="combat").values,
        "sva",
        _sva,
        _within(1e-4),
        target=20,
    ),
]
