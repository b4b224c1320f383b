"""Gene modules: the known sets that they recover, whether they come back, and what they make of noise."""

import numpy as np
import pandas as pd

import geneweft as gw
from geneweft.discovery.coexpression.traits import tested_traits

from ..job import DATA
from ..jobs.modules import blockwise
from .scoring import QUALITY, beside_peers, scorer, table

_STABLE, _MATCH = 0.7, 0.3
_UNSEEN = (
    "chiaretti2004",
    "studies/tcga_brca",
    "studies/tcga_gbm",
    "studies/bladderbatch",
    "studies/wgcna_liver_female",
    "studies/wgcna_liver_male",
)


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


def unseen_studies(seed: int) -> pd.DataFrame:
    """The same, in random halves of studies that played no part in the choice of the constants."""
    rows = {}
    for name in _UNSEEN:
        first, second = (gw.gene_modules(half, seed=seed) for half in halves_of(name, seed))
        again, share = scorer("found_again")(first.labels, second.labels)
        stable = np.append(stable_found_again(first, second), stable_found_again(second, first))
        rows[name] = {"again": again, "share": share, "stable": len(stable), "stable again": stable.sum()}
    scores = pd.DataFrame(rows).T
    scores.loc["mean"] = scores.mean()
    return scores


def unseen_with_wgcna(seed: int) -> pd.DataFrame:
    """The peer on the same halves. It needs R, and some minutes."""
    rows = {}
    for name in _UNSEEN:
        labels = (pd.Series(blockwise(half).answer, half.index) for half in halves_of(name, seed))
        rows[name] = dict(zip(("again", "share"), scorer("found_again")(*labels), strict=True))
    scores = pd.DataFrame(rows).T
    scores.loc["mean"] = scores.mean()
    return scores


def halves_of(name: str, seed: int) -> list[pd.DataFrame]:
    data = gw.prepare(gw.read(DATA / name / "expression.tsv.gz")).to_frame()
    data = data.loc[data.var(axis=1).nlargest(5000).index].sample(frac=1, axis=1, random_state=seed)
    return [data.iloc[:, ::2], data.iloc[:, 1::2]]


def shuffled_traits(seed: int) -> pd.DataFrame:
    """How often any of the female liver's modules goes with any of its 31 traits, with the mice shuffled."""
    folder, random = DATA / "studies/wgcna_liver_female", np.random.default_rng(seed)
    study = gw.study_of(gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv"))
    reference = pd.read_csv(folder / "reference_modules.tsv", sep="\t", index_col=0)["module"]
    rates = {}
    for name, modules in {
        "WGCNA's modules": reference,
        "geneweft's": gw.gene_modules(study, seed=seed),
    }.items():
        fitted = gw.eigengenes(study, modules)
        designs = (study.design.take(random.permutation(len(study.design.samples))) for _ in range(200))
        rates[name] = np.mean([tested_traits(fitted, own, ()).table["fdr"].min() <= 0.05 for own in designs])
    return pd.Series(rates, name="share of 200 runs").to_frame()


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


PARTS = {
    "yeast": gene_scores,
    "modules": module_scores,
    "unseen_modules": unseen_studies,
    "unseen_wgcna": unseen_with_wgcna,
    "shuffled_traits": shuffled_traits,
    "noise": noise_gene_rates,
}
