import numpy as np
import pandas as pd
import pytest
from scipy import stats

import geneweft as gw
from geneweft import example


def planted(dna, *words, n_members=30):
    promoters = dna.promoters(400)
    labels = pd.Series(np.arange(400) // n_members + 1, list(promoters))
    for number, gene in enumerate(labels.index[labels == 1]):
        for word in words:
            promoters[gene] = dna.plant(promoters[gene], word if isinstance(word, str) else word[number % 2])
    return labels, promoters


@pytest.mark.parametrize(
    ("word", "pattern"),
    [
        ("GACGGAAC", "GACGGAAC"),
        (("GACAGGACG", "GACGGGACG"), "GACRGGACG"),
        ("CGGANNNNNNNNNTCCG", "CGGANNNNNNNNNTCCG"),
        ("GAGGACGATGACCAG", "GAGGACGATGACCAG"),
    ],
)
def test_a_planted_motif_is_found_in_its_cluster_alone(dna, word, pattern):
    found = gw.find_motifs(*planted(dna, word))
    (row,) = found.table.itertuples()
    assert (row.cluster, row.with_motif, row.size) == (1, 30, 30)
    assert row.pattern in pattern or dna.reverse(row.pattern) in pattern
    assert found.matrices[row.motif].shape == (len(pattern), 4)


def test_a_degenerate_position_has_its_frequencies(dna):
    (motif,) = gw.find_motifs(*planted(dna, ("GACAGGACG", "GACGGGACG"))).motifs
    assert motif.frequencies[3] == pytest.approx([0.5, 0, 0.5, 0], abs=0.05)


def test_two_motifs_are_found_once_each(dna):
    found = gw.find_motifs(*planted(dna, "GACGGAAC", "AGGCATGG"))
    assert sorted(found.table["consensus"]) == ["AGGCATGG", "GACGGAAC"]


def test_gc_rich_targets_are_not_enriched_in_a_gc_rich_word(dna):
    targets = dna.promoters(100, "t", gc=0.7)
    promoters = targets | dna.promoters(200, "high", gc=0.7) | dna.promoters(300, "low", gc=0.4)
    labels = pd.Series({gene: int(gene in targets) for gene in promoters})
    holds = pd.Series(promoters).str.contains("GGGCGG|CCGCCC")
    assert holds[labels == 1].mean() > 1.5 * holds[labels == 0].mean()
    assert gw.find_motifs(labels, promoters).table.empty
    assert gw.enrich_motifs(labels, promoters, [dna.motif("GGGCGG")]).table.empty


def test_long_promoters_are_not_enriched_in_everything(dna):
    promoters = dna.promoters(150, "long", length=1500) | dna.promoters(300, "short", length=150)
    assert gw.find_motifs(pd.Series(np.arange(450) < 75, list(promoters)).astype(int), promoters).table.empty


def test_duplicated_genes_make_no_motif(dna):
    labels, promoters = planted(dna)
    copied = dna.random()
    promoters |= {gene: dna.plant(copied, "NNNN") for gene in labels.index[:15]}
    assert gw.find_motifs(labels, promoters).table.empty


def test_order_and_threads_do_not_matter(dna):
    labels, promoters = planted(dna, "GACGGAAC")
    with gw.workers(threads=1):
        first = gw.find_motifs(labels, promoters).table
    second = gw.find_motifs(labels.sample(frac=1, random_state=0), dict(reversed(promoters.items()))).table
    pd.testing.assert_frame_equal(first, second)


def test_a_gene_list_is_set_against_the_other_promoters(dna):
    labels, promoters = planted(dna, "GACGGAAC")
    listed = labels[labels == 1]
    assert gw.find_motifs(listed, promoters).table["consensus"].tolist() == ["GACGGAAC"]
    with pytest.raises(gw.GeneweftError, match="nothing to compare"):
        gw.find_motifs(listed, {gene: promoters[gene] for gene in listed.index})


def test_probes_match_through_their_symbols_and_count_once(dna):
    labels, promoters = planted(dna, "GACGGAAC")
    probes = pd.Series(labels.to_numpy().repeat(2), [f"{number}_at" for number in range(800)])
    symbols = pd.DataFrame({"symbol": labels.index.repeat(2).str.upper()})
    assert gw.find_motifs(probes, promoters, gene_info=symbols).table["size"].tolist() == [30]
    with pytest.raises(gw.GeneweftError, match=r"0_at.*g0000"):
        gw.find_motifs(probes, promoters)


def test_small_or_no_clusters_give_an_empty_table(dna):
    labels, promoters = planted(dna, n_members=2)
    known = [dna.motif("GACGGAAC")]
    for clusters in (labels, 0 * labels):
        assert "best_match" in gw.find_motifs(clusters, promoters, known=known).table
        assert gw.enrich_motifs(clusters, promoters, known).n_clusters == 0


def test_known_motifs_are_tested_and_name_new_ones(dna):
    labels, promoters = planted(dna, "GACGGAAC")
    known = [dna.motif("TTGTTCCGTC", "Right"), dna.motif("CACGTGAC", "Wrong")]
    assert gw.find_motifs(labels, promoters, known=known).table["best_match"].tolist() == ["Right"]
    assert gw.find_motifs(labels, promoters, known=known[1:]).table["best_match"].tolist() == [""]
    assert gw.enrich_motifs(labels, promoters, known).table[["cluster", "name"]].values.tolist() == [
        [1, "Right"]
    ]


def test_g1_genes_have_the_mcb_element(jaspar):
    phases = gw.read(example.EXPRESSION).gene_info["phase"]
    best = gw.find_motifs(phases, gw.read_promoters(example.PROMOTERS), known=jaspar).table.iloc[0]
    assert (best["cluster_name"], best["consensus"], best["best_match"]) == ("G1", "ACGCGT", "MBP1::SWI6")


def test_ribosome_biogenesis_genes_have_pac_and_rrpe(stress, yeast_promoters):
    like_nop7 = gw.similar_genes(stress, "YGR103W", n_neighbours=150)["id"]
    found = " ".join(gw.find_motifs(pd.Series(1, like_nop7), yeast_promoters).table["consensus"])
    assert "GATGAG" in found
    assert "AAAATTT" in found


def test_random_clusters_seldom_have_a_motif():
    promoters, rng = gw.read_promoters(example.PROMOTERS), np.random.default_rng(0)
    runs = [gw.find_motifs(pd.Series(rng.integers(1, 16, 750), promoters.ids), promoters) for _ in range(20)]
    assert sum(not run.table.empty for run in runs) <= 1


def test_the_command_writes_table_matrices_logos_and_sites(command, dna, tmp_path):
    labels, promoters = planted(dna, "GACGGAAC")
    (tmp_path / "p.fa").write_text("".join(f">{gene}\n{text}\n" for gene, text in promoters.items()))
    (tmp_path / "genes.txt").write_text("\n".join(labels.index[:30]))
    gw.write_meme([dna.motif("GTTCCGTC", "Right")], tmp_path / "known.meme")
    flags = [
        "--promoters",
        tmp_path / "p.fa",
        "--known",
        tmp_path / "known.meme",
        "-o",
        out := tmp_path / "out",
    ]
    assert "GACGGAAC (Right)" in command("motifs", tmp_path / "genes.txt", *flags, "--sites").err
    assert [motif.consensus for motif in gw.read_motifs(out / "cluster_motifs.meme")] == ["GACGGAAC"]
    assert set(labels.index[:30]) <= set(pd.read_csv(out / "sites.tsv", sep="\t")["id"])
    assert (out / "cluster_motifs.png").stat().st_size
    labels.rename("cluster").rename_axis("id").sample(frac=1, random_state=0).set_axis(labels.index).to_csv(
        tmp_path / "c.csv"
    )
    assert "No motif" in command("motifs", tmp_path / "c.csv", *flags).err
    assert not (out / "cluster_motifs.png").exists()


def test_go_files_link_symbols_to_promoters_named_by_orf(command, tmp_path):
    genes = gw.read(example.EXPRESSION).gene_info.query("phase == 'G1' and symbol != ''")["symbol"]
    (listed := tmp_path / "genes.txt").write_text("\n".join(genes))
    flags = [listed, "--promoters", example.PROMOTERS, "-o", tmp_path / "out"]
    assert "--organism" in command("motifs", *flags, fails=True).err
    go = ["--ontology", example.ONTOLOGY, "--annotations", example.ANNOTATIONS]
    assert "ACGCG" in command("motifs", *flags, *go).err


def test_clusters_share_the_correction_as_a_false_discovery_rate(dna):
    promoters, clusters = dna.promoters(400), np.arange(400) // 20 + 1
    for gene in list(promoters)[:60]:
        promoters[gene] = dna.plant(promoters[gene], "GACGGAACT")
    known = [dna.motif("GACGGAACT")]
    table = gw.enrich_motifs(pd.Series(clusters, list(promoters)), promoters, known).table
    assert table["cluster"].tolist() == [1, 2, 3]
    expected = stats.false_discovery_control([*6 * table["p"], *[1] * 17])[:3]
    assert table["p_corrected"].tolist() == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_command_explains_the_genes_that_differential_called(dna, command, tmp_path):
    labels, promoters = planted(dna, "GACGGAAC")
    (tmp_path / "p.fa").write_text("".join(f">{gene}\n{text}\n" for gene, text in promoters.items()))
    samples = [f"{group}_{number}" for group in ("control", "treated") for number in (1, 2, 3)]
    logs = pd.DataFrame(np.random.default_rng(0).normal(8, 0.2, (400, 6)), labels.index, samples)
    logs.loc[labels == 1, samples[3:]] += 3
    gw.differential(logs).save(out := tmp_path / "out", figures=())
    command("motifs", out, "--promoters", tmp_path / "p.fa", "-o", out)
    found = gw.load(out).section("motifs").table
    assert found[["cluster_name", "consensus"]].to_numpy().tolist() == [
        ["up (treated vs control)", "GACGGAAC"]
    ]
