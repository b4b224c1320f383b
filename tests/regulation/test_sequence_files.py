import gzip
import warnings
from contextlib import suppress

import numpy as np
import pytest
from Bio import motifs as biopython_motifs
from hypothesis import given, settings
from hypothesis import strategies as st

import geneweft as gw
from geneweft.io.formats import fasta

GENOME = ">chr1 the first\nAACCGGTTAC\nGTAAACCCGG\n>chr2\nttgacaGGGG\n"
GFF = (
    "##gff-version 3\n"
    "1\t.\tchromosome\t1\t20\t.\t.\t.\tID=chromosome:1\n"
    "1\t.\tgene\t7\t12\t.\t+\t.\tID=gene:A;Name=AB%2C1\n"
    "1\t.\tmRNA\t8\t12\t.\t+\t.\tID=t1;Parent=gene:A\n"
    "1\t.\tncRNA_gene\t10\t14\t.\t-\t.\tID=gene-b;locus_tag=B;Dbxref=GeneID:77\n"
    "2\t.\tgene\t3\t9\t.\t+\t.\tID=C\n"
    "##FASTA\n>chr1\nACGT\n"
)
GTF = (
    'chr1\t.\texon\t10\t12\t.\t+\t.\tgene_id "A"; transcript_id "t1"; gene_name "AB,1";\n'
    'chr1\t.\texon\t7\t8\t.\t+\t.\tgene_id "A"; transcript_id "t2"; gene_name "AB,1";\n'
    'chr1\t.\texon\t13\t14\t.\t-\t.\tgene_id "B"; exon_number 1;\n'
    'chr1\t.\tCDS\t10\t11\t.\t-\t.\tgene_id "B"; exon_number 2;\n'
    'chr2\t.\ttranscript\t3\t9\t.\t+\t.\tgene_id "C";\n'
)
JASPAR = ">MA1.1\tONE\nA  [ 8  0 ]\nC  [ 0  2 ]\nG  [ 2  8 ]\nT  [ 0  0 ]\n"
MEME = (
    "MEME version 4\n\nMOTIF MA1.1 MA1.1.ONE\nletter-probability matrix: alength= 4 w= 2 nsites= 10 E= 0\n"
    " 0.8 0 0.2 0\n 0 0.2 0.8 0\nURL none\n"
)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file", encoding="utf-8"):
        raw = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(raw) if name.endswith(".gz") else raw)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (">a one\nACGT\nNN\n>b\nGG", "utf-8"),
        ("Promoters\r\n\r\n> a 5'->3'\r\n  1 acgu ry\r\n\r\n>b\r\ngg\r\n", "utf-16"),
        (">a::chr1:0-6(+)\rACGTNN\r>ref|b|\rGG\r>b|B1\rGG\r", "utf-8-sig"),
    ],
)
def test_promoters_as_people_save_them(saved, text, encoding):
    assert gw.read_promoters(saved(text, "p.gz", encoding)).to_series().to_dict() == {
        "a": "ACGTNN",
        "b": "GG",
    }


def test_the_longest_of_a_genes_sequences_is_kept(saved):
    with pytest.warns(gw.GeneweftWarning, match="several sequences for a"):
        assert gw.read_promoters(saved(">a\nAC\n>a\nACG\n>a\nT\n")).to_series().tolist() == ["ACG"]


@pytest.mark.parametrize("features", [GFF, GTF])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_promoters_are_cut_from_a_genome(saved, monkeypatch, features, ending):
    monkeypatch.setattr(fasta, "_BLOCK", 7)
    genome, genes = saved(GENOME.replace("\n", ending), "g.gz"), saved(features.replace("\n", ending))
    promoters = gw.read_promoters(genome, features=genes, upstream=4)
    assert promoters.to_series().to_dict() == {"A": "CCGG", "B": "GGGT", "C": "TT"}
    assert promoters.aliases[0] == ("AB,1",)


def test_genes_with_old_mac_line_ends(saved):
    assert len(gw.read_promoters(saved(GENOME, "g"), features=saved(GFF.replace("\n", "\r")))) == 3


@pytest.mark.parametrize(
    ("text", "features", "message"),
    [
        ("gene\tvalue\n", None, "no FASTA"),
        (">p\nMKLVE\n", None, "p holds 'L'"),
        (">a\nAC\n>\nAC\n", None, "after a has no name"),
        (">chr1\n" + "ACGT" * 6000, None, "GFF or GTF"),
        (">NC_001133\nACGT\n", GTF, "chr1, chr2.*NC_001133"),
        (">chr1\nACGT\n", GTF, "same assembly"),
        (GENOME, "chr1 7 12 A\n", "line 1"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_sequences_are_refused(saved, text, features, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.read_promoters(saved(text), features=features and saved(features, "genes"))


@pytest.mark.parametrize(
    "text",
    [
        JASPAR,
        MEME,
        ">MA1.1 ONE\n8 0\n0 2\n2 8\n0 0",
        "# made by hand\n>MA1.1 ONE\nt | 0 0\ng | 2 8\nc | 0 2\na | 8 0",
    ],
)
def test_motif_formats_agree(saved, text):
    (motif,) = gw.read_motifs(saved(text))
    assert (motif.id, motif.name, motif.n_sites, motif.consensus) == ("MA1.1", "ONE", 10, "AG")
    assert motif.frequencies.tolist() == [[0.8, 0, 0.2, 0], [0, 0.2, 0.8, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MEME.replace("w= 2", "w= 3"), "2 rows, not w= 3"),
        (MEME.replace("0.8 0 ", "0.8 0 0 "), "line 6 has 4 numbers"),
        (JASPAR.replace("8  0", "8 -1"), "negative"),
        (JASPAR.replace("8  0", "8  x"), "line 2 should hold numbers"),
        (JASPAR * 2, "several motifs called MA1.1"),
        (">promoter\nACGT\n", "one row each"),
        ("", "no motif"),
    ],
)
def test_bad_motifs_are_refused(saved, text, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.read_motifs(saved(text))


def test_biopython_reads_the_same_motifs(shared, tmp_path):
    path = shared / "data/yeast_genome/pfm_fungi.txt"
    ours = gw.read_motifs(path)
    gw.write_meme(ours, tmp_path / "m.meme")
    for file, layout, tolerance in ((path, "jaspar", 1e-9), (tmp_path / "m.meme", "minimal", 0.1)):
        with file.open() as handle:
            theirs = biopython_motifs.parse(handle, layout)
        for mine, other in zip(ours, theirs, strict=True):
            assert (
                pytest.approx(np.array([other.pwm[base] for base in "ACGT"]), abs=tolerance)
                == mine.frequencies.T
            )
    assert [motif.name for motif in gw.read_motifs(tmp_path / "m.meme")] == [motif.name for motif in ours]


@settings(max_examples=100)
@given(
    which=st.integers(0, 4),
    edits=st.lists(
        st.tuples(
            st.integers(0, 300),
            st.integers(0, 12),
            st.text(max_size=2)
            | st.sampled_from([*">\n\t |-0.²", "nan", "inf", "1e308", "9" * 30, "MOTIF "]),
        ),
        max_size=4,
    ),
)
def test_damaged_files_give_a_result_or_our_error(tmp_path_factory, which, edits):
    texts, folder = [GENOME, GFF, GTF, JASPAR, MEME], tmp_path_factory.getbasetemp()
    for at, n_removed, inserted in edits:
        at %= len(texts[which]) + 1
        texts[which] = texts[which][:at] + inserted + texts[which][at + n_removed :]
    paths = [folder / f"damaged{number}" for number in range(5)]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    with warnings.catch_warnings(action="ignore", category=gw.GeneweftWarning):
        for features in (None, paths[1], paths[2]):
            with suppress(gw.GeneweftError):
                assert gw.read_promoters(paths[0], features=features).bases.max(initial=0) <= 4
        for path in paths[3:]:
            with suppress(gw.GeneweftError):
                assert all(np.allclose(motif.frequencies.sum(axis=1), 1) for motif in gw.read_motifs(path))
