"""The figures that the manual publishes for subtypes, at seed 0. To change one is a decision: say why."""

import pytest

from benchmarks.quality import samples


@pytest.mark.parametrize(
    ("scores", "default", "best"),
    [(samples.sample_scores, 0.401, 0.456), (samples.cohort_scores, 0.523, 0.552)],
)
def test_subtypes_match_the_published_classes(shared, scores, default, best):
    means = scores(seed=0).loc["mean", ["geneweft", "best_level"]]
    assert means.tolist() == pytest.approx([default, best], abs=0.02)


def test_one_group_stays_one_group():
    """A short run of the benchmark, which takes 200 of each kind."""
    assert samples.one_group_rates(seed=0, n_simulations=10)["share"].mean() >= 0.95
