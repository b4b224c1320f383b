"""Gene modules: the known sets that they recover, whether they come back, and the noise that they leave out."""

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import DATA
from .scoring import QUALITY, beside_peers, scorer, table

_STABLE, _MATCH = 0.7, 0.3


def gene_scores(seed: int) -> pd.DataFrame:
    def judge(name: str) -> tuple[float, int]:
        modules = gw.gene_modules(table("genes", f"{name}.tsv.gz"), n_draws=0, seed=seed)
        return scorer("gene_score")(modules.labels), modules.n_clusters

    return beside_peers("peers_genes.tsv", judge)


def module_scores(seed: int) -> pd.DataFrame:
    """Also how many modules of either half are stable, and how many of those the other half finds."""
    rows, found = {}, []

    def method(data: pd.DataFrame) -> pd.Series:
        found.append(gw.gene_modules(data, seed=seed))
        return found[-1].labels

    for name in table("", "peers_modules.tsv").index.unique():
        scores = scorer("module_scores")(method, QUALITY / "modules" / f"{name}.tsv.gz")
        first, second = found[-2:]
        again = np.append(stable_found_again(first, second), stable_found_again(second, first))
        rows[name] = scores | {"stable": len(again), "stable again": again.sum()}
    scores = pd.DataFrame(rows).T
    scores.loc["mean of the human sets"] = scores.drop(index="ecoli_precise").mean()
    return scores


def stable_found_again(modules: gw.GeneModules, others: gw.GeneModules) -> np.ndarray:
    shared = pd.crosstab(modules.labels, others.labels)
    jaccard = shared / (np.add.outer(shared.sum(axis=1).to_numpy(), shared.sum().to_numpy()) - shared)
    stable = modules.table.loc[modules.table["stability"] >= _STABLE, "cluster"]
    return (jaccard.drop(columns=0, errors="ignore").loc[stable] >= _MATCH).any(axis=1).to_numpy()


def noise_gene_rates(seed: int) -> pd.DataFrame:
    random, rates = np.random.default_rng(seed), {}
    for n_columns in (6, 20, 100):
        noise, uneven = random.normal(size=(2000, n_columns)), random.normal(0, 0.3, (2, n_columns))
        for kind, values in {"even": noise, "uneven": noise * np.exp(uneven[0]) + uneven[1]}.items():
            labels = gw.gene_modules(values, n_draws=0).labels
            rates["noise genes unassigned", f"alone, {n_columns} {kind} columns"] = (labels == 0).mean()
    real = {
        "Spellman": gw.read(DATA / "example/spellman1998.tsv").to_frame(),
        "Eisen": table("genes", "eisen.tsv.gz"),
        "Eisen's first 20 columns": table("genes", "eisen.tsv.gz").iloc[:, :20],
        "Gasch": table("genes", "gasch.tsv.gz"),
    }
    for name, frame in real.items():
        noise = random.normal(0, np.nanstd(frame), (len(frame) // 4, frame.shape[1]))
        mixed = pd.DataFrame(np.vstack([frame, noise]), columns=frame.columns)
        unassigned = gw.gene_modules(mixed, n_draws=0).labels.to_numpy() == 0
        rates["noise genes unassigned", f"added to {name}"] = unassigned[len(frame) :].mean()
        rates["real genes assigned", f"with noise added to {name}"] = 1 - unassigned[: len(frame)].mean()
    return pd.Series(rates, name="share").sort_index(level=0, sort_remaining=False).to_frame()


PARTS = {"yeast": gene_scores, "modules": module_scores, "noise": noise_gene_rates}
