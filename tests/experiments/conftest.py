import numpy as np
import pandas as pd
import pytest

import geneweft as gw


@pytest.fixture(scope="session")
def study(shared):
    def read(name):
        folder = shared / "data/studies" / name
        return gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")

    return read


@pytest.fixture(scope="session")
def airway(shared):
    folder = shared / "data/rnaseq"
    return gw.read(folder / "airway_rawcounts.csv", samples=folder / "airway_metadata.csv")


@pytest.fixture
def planted():
    """Noisy logs for a sheet. Each course, with a value for each sample, is added to 40 further genes."""

    def make(sheet, *courses, n_genes=600, seed=0):
        sheet = pd.DataFrame(sheet)
        sheet.index = [f"s{i:02}" for i in range(len(sheet))]
        random = np.random.default_rng(seed)
        values = random.normal(random.uniform(5, 10, (n_genes, 1)), 0.2, (n_genes, len(sheet)))
        for place, course in enumerate(courses):
            values[40 * place : 40 * place + 40] += np.asarray(course, float) * random.uniform(1, 2, (40, 1))
        genes = [f"g{i:03}" for i in range(n_genes)]
        return gw.Expression(values, genes, sheet.index, sample_info=sheet, scale="log")

    return make
