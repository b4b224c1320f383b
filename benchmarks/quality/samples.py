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
