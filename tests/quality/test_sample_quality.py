"""The figures that the manual publishes for subtypes. To change one is a decision: say why."""

import pytest

from benchmarks.quality import samples


def test_subtypes_match_the_published_classes(shared):
    assert samples.sample_scores(seed=0).loc["mean", "geneweft"] == pytest.approx(0.436, abs=0.01)


def test_one_group_stays_one_group():
    assert samples.one_group_rates(seed=0)["share"].min() >= 0.95
