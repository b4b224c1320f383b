import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.pipeline import result_files
from geneweft.report import page

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    values = np.repeat(2 * rng.normal(size=(3, 8)), 20, axis=0) + rng.normal(0, 0.3, (60, 8))
    return pd.DataFrame(values.round(3), [f"g{row}" for row in range(60)], list("abcdefgh"))


@pytest.fixture
def sets(frame):
    return {"first": frame.index[:20], "second": frame.index[20:40]}


@pytest.fixture
def out(frame, tmp_path):
    return gw.cluster(frame, n_clusters=3).save(tmp_path / "out", figures=())


@pytest.fixture
def rendered(monkeypatch):
    """What each report was made from."""
    calls, render = [], page.render

    def recording(shown, **drawing):
        calls.append((getattr(shown, "findings", shown), drawing))
        return render(shown, **drawing)

    monkeypatch.setattr(page, "render", recording)
    return calls


def names(folder):
    return {file.name for file in folder.iterdir()}


MAKERS = {
    "kmeans": lambda data, sets: gw.kmeans(data, n_clusters=3),
    "som": lambda data, sets: gw.som(data, grid=(1, 3)),
    "mixture": lambda data, sets: gw.gaussian_mixture(data, n_clusters=3),
    "modules": lambda data, sets: gw.gene_modules(data),
    "subtypes": lambda data, sets: gw.subtypes(data),
    "network": lambda data, sets: gw.gene_network(data, n_neighbours=3),
    "comparison": lambda data, sets: gw.compare(data, n_clusters=[2, 3], n_draws=2),
    "validation": lambda data, sets: gw.validate(
        data, gw.hierarchical(data).cut(3), checks=["gap", "consensus", "support"], n_draws=5, max_clusters=3
    ),
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_loads_as_it_was_saved(frame, sets, tmp_path, name):
    result = MAKERS[name](frame, sets)
    loaded = gw.load(result.save(tmp_path, figures=()))
    assert type(loaded) is type(result)
    assert (loaded.findings(), loaded.methods_text()) == (result.findings(), result.methods_text())
    assert result.findings()[0] and result.methods_text()
    for stem, table in result.tables().items():
        pd.testing.assert_frame_equal(loaded.tables()[stem], table, check_exact=True)
        assert len(pd.read_csv(tmp_path / f"{stem}.tsv", sep="\t")) == len(table)


def test_the_clusters_of_an_analysis_keep_their_types(frame, tmp_path):
    result = gw.run(frame)
    loaded = gw.load(result.save(tmp_path, figures=()))
    assert list(map(type, loaded.results)) == list(map(type, result.results))
    assert loaded.gene_clusters.patterns.labels.tolist() == result.gene_clusters.patterns.labels.tolist()
    assert (loaded.methods, loaded.design.kind) == (result.methods, result.design.kind)


def test_results_that_share_a_folder_are_picked_by_kind_or_type(frame, tmp_path):
    gw.gene_network(frame, n_neighbours=3).save(tmp_path)
    gw.validate(frame, gw.kmeans(frame, n_clusters=3), n_draws=2).save(tmp_path, figures=())
    found = gw.load(tmp_path)
    assert found.section(gw.Network).kind == "network"
    assert found.section("validate") is found.section("validation")
    assert isinstance(gw.load(tmp_path / "network.json"), gw.Network)
    with pytest.raises(ValueError, match="no result gsea; the results are: network, validation"):
        found.section("gsea")


def test_commands_add_to_a_folder_s_report_and_keep_its_colours(command, frame, sets, tmp_path, rendered):
    frame.to_csv(data := tmp_path / "data.csv")
    (gmt := tmp_path / "sets.gmt").write_text(
        "".join(f"{n}\t\t" + "\t".join(g) + "\n" for n, g in sets.items())
    )
    (classes := tmp_path / "a.cls").write_text("8 2 1\n# x y\n0 0 0 0 1 1 1 1\n")
    command(
        "cluster",
        data,
        "-k",
        3,
        "-o",
        out := tmp_path / "out",
        "--palette",
        "green_red",
        "--show",
        "z_scores",
    )
    command("enrich", out, "--gene-sets", gmt, "-o", out)
    command("gsea", out, "--gene-sets", gmt, "--classes", classes, "-o", out)
    command("validate", out, "--n-draws", 2, "-o", out)
    command("network", out, "-o", out)
    command("classify", out, "--classes", classes, "-o", out)
    report = (out / "report.html").read_bytes()
    command("view", out)
    assert (out / "report.html").read_bytes() == report
    shown, drawing = rendered[-1]
    assert drawing == {"palette": "green_red", "show": "z_scores"}
    for name in ("enrich", "gsea", "validate", "network", "classify"):
        assert gw.load(out).section(name).findings()[0] in shown.summary
        assert shown.section(name).heading
    assert len(shown.enrichment)
    for file in out.iterdir():
        assert str(tmp_path).encode() not in file.read_bytes()


def test_what_described_the_old_clusters_leaves_with_them(frame, sets, out, rendered):
    clusters, before = gw.load(out).gene_clusters, names(out)
    gw.enrich(clusters, sets).save(out)
    gw.validate(frame, clusters, n_draws=2).save(out)
    gw.gene_network(frame, n_neighbours=3).save(out)
    gw.cluster(frame, n_clusters=3).save(out, figures=())
    assert {section.kind for section in rendered[-1][0].sections} == {"enrichment", "validation", "network"}
    with (out / "cluster_validation.tsv").open("a") as file:
        file.write("my remark\n")
    with pytest.warns(gw.GeneweftWarning, match="cluster_validation.tsv .* stays as you edited it"):
        gw.cluster(frame, n_clusters=2).save(out, figures=())
    network = {"network.json", "network.npz", "network.graphml", "edges.tsv", "nodes.tsv"}
    assert names(out) == before | network | {"cluster_validation.tsv"}
    assert [section.kind for section in gw.load(out).sections] == ["network"]


def test_a_result_stays_out_of_the_analysis_of_another_study(frame, out, rendered):
    gw.gene_network(frame, n_neighbours=3).save(out)
    gw.cluster(frame.add_prefix("other "), n_clusters=3).save(out, figures=())
    assert gw.load(out).sections == rendered[-1][0].sections == ()
    assert len(gw.load(out / "network.json").edges)


def test_tests_and_checks_of_other_samples_join_no_analysis(frame, tmp_path):
    other = frame.iloc[:, :4].set_axis(["WT_1", "WT_2", "KO_1", "KO_2"], axis=1)
    gw.differential(other).save(tmp_path / "before", figures=())
    gw.cluster(frame, n_clusters=3).save(tmp_path / "before", figures=())
    assert gw.load(tmp_path / "before").sections == ()
    gw.run(frame).save(tmp_path / "after", figures=())
    with pytest.raises(ValueError, match=r"its own qc\.tsv"):
        gw.qc(other).save(tmp_path / "after", figures=())


def test_a_result_about_other_clusters_stays_out_of_the_analysis(frame, out):
    with pytest.warns(gw.GeneweftWarning, match="other clusters"):
        gw.validate(frame, gw.kmeans(frame, n_clusters=2), n_draws=2).save(out, figures=())
    assert gw.load(out).sections == ()
    assert gw.load(out / "validate.json").partition.n_clusters == 2
    with pytest.raises(ValueError, match=r"its own gene_clusters\.tsv"):
        gw.kmeans(frame, n_clusters=2).save(out)
    assert gw.load(out).gene_clusters.n_clusters == 3


def test_terms_of_other_clusters_never_replace_those_of_the_analysis(frame, sets, tmp_path):
    result = gw.cluster(frame, n_clusters=3)
    result.with_sections(gw.enrich(result.gene_clusters, sets)).save(tmp_path, figures=())
    with pytest.raises(ValueError, match=r"its own enrichment\.tsv"):
        gw.enrich(gw.kmeans(frame, n_clusters=2), sets).save(tmp_path, figures=())


def test_a_damaged_result_costs_neither_the_others_nor_new_work(frame, out):
    gw.gene_network(frame, n_neighbours=3).save(out)
    (out / "network.npz").write_bytes(b"")
    with pytest.warns(gw.GeneweftWarning, match="network.npz is damaged"):
        assert gw.load(gw.cluster(frame, n_clusters=2).save(out, figures=())).sections == ()
    (out / "run.npz").unlink()
    with pytest.raises(ValueError, match=r"run\.npz is missing"):
        gw.load(out)


def test_labels_that_the_user_changed_count_and_sorting_does_not(frame, out):
    gw.validate(frame, gw.load(out).gene_clusters, n_draws=2).save(out, figures=())
    table = pd.read_csv(out / "gene_clusters.tsv", sep="\t").iloc[::-1]
    table.to_csv(out / "gene_clusters.tsv", sep="\t", index=False)
    assert len(gw.load(out).sections) == 1
    table.replace({"cluster": {3: 2}}).to_csv(out / "gene_clusters.tsv", sep="\t", index=False)
    assert (gw.load(out).gene_clusters.n_clusters, gw.load(out).sections) == (2, ())


def test_a_result_of_the_user_s_own_comes_back_as_tables_and_words(out):
    @dataclass(frozen=True)
    class Mine(gw.Section):
        kind = "mine"

        def tables(self):
            return {"mine": pd.DataFrame({"id": ["g1"], "score": [0.5]})}

        def findings(self):
            return ("One gene scores.",)

    loaded = gw.load(Mine().save(out))
    assert "One gene scores." in loaded.summary
    assert loaded.tables()["mine"]["score"].tolist() == [0.5]


def test_a_large_result_keeps_its_matrix_in_one_binary_file(command, frame, out, tmp_path, monkeypatch):
    monkeypatch.setattr(result_files, "MOST_CELLS_AS_TEXT", 100)
    gw.cluster(frame, n_clusters=3).save(out, figures=())
    assert "expression.npz" in names(out)
    assert not {"expression.tsv", "clustered.cdt", "clustered.gtr"} & names(out)
    command("convert", out, "-o", tmp_path / "text.tsv")
    for data in (gw.load(out).data, gw.read(out), gw.read(tmp_path / "text.tsv")):
        np.testing.assert_array_equal(data.values, frame)


def test_format_1_opens_with_its_words_and_the_results_beside_it():
    folder = STORED / "format_1_shared"
    record, result = json.loads((folder / "run.json").read_text()), gw.load(folder)
    assert result.summary[: len(record["summary"])] == tuple(record["summary"])
    assert result.methods.startswith(record["methods"])
    for name in ("enrich", "gsea", "validate", "compare", "motifs", "network", "classify"):
        files = json.loads((folder / f"{name}.json").read_text())["files"]
        tables = result.section(name).tables()
        for file in (file for file in files if file.endswith(".tsv")):
            saved = pd.read_csv(folder / file, sep="\t").select_dtypes("number").dropna(axis=1, how="all")
            np.testing.assert_allclose(tables[file[:-4]][saved.columns].astype(float), saved)
    assert result.enrichment["telling"].dtype == bool
    assert result.motif_matrices
    assert gw.load(STORED / "format_1").gene_clusters.patterns.n_clusters == 2


def test_a_folder_of_format_1_takes_new_results_and_drops_stale_ones(command, frame, tmp_path):
    folder = shutil.copytree(STORED / "format_1_shared", tmp_path / "copy")
    command("validate", folder, "--n-draws", 2, "-o", folder)
    assert isinstance(gw.load(folder).section("validate"), gw.Assessment)
    command("cluster", folder, "-k", 4, "-o", folder)
    assert {section.kind for section in gw.load(folder).sections} == {"gsea", "comparison", "classification"}
    assert not {"enrichment.tsv", "cluster_motifs.tsv", "edges.tsv", "validate.json"} & names(folder)


def test_format_1_without_an_analysis_opens_too(command, tmp_path):
    for name in ("gsea.json", "gsea.tsv"):
        shutil.copy(STORED / "format_1_shared" / name, tmp_path)
    assert len(gw.load(tmp_path).tables()["gsea"])
    command("view", tmp_path)
