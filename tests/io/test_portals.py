"""What portals and whole pipelines deliver."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import geneweft as gw
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("sheet", [None, "data_clinical_sample.txt", "data_clinical_patient.txt"])
def test_a_cbioportal_study(shared, sheet):
    folder = shared / "data/faults/cbioportal"
    data = (
        gw.read(folder / "data_mrna_seq_v2_rsem.txt.gz", samples=folder / sheet) if sheet else gw.read(folder)
    )
    assert (data.shape, data.genes[0], len(data.dropped)) == ((3000, 12), "7105", 0)
    assert data.sample_info.iloc[1].to_dict() == {
        "ARM": "control",
        "PATIENT_ID": "TCGA-ZZ-9001",
        "SUBTYPE": "control",
        "PURITY": 0.84,
    }


def test_of_a_study_s_tables_the_plain_values_are_taken(saved):
    for name, value in (
        ("mrna_agilent", 1),
        ("mrna_seq_v2_rsem", 2),
        ("mrna_seq_v2_rsem_zscores_ref_all_samples", 3),
    ):
        folder = saved(
            f"Hugo_Symbol\tEntrez_Gene_Id\tP1-T\tP1-N\nNA\t7\t{value}\t0\n", f"data_{name}.txt"
        ).parent
    saved(
        "#Patient Identifier\tAge\n#Who\tAge\n#STRING\tNUMBER\n#1\t1\n"
        "PATIENT_ID\tAGE\nP1\t[Not Available]\nP2\t3\n",
        "data_clinical_patient.txt",
    )
    data = gw.read(folder)
    assert data.to_frame().to_dict("index") == {"7": {"P1-T": 2, "P1-N": 0}}
    assert data.sample_info["PATIENT_ID"].tolist() == ["P1", "P1"]
    assert data.sample_info["AGE"].isna().all()


def test_nf_core_s_folder_gives_the_counts_that_allow_for_length(saved, tmp_path):
    for name, value in (
        ("star_salmon/salmon.merged.gene_counts", 1),
        ("star_salmon/salmon.merged.gene_counts_length_scaled", 2.5),
        ("salmon/salmon.merged.gene_counts", 3),
    ):
        saved(f"gene_id\tgene_name\tX1O\tP.1\ng\tG\t{value}\t0\n", f"{name}.tsv")
    saved("sample,fastq_1,group\n1O,a_L1.fq,x\n1O,a_L2.fq,x\nP-1,b_L1.fq,y\n", "samplesheet.csv")
    data = gw.read(tmp_path)
    assert (data.values.tolist(), data.scale) == ([[2.5, 0]], "counts")
    assert data.sample_info.to_dict("list") == {"group": ["x", "y"]}


def test_xena_s_matrix_with_its_two_sheets(saved):
    matrix = saved("sample\tTCGA-AA-0001-01\tTCGA-AA-0002-01\tTCGA-AA-0003-01\nTP53\t9.5\t8.5\t7\n")
    types = saved("sampleID\tkind\n" + "".join(f"TCGA-AA-000{at}-01A\tk{at}\n" for at in "4321"), "phenotype")
    survival = saved(
        "sample\tOS\t_PATIENT\tOS.time\n"
        + "".join(f"TCGA-AA-000{at}-01\t1\tTCGA-AA-000{at}\t{at}0\n" for at in "913"),
        "os",
    )
    with pytest.warns(GeneweftWarning, match="no row for TCGA-AA-0002-01"):
        info = gw.read(matrix, samples=types, clinical=[survival]).sample_info
    assert info["kind"].tolist() == ["k1", "k2", "k3"]
    assert_array_equal(info["OS.time"], [10, np.nan, 30])


def test_recount3_s_sums_with_the_authors_attributes(saved):
    saved(
        "rail_id\texternal_id\tstudy\tsample_title\tsample_attributes\n"
        "1\tSRR2\tSRP1\tb\tcell line;;N61|treatment;;dex\n2\tSRR1\tSRP1\ta\ttreatment;;none\n",
        "sra.sra.SRP1.MD",
    )
    sums = (
        "##annotation=G026\n##date.generated=2020-08-20 10:00:00\ngene_id\tSRR1\tSRR2\nENSG01.1\t126\t252\n"
    )
    data = gw.read(saved(sums, "sra.gene_sums.SRP1.G026"))
    assert (data.values.tolist(), data.sample_info["treatment"].tolist()) == ([[126, 252]], ["none", "dex"])


def test_gtex_s_numbered_rows_with_its_sheets_of_samples_and_donors(saved):
    names = ["GTEX-111F-0226-SM-5GZZ7", "GTEX-111F-0426-SM-5EGHI", "GTEX-111-0226-SM-5N9C9"]
    gct = (
        "#1.3\n2\t3\t2\t0\nid\tName\tDescription\t"
        + "\t".join(names)
        + "\n0\tENSG01.5\tA\t1\t2\t3\n1\tENSG02.5\tB\t4\t5\t6\n"
    )
    tissues = saved(
        "SAMPID\tSMTSD\n" + "".join(f"{name}\t{name[-13:-9]}x\n" for name in names), "attributes.txt"
    )
    donors = saved("SUBJID\tAGE\nGTEX-111\t20-29\nGTEX-111F\t60-69\nGTEX-222\t30-39\n", "phenotypes.txt")
    data = gw.read(saved(gct), samples=tissues, clinical=[donors], only=["SMTSD=0226x"])
    assert data.gene_info.to_dict() == {"Description": {"ENSG01.5": "A", "ENSG02.5": "B"}}
    assert (data.values.tolist(), data.sample_info["AGE"].tolist()) == ([[1, 3], [4, 6]], ["60-69", "20-29"])


def test_ncbi_s_counts_find_their_series_matrix_and_genes(saved):
    saved(
        '!Series_title\t"t"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"\n'
        '!Sample_characteristics_ch1\t"dose: 0"\t"dose: 1"\t"dose: 2"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n!series_matrix_table_end\n',
        "GSE7_series_matrix.txt",
    )
    saved("GeneID\tSymbol\tGOProcess\n7157\tTP53\tapoptosis\n", "Human.GRCh38.p13.annot.tsv")
    data = gw.read(saved("GeneID\tGSM3\tGSM1\n7157\t5\t9\n", "GSE7_raw_counts_GRCh38.p13_NCBI.tsv").parent)
    assert (data.scale, data.sample_info["dose"].tolist()) == ("counts", [2, 0])
    assert data.gene_info.to_dict() == {"Symbol": {"7157": "TP53"}}


def test_maxquant_s_table_as_r_saved_it(shared):
    path = shared / "data/pipelines/proteinGroups.txt.gz"
    table = pd.read_table(path)
    marks = table[["Reverse", "Potential.contaminant", "Only.identified.by.site"]]
    expected = table[(marks != "+").all(axis=1)].filter(like="LFQ.intensity.").replace(0, np.nan)
    data = gw.read(path)
    assert (data.scale, len(data.samples), data.samples[0]) == ("intensity", 36, "CG1407.01")
    assert_array_equal(data.values, expected)


def test_maxquant_s_decoys_and_other_measures(saved):
    path = saved(
        "Protein IDs\tGene names\tScore\tIntensity\tIntensity a\tIntensity b\tiBAQ a\tiBAQ b\t"
        "Reverse\tPotential contaminant\n"
        "P1;P2\tA\t7.5\t900\t900\t0\t450\t0\t\t\n"
        "REV__P3\t\t-2\t9\t4\t5\t2\t2\t+\t\nP4\tKRT1\t3\t9\t4\t5\t2\t2\t\t+\n"
    )
    data = gw.read(path, samples=saved("name,group\nIntensity b,y\nIntensity a,x\n", "sheet.csv"))
    assert_array_equal(data.values, [[900, np.nan]])
    assert data.sample_info["group"].to_dict() == {"a": "x", "b": "y"}
    assert data.dropped["reason"].tolist() == ["a decoy", "a contaminant"]
    assert gw.read(path, sample_columns=["iBAQ *"]).values[0, 0] == 450


def test_geo_s_first_datasets_and_single_samples(shared, saved):
    folder = shared / "data/pipelines"
    data = gw.read(folder / "GDS100.soft.txt.gz")
    assert (data.shape, data.values[-1, -1], data.sample_info["time"].iloc[0]) == (
        (5764, 8),
        -0.098,
        "0 minute",
    )
    with pytest.raises(GeneweftError, match=r"1 of its 2 rows\. It is cut short"):
        gw.read(saved("^dataset = GDS1\n!dataset_maximum_probes = 2\nID_REF\tIDENTIFIER\tGSM1\n1\t1\t0.5\n"))
    with pytest.warns(GeneweftWarning, match=r"is one sample.*GSE781"):
        data = gw.read(folder / "GSM11805.txt.gz")
    assert (data.shape, data.to_frame().loc["AFFX-BioB-5_at"].to_dict()) == ((22283, 1), {"GSM11805": 953.9})


def test_maxquant_s_table_as_perseus_saved_it(saved):
    path = saved(
        "LFQ intensity a\tLFQ intensity b\tPeptides\tProtein IDs\n#!{Type}E\tE\tN\tT\n#!{C:Group}x\ty\t\t\n"
        "25.5\tNaN\t3\tP1\n"
    )
    assert_array_equal(gw.read(path).to_frame().loc["P1", ["a", "b"]], [25.5, np.nan])


def test_numbered_patients_are_not_taken_for_a_sheet_s_replicates(saved):
    first = saved("sample,patient\na,2\nb,1\n", "first.csv")
    second = saved("file,replicate,dose\nA.bam,1,low\nB.bam,2,high\n", "second.csv")
    ages = saved("Patient ID,age\n1,50\n2,60\n", "ages.csv")
    info = gw.read(saved("gene,a,b\ng,1,2\n"), samples=first, clinical=[second, ages]).sample_info
    assert (info["dose"].tolist(), info["age"].tolist()) == (["low", "high"], [60, 50])


def test_the_gdc_s_clinical_table_has_a_row_for_each_treatment(saved):
    rows = [
        f"TCGA-AA-000{case}\t{age}\tfemale\tTCGA-BRCA\t{given}\t{kind}\n"
        for case, age in enumerate(["50", "'--", "70"], 1)
        for kind, given in (("Radiation", "yes" if case == 1 else "no"), ("Pharmaceutical", "no"))
    ]
    header = "case_submitter_id\tage_at_index\tgender\tproject_id\ttreatment_or_therapy\ttreatment_type\n"
    matrix = saved("gene\tTCGA-AA-0003-01A\tTCGA-AA-0002-01A\tTCGA-AA-0001-01A\ng\t1\t2\t3\n")
    info = gw.read(matrix, clinical=[saved(header + "".join(rows), "clinical.tsv")]).sample_info
    assert info.columns.tolist() == ["age_at_index", "gender", "project_id"]
    assert_array_equal(info["age_at_index"], [70, np.nan, 50])


def test_a_cbioportal_study_is_read_in_its_archive(shared, tmp_path):
    folder = shared / "data/faults/cbioportal"
    archive = Path(shutil.make_archive(tmp_path / "study", "gztar", folder.parent, folder.name))
    packed, unpacked = gw.read(archive), gw.read(folder)
    assert packed.to_frame().equals(unpacked.to_frame())
    assert packed.sample_info.equals(unpacked.sample_info)
    assert packed.sources == (archive,)
