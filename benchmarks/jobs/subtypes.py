"""Subtypes of a large cohort, and survival."""

import numpy as np

import geneweft as gw
from geneweft.stats.survival import cox

from ..job import Job, in_r
from ..quality.samples import plain_groups


def _cohort():
    values, truth = plain_groups(np.random.default_rng(0), 33, 10_000, n_factors=40, n_genes=6000)
    return gw.study_of(gw.Expression(values, range(len(values)), range(len(truth)), scale="log")), truth


def _exact_groups(loaded):
    study, truth = loaded
    labels = gw.subtypes(study).labels.to_numpy()
    assert len(set(zip(labels, truth, strict=True))) == labels.max() == 33
    return labels


def _patients():
    random = np.random.default_rng(0)
    scores = random.normal(size=(200, 1000))
    return np.ceil(100 * random.exponential(np.exp(scores[0]))), 1.0 * (random.random(1000) < 0.6), scores


def _coxph(loaded):
    times, events, scores = loaded
    return in_r(
        "library(survival); y <- Surv(outcome[1, ], outcome[2, ])",
        "slopes <- apply(scores, 1, function(x) coef(coxph(y ~ x)))",
        "slopes",
        outcome=[times, events],
        scores=scores,
    )


JOBS = [
    Job("subtypes_10000", "Subtypes of 6,000 x 10,000 in 33 groups, with 40 factors", _cohort, _exact_groups),
    Job(
        "cox",
        "Cox regression of 200 modules, 1,000 patients",
        _patients,
        lambda loaded: cox(*loaded).coefficient,
        "R's coxph",
        _coxph,
        lambda _, ours, theirs: np.testing.assert_allclose(ours, theirs, atol=1e-6),
    ),
]
