import itertools

import numpy as np
import pytest
from scipy import stats

from geneweft.enrichment.shared_null import LEAST_P, SharedNull


@pytest.mark.parametrize("sign", [1, -1])
def test_p_and_nes_match_exact_enumeration(sign):
    weights = np.abs(np.linspace(3, -2, 32))
    chosen = np.array(list(itertools.combinations(range(32), 5)))
    steps = weights[chosen] / weights[chosen].sum(axis=1, keepdims=True)
    after = steps.cumsum(axis=1) - (chosen - np.arange(5)) / 27
    peaks, troughs = after.max(axis=1), (after - steps).min(axis=1)
    alike = sign * np.where(peaks > -troughs, peaks, troughs)
    alike = np.sort(alike[alike > 0])
    targets = alike[[-30_000, -3000, -100]]
    runs = [SharedNull(32, (5, 5), seed).tests(weights, np.full(3, 5), sign * targets) for seed in range(8)]
    nes, p = np.mean(runs, axis=0)
    np.testing.assert_allclose(p, [(alike >= target - 1e-9).mean() for target in targets], rtol=0.2)
    np.testing.assert_allclose(nes, sign * targets / alike.mean(), rtol=0.03)


def test_small_p_values_of_any_size_match_the_exact_unweighted_ones():
    # Unweighted, the score is the Kolmogorov-Smirnov statistic, and its p-value the two-sided one.
    places, exact, sizes = np.arange(3000), [], [17, 17, 70, 70, 400, 400, 400]
    for size, last in zip(sizes, [1700, 900, 2300, 1900, 2750, 2550, 1000], strict=True):
        hits = np.isin(places, np.linspace(0, last, size).astype(int))
        exact.append(stats.ks_2samp(places[hits], places[~hits], method="exact")[:2])
    scores, expected = np.transpose(exact)
    p = SharedNull(3000, (15, 500), 0).tests(np.ones(3000), np.array(sizes), scores)[1]
    assert expected[:-1].min() < 1e-7
    np.testing.assert_allclose(np.log2(p), np.log2(expected.clip(LEAST_P)), atol=1)
