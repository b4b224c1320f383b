"""Subtypes: the published classes that they match, and what they make of one group."""

import numpy as np
import pandas as pd

import geneweft as gw

from .scoring import beside_peers, scorer, table

N_SIMULATIONS = 100


def sample_scores(seed: int) -> pd.DataFrame:
    def judge(name: str) -> tuple[float, int]:
        groups = gw.subtypes(table("samples", f"{name}.tsv.gz"), seed=seed)
        classes = table("samples", f"{name}.classes.tsv")["class"]
        return scorer("sample_score")(groups.labels[classes.index], classes), groups.n_clusters

    return beside_peers("peers_samples.tsv", judge)


def plain_groups(
    random: np.random.Generator, n_groups: int, n_samples: int, n_factors: int, n_genes: int = 20_000
) -> tuple[np.ndarray, np.ndarray]:
    """Each group shifts a fifth of the genes with SD 2, and each factor loads on 3% of them, over unit noise."""
    truth = np.arange(n_samples) % n_groups
    shifts = random.normal(0, 2, (n_genes, n_groups)) * (random.random((n_genes, n_groups)) < 0.2)
    loadings = random.normal(size=(n_genes, n_factors)) * (random.random((n_genes, n_factors)) < 0.03)
    values = shifts[:, truth] + loadings @ random.normal(size=(n_factors, n_samples))
    return values + random.standard_normal(values.shape, np.float32), truth


def one_group_tables(random: np.random.Generator) -> dict[str, np.ndarray]:
    """Several kinds of 1,000 genes in 8 to 100 samples that form no groups."""
    n_genes, n_samples = shape = (1000, int(np.exp(random.uniform(np.log(8), np.log(101)))))
    noise = random.normal(size=shape)
    correlated = random.normal(size=(n_genes, 3)) @ random.normal(size=(3, n_samples)) + noise
    return {
        "independent genes": noise,
        "independent, heavy tails": random.standard_t(3, shape),
        "independent, some samples noisier": noise * random.lognormal(0, 0.25, n_samples),
        "correlated through 3 factors": correlated,
        "correlated in 20 blocks": np.repeat(random.normal(size=(20, n_samples)), 50, axis=0) + noise,
        "correlated read counts": random.poisson(
            np.exp(random.normal(5, 1.5, (n_genes, 1)) + 0.3 * correlated)
        ),
    }


def one_group_rates(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    counts = pd.DataFrame(
        {kind: gw.subtypes(values).n_clusters for kind, values in one_group_tables(random).items()}
        for _ in range(N_SIMULATIONS)
    )
    return (counts == 1).mean().to_frame("share")


PARTS = {"cancers": sample_scores, "nulls": one_group_rates}
