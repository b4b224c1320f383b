import networkx
import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from benchmarks.network_quality import average_precision, gold_standard


@pytest.fixture
def regulon(dna):
    """The first 25 genes follow g0300 and have its site; ten strays have the site alone."""
    promoters = dna.promoters(400)
    data = pd.DataFrame(dna.rng.normal(size=(400, 30)), list(promoters))
    data.iloc[:25] += 2 * data.loc["g0300"]
    for gene in data.index[:35]:
        promoters[gene] = dna.plant(promoters[gene], "GACGGAACT")
    known = [dna.motif("GACGGAACT", "G0300::Partner"), dna.motif("CACGTGACC", "Other")]
    return data, {"promoters": promoters, "known": known}


def test_coexpression_links_the_nearest_neighbours(regulon):
    data = regulon[0].mask(np.random.default_rng(0).random((400, 30)) < 0.05)
    correlations = data.T.corr()
    chosen = {(gene, other) for gene in data.index for other in correlations[gene].nlargest(4).index[1:]}
    edges = gw.gene_network(data, n_neighbours=3).edges.set_index(["source", "target"])
    assert sorted(edges.index) == sorted({tuple(sorted(pair)) for pair in chosen})
    assert edges["correlation"].tolist() == pytest.approx([correlations.loc[pair] for pair in edges.index])
    assert edges["mutual"].tolist() == [{pair, pair[::-1]} <= chosen for pair in edges.index]


def test_a_link_needs_a_site_and_neighbours_with_sites(regulon):
    data, options = regulon
    network = gw.gene_network(data, clusters=pd.Series(np.arange(400) // 25 + 1, data.index), **options)
    scores = network.scores["g0300"]
    assert scores[:25].mean() > 2 * scores[25:35].mean() > 4 * scores[35:].mean()
    links = network.only("regulates gene").edges
    assert set(links["source"]) == {"g0300", "Partner"}
    assert links["score"].tolist() == pytest.approx(-np.log(links["match"]) * links["support"])
    best = links[links["source"] == "g0300"].iloc[0]
    assert best["correlation"] == pytest.approx(data.loc["g0300"].corr(data.loc[best["target"]]))
    assert options["promoters"][best["target"]][best["position"] :][:9] in ("GACGGAACT", "AGTTCCGTC")
    assert ["g0300", "module 1"] in network.only("regulates module").edges[
        ["source", "target"]
    ].values.tolist()


def test_order_and_threads_do_not_matter(regulon):
    data, options = regulon
    with gw.workers(threads=1):
        first = gw.gene_network(data, **options)
    second = gw.gene_network(data.iloc[::-1, ::-1], **options | {"known": options["known"][::-1]})
    pd.testing.assert_frame_equal(first.edges, second.edges, check_exact=True)


def test_a_network_without_any_link_from_a_regulator(regulon, tmp_path):
    data, options = regulon
    network = gw.gene_network(data, min_score=1000, clusters=pd.Series(0, data.index), **options)
    assert "0 from 0 regulators" in network.summary
    gw.write_graphml(network.only("regulates gene"), tmp_path / "g.graphml")
    assert not networkx.read_graphml(tmp_path / "g.graphml")


def test_bad_input_is_refused(regulon):
    data, options = regulon
    with pytest.raises(gw.GeneweftError, match="both the promoters and known"):
        gw.gene_network(data, promoters=options["promoters"])
    with pytest.raises(gw.GeneweftError, match="repeat: g0000"):
        gw.gene_network(data.iloc[[0, 0, 1]])


def test_graphml_keeps_text_as_text(tmp_path):
    names = ['a<b>&"c"', "línea\nnueva", "]]>\x01"]
    gw.write_graphml(gw.gene_network(pd.DataFrame([[1, 2, 4], [1, 3, 4], [2, 3, 9]], names)), tmp_path / "g")
    assert set(networkx.read_graphml(tmp_path / "g")) == {*names[:2], "]]>\ufffd"}


def test_the_commands_graph_matches_its_tables(command, regulon, tmp_path):
    data, options = regulon
    data.loc["flat"] = 1.0
    data.add_prefix("s").to_csv(tmp_path / "data.csv")
    (tmp_path / "p.fa").write_text(
        "".join(f">{gene}\n{text}\n" for gene, text in options["promoters"].items())
    )
    gw.write_meme(options["known"], tmp_path / "known.meme")
    flags = [
        "--promoters",
        tmp_path / "p.fa",
        "--known",
        tmp_path / "known.meme",
        "-o",
        out := tmp_path / "out",
    ]
    command("network", tmp_path / "data.csv", *flags)
    edges, graph = pd.read_csv(out / "edges.tsv", sep="\t"), networkx.read_graphml(out / "regulators.graphml")
    assert networkx.read_graphml(out / "network.graphml").number_of_edges() == len(edges)
    best = edges.iloc[0]
    shown = graph.edges[best["source"], best["target"]]
    assert (shown["interaction"], shown["position"]) == ("regulates gene", best["position"])
    assert shown["score"] == pytest.approx(best["score"])
    assert "flat" in (out / "not_linked.tsv").read_text()
    assert "--features" in command("network", tmp_path / "data.csv", *flags, "--upstream", 9, fails=True).err


def test_links_agree_with_the_yeast_gold_standard(shared, stress, yeast_promoters, jaspar):
    features = pd.read_csv(shared / "data/yeast_genome/SGD_features.tab", sep="\t", header=None, quoting=3)
    symbols = features[features[1] == "ORF"].set_index(3)[4]
    data = stress.to_frame().assign(symbol=symbols)
    network = gw.gene_network(data, promoters=yeast_promoters, known=jaspar)
    assert average_precision(network.scores, gold_standard()) >= 0.125
