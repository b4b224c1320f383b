"""From salmon's files to genes, and from single cells to their sums."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import geneweft as gw

from ..job import Job, Timed, in_r
from .reading import scratch


def salmon_folder(n_samples: int = 100, n_transcripts: int = 200_000) -> Path:
    """Files as salmon writes them, with three transcripts to a gene and half of them not expressed."""
    generator, folder = np.random.default_rng(0), scratch().parent
    names = [f"ENST{row:011}.{1 + row % 9}" for row in range(n_transcripts)]
    genes = [f"ENSG{gene:011}" for gene in generator.integers(n_transcripts // 3, size=n_transcripts)]
    pd.DataFrame({"transcript_id": names, "gene_id": genes}).to_csv(folder / "tx2gene.csv", index=False)
    lengths = 300 + generator.lognormal(7, 0.8, n_transcripts).astype(int)
    levels = generator.lognormal(2, 2.5, n_transcripts)
    for sample in range(n_samples):
        effective = lengths - generator.normal(200, 15, n_transcripts)
        reads = levels * generator.lognormal(0, 0.5, n_transcripts) * (generator.random(n_transcripts) > 0.5)
        tpm = 1e6 * reads / effective / (reads / effective).sum()
        rows = zip(names, *(column.tolist() for column in (lengths, effective, tpm, reads)), strict=True)
        (path := folder / f"s{sample:03}/quant.sf").parent.mkdir()
        lines = map("%s\t%d\t%.3f\t%.6f\t%.3f\n".__mod__, rows)
        path.write_text("Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(lines))
    return folder


def with_geneweft(folder: Path) -> np.ndarray:
    return gw.read(folder, tx2gene=folder / "tx2gene.csv").values


def with_tximport(folder: Path) -> Timed:
    return in_r(
        f"library(tximport); library(readr); files <- Sys.glob('{folder}/*/quant.sf')",
        f"x <- tximport(files, 'salmon', tx2gene = read_csv('{folder}/tx2gene.csv'), dropInfReps = TRUE, "
        "countsFromAbundance = 'lengthScaledTPM')",
        "t(x$counts)",
    )


def with_pytximport(folder: Path) -> Timed:
    from pytximport import tximport

    start, files = time.perf_counter(), sorted(folder.glob("*/quant.sf"))
    found = tximport(
        files,
        "salmon",
        pd.read_csv(folder / "tx2gene.csv"),
        counts_from_abundance="length_scaled_tpm",
        output_type="xarray",
    )
    return Timed(found["counts"].sortby("gene_id").to_numpy(), time.perf_counter() - start)


def same_counts(_: Path, ours: np.ndarray, peer: np.ndarray) -> None:
    np.testing.assert_allclose(ours, peer.reshape(ours.shape), rtol=1e-9)


def cells_file(n_cells: int = 1_000_000, n_genes: int = 20_000, per_cell: int = 500) -> Path:
    """An h5ad file of 40 donors and 12 cell types, made in parts so that it adds no peak of memory."""
    import h5py
    from anndata.io import write_elem

    generator, path, step = np.random.default_rng(0), scratch().with_suffix(".h5ad"), 10_000
    labels = {"donor": 40, "cell_type": 12}
    cells = {name: pd.Categorical(generator.integers(size, size=n_cells)) for name, size in labels.items()}
    with h5py.File(path, "w") as store:
        write_elem(store, "obs", pd.DataFrame(cells).add_prefix("cell", axis=0))
        write_elem(store, "var", pd.DataFrame(index=[f"gene{row}" for row in range(n_genes)]))
        matrix = store.create_group("X")
        matrix.attrs.update(
            {"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (n_cells, n_genes)}
        )
        matrix["indptr"] = np.arange(n_cells + 1) * per_cell
        genes = np.arange(0, n_genes, n_genes // per_cell) + generator.integers(
            n_genes // per_cell, size=(step, per_cell)
        )
        for name, part in (("indices", genes.astype(np.int32)), ("data", (1 + genes % 3).astype(np.float32))):
            column = matrix.create_dataset(name, n_cells * per_cell, part.dtype)
            for start in range(0, n_cells * per_cell, part.size):
                column[start : start + part.size] = part.ravel()
    return path


def summed(path: Path) -> tuple[int, int]:
    return gw.pseudobulk(path, by=["donor", "cell_type"]).shape


_SALMON = "100 salmon files of 200,000 transcripts to genes"
JOBS = [
    Job("salmon", _SALMON, salmon_folder, with_geneweft, "tximport", with_tximport, same_counts, 3),
    Job(
        "salmon_python", _SALMON, salmon_folder, with_geneweft, "pytximport", with_pytximport, same_counts, 3
    ),
    Job("pseudobulk", "Sum a million cells of 500 genes each", cells_file, summed, most_megabytes=2000),
]
