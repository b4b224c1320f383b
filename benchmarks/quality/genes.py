"""Gene modules: the GO terms that they recover, and the noise that they leave out."""

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import DATA
from .scoring import beside_peers, scorer, table


def gene_scores(seed: int) -> pd.DataFrame:
    def judge(name: str) -> tuple[float, int]:
        modules = gw.gene_modules(table("genes", f"{name}.tsv.gz"), n_draws=0, seed=seed)
        return scorer("gene_score")(modules.labels), modules.n_clusters

    return beside_peers("peers_genes.tsv", judge)


def noise_gene_rates(seed: int) -> pd.DataFrame:
    random, rates = np.random.default_rng(seed), {}
    for n_columns in (6, 20, 100):
        noise, uneven = random.normal(size=(2000, n_columns)), random.normal(0, 0.3, (2, n_columns))
        for kind, values in {"even": noise, "uneven": noise * np.exp(uneven[0]) + uneven[1]}.items():
            labels = gw.gene_modules(values, n_draws=0).labels
            rates["noise genes unassigned", f"alone, {n_columns} {kind} columns"] = (labels == 0).mean()
    real = {
        "Spellman": gw.read(DATA / "example/spellman1998.tsv").values,
        "Eisen": table("genes", "eisen.tsv.gz").to_numpy(),
        "Eisen's first 20 columns": table("genes", "eisen.tsv.gz").to_numpy()[:, :20],
        "Gasch": table("genes", "gasch.tsv.gz").to_numpy(),
    }
    for name, values in real.items():
        noise = random.normal(0, np.nanstd(values), (len(values) // 4, values.shape[1]))
        unassigned = gw.gene_modules(np.vstack([values, noise]), n_draws=0).labels.to_numpy() == 0
        rates["noise genes unassigned", f"added to {name}"] = unassigned[len(values) :].mean()
        rates["real genes assigned", f"with noise added to {name}"] = 1 - unassigned[: len(values)].mean()
    return pd.Series(rates, name="share").sort_index(level=0, sort_remaining=False).to_frame()


PARTS = {"yeast": gene_scores, "noise": noise_gene_rates}
