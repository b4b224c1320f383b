"""From a text file to the finished output, start-up included."""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ..job import DATA, Job

GENEWEFT = Path(sys.executable).with_name("geneweft")
SEABORN = """
import matplotlib; matplotlib.use("agg")
import numpy, pandas, seaborn
frame = pandas.read_csv("all.tsv", sep="\\t", index_col=0)
grid = seaborn.clustermap(frame, metric="correlation", method="average")
grid.savefig("peer.png")
numpy.save("heights", grid.dendrogram_row.linkage[:, 2])
"""
OUR_SCRIPT = """
import numpy, geneweft as gw
data = gw.read("all.tsv")
genes, samples = (gw.optimal_leaf_order(gw.hierarchical(rows), rows) for rows in (data, data.T))
gw.plot.heatmap(data, gene_tree=genes, sample_tree=samples).savefig("ours.png")
numpy.save("heights", genes.heights)
"""


def workspace():
    """ALL as plain text, and 4,000 random sets of its probes, as it has no annotation of its own."""
    folder = tempfile.TemporaryDirectory()
    text = gzip.decompress((DATA / "chiaretti2004/expression.tsv.gz").read_bytes())
    Path(folder.name, "all.tsv").write_bytes(text)
    probes = np.array([line.partition("\t")[0] for line in text.decode().splitlines()[1:]])
    rng = np.random.default_rng(0)
    sets = (rng.choice(probes, size, replace=False) for size in np.geomspace(15, 500, 4000).astype(int))
    lines = ("\t".join([f"set{number}", "na", *genes]) for number, genes in enumerate(sets))
    Path(folder.name, "sets.gmt").write_text("\n".join(lines))
    return folder


def script(code):
    def side(folder):
        subprocess.run([sys.executable, "-c", code], cwd=folder.name, check=True)
        return np.load(Path(folder.name, "heights.npy"))

    return side


def command(*arguments):
    def side(folder):
        subprocess.run([GENEWEFT, *arguments, "-o", "out", "--quiet"], cwd=folder.name, check=True)
        return pd.read_csv(Path(folder.name, "out/gene_tree.tsv"), sep="\t")["height"].to_numpy()

    return side


def same_heights(folder, ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def beside_seaborn(name, title, ours, target):
    return Job(name, title, workspace, ours, "seaborn", script(SEABORN), same_heights, target)


SHEET = str(DATA / "chiaretti2004/samples.tsv")
JOBS = [
    beside_seaborn(
        "script", "Whole process: ALL as text to a heat map with both trees", script(OUR_SCRIPT), 3
    ),
    beside_seaborn(
        "cluster",
        "Whole process: `geneweft cluster` on ALL, with clusters, report and all files",
        command("cluster", "all.tsv"),
        3,
    ),
    beside_seaborn(
        "run",
        "Whole process: `geneweft run` on ALL, with stability, enrichment and report",
        command("run", "all.tsv", "--samples", SHEET, "--gene-sets", "sets.gmt"),
        3,
    ),
]
