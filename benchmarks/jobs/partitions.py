"""k-means, self-organising maps, fuzzy c-means, divisive trees, CAST, and the cluster3 command."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import DATA, Job, Timed, in_r, leukaemia

EISEN = DATA / "eisen1998/figure2.txt"
BIOPYTHON_SCRIPT = """
import sys
from Bio import Cluster
with open(sys.argv[1]) as file:
    record = Cluster.read(file)
record.save("job", *(record.treecluster(transpose, method="a", dist="c") for transpose in (0, 1)))
"""


def standardised() -> pd.DataFrame:
    frame = leukaemia()
    return frame.sub(frame.mean(axis=1), axis=0).div(frame.std(axis=1), axis=0)


def genome() -> np.ndarray:
    """60,000 x 100: half of the rows in 60 modules, and the other half noise."""
    random = np.random.default_rng(0)
    values = random.normal(size=(60_000, 100))
    values[:30_000] += 1.3 * random.normal(size=(60, 100))[random.integers(60, size=30_000)]
    return values


def no_higher(_: object, ours: float, theirs: float) -> None:
    assert ours <= theirs, f"{ours} is above the peer's {theirs}"


def same_numbers(_: object, ours: np.ndarray, theirs: np.ndarray) -> None:
    np.testing.assert_allclose(np.sort(ours), np.sort(theirs), atol=2e-6)


def scikit_kmeans(frame: pd.DataFrame) -> float:
    from sklearn.cluster import KMeans

    return KMeans(30, n_init=10, random_state=0).fit(frame.to_numpy()).inertia_


def r_som(frame: pd.DataFrame) -> Timed:
    return in_r(
        "library(kohonen); set.seed(1)",
        "map <- som(x, somgrid(6, 5, 'rectangular'), rlen = 100)",
        "mean(rowSums((x - map$codes[[1]][map$unit.classif, ])^2))",
        x=frame,
    )


def fuzzy_objective(frame: pd.DataFrame) -> float:
    return gw.fuzzy_cmeans(frame, n_clusters=16, metric="euclidean").parameters["objective"]


def r_fuzzy(frame: pd.DataFrame) -> Timed:
    from geneweft.clustering.partitions.fuzzy import estimate_fuzzifier

    return in_r(
        "library(e1071); set.seed(1)",
        f"fit <- cmeans(x, 16, m = {estimate_fuzzifier(*frame.shape)})",
        "fit$withinerror * nrow(x)",
        x=frame,
    )


def r_diana(frame: pd.DataFrame) -> Timed:
    return in_r("library(cluster)", "tree <- diana(as.dist(1 - cor(t(x))))", "tree$height", x=frame)


def similarities_from(*command: object) -> np.ndarray:
    """Run a whole process that writes the job's files, and read its gene tree."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
        return np.loadtxt(Path(folder, "job.gtr"), usecols=3)


def cluster3(path: Path) -> np.ndarray:
    program = Path(sys.executable).with_name("geneweft")
    return similarities_from(program, "cluster3", "-f", path, "-u", "job", "-g", 2, "-e", 2, "-m", "a")


JOBS = [
    Job(
        "kmeans",
        "k-means, k = 30, 10 starts, ALL",
        leukaemia,
        lambda frame: gw.kmeans(frame, n_clusters=30, n_starts=10).parameters["sum_of_squares"],
        "scikit-learn",
        scikit_kmeans,
        no_higher,
        target=3,
    ),
    Job(
        "som",
        "SOM 6 x 5, 100 passes, ALL",
        standardised,
        lambda frame: gw.som(frame, grid=(6, 5), metric="euclidean").parameters["quantisation_error"],
        "R kohonen",
        r_som,
        no_higher,
        target=5,
    ),
    Job(
        "fuzzy",
        "Fuzzy c-means, 16 clusters, ALL",
        standardised,
        fuzzy_objective,
        "R e1071",
        r_fuzzy,
        no_higher,
        5,
    ),
    Job(
        "divisive",
        "Divisive tree, 2,500",
        lambda: leukaemia(2500),
        lambda frame: gw.divisive(frame).heights,
        "R diana",
        r_diana,
        same_numbers,
        target=30,
    ),
    Job(
        "cluster3",
        "Whole process: Eisen's file to a CDT",
        lambda: EISEN,
        cluster3,
        "Biopython",
        lambda path: similarities_from(sys.executable, "-c", BIOPYTHON_SCRIPT, path),
        same_numbers,
        target=2,
    ),
    *(
        Job(f"{name}-genome", f"{title}, 60,000 x 100", genome, method, most_megabytes=1000)
        for name, title, method in (
            ("kmeans", "k-means, k = 60", lambda values: gw.kmeans(values, n_clusters=60).n_clusters),
            ("som", "SOM 6 x 5", lambda values: gw.som(values, grid=(6, 5)).n_clusters),
            ("cast", "CAST", lambda values: gw.cast(values).n_clusters),
        )
    ),
]
