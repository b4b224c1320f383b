import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import geneweft as gw
from geneweft import example

GENES = [f"g{i}" for i in range(200)]
SAMPLES = [f"s{i}" for i in range(21)]
GROUPS = ["sick"] * 7 + ["well"] * 7 + ["other"] * 7


@pytest.fixture
def files(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).normal(size=(200, 21))
    values[:20, :7] += 2
    pd.DataFrame(values, GENES, SAMPLES).rename_axis("gene").to_csv("data.tsv", sep="\t")
    pd.DataFrame({"sample": SAMPLES, "state": GROUPS})[::-1].to_csv("sheet.csv", index=False)
    pd.DataFrame({"id": SAMPLES, "cluster": np.repeat([1, 2, 3], 7)}).to_csv(
        "sample_clusters.tsv", sep="\t", index=False
    )
    write("state.cls", "21 3 1\n# sick well other\n" + " ".join(GROUPS))
    write("sets.gmt", "../up $\tna\t" + "\t".join(GENES[:20]) + "\nflat\tna\t" + "\t".join(GENES[50:90]))
    return tmp_path


def table(path):
    return pd.read_csv(path, sep="\t")


def test_every_way_to_name_a_phenotype_gives_one_result(command, files):
    ways = [
        ["--classes", "state.cls", "--contrast", "sick", "well"],
        ["--samples", "state.cls", "--contrast", "sick", "well"],
        ["--samples", "sheet.csv", "--classes", "State", "--contrast", "sick", "well"],
        ["--classes", "sample_clusters.tsv", "--contrast", "1", "2"],
        ["--classes", ".", "--contrast", "1", "2"],
    ]
    results = set()
    for way in ways:
        command("gsea", "data.tsv", *way, "--gene-sets", "sets.gmt", "-o", "out", "--n-plots", 0)
        results.add((files / "out/gsea.tsv").read_text())
    assert len(results) == 1
    assert table("out/gsea.tsv").loc[0, ["term", "size"]].tolist() == ["../up $", 20]
    assert json.loads((files / "out/gsea.json").read_text())["options"]["contrast"] == ["1", "2"]


def test_a_result_folder_brings_its_sample_sheet_and_its_clusters(command, files):
    command("cluster", "data.tsv", "--samples", "sheet.csv", "--axis", "samples", "-k", 2, "-o", "run")
    quick = ["--gene-sets", "sets.gmt", "--n-plots", 0, "-o", "out"]
    for way in (["state", "--contrast", "sick"], ["run", "--contrast", "2", "1"]):
        command("gsea", "run", "--classes", *way, *quick)
        assert table("out/gsea.tsv")["es"][0] > 0.9


def test_the_ranking_written_is_a_ranked_list_and_clusters_are_sets(command, files, write):
    quick = ["--gene-sets", "sets.gmt", "--n-plots", 0]
    command("gsea", "data.tsv", "--classes", "state.cls", "--contrast", "sick", *quick, "-o", "out")
    clusters = write("modules.tsv", "gene\tmodule\n" + "".join(f"{gene}\tblue\n" for gene in GENES[:20]))
    command("gsea", "out/ranking.rnk", "--clusters", clusters, "-o", "again")
    assert table("again/gsea.tsv")["es"][0] == pytest.approx(table("out/gsea.tsv")["es"][0])
    assert (files / "again/running_sum_1_blue.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gsea data.tsv --gene-sets sets.gmt", "give its --classes"),
        ("gsea data.tsv --gene-sets sets.gmt --metric t", "--metric only applies"),
        ("gsea data.tsv --gene-sets sets.gmt --classes state.cls", "Pick two with --contrast"),
        ("gsea data.tsv --gene-sets sets.gmt --classes lost.cls", "No file or column is called lost.cls"),
        ("gsea data.tsv --gene-sets sets.gmt --classes state", "A sample sheet comes with --samples"),
        ("gsea data.tsv --classes state.cls", "Name the gene sets"),
        ("enrich sample_clusters.tsv --gene-sets sets.gmt", "0 of 21 identifiers matched"),
    ],
)
def test_mistakes_get_one_message_and_leave_nothing(command, files, arguments, message):
    assert message in command(*arguments.split(), "-o", "out", fails=True).err
    assert not (files / "out").exists()


def test_a_list_is_tested_against_a_matrix_or_a_list(command, files, write):
    listed, everything = write("up.txt", "\n".join(GENES[:15])), write("all.txt", "\n".join(GENES))
    assert (
        "needs a background"
        in command("enrich", listed, "--gene-sets", "sets.gmt", "-o", "out", fails=True).err
    )
    for background in ("data.tsv", everything):
        said = command("enrich", listed, "--background", background, "--gene-sets", "sets.gmt", "-o", "out")
        assert "The background is all 200 genes" in said.err
        assert table("out/enrichment.tsv").loc[0, ["overlap", "term_size", "telling"]].tolist() == [
            15,
            20,
            True,
        ]


def test_the_phases_of_the_example_get_their_terms(command, tmp_path):
    go = ["--ontology", example.ONTOLOGY, "--annotations", example.ANNOTATIONS]
    command("enrich", example.EXPRESSION, "--column", "phase", *go, "-o", tmp_path)
    best = table(tmp_path / "enrichment.tsv").query("telling").groupby("cluster_name")["name"].first()
    assert best["G1"] in ("DNA metabolic process", "DNA replication")
    assert "GO release 2022-05-16" in json.loads((tmp_path / "enrich.json").read_text())["decisions"][0]


def require_legible(figure, labels):
    FigureCanvasAgg(figure).draw()
    boxes = [label.get_window_extent() for label in labels]
    assert all(figure.bbox.containsx(box.x0) and figure.bbox.containsx(box.x1) for box in boxes)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("n_clusters", [2, 40])
def test_dots_stay_legible(n_clusters):
    labels = pd.Series(np.repeat(np.arange(1, n_clusters + 1), 20))
    sets = {f"{n} " + "long $name " * 9: labels.index[labels == n] for n in range(1, n_clusters + 1)}
    figure = gw.plot.enrichment_dots(gw.enrich(labels, sets, n_draws=50))
    axes = figure.axes[0]
    assert len(axes.collections[0].get_offsets()) == min(n_clusters, 24)
    require_legible(figure, axes.get_xticklabels() + axes.get_yticklabels())


def test_the_running_sum_reaches_the_score():
    name = "HALLMARK_" + "VERY_LONG_" * 9
    result = gw.gsea_preranked(pd.Series(np.linspace(1, -1, 300)), {name: range(200, 300, 5)})
    figure = gw.plot.running_sum(result, name)
    assert figure.axes[0].lines[1].get_ydata().min() == pytest.approx(result.table["es"][0])
    require_legible(figure, [*figure.texts, figure.axes[0].title])
    with pytest.raises(gw.GeneweftError, match="no such set"):
        gw.plot.running_sum(result, "other")


def test_results_come_back_as_their_own_types(command, files):
    command("cluster", "data.tsv", "--samples", "sheet.csv", "-k", 8, "-o", "out")
    command("enrich", "out", "--gene-sets", "sets.gmt", "-o", "out")
    command(
        "gsea",
        "out",
        "--classes",
        "state",
        "--contrast",
        "sick",
        "--gene-sets",
        "sets.gmt",
        "--n-plots",
        0,
        "-o",
        "out",
    )
    command("classify", "out", "--classes", "state", "-o", "out")
    loaded, page = gw.load("out"), (files / "out/report.html").read_text(encoding="utf-8")
    terms, ranked, calls = map(loaded.section, (gw.Enrichment, gw.Gsea, gw.SampleClasses))
    assert terms.describes == loaded.gene_clusters.fingerprint
    assert terms.telling["term"].tolist() == ["../up $"]
    assert ranked.running_sum("../up $")["running_sum"].max() == pytest.approx(
        table("out/gsea.tsv")["es"][0], 1e-4
    )
    assert all(result.heading in page for result in (terms, ranked, calls))
    command("classify", "out", "--new", "data.tsv", "-o", "later")
    assert table("later/predictions.tsv")["predicted"][:7].tolist() == ["sick"] * 7
