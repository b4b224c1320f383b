"""What the soft methods share: from memberships to a partition."""

from typing import Any

import numpy as np
import pandas as pd

from ...model.partition import numbered_by_size
from ..points import Points


def soft_fields(points: Points, shares: np.ndarray) -> dict[str, Any]:
    """A Partition's labels, details and memberships, from shares of clusters x points."""
    best = shares.argmax(axis=0)
    labels = numbered_by_size(best)
    numbers = np.full(len(shares), len(shares) + 1)  # a cluster that is nobody's first choice comes last
    numbers[best] = labels
    table = points.by_input(shares[np.argsort(numbers, kind="stable")].T)
    return {
        "labels": pd.Series(points.by_input(labels), points.ids),
        "details": pd.DataFrame({"membership": table.max(axis=1)}, points.ids),
        "memberships": pd.DataFrame(table, points.ids, pd.RangeIndex(1, len(shares) + 1, name="cluster")),
    }
