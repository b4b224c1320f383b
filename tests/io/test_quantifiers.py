"""The files of single samples, against R's tximport and sums by hand."""

import gzip
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import geneweft as gw
from geneweft.io.quantifiers import folders
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

pytestmark = pytest.mark.filterwarnings("error")

SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
GDC = "# gene-model: GENCODE v36\n"
GDC += "gene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\ttpm_unstranded\n"
TABLE = "t1.1,A\nt2.1,A\nt3.2,B\n"
UUIDS = [f"{at}d3ddab0-4c6e-4f96-88dc-3c9813d9c292" for at in range(6)]


def salmon(reads, ids=("t1.1", "t2.1", "t3.2"), lengths=(100, 400, 200)):
    rates = np.divide(reads, lengths)
    rows = zip(ids, lengths, 1e6 * rates / rates.sum(), reads, strict=True)
    return SALMON + "".join(f"{name}\t{size + 50}\t{size}\t{tpm}\t{n}\n" for name, size, tpm, n in rows)


def star(forward, reverse):
    summaries = "".join(
        f"N_{kind}\t900\t5000\t900\n" for kind in ("unmapped", "multimapping", "noFeature", "ambiguous")
    )
    return summaries + f"g1\t{forward + reverse}\t{forward}\t{reverse}\ng2\t0\t0\t0\n"


@pytest.fixture
def quants(saved):
    """Gene A has 100 molecules in both samples: of its short transcript in one, and its long in the other."""
    saved(salmon([100, 0, 700]), "quants/a/quant.sf")
    saved("a log\n", "quants/a/logs/salmon_quant.log")
    return saved(gzip.compress(salmon([0, 400, 700]).encode()), "quants/b/quant.sf.gz").parents[1]


@pytest.mark.parametrize(
    ("case", "options"),
    [("salmon", {}), ("kallisto", {}), ("rsem", {}), ("salmon_sums", {"sample_columns": ["NumReads"]})],
)
def test_counts_are_those_of_tximport(shared, case, options):
    expected = pd.read_table(Path(__file__).parent / "reference/tximport.tsv", index_col=[0, 1]).loc[case]
    root = shared / "data/pipelines"
    data = gw.read(root / case.removesuffix("_sums"), tx2gene=root / "tx2gene.csv", **options)
    assert (list(data.samples), data.scale) == (list(expected.columns), "counts")
    assert_allclose(data.to_frame().loc[expected.index], expected, rtol=1e-9)


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "TXNAME\tGENEID\nt1\tA\nt2\tA\nt3\tB\nt4\tC\n",
        '"","gene_name","gene_id","tx_id"\n"1","x","A","t1.9"\n"2","x","A","t2.9"\n"3","y","B","t3.9"\n',
        "Gene stable ID;Transcript stable ID;Transcript stable ID version\nA;t1;t1.1\nA;t2;t2.1\nB;t3;t3.2\n",
        '#!build 1\n1\tx\tgene\t1\t9\t.\t+\t.\tgene_id "A";\n'
        + "".join(
            f'1\tx\texon\t1\t9\t.\t+\t.\ttranscript_id "t{t}"; gene_id "{g}";\n'
            for t, g in ("1A", "1A", "2A", "3B")
        ),
        "##gff-version 3\n"
        + "".join(
            f"1\tx\tmRNA\t1\t9\t.\t-\t.\tParent=gene:{g};transcript_id=t{t}\n" for t, g in ("1A", "2A", "3B")
        ),
    ],
)
def test_a_change_of_isoform_is_no_change_of_the_gene(quants, saved, table):
    counts = gw.read(quants, tx2gene=saved(table)).to_frame()
    assert counts.sum().tolist() == pytest.approx([800, 1100])
    assert (counts.loc["A"] / counts.loc["B"]).tolist() == pytest.approx([250 / 700] * 2)


def test_where_the_genes_come_from_without_a_table(quants, saved):
    with pytest.warns(GeneweftWarning, match="rows are transcripts"):
        assert gw.read(quants).to_frame()["b"].to_dict() == {"t1.1": 0, "t2.1": 400, "t3.2": 700}
    saved(TABLE, "quants/salmon_tx2gene.csv")
    assert gw.read(quants).genes.tolist() == ["A", "B"]
    ids = [f"ENST0{at}.1|ENSG0{at // 2}.4|-|-|x-20{at}|GENE{at // 2}|9|protein_coding|" for at in range(3)]
    data = gw.read([saved(salmon([1, 2, 3], ids), f"gencode/{name}/quant.sf") for name in "ab"])
    assert data.gene_info["gene_name"].to_dict() == {"ENSG00.4": "GENE0", "ENSG01.4": "GENE1"}


def test_transcripts_without_a_gene_are_recorded(quants, saved):
    with pytest.warns(GeneweftWarning, match="lacks 33% of the transcripts"):
        assert gw.read(quants, tx2gene=saved("t1.1,A\nt3.2,B\n")).dropped["id"].tolist() == ["t2.1"]
    with pytest.raises(GeneweftError, match="gives a gene for only 0 of 3"):
        gw.read(quants, tx2gene=saved("NM_1,A\nNM_2,B\n"))


def test_a_table_of_transcripts_is_summed_unless_it_has_logs(saved):
    table = saved(TABLE, "genes.csv")
    data = gw.read(saved("id,a,b\nt1.1,1,2\nt3.2,5,5\nt2.1,10,20\n"), tx2gene=table)
    assert data.to_frame().to_dict("index") == {"A": {"a": 11, "b": 22}, "B": {"a": 5, "b": 5}}
    with pytest.raises(GeneweftError, match="look like logs"):
        gw.read(saved("id,a,b\nt1.1,-1.5,2\nt3.2,5,5\n"), tx2gene=table)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (salmon([1, 2, 3], ("t1.1", "t2.2", "t3.2")), r"c.quant\.sf and .* only one has t2\.1, t2\.2"),
        (salmon([1, 2, 3], lengths=(100, 401, 200)), r"c.quant\.sf and .* different references.* t2\.1"),
        (salmon([1, 2, 3])[:-2], "line 4 has an empty or negative value"),
        (salmon([1, 2, 3]).replace("\t3\n", "\t-3\n"), "line 4 has an empty or negative value"),
        ("", r"c.quant\.sf is empty"),
        (
            "target_id\tlength\teff_length\test_counts\ttpm\nt1.1\t9\t9\t1\t1\nt2.1\t9\t9\t1\t1\n",
            "salmon .* kallisto",
        ),
    ],
)
def test_a_file_that_does_not_belong_is_refused_by_name(
    quants, saved, monkeypatch, is_compiled, other, message
):
    monkeypatch.setattr(folders, "_COMPILED_FROM_ROWS", 0 if is_compiled else 10**9)
    saved(other, "quants/c/quant.sf")
    with pytest.raises(GeneweftError, match=message):
        gw.read(quants, tx2gene=saved(TABLE))


def test_the_compiled_scan_gives_the_same_even_for_a_file_that_was_saved_again(quants, saved, monkeypatch):
    header, *rows = salmon([5, 6.25, 7]).splitlines()
    saved("\r\n".join([header, *rows[::-1]]).replace("\t", ","), "quants/c/quant.sf")
    saved(salmon([5, 6.25, 7]), "quants/d/quant.sf")
    plain = gw.read(quants, tx2gene=saved(TABLE)).to_frame()
    monkeypatch.setattr(folders, "_COMPILED_FROM_ROWS", 0)
    assert gw.read(quants, tx2gene=saved(TABLE)).to_frame().equals(plain)
    assert plain["c"].equals(plain["d"])


def test_rsem_s_genes_are_taken_before_its_isoforms(saved):
    for name in "ab":
        genes = "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
        folder = saved(genes + "A\tt1,t2\t9\t9\t7.5\t2\t1\n", f"rsem/{name}.genes.results").parent
        isoforms = "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\tFPKM\tIsoPct\n"
        saved(
            isoforms + "t1\tA\t9\t9\t5\t1\t1\t50\nt2\tA\t9\t9\t3\t1\t1\t50\n", f"rsem/{name}.isoforms.results"
        )
    assert gw.read(folder).to_frame().to_dict() == {"a": {"A": 7.5}, "b": {"A": 7.5}}
    assert gw.read(sorted(folder.glob("*isoforms*"))).to_frame().to_dict() == {"a": {"A": 8}, "b": {"A": 8}}
    assert gw.read(folder, sample_columns=["TPM"]).values.tolist() == [[2, 2]]


@pytest.mark.parametrize(
    ("strands", "expected"), [((48, 52), 100), ((97, 3), 97), ((4, 96), 96), ((29, 71), 71)]
)
def test_star_s_strand_is_chosen_from_the_counts(saved, strands, expected):
    saved(b"BAM\x01\x00", "star/a_Aligned.out.bam")
    saved("chr1\t10\t20\t1\t1\t0\t5\t0\t30\n", "star/a_SJ.out.tab")
    saved(star(*strands), "star/a_ReadsPerGene.out.tab")
    data = gw.read(saved(star(*strands), "star/b.ReadsPerGene.out.tab").parent)
    assert data.to_frame().loc["g1"].to_dict() == {"a": expected, "b": expected}
    assert len(data.dropped) == 4


def test_libraries_of_mixed_strands_are_counted_on_both(saved):
    files = [
        saved(star(*pair), f"{name}/ReadsPerGene.out.tab")
        for name, pair in {"a": (1, 9), "b": (1, 9), "c": (5, 5)}.items()
    ]
    with pytest.warns(GeneweftWarning, match="c did not keep the strand"):
        assert gw.read(files).values[0].tolist() == [10, 10, 10]
    assert gw.read(files, sample_columns=["stranded_second"]).values[0].tolist() == [9, 9, 5]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["s1/star/ReadsPerGene.out.tab", "s2/star/ReadsPerGene.out.tab"], ["s1", "s2"]),
        (
            [f"{kind}/{at}/ReadsPerGene.out.tab" for kind in ("ko", "wt") for at in "12"],
            ["ko_1", "ko_2", "wt_1", "wt_2"],
        ),
        (["GSM1_wt_ReadsPerGene.out.tab.txt", "renamed.txt"], ["GSM1_wt", "renamed"]),
    ],
)
def test_samples_are_named_after_their_files_or_folders(saved, tmp_path, paths, names):
    for path in paths:
        saved(star(5, 5), path)
    assert gw.read(tmp_path).samples.tolist() == names


def test_a_sample_s_folder_without_counts_is_named(quants, saved):
    saved("killed\n", "quants/c/logs/salmon_quant.log")
    with pytest.warns(GeneweftWarning, match="no counts in c,"):
        gw.read(quants, tx2gene=saved(TABLE))


def test_feature_counts_of_one_sample_each(saved):
    head = "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t/x/{}.bam\n"
    files = [
        saved(head.format(name) + f"g\t1;1\t5;9\t7;12\t+;+\t7\t{n}\n", f"{name}.txt")
        for name, n in ("a3", "b4")
    ]
    assert gw.read(files).to_frame().to_dict() == {"a": {"g": 3}, "b": {"g": 4}}


def test_the_gdc_s_files_are_named_by_its_sheet(saved, tmp_path):
    sheet = "File ID\tFile Name\tData Category\tCase ID\tSample ID\tTissue Type\n"
    for at, sample in enumerate(["TCGA-AA-0001-01A", "TCGA-AA-0001-11A", "TCGA-AA-0001-11A"]):
        name = f"{UUIDS[at + 3]}.rna_seq.augmented_star_gene_counts.tsv"
        saved(
            f"{GDC}N_unmapped\t\t\t9\t9\t9\t\nENSG01.1\tA\tlncRNA\t{10 + at}\t5\t6\t0.5\n",
            f"gdc/{UUIDS[at]}/{name}",
        )
        sheet += (
            f"{UUIDS[at]}\t{name}\tTranscriptome\tTCGA-AA-0001\t{sample}\t{'Normal' if at else 'Tumor'}\n"
        )
    saved("id\tfilename\tmd5\tsize\tstate\nx\ty\tz\t12\tvalidated\n", "gdc/MANIFEST.txt")
    with tarfile.open(archive := tmp_path / "gdc_download.tar.gz", "w:gz") as packing:
        packing.add(tmp_path / "gdc", ".")
    expected = {"TCGA-AA-0001-01A": 10, "TCGA-AA-0001-11A": 11, "TCGA-AA-0001-11A 2": 12}
    assert gw.read(tmp_path / "gdc", samples=saved(sheet)).to_frame().iloc[0].to_dict() == expected
    saved(sheet, "gdc_sample_sheet.2026-08-17.tsv")
    clinical = saved(
        "case_submitter_id\tage\tstage\ttreatment\n"
        + "".join(f"TCGA-AA-000{at}\t6{at}\t'--\t{kind}\n" for at in "12" for kind in "xy")
    )
    data = gw.read(archive, clinical=[clinical])
    assert data.to_frame().iloc[0].to_dict() == expected
    assert data.sample_info[["Tissue Type", "age"]].to_numpy().tolist() == [
        ["Tumor", 61],
        ["Normal", 61],
        ["Normal", 61],
    ]


@pytest.mark.parametrize(
    ("file", "first"),
    [("faults/gdc_one_sample.tsv.gz", [135, 0, 8]), ("pipelines/ReadsPerGene.out.tab.gz", [0, 0, 299])],
)
def test_one_sample_s_measures_are_not_several_samples(shared, file, first):
    with pytest.warns(GeneweftWarning, match="is one sample"):
        data = gw.read(shared / "data" / file)
    assert data.values[:3].tolist() == [[count] for count in first]


@pytest.mark.parametrize(
    "table",
    [
        "Transcript stable ID,Gene type,Gene name\nt1,coding,A\nt2,coding,A\nt3,coding,B\n",
        "tx_id,gene_description,gene_id\nt1,kinase,A\nt2,kinase,A\nt3,kinase,B\n",
        "".join(
            f"1\tRefSeq\tmRNA\t1\t9\t.\t+\t.\tID=rna-t{at};Parent=gene-{gene};transcript_id=t{at}\n"
            for at, gene in enumerate("AAB", 1)
        ),
    ],
)
def test_transcripts_are_summed_by_their_gene_and_nothing_else(saved, table):
    data = gw.read(saved("id,a\nt1,1\nt2,2\nt3,4\n"), tx2gene=saved(table, "map.txt"))
    assert data.to_frame()["a"].to_dict() == {"A": 3, "B": 4}


@pytest.mark.parametrize(
    ("name", "header", "row", "scale"),
    [
        (
            "{}/gene_abund.tab",
            "Gene ID\tGene Name\tReference\tStrand\tStart\tEnd\tCoverage\tFPKM\tTPM",
            "{}\tG\tchr1\t+\t5\t90\t0.5\t0.25\t{}",
            "unknown",
        ),
        (
            "x/{}.mirbase21.mirnas.quantification.txt",
            "miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped",
            "{}\t{}\t0.5\tN",
            "counts",
        ),
    ],
)
def test_stringtie_s_abundances_and_the_gdc_s_mirna(saved, tmp_path, name, header, row, scale):
    for sample, values in {"a": {"g": 1, "h": 2}, "b": {"h": 4, "g": 3}}.items():
        saved("\n".join([header, *(row.format(*pair) for pair in values.items()), ""]), name.format(sample))
    data = gw.read(tmp_path)
    assert (data.to_frame().to_dict("list"), data.scale) == ({"a": [1, 2], "b": [3, 4]}, scale)


def test_star_s_strands_are_no_samples_under_a_title(saved):
    rows = "N_unmapped\t5\t5\t5\ng\t10\t1\t9\nh\t20\t0\t20\n"
    with pytest.warns(GeneweftWarning, match="is one sample"):
        assert gw.read(saved("Liver counts\n" + rows)).values.tolist() == [[9], [20]]
    assert gw.read(saved("a\tb\tc\n" + rows)).samples.tolist() == ["a", "b", "c"]
