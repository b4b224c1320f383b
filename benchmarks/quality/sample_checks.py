"""Whether units, failed samples and batches leave the answer alone."""

import numpy as np


def in_units(counts, seed=0):
    """The same reads as other pipelines and portals would give them."""
    random = np.random.default_rng(seed)
    cpm = counts / counts.sum(axis=0) * 1e6
    per_kilobase = cpm / random.lognormal(0.7, 0.8, (len(counts), 1))
    tpm = per_kilobase / per_kilobase.sum(axis=0) * 1e6
    estimated = counts * np.where(
        random.random(counts.shape) < 0.6, 1, random.uniform(0.9, 1.1, counts.shape)
    )
    # Reads that overlap a gene in part add less than their length.
    coverage = np.rint(126 * counts - np.minimum(counts, 1) * random.uniform(0, 110, counts.shape))
    prior = 2 * counts.sum(axis=0) / counts.sum(axis=0).mean()
    return {
        "estimated counts": estimated.round(3),
        "fractional counts": (counts * random.uniform(0.97, 1.03, counts.shape)).round(3),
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
