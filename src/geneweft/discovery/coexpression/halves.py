"""Random halves of the samples, in which those of one patient stay together."""

import numpy as np

from ...runtime.seeds import random_stream

FEWEST_SAMPLES = 3  # with two, every gene either rises or falls


def half_of(subjects: np.ndarray, seed: int, draw: int) -> np.ndarray:
    """The samples of half of the subjects. Draws 0 and 1, 2 and 3, … are the two halves of one split."""
    order = random_stream(seed, 3, draw // 2).permutation(subjects.max() + 1)
    count = max((len(order) + 1 - draw % 2) // 2, FEWEST_SAMPLES)
    return np.flatnonzero(np.isin(subjects, order[-count:] if draw % 2 else order[:count]))
