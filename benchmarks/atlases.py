"""`run` and save at the sizes of TCGA and GTEx: `python -m benchmarks.atlases [NAME…] [--publish]`."""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import geneweft as gw

from .publish import replace_block

# Genes, samples, groups, and whether the values are counts.
ATLASES = {"TCGA": (20_000, 10_000, 33, False), "GTEx": (56_000, 17_000, 54, True)}
_ROWS_AT_ONCE = 500


def simulated(n_genes, n_samples, n_groups, as_counts):
    """Groups of unequal size, each shifting a fifth of the genes, and 100 programmes within them."""
    rng = np.random.default_rng(0)
    groups = (n_groups * rng.random(n_samples) ** 1.5).astype(int)
    programmes = rng.standard_normal((100, n_samples), np.float32)
    depths = rng.normal(0, 0.4, n_samples)
    values = np.empty((n_genes, n_samples))
    for start in range(0, n_genes, _ROWS_AT_ONCE):
        n = len(rows := values[start : start + _ROWS_AT_ONCE])
        shifts = rng.normal(0, 1.5, (n, n_groups)) * (rng.random((n, n_groups)) < 0.2)
        logs = shifts[:, groups] + rng.standard_normal(rows.shape, np.float32) / 2
        logs += programmes[rng.integers(100, size=n)] * rng.exponential(0.4, (n, 1))
        if as_counts:
            rows[:] = rng.poisson(2 ** (logs + rng.normal(3.5, 4, (n, 1)).clip(max=15) + depths))
        else:
            rows[:] = (logs + rng.normal(8, 2, (n, 1))).round(3)
    values.flags.writeable = False  # or geneweft would copy it
    return gw.Expression(
        values, [f"G{i}" for i in range(n_genes)], [f"S{j}" for j in range(n_samples)]
    ), groups


def measure(name):
    gw.run(simulated(1_500, 400, 4, ATLASES[name][3])[0])  # compiles
    data, groups = simulated(*ATLASES[name])
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        result = gw.run(data)
        result.save(folder)
        seconds = time.perf_counter() - start
        written = sum(file.stat().st_size for file in Path(folder).iterdir())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    agreement = gw.adjusted_rand(result.sample_clusters.labels_for(data.samples), groups + 1)
    n_genes, n_samples, n_groups, as_counts = ATLASES[name]
    return [
        f"{n_genes:,} x {n_samples:,} {'counts' if as_counts else 'logs'} in {n_groups} groups, like {name}",
        *(f"{seconds:.0f} s", f"{peak / 1e9:.1f} GB", f"{written / 1e9:.1f} GB", f"{agreement:.2f}"),
    ]


def main():
    rows = []
    for name in [name for name in ATLASES if name in sys.argv] or ATLASES:
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
            rows.append(process.submit(measure, name).result())
        print(*rows[-1], sep="\t", flush=True)
    if "--publish" in sys.argv:
        replace_block("scale.md", "atlases", ["Data", "Time", "Memory", "Folder", "Groups found (ARI)"], rows)


if __name__ == "__main__":
    main()
