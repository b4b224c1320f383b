import numpy as np
import pandas as pd
import pytest
from Bio import Cluster

DISTANCES = dict(enumerate("ucxaskeb", start=1))


def write_pcl(path, values, gene_weights=None, array_weights=None, order=None):
    table = pd.DataFrame(values, columns=[f"a{column}" for column in range(values.shape[1])])
    names = {"YORF": [f"g{row}" for row in range(len(values))], "NAME": "text"}
    extras = {"GWEIGHT": gene_weights, "GORDER": order}
    labels = pd.DataFrame(names | {name: cells for name, cells in extras.items() if cells is not None})
    lines = pd.concat([labels, table], axis=1).to_csv(sep="\t", index=False).splitlines()
    if array_weights is not None:
        lines.insert(1, "\t".join(["EWEIGHT", *[""] * (labels.shape[1] - 1), *map(str, array_weights)]))
    path.write_text("\n".join(lines) + "\n")
    return path


def read_record(path):
    with path.open() as file:
        return Cluster.read(file)


def read_table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def similarities_of_branches(path):
    """Each branch's set of leaves, with its similarity."""
    leaves, found = {}, {}
    for node, left, right, similarity in pd.read_csv(path, sep="\t", header=None).itertuples(index=False):
        leaves[node] = leaves.get(left, frozenset([left])) | leaves.get(right, frozenset([right]))
        found[leaves[node]] = similarity
    return found


@pytest.fixture
def values():
    random = np.random.default_rng(0)
    values = random.normal(size=(4, 40))[np.arange(24) % 4] + random.normal(0, 0.6, (24, 40))
    values[random.random(values.shape) < 0.08] = np.nan
    return values.round(5)


@pytest.mark.parametrize("linkage", "msca")
@pytest.mark.parametrize("code", DISTANCES)
def test_trees_agree_with_the_cluster_library(command, tmp_path, values, code, linkage):
    random = np.random.default_rng(1)
    # The library's weighted Spearman is wrong where values are missing; ranks tie without weights.
    if code == 5:
        values = np.nan_to_num(values, nan=0) + random.normal(0, 0.01, values.shape)
    weights = [random.uniform(0.5, 2, size).round(3) for size in values.shape]
    record = read_record(write_pcl(tmp_path / "in.txt", values, *weights, order=random.random(24)))
    trees = [record.treecluster(transpose, linkage, DISTANCES[code]) for transpose in (0, 1)]
    for tree in trees if code >= 7 else ():
        tree.scale()
    record.save(str(tmp_path / "theirs"), *trees)
    command("cluster3", "-f", tmp_path / "in.txt", "-g", code, "-e", code, "-m", linkage)
    for suffix in ("gtr", "atr"):
        ours, theirs = (similarities_of_branches(tmp_path / f"{job}.{suffix}") for job in ("in", "theirs"))
        assert ours == pytest.approx(theirs, abs=2e-6)
    ours, theirs = (read_table(tmp_path / f"{job}.cdt") for job in ("in", "theirs"))
    assert ours["YORF"].equals(theirs["YORF"])


def test_branches_are_flipped_by_gorder(command, tmp_path):
    write_pcl(tmp_path / "in.txt", np.array([[0.0, 0], [9, 9], [1, 1], [8, 8]]), order=[4, 2, 3, 1])
    command("cluster3", "-f", tmp_path / "in.txt", "-g", 7)
    assert read_table(tmp_path / "in.cdt").index[1:].tolist() == ["GENE3X", "GENE1X", "GENE2X", "GENE0X"]


def test_adjustments_run_in_the_fixed_order_whatever_that_of_the_flags(command, tmp_path, values):
    write_pcl(tmp_path / "in.txt", values + 2)
    command(
        "cluster3",
        "-na",
        "-ca",
        "a",
        "-ng",
        "-cg",
        "m",
        "-l",
        "-f",
        tmp_path / "in.txt",
        "-u",
        tmp_path / "a.b",
    )
    expected = np.log2(np.where(values + 2 > 0, values + 2, np.nan))
    expected -= np.nanmedian(expected, axis=1, keepdims=True)
    expected /= np.sqrt(np.nansum(expected**2, axis=1, keepdims=True))
    expected -= np.nanmean(expected, axis=0)
    expected /= np.sqrt(np.nansum(expected**2, axis=0))
    record = read_record(tmp_path / "a.b.nrm")
    np.testing.assert_allclose(np.where(record.mask, record.data, np.nan), expected, atol=1e-6)


@pytest.mark.parametrize("code", DISTANCES)
def test_k_means_lists_groups_from_zero_in_the_order_of_the_table(command, tmp_path, values, code):
    command("cluster3", "-f", write_pcl(tmp_path / "in.txt", values), "-k", 4, "-r", 5, "-g", code, "-e", 7)
    genes, arrays = read_table(tmp_path / "in_K_G4.kgg"), read_table(tmp_path / "in_K_A4.kag")
    record = read_record(tmp_path / "in_K_G4_A4.cdt")
    assert (genes.index.name, arrays.index.name) == ("YORF", "ARRAY")
    assert genes["GROUP"].tolist() == np.repeat(range(4), 6).tolist()
    assert (record.geneid, record.expid) == (genes.index.tolist(), arrays.index.tolist())
    rows = genes.index.str[1:].astype(int).to_numpy().reshape(4, 6)
    assert (np.diff(rows) == 4).all()


def test_maps_are_written_for_both_axes(command, tmp_path, values):
    command(
        "cluster3", "-f", write_pcl(tmp_path / "in.txt", values), "-s", "-x", 2, "-y", 2, "-g", 1, "-e", 2
    )
    record = read_record(tmp_path / "in_SOM_G2-2_A2-2.txt")
    genes, arrays = (read_table(tmp_path / f"in_SOM_G2-2_A2-2.{ending}") for ending in ("gnf", "anf"))
    assert (
        genes.index.tolist()
        == arrays.columns[1:].tolist()
        == ["NODE(0,0)", "NODE(0,1)", "NODE(1,0)", "NODE(1,1)"]
    )
    assert (genes.columns.tolist(), arrays.index.tolist()) == (record.expid, record.geneid)
    np.testing.assert_allclose((genes**2).mean(axis=1), 1, atol=1e-5)
    for table, nodes in ((record.data, genes.T), (record.data.T, arrays.iloc[:, 1:])):
        nearest = (table @ nodes.to_numpy()).argmax(axis=1)
        assert (np.diff(nearest) >= 0).mean() > 0.9
        assert len(set(nearest)) == 4


def test_components_agree_with_the_cluster_library(command, tmp_path, values):
    values = np.nan_to_num(values)
    write_pcl(tmp_path / "in.txt", values)
    command("cluster3", "-f", tmp_path / "in.txt", "-pg")
    command("cluster3", "-f", tmp_path / "in.txt", "-pa")
    scores, axes = (read_table(tmp_path / f"in_pca_gene.{part}.txt") for part in ("coords", "pc"))
    np.testing.assert_allclose(axes.index[1:].astype(float), Cluster.pca(values)[3], atol=1e-6)
    np.testing.assert_allclose(scores.iloc[:, 2:].to_numpy() @ axes[1:] + axes.loc["MEAN"], values, atol=1e-4)
    scores, axes = (read_table(tmp_path / f"in_pca_array.{part}.txt") for part in ("coords", "pc"))
    np.testing.assert_allclose(axes.columns[2:].astype(float), Cluster.pca(values.T.copy())[3], atol=1e-6)
    rebuilt = axes.iloc[:, 2:].to_numpy() @ scores[1:].to_numpy() + axes[["MEAN"]].to_numpy()
    np.testing.assert_allclose(rebuilt, values, atol=1e-4)


@pytest.mark.parametrize(
    ("flags", "table"),
    [
        ("-g 2", ".cdt"),
        ("-g 2 -k 3", "_K_G3.cdt"),
        ("-g 2 -s", "_SOM_G2-1.txt"),
        ("-pg", "_pca_gene.coords.txt"),
    ],
)
def test_rows_that_cannot_be_compared_stay_in_the_table_and_are_listed(
    command, tmp_path, values, flags, table
):
    values[3], values[5] = np.nan, 1.5
    command("cluster3", "-f", write_pcl(tmp_path / "in.txt", values), *flags.split())
    written = pd.read_csv(tmp_path / f"in{table}", sep="\t").query("NAME == 'text'")
    assert sorted(written["YORF"]) == sorted(f"g{row}" for row in range(24))
    assert read_table(tmp_path / "in.dropped.tsv").index.tolist() == (
        ["g3"] if flags == "-pg" else ["g3", "g5"]
    )
    if "GID" in written:
        assert (written["GID"] == "GENE" + written["YORF"].str[1:] + "X").all()


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-k 3", "needs a distance"),
        ("-g 9", "from 0 to 8"),
        ("-g 2 -k 99", "24 rows cannot"),
        ("-cg x", "-cg"),
    ],
)
def test_bad_flags_fail_with_a_reason_and_leave_nothing(command, tmp_path, values, flags, reason):
    outcome = command("cluster3", "-f", write_pcl(tmp_path / "in.txt", values), *flags.split(), fails=True)
    assert reason in outcome.err
    assert [file.name for file in tmp_path.iterdir()] == ["in.txt"]


def test_results_are_replaced_and_others_files_kept_as_backups(command, tmp_path, values):
    for _ in range(2):
        command("cluster3", "-f", write_pcl(tmp_path / "in.txt", values), "-g", 2)
    assert "replace the input" in command("cluster3", "-f", tmp_path / "in.cdt", "-g", 1, fails=True).err
    for text in ("first", "second"):
        (tmp_path / "in.gtr").write_text(text)
        assert "is kept as" in command("cluster3", "-f", tmp_path / "in.txt", "-g", 1).err
        assert (tmp_path / "in.gtr").read_text().startswith("NODE1X")
    backups = {path.name: path.read_text() for path in tmp_path.glob("*~")}
    assert backups == {"in.gtr.~1~": "first", "in.gtr.~2~": "second"}


def test_version_and_help(command):
    assert "Cluster 3.0" in command("cluster3", "-v").out
    assert "-cg" in command("cluster3", "-h").out


@pytest.mark.parametrize(
    ("flags", "table"),
    [
        ((), "job.nrm"),
        (("-e", 2), "job.cdt"),
        (("-e", 2, "-k", 2), "job_K_A2.cdt"),
        (("-e", 2, "-s"), "job_SOM_A2-1.txt"),
    ],
)
def test_an_axis_that_is_not_clustered_follows_its_order_column(command, tmp_path, values, flags, table):
    order = np.random.default_rng(0).permutation(len(values))
    command("cluster3", "-f", write_pcl(tmp_path / "job.pcl", values, order=order), *flags)
    listed = [row for row in read_table(tmp_path / table).index if row not in ("EWEIGHT", "AID")]
    assert listed == [f"g{row}" for row in np.argsort(order)]
