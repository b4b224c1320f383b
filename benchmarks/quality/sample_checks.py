"""Whether units, failed samples and batches leave the answer alone."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import geneweft as gw

from ..job import DATA


@cache
def study(name):
    if name == "airway":
        return gw.read(DATA / "rnaseq/airway_rawcounts.csv", samples=DATA / "rnaseq/airway_metadata.csv")
    folder = DATA / "studies" / name
    return gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")


def in_units(counts, seed=0):
    """The same reads as other pipelines and portals would give them."""
    random = np.random.default_rng(seed)
    cpm = counts / counts.sum(axis=0) * 1e6
    per_kilobase = cpm / random.lognormal(0.7, 0.8, (len(counts), 1))
    tpm = per_kilobase / per_kilobase.sum(axis=0) * 1e6
    shared = np.minimum(counts, 1) * random.uniform(-0.9, 0.9, counts.shape)  # reads that two genes share
    estimated = counts + shared * (random.random(counts.shape) < 0.4)
    # Reads that overlap a gene in part add less than their length.
    coverage = np.rint(126 * counts - np.minimum(counts, 1) * random.uniform(0, 110, counts.shape))
    prior = 2 * counts.sum(axis=0) / counts.sum(axis=0).mean()
    spread = 0.03 * cpm * counts.sum(axis=0).mean() / 1e6  # the dispersion times the normalised count
    return {
        "estimated counts": estimated.round(3),
        "fractional counts": (counts + shared / 2).round(3),
        "counts x 126": 126 * counts,
        "coverage sums": coverage,
        "normalised counts": (cpm * counts.sum(axis=0).mean() / 1e6).round(2),
        "CPM": cpm,
        "CPM, 2 decimals": cpm.round(2),
        "TPM": tpm.round(4),
        "TPM, 2 decimals": tpm.round(2),
        "FPKM": per_kilobase.round(3),
        "log2(count + 1)": np.log2(counts + 1).round(4),
        "log2(count + 8)": np.log2(counts + 8).round(4),
        "ln(count + 0.5)": np.log(counts + 0.5),
        "log10(count + 1)": np.log10(counts + 1).round(4),
        "log10(count + 10)": np.log10(counts + 10).round(5),
        "log2(count + 100)": np.log2(counts + 100).round(5),
        "log3(count + 1)": (np.log1p(counts) / np.log(3)).round(4),
        "DESeq2's vst": np.log2((1 + 2 * spread + 2 * np.sqrt(spread * (1 + spread))) / (4 * 0.03)),
        "log2(estimated + 1)": np.log2(estimated + 1).round(4),
        "log2(coverage + 1)": np.log2(coverage + 1).round(4),
        "log2(CPM + 1)": np.log2(cpm + 1).round(3),
        "ln(CPM + 1)": np.log1p(cpm).round(4),
        "edgeR's log-CPM": np.log2((counts + prior) / (counts.sum(axis=0) + 2 * prior) * 1e6).round(4),
        "voom's log-CPM": np.log2((counts + 0.5) / (counts.sum(axis=0) + 1) * 1e6).round(4),
        "log2(TPM + 1)": np.log2(tpm + 1).round(2),
        "log2(TPM + 0.001)": np.log2(tpm + 0.001).round(4),
        "log10(TPM + 1)": np.log10(tpm + 1).round(4),
        "ln(FPKM + 0.1)": np.log(per_kilobase + 0.1).round(4),
    }


def answer(data):
    """The responding genes, and the groups of samples."""
    found = gw.study_of(data)
    return set(gw.differential(found).responding), gw.subtypes(found).labels


def agreement(first, second):
    """The smaller of the two shares of responding genes that are common, and the likeness of the groups."""
    common = len(first[0] & second[0]) / max(len(first[0]), len(second[0]))
    return common, adjusted_rand_score(first[1], second[1])


def units(seed):
    rows = {}
    for name in ("airway", "pasilla", "bottomly", "fission"):
        counts = study(name)
        truth = answer(counts)
        for unit, values in in_units(counts.values, seed).items():
            common, groups = agreement(truth, answer(replace(counts, values=values)))
            rows.setdefault(unit, {}).update({(name, "genes"): common, (name, "groups"): groups})
    return pd.DataFrame.from_dict(rows, orient="index")


def sound_experiment(random, n_genes=3000, n_groups=None, n_replicates=None):
    """Counts with uneven depths and quality, and at random with pairs, batches and a noisier condition."""
    n_groups = n_groups or random.choice([2, 2, 3, 4, 6, 12])
    n_replicates = n_replicates or random.integers(2, 7)
    groups, replicates = np.indices((n_groups, n_replicates)).reshape(2, -1)
    sheet = pd.DataFrame({"condition": [f"c{group}" for group in groups]})
    effects = random.normal(0, 1, (n_genes, n_groups)) * (
        random.random((n_genes, 1)) < random.uniform(0, 0.3)
    )
    logs = random.normal(5, 2, (n_genes, 1)) + effects[:, groups]
    if (nuisance := random.choice(["", "donor", "batch"])) != "":
        codes = replicates if nuisance == "donor" else replicates % 2
        sheet[nuisance] = [f"n{code}" for code in codes]
        logs += random.normal(0, random.uniform(0.05, 0.4), (n_genes, n_replicates))[:, codes]
    quality = random.lognormal(0, 0.15, len(groups)) * random.lognormal(0, 0.2, n_groups)[groups]
    logs += random.normal(0, random.uniform(0.05, 0.4) * random.lognormal(0, 0.3, (n_genes, 1)) * quality)
    counts = random.poisson(np.exp(logs) * random.lognormal(0, 0.4, len(groups)))
    names = [f"S{number:03}" for number in range(len(groups))]
    return gw.Expression(counts, [f"g{gene}" for gene in range(n_genes)], names, sample_info=sheet)


def false_alarms(seed, n_experiments=300):
    """Every other experiment lacks a sample, which leaves it unbalanced."""
    experiments = (sound_experiment(np.random.default_rng([seed, i])) for i in range(n_experiments))
    found = [gw.qc(data.T.take(slice(i % 2, None)).T) for i, data in enumerate(experiments)]
    return pd.Series(
        {
            "experiments": n_experiments,
            "name a sample": np.mean([bool(one.failed or one.unusual) for one in found]),
            "set one aside": np.mean([bool(one.failed) for one in found]),
            "claim a hidden factor": np.mean(
                ["hidden" in one.batches.findings()[0] for one in found if one.batches]
            ),
        }
    )


def spoiled(counts, fault, random):
    """The counts with a fault in the first sample."""
    counts = counts.copy()
    first, n_genes = counts[:, 0], len(counts)
    if fault == "thinned":
        first[:] = random.binomial(first.astype(int), 0.01)
    elif fault == "few molecules":
        first *= random.poisson(0.7, n_genes)
    elif fault == "ribosomal":
        first[np.argsort(-np.median(counts, axis=1))[:5]] += first.sum()
        first[:] = random.binomial(first.astype(int), 0.15)
    elif fault == "sorted apart":
        random.shuffle(first)
    elif fault == "pasted twice":
        first[:] = counts[:, 1]
    elif fault == "noisy":
        first[:] = random.poisson(first * random.lognormal(0, 0.9, n_genes))
    elif fault == "swapped":
        counts[:, [0, -1]] = counts[:, [-1, 0]]
    return counts


FAULTS = ("thinned", "few molecules", "ribosomal", "sorted apart", "pasted twice", "noisy", "swapped")


def planted_faults(seed, n_experiments=30):
    rows = {}
    for fault in FAULTS:
        verdicts = []
        for i in range(n_experiments):
            random = np.random.default_rng([seed, i])
            data = sound_experiment(random, n_replicates=random.integers(3, 6))
            table = gw.qc(replace(data, values=spoiled(data.values, fault, random))).table
            verdicts.append(table["verdict"][int(fault == "pasted twice")])
        rows[fault] = pd.Series(verdicts).value_counts(normalize=True)
    return pd.DataFrame(rows).T.fillna(0)


def real_samples(seed):
    yeast = gw.qc(gw.read([DATA / f"rnaseq/{strain}_countdata.tar.gz" for strain in ("Snf2", "WT")]))
    rejected = {name.removesuffix(".bam") for name in (DATA / "rnaseq/exclude.lst").read_text().split()}
    named = {*yeast.failed, *yeast.unusual}
    figures = {"yeast: rejected, named": len(named & rejected), "yeast: others named": len(named - rejected)}
    for folder in sorted((DATA / "studies").glob("*/")):
        figures[f"{folder.name}: set aside"] = len(gw.qc(study(folder.name)).failed)
    return pd.Series(figures | {"airway: set aside": len(gw.qc(study("airway")).failed)})


def unbalanced(random, share_changed=0.0, n_genes=2000):
    """Two conditions of 20 samples, with 18 of each in a batch of its own."""
    condition, batch = np.repeat([0, 1], 20), np.repeat([0, 1, 0, 1], [18, 2, 2, 18])
    change = 3.0 * (np.arange(n_genes) < share_changed * n_genes) * random.choice([-1, 1], n_genes)
    logs = random.normal(8, 1, (n_genes, 40)) + random.normal(0, 1, (n_genes, 2))[:, batch]
    sheet = pd.DataFrame({"condition": np.array(["a", "b"])[condition], "batch": batch})
    logs += np.outer(change, condition)
    return gw.Expression(logs, range(n_genes), range(40), sample_info=sheet, scale="log"), change


def nearest(logs):
    """Each sample's nearest other, by correlation on centred genes."""
    likeness = np.corrcoef((logs - logs.mean(axis=1, keepdims=True)).T)
    np.fill_diagonal(likeness, -1)
    return likeness.argmax(axis=1)


def contrast(data):
    second = (data.sample_info["condition"] == "b").to_numpy()
    return data.values[:, second].mean(axis=1) - data.values[:, ~second].mean(axis=1)


def made_groups(seed):
    """In noise, a difference between conditions has the variance 0.1, and a neighbour shares one by half."""
    random, rows = np.random.default_rng(seed), {}
    (noise, _), (signal, change) = unbalanced(random), unbalanced(random, 0.1)
    for correction in ("guarded", "linear", "combat"):
        with warnings.catch_warnings(action="ignore"):
            null, real = (
                gw.remove_batches(data, batch="batch", condition="condition", correction=correction)
                for data in (noise, signal)
            )
        groups = null.sample_info["condition"].to_numpy()
        rows[correction] = {
            "noise: variance, in times chance": contrast(null).var() / 0.1,
            "noise: neighbour shares condition": np.mean(groups[nearest(null.values)] == groups),
            "true change kept": np.mean(contrast(real)[change != 0] / change[change != 0]),
        }
    return pd.DataFrame(rows).T


def own_second_sample(logs):
    """The people of lcl_three_studies whose two samples are each other's nearest, one way or both."""
    people = logs.sample_info["individual"].to_numpy()
    return len(set(people[people[nearest(logs.values)] == people]))


def largest_batch_share(name, batch, **options):
    """The most that the batch explains of any module's profile, beyond the conditions."""
    result, sheet = gw.run(study(name), **options), study(name).sample_info
    labels, values = result.gene_clusters.labels, result.data.values
    profiles = np.array([values[labels == label].mean(axis=0) for label in range(1, labels.max() + 1)]).T
    profiles -= profiles.mean(axis=0)

    def left(columns):
        terms = pd.get_dummies(sheet[columns].astype(str)).to_numpy(float)
        return np.square(profiles - terms @ np.linalg.lstsq(terms, profiles)[0]).sum(axis=0)

    condition = sheet.columns[0]
    return np.max((left([condition]) - left([condition, batch])) / np.square(profiles).sum(axis=0))


def real_batches(seed):
    lcl, seqc = gw.study_of(study("lcl_three_studies")), gw.study_of(study("seqc"))
    sheet, figures = seqc.logs.sample_info, {}
    for when, part in (("before", "logs"), ("after", "adjusted")):
        figures[f"lcl: people nearest to themselves, {when}"] = own_second_sample(getattr(lcl, part))
        groups = gw.subtypes(replace(seqc, adjusted=getattr(seqc, part)), seed=seed).labels
        for column in ("rna", "platform"):
            figures[f"seqc: groups against {column}, {when}"] = adjusted_rand_score(groups, sheet[column])
    figures["pasilla: batch's share of a module"] = largest_batch_share("pasilla", "type", seed=seed)
    figures["bottomly: batch's share of a module"] = largest_batch_share("bottomly", "batch", seed=seed)
    return pd.Series(figures)


PARTS = {
    "units": units,
    "false_alarms": false_alarms,
    "planted_faults": planted_faults,
    "real_samples": real_samples,
    "made_groups": made_groups,
    "real_batches": real_batches,
}
