import numpy as np
import pytest

from geneweft.preprocessing.row_statistics import row_medians


@pytest.mark.parametrize("n_columns", range(1, 7))
def test_medians_are_numpys(n_columns):
    values = np.random.default_rng(n_columns).integers(5, size=(200, n_columns)) / 3
    np.testing.assert_array_equal(row_medians(values), np.median(values, axis=1))
    values[::3, 1:2] = np.nan
    np.testing.assert_array_equal(row_medians(values), np.nanmedian(values, axis=1))
