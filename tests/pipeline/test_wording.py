import json
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import geneweft as gw
from geneweft.pipeline.admission import single_cell_warning

NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 12)), columns=list("abcdefghijkl")).rename(
    "g{}".format
)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "untested"),
        ({"n_clusters": 4}, "the number asked for"),
        ({"height": 0.9}, "the height asked for"),
        ({"method": "kmeans", "n_clusters": 4}, "untested"),
        ({"method": "random", "n_clusters": 4}, "at random"),
    ],
)
def test_a_cut_of_noise_claims_no_structure(options, words):
    summary = gw.cluster(NOISE, **options).summary
    assert words in summary[0]
    assert not any(" form " in sentence for sentence in summary)


def test_a_number_of_subtypes_that_was_asked_for_is_no_finding():
    result = gw.run(NOISE, n_subtypes=2)
    sentence = result.sample_clusters.findings()[0]
    assert sentence in result.summary
    assert "cut into" in sentence and " form " not in sentence


def test_the_words_name_what_was_clustered():
    result = gw.cluster(NOISE, axis="samples", n_clusters=3)
    assert result.summary[0].startswith("The samples were cut into 3 clusters")
    square = pd.DataFrame(squareform(pdist(NOISE.T)), NOISE.columns, NOISE.columns)
    for axis, noun in (("genes", "items"), ("samples", "samples")):
        result = gw.cluster(square, axis=axis, n_clusters=3)
        assert result.summary[0].startswith(f"The {noun} were cut")
        assert "gene" not in " ".join([*result.summary, result.methods]).replace("geneweft", "")


@pytest.mark.parametrize(("decimals", "scale"), [(0, "read counts"), (2, "intensities")])
def test_values_that_were_not_prepared_are_called_so(decimals, scale):
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(4, 2, (300, 1)) + rng.normal(0, 0.3, (300, 6)))
    with pytest.warns(gw.GeneweftWarning, match=f"{scale}.*geneweft preprocess"):
        result = gw.cluster(means.round(decimals) if decimals else rng.poisson(means), n_clusters=3)
    assert scale in result.summary[-1]


@pytest.mark.parametrize("name", ["run", "cluster"])
def test_the_methods_tell_every_step_and_the_command_repeats_it(command, tmp_path, monkeypatch, name):
    NOISE.to_csv(tmp_path / "my data.csv")
    pairs = "".join(f"g{row}\tG{row // 2}\tx\n" for row in range(300))
    (tmp_path / "probes.chip").write_text("Probe Set ID\tGene Symbol\tGene Title\n" + pairs)
    flags = ["--platform", tmp_path / "probes.chip", "--exclude-samples", "a", "b", "--seed", 3]
    command(name, tmp_path / "my data.csv", *flags, "-o", tmp_path / "out")
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert "probes" in record["methods"] and "a, b" in record["methods"]
    assert "`" not in record["methods"] and str(tmp_path) not in json.dumps(record)
    assert any("Bar-Joseph" in work for work in record["references"])
    assert {"my data.csv", "probes.chip"} <= {file["name"] for file in record["inputs"]}
    monkeypatch.chdir(tmp_path)
    command(*shlex.split(record["command"])[1:])
    assert json.loads((tmp_path / "results/run.json").read_text())["files"] == record["files"]


def test_the_methods_tell_of_a_list_of_genes():
    assert "given list of 50" in gw.run(NOISE, genes=NOISE.index[:50]).methods


def test_python_records_its_call():
    assert (
        gw.cluster(NOISE, method="kmeans", n_clusters=2).command
        == "gw.cluster(data, method='kmeans', n_clusters=2)"
    )


def test_a_folder_for_each_sample_is_called_after_the_folder_that_holds_them(tmp_path):
    files = tuple(tmp_path / "quants" / name / "quant.sf" for name in ("a", "b", "c"))
    data = gw.Expression(NOISE.to_numpy(), NOISE.index, NOISE.columns, sources=files)
    assert gw.cluster(data, n_clusters=2).title == "quants"


def test_single_cells_are_sent_to_pseudobulk():
    counts = np.random.default_rng(0).poisson(0.1, (50, 400))
    sheet = pd.DataFrame({"donor_id": np.arange(400) % 4})
    with pytest.warns(gw.GeneweftWarning, match="pseudobulk --by donor_id"):
        single_cell_warning(gw.Expression(counts, range(50), range(400), sample_info=sheet))
    assert not single_cell_warning(gw.Expression(counts + 5, range(50), range(400), sample_info=sheet))


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("liver/raw_counts.csv", "liver"),
        ("liver/mice.csv", "mice.csv"),
        ("data/expression.csv", "expression.csv"),
    ],
)
def test_a_file_whose_name_says_nothing_is_called_after_its_folder(tmp_path, path, title):
    (tmp_path / path).parent.mkdir()
    NOISE.to_csv(tmp_path / path)
    assert gw.cluster(gw.read(tmp_path / path), n_clusters=2).title == title
