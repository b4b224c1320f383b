"""Subtypes: the published classes that they match, planted groups, and what they make of one group."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

import geneweft as gw
from geneweft.model.study import Study

from ..job import DATA
from .scoring import scorer, table

# Studies by which nothing about the method was chosen, with their classes.
OTHERS = {
    "bladderbatch": "cancer",
    "breast_nki": "er",
    "breast_vdx": "er",
    "glioma_freije": "gliovis_verhaak_call",
    "sc_kang": "cell_type",
    "sc_pig_airway": "cell_type",
}
WEIGHTS = (0, 0.25, 0.5, 1, 2, 4)  # of modularity beside likelihood, in choosing the number of groups


def with_classes(name: str, column: str = "") -> tuple[Study, pd.Series]:
    """The method never sees the sheet."""
    if not column:
        data, classes = table("samples", f"{name}.tsv.gz"), table("samples", f"{name}.classes.tsv")["class"]
    else:
        data = gw.read(DATA / "studies" / name / "expression.tsv.gz")
        classes = pd.read_csv(DATA / "studies" / name / "samples.tsv", sep="\t", index_col=0, dtype=str)[
            column
        ]
    return gw.study_of(data, duplicates="keep"), classes.dropna()


@cache
def judged(name: str, column: str, seed: int) -> tuple[Study, pd.Series, gw.Subtypes]:
    study, classes = with_classes(name, column)
    return study, classes, gw.subtypes(study, n_markers=0, seed=seed)


def score(labels: pd.Series, classes: pd.Series) -> float:
    return scorer("sample_score")(labels.reindex(classes.index, fill_value=0), classes)


def level_scores(columns: dict[str, str], peers: pd.DataFrame, seed: int) -> pd.DataFrame:
    rows = {}
    for name, column in columns.items():
        _, classes, groups = judged(name, column, seed)
        best = max(score(labels, classes) for _, labels in groups.details.filter(like="level_").items())
        rows[name] = {
            "clusters": groups.n_clusters,
            "geneweft": score(groups.labels, classes),
            "best_level": best,
        }
    scores = pd.DataFrame(rows).T.join(peers)
    scores.loc["mean"] = scores.mean()
    return scores


def sample_scores(seed: int) -> pd.DataFrame:
    peers = table("", "peers_samples.tsv")
    return level_scores(dict.fromkeys(peers.index, ""), peers, seed)


def cohort_scores(seed: int) -> pd.DataFrame:
    peers = table("", "peers_cohorts.tsv")
    return level_scores(peers.pop("column").to_dict(), peers, seed)


def other_scores(seed: int) -> pd.DataFrame:
    peer = {name: by_silhouette(*judged(name, column, seed)[:2]) for name, column in OTHERS.items()}
    return level_scores(OTHERS, pd.Series(peer, name="kmeans_silhouette").to_frame(), seed)


def by_silhouette(study: Study, classes: pd.Series) -> float:
    """The score of scikit-learn's k-means on the 2,000 most variable genes, with k up to 10."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    frame = study.logs.to_frame()
    frame = frame.loc[frame.var(axis=1).nlargest(2000).index].T
    points = (frame - frame.mean()).fillna(0).to_numpy(np.float32)
    distances, fits = pairwise_distances(points), [KMeans(k, n_init=3, random_state=0) for k in range(2, 11)]
    tries = [fit.fit_predict(points) for fit in fits]
    best = max(tries, key=lambda labels: silhouette_score(distances, labels, metric="precomputed"))
    return score(pd.Series(best + 1, frame.index), classes)


def scores_by_weight(name: str, column: str, seed: int) -> Iterator[float]:
    study, classes, groups = judged(name, column, seed)
    merits, found = pd.DataFrame(groups.parameters["by_count"][1:]), {groups.n_clusters: groups.labels}

    def chosen(weight: float) -> int:
        return int(merits["n_clusters"][(merits["likelihood"] + weight * merits["modularity"]).idxmax()])

    is_weighed = len(merits) and chosen(1) == groups.n_clusters
    for count in (chosen(weight) if is_weighed else groups.n_clusters for weight in WEIGHTS):
        if count not in found:
            found[count] = gw.subtypes(study, n_clusters=count, n_markers=0, seed=seed).labels
        yield score(found[count], classes)


def left_out_scores(seed: int) -> pd.DataFrame:
    """Each study, with all its versions, under the weight that is best for the other studies."""
    cohorts = table("", "peers_cohorts.tsv")["column"].to_dict()
    columns = dict.fromkeys(table("", "peers_samples.tsv").index, "") | cohorts
    scores = pd.DataFrame(
        {name: list(scores_by_weight(name, columns[name], seed)) for name in columns}, WEIGHTS
    ).T
    studies = scores.index.str.replace(r"-v\d$|_251$", "", regex=True)
    by_study = scores.groupby(studies).mean()
    weights = [by_study.drop(study).mean().idxmax() for study in studies]
    scores["left_out"] = [
        scores.loc[name, weight] for name, weight in zip(scores.index, weights, strict=True)
    ]
    return scores.groupby(np.where(scores.index.isin(list(cohorts)), "cohorts", "cancers")).mean()


def plain_groups(
    random: np.random.Generator, n_groups: int, n_samples: int, n_factors: int, n_genes: int = 20_000
) -> tuple[np.ndarray, np.ndarray]:
    """Each group shifts a fifth of the genes with SD 2, and each factor loads on 3%, over unit noise."""
    truth = np.arange(n_samples) % n_groups
    shifts = random.normal(0, 2, (n_genes, n_groups)) * (random.random((n_genes, n_groups)) < 0.2)
    loadings = random.normal(size=(n_genes, n_factors)) * (random.random((n_genes, n_factors)) < 0.03)
    values = shifts[:, truth] + loadings @ random.normal(size=(n_factors, n_samples))
    return values + random.standard_normal(values.shape, np.float32), truth


def planted_scores(seed: int) -> pd.DataFrame:
    """300 samples in 2 to 40 groups, without and with 40 factors."""
    random, scores = (
        np.random.default_rng(seed),
        pd.DataFrame(columns=["0 factors", "40 factors"], dtype=float),
    )
    for n_groups in (2, 3, 5, 10, 20, 30, 40):
        for n_factors in (0, 40):
            values, truth = plain_groups(random, n_groups, 300, n_factors)
            labels = gw.subtypes(values, n_markers=0, seed=seed).labels
            scores.loc[n_groups, f"{n_factors} factors"] = score(labels, pd.Series(truth))
    return scores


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


def one_group_rates(seed: int, n_simulations: int = 200) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    counts = pd.DataFrame(
        {
            kind: gw.subtypes(values, n_levels=1).n_clusters
            for kind, values in one_group_tables(random).items()
        }
        for _ in range(n_simulations)
    )
    return (counts == 1).mean().to_frame("share")


PARTS = {
    "cancers": sample_scores,
    "cohorts": cohort_scores,
    "left_out": left_out_scores,
    "others": other_scores,
    "planted": planted_scores,
    "nulls": one_group_rates,
}
