import json
import shutil
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.pipeline import default_run, layout

STORED = Path(__file__).parent / "stored"


def test_the_demo_finds_the_cell_cycle(command, tmp_path):
    command("demo", "-o", tmp_path)
    result = gw.load(tmp_path)
    terms = result.enrichment[result.enrichment["p_tango"] <= 0.05]["name"]
    assert {"DNA replication", "nucleosome"} <= set(terms)
    assert result.motifs["consensus"].str.contains("ACGCG|CGCGT").any()
    assert len(result.data.genes) + len(result.data.dropped) == 800
    page = (tmp_path / "report.html").read_bytes()
    command("view", tmp_path)
    assert (tmp_path / "report.html").read_bytes() == page


def test_eisens_tree_holds_the_known_branches(command, shared, tmp_path):
    command("run", shared / "data/eisen1998/figure2.txt", "-o", tmp_path)
    result = gw.load(tmp_path)
    classes = pd.read_csv(shared / "data/eisen1998/brown-selected.tab", sep="\t", skiprows=[1, 2]).iloc[
        :, -2:
    ]
    genes, members = result.data.genes, classes.groupby(classes.columns[0])[classes.columns[1]]
    histones = result.data.gene_info["NAME"].str.match(r"H(TA|TB|HT|HF|HO)\d").to_numpy()
    marks = [genes.isin(members.get_group(name)) for name in ("Ribo", "Proteas")] + [histones]
    centroid = gw.hierarchical(result.data, metric="uncentred", linkage="centroid")
    for tree, expected in [
        (result.gene_tree, [(109, 120), (26, 27), (9, 10)]),
        (centroid, [(106, 118), (27, 30), (9, 9)]),
    ]:
        for marked, branch in zip(marks, expected, strict=True):
            assert branch in {(marked[tree.leaves(node)].sum(), size) for node, size in enumerate(tree.sizes)}


@pytest.mark.parametrize(
    ("name", "n_genes"),
    [
        ("rnaseq/airway_rawcounts.csv", 64_102),
        ("geo/GSE42872_series_matrix.txt.gz", 33_297),
        ("geo/GDS507.soft.gz", 22_645),
        ("golub1999/all_aml_train.gct", 7_129),
    ],
)
def test_real_files_need_no_options(shared, name, n_genes):
    result = gw.run(gw.read(shared / "data" / name))
    assert len(result.data.genes) + len(result.data.dropped) == n_genes
    assert result.data.scale == "log"
    assert result.gene_clusters.n_clusters > (1 if result.design.kind == "experiment" else 10)


def awkward_frame():
    rng = np.random.default_rng(0)
    values = np.repeat(2 * rng.normal(size=(3, 2)), 30, axis=0).repeat(5, axis=1) + rng.normal(size=(90, 10))
    values[5, 5] = np.nan
    genes = ["NA", "=SUM(A1)", "007", 'say "x"', "</script>", "a,b", "αβ", *(f"g{i}" for i in range(83))]
    return pd.DataFrame(values, genes, ["+dox", "1", "1.0", *"abcdefg"]).assign(name=genes[::-1])


def test_a_saved_analysis_loads_whole(tmp_path):
    frame = awkward_frame()
    result = gw.run(frame, gene_sets={"first": frame.index[:30], "=second": frame.index[30:60]})
    loaded = gw.load(result.save(tmp_path))
    pd.testing.assert_frame_equal(
        loaded.data.to_frame(),
        result.data.to_frame(),
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    np.testing.assert_array_equal(loaded.gene_tree.linkage, result.gene_tree.linkage)
    assert loaded.gene_clusters.to_frame().to_csv() == result.gene_clusters.to_frame().to_csv()
    assert loaded.enrichment.to_csv(index=False) == result.enrichment.to_csv(index=False)
    assert (loaded.summary, loaded.data.notes) == (result.summary, result.data.notes)
    assert "modules" in repr(result)
    assert "<iframe" in result._repr_html_()


def test_order_and_threads_change_nothing():
    frame = awkward_frame()
    with gw.workers(threads=1):
        first = gw.run(frame)
    second = gw.run(frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1))
    for a, b in [
        (first.gene_clusters, second.gene_clusters),
        (first.sample_clusters, second.sample_clusters),
    ]:
        assert a.labels.to_dict() == b.labels.to_dict()
    for a, b in [(first.gene_tree, second.gene_tree), (first.sample_tree, second.sample_tree)]:
        assert a.ids[a.order].tolist() == b.ids[b.order].tolist()


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 30), (10, 4), (300, 2), (5000, 4)])
def test_small_and_narrow_tables_get_a_folder(tmp_path, shape):
    gw.run(np.random.default_rng(0).normal(size=shape)).save(tmp_path)
    assert gw.load(tmp_path).data.shape == shape


def test_sets_that_match_nothing_are_explained():
    with pytest.warns(gw.GeneweftWarning, match="Enrichment was skipped"):
        result = gw.run(awkward_frame(), gene_sets={"human": ["TP53", "ACTB", "MYC"]})
    assert result.enrichment is None
    assert "skipped" in result.summary[-1]


@pytest.mark.parametrize("folder", sorted(STORED.glob("format_*")), ids=lambda folder: folder.name)
def test_folders_of_every_format_version_open(command, tmp_path, folder):
    command("view", folder, "-o", tmp_path / "report.html")
    result = gw.load(folder)
    assert len(result.data.genes) == 60
    assert result.gene_clusters.sizes.tolist() == result.cluster_summary["size"].tolist()
    assert result.gene_clusters.patterns.n_clusters
    assert len(result.enrichment) and len(result.motif_matrices)
    tables = result.tables()
    for file in folder.glob("*.tsv"):
        if file.stem not in ("expression", "gene_tree", "sample_tree", "motifs"):
            assert tables[file.stem].shape == pd.read_csv(file, sep="\t").shape


def test_a_folder_of_a_later_format_is_refused(command, tmp_path):
    folder = shutil.copytree(STORED / "format_1", tmp_path / "copy")
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | {"format_version": 99}))
    assert "later version" in command("view", folder, fails=True).err


def test_genes_known_only_by_accession_get_their_symbols(tmp_path):
    frame = awkward_frame().drop(columns="name").set_axis([f"ENSG{i:011}" for i in range(90)])
    (tmp_path / "ids.tsv").write_text(
        "ensembl\tsymbol\n" + "".join(f"ENSG{i:011}\tG{i}\n" for i in range(90))
    )
    (tmp_path / "sets.gmt").write_text("first\tna\t" + "\t".join(f"G{i}" for i in range(30)))
    sets = gw.read_annotation(gene_sets=tmp_path / "sets.gmt", id_map=tmp_path / "ids.tsv")
    assert gw.run(frame, gene_sets=sets).data.gene_info["symbol"].tolist() == [f"G{i}" for i in range(90)]


def test_a_mistyped_option_is_named():
    with pytest.raises(ValueError, match=r"no option sets\. Its options are gene_sets"):
        gw.run(awkward_frame(), sets={})


def test_the_matrix_as_read_is_freed_and_a_huge_one_gets_no_gene_tree(monkeypatch, tmp_path):
    handed = [gw.Expression(np.random.default_rng(0).poisson(50, (80, 6)), range(80), list("abcdef"))]
    as_read, alive = weakref.ref(handed[0]), []
    monkeypatch.setattr(default_run, "require_few_enough", lambda count: alive.append(as_read()))
    monkeypatch.setattr(layout, "MOST_KEPT", 10)
    monkeypatch.setattr(layout, "_MOST_BYTES_FOR_MANY_GENES", 10)
    result = gw.run(handed.pop)
    assert alive == [None]
    assert result.is_derived
    assert gw.load(result.save(tmp_path)).gene_tree is None
