"""Store simulated folders of the current format, without their pictures. Run it once for each format."""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from geneweft.cli.main import run_command
from geneweft.pipeline.folder import FORMAT_VERSION

HERE = Path(__file__).resolve().parent
SETS, PROMOTERS = "--gene-sets sets.gmt", "--promoters promoters.fa"
LATER = [
    f"gsea out {SETS} --classes treatment",
    "validate out --n-draws 3",
    "compare out -k 2 3 --methods ward --n-draws 2",
    "network out --n-neighbours 2",
    "classify out --classes treatment",
]


def store(name, sheet, commands):
    rng, genes = np.random.default_rng(0), [f"gene{row}" for row in range(60)]
    sheet.index = [f"s{column}" for column in range(len(sheet))]
    halves = np.outer(np.repeat([2, -2], 30), np.repeat([1, -1], len(sheet) // 2))
    with TemporaryDirectory() as scratch, chdir(scratch):
        pd.DataFrame(rng.normal(halves, 0.5).round(2), genes, sheet.index).to_csv("simulated.csv")
        sheet.to_csv("sheet.csv", index_label="sample")
        Path("sets.gmt").write_text("\t".join(["first", "na", *genes[:25]]) + "\n")
        dna = ["".join(rng.choice(list("ACGT"), 200)) + "TGACGCGTCA" * (row < 30) for row in range(60)]
        Path("promoters.fa").write_text("".join(map(">{}\n{}\n".format, genes, dna)))
        for line in [f"run simulated.csv --samples sheet.csv {SETS} {PROMOTERS}", *commands]:
            assert run_command([*line.split(), "-o", "out", "--quiet"]) == 0
        shutil.rmtree(target := HERE / f"format_{FORMAT_VERSION}_{name}", ignore_errors=True)
        shutil.copytree("out", target, ignore=shutil.ignore_patterns("*.png", "*.html"))


if __name__ == "__main__":
    store("experiment", pd.DataFrame({"treatment": np.repeat(["control", "drug"], 4)}), LATER)
    patients = np.arange(40)
    follow_up = {"os_months": 3 + patients + patients % 7 * 5, "os_event": (patients % 4 > 0).astype(int)}
    store("cohort", pd.DataFrame({"age": 40 + patients * 7 % 31, **follow_up}), [])
