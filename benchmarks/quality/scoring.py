"""The data sets with known answers, their scores, and the scores of the peers."""

import runpy
from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd

from ..job import SHARED

QUALITY = SHARED / "quality"


@cache
def scorer(name: str) -> Callable[..., Any]:
    return runpy.run_path(str(QUALITY / "score.py"))[name]


def table(kind: str, name: str) -> pd.DataFrame:
    return pd.read_csv(QUALITY / kind / name, sep="\t", index_col=0)


def beside_peers(file: str, judge: Callable[[str], tuple[float, int]]) -> pd.DataFrame:
    peers = table("", file)
    ours = pd.DataFrame(map(judge, peers.index), peers.index, ["geneweft", "clusters"])
    scores = ours[["clusters", "geneweft"]].join(peers)
    scores.loc["mean"] = scores.mean()
    return scores
