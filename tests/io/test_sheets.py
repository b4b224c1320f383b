"""Sample sheets and tables of clusters."""

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from geneweft.io.tables.sheets import read_sheet
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

pytestmark = pytest.mark.filterwarnings("error")


def with_samples(*names):
    return gw.Expression(np.zeros((1, len(names))), ["g"], names)


@pytest.mark.parametrize(
    "text",
    [
        "sample,group,dose\nb,treated,1.5\nc,treated,2\na,control,0\n",
        "Samples, March\n\ngroup;Sample;dose\ntreated;B;1,5\n;;\nTreated;c;2\ncontrol;a;0\nmore;z;1\n",
        "Details,,Values\nsample,group,dose\nb,treated,1.5\nc,treated,2\na,control,0\n",
        'group\tdose\n"c"\ttreated\t2\n"b"\ttreated\t1.5\n"a"\tcontrol\t0\n',
        "# from the lab\nfile,group,dose\nx/a.bam,control,0\nx/b.bam,treated,1.5\nx/c.bam,treated,2\n",
    ],
)
def test_a_sheet_is_joined_by_name(saved, text):
    info = gw.join_samples(with_samples("a", "b", "c"), saved(text)).sample_info
    assert info.to_dict("list") == {"group": ["control", "treated", "treated"], "dose": [0, 1.5, 2]}


def test_a_frame_is_joined_by_its_index_or_a_column():
    frame = pd.DataFrame({"group": ["y", "x"]}, ["b", "a"])
    for sheet in (frame, frame.reset_index(), frame["group"]):
        assert gw.join_samples(with_samples("a", "b"), sheet).sample_info.to_dict("list") == {
            "group": ["x", "y"]
        }


def test_the_paths_that_feature_counts_writes_match_plain_names(saved):
    data = with_samples("/x/WT_1Aligned.sortedByCoord.out.bam", "/x/WT_11.sorted.bam")
    info = gw.join_samples(data, saved("sample,genotype,code\nWT_11,AA,035\nWT_1,Aa,7\n")).sample_info
    assert info.to_dict("list") == {"genotype": ["Aa", "AA"], "code": ["7", "035"]}


def test_names_that_differ_are_listed_on_both_sides(saved):
    sheet = saved("group,sample\nx,t0-r1\ny,t0.5-r1\n")
    with pytest.raises(GeneweftError, match=r"data: t0.5_r1 \(nearest: t0.5-r1\).*sheet: t0-r1, t0.5-r1"):
        gw.join_samples(with_samples("t0.5_r1", "t0_r1"), sheet)
    with pytest.raises(GeneweftError, match="disagree for a"):
        gw.join_samples(with_samples("a"), saved("sample,group\na,x\na,y\n"))
    with pytest.warns(GeneweftWarning, match="no row for b"):
        data = gw.join_samples(with_samples("a", "b"), saved("sample,group\na,x\n"))
    assert data.sample_info["group"].isna().tolist() == [False, True]


def test_a_cls_file_is_joined_by_position(saved):
    classes = saved("2 2 1\n# A B\n0 1\n")
    assert gw.join_samples(with_samples("z", "a"), classes).sample_info["class"].tolist() == ["A", "B"]
    with pytest.raises(GeneweftError, match="2 labels, but the data has 1 sample"):
        gw.join_samples(with_samples("z"), classes)


def test_a_sheet_without_a_header(saved):
    assert read_sheet(saved("# note\nNA\t1\nb\n"), header=False).to_numpy().tolist() == [
        ["NA", "1"],
        ["b", ""],
    ]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("gene,cluster\na,2\nb,10\nc,2\n", [2, 10, 2]),
        ("Details,Values\ngene,cluster\na,2\nb,10\nc,2\n", [2, 10, 2]),
        ("gene,cluster\na,81e3104049863b72\nb,x\nc,x\n", [1, 2, 2]),
        ("a\t2\nb\t10\nc\t2\n", [2, 10, 2]),
        ("a,red\nb,blue\nc,red\n", [2, 1, 2]),
        ('"x"\n"a" 2\n"b" 1\n"c" NA\n', [2, 1, 0]),
        (",gene,score,Cluster\n0,a,0.5,2.0\n1,b,0.1,1.0\n2,c,0.3,\n", [2, 1, 0]),
        ("cluster,gene\n2,a\n1,b\n2,c\n", [2, 1, 2]),
        ("gene,module\na,turquoise\nb,grey\nc,blue\n", [2, 0, 1]),
        ("ORF\tGROUP\na\t0\nb\t1\nc\t0\n", [1, 2, 1]),
        ("id,cluster\na,0\nb,-1\nc,1\n", [1, 0, 2]),
    ],
)
def test_clusters_from_other_tools(saved, text, labels):
    assert gw.read_clusters(saved(text)).labels.to_dict() == dict(zip("abc", labels, strict=True))


def test_zero_means_unassigned_in_geneweft_s_own_tables(saved):
    text = "id\tcluster\tconfidence\na\t0\t\nb\t1\t0.5\n"
    folder = saved(text, "out/sample_clusters.tsv").parent
    partition = gw.read_clusters(folder, axis="samples")
    assert (partition.labels.tolist(), partition.details["confidence"].iloc[1]) == ([0, 1], 0.5)
    with pytest.raises(GeneweftError, match=r"no gene_clusters\.tsv"):
        gw.read_clusters(folder)
    with pytest.warns(GeneweftWarning, match="Label 0 .* unassigned"):
        gw.read_clusters(saved(text))


def test_measurements_are_not_clusters(saved):
    with pytest.raises(GeneweftError, match="holds measurements"):
        gw.read_clusters(saved("gene,a,b\ng,0.5,1\nh,1.5,2\n"))


def test_names_of_groups_above_the_header_of_clusters(saved):
    rows = "".join(f"Y{row}\t{1 + row % 2}\t0.{row}\n" for row in range(6))
    clusters = gw.read_clusters(saved("Gene set\tResult\nY.name\tCluster\tDistance\n" + rows))
    assert clusters.labels.tolist() == [1, 2] * 3


@pytest.mark.parametrize(
    ("samples", "names"),
    [
        (["X1O", "P.1", "CD4."], ["1O", "P-1", "CD4+"]),
        (["1O", "P-1", "a b"], ["X1O", "P.1", "a.b"]),
        (["007", "010", "1"], ["7", "10", "1"]),
        (["treated1", "untreated1", "treated10"], ["treated1fb", "untreated1fb", "treated10fb"]),
        (["run_a1", "run_b1", "run_a2"], ["a1", "b1", "a2"]),
        (["WT_1_S4_L001", "WT_10_S5_L001", "KO_1_S6_L001"], ["WT_1", "WT_10", "KO_1"]),
        (["TCGA.AA.0001.01A", "TCGA.AA.0002.11A", "TCGA.AA.0003.01B"], [f"TCGA-AA-000{at}" for at in "123"]),
    ],
)
def test_names_as_programs_change_them(samples, names):
    sheet = pd.DataFrame({"group": list("zyx"), "name": names[::-1]})
    assert gw.join_samples(with_samples(*samples), sheet).sample_info["group"].tolist() == list("xyz")


@pytest.mark.parametrize(
    ("samples", "sheet"),
    [
        (["CD4+", "b"], "name,group\nCD4-,x\nb,y\n"),
        (["S1", "S2"], "name,group\nS10,x\nS20,y\n"),
        (["treated1", "treated2"], "name,group\nuntreated1,x\nuntreated2,y\n"),
        (["ctl_1", "ctl_2", "dex_1"], "name,group\ncontrol1,ctl\ncontrol2,ctl\ndrug1,dex\n"),
        (["s_1", "s_2"], "row,name\n1,second\n2,first\n"),
    ],
)
def test_names_that_only_look_alike_are_not_joined(saved, samples, sheet):
    with pytest.raises(GeneweftError, match="do not match"):
        gw.join_samples(with_samples(*samples), saved(sheet))


def test_a_row_for_each_lane(shared, saved):
    folder = shared / "data/faults/nfcore_lanes"
    data = gw.read(folder / "salmon.merged.gene_counts.tsv.gz", samples=folder / "samplesheet.csv")
    assert data.sample_info["condition"].tolist() == ["control"] * 6 + ["treated"] * 6
    assert "fastq_1" not in data.sample_info
    with pytest.raises(GeneweftError, match="disagree for b, in the column group"):
        gw.join_samples(with_samples("a", "b"), saved("sample,lane,group\na,1,x\na,2,x\nb,1,y\nb,2,x\n"))


def test_pasilla_s_sheet_as_published(shared):
    folder = shared / "data/pipelines"
    data = gw.read(folder / "pasilla_gene_counts.tsv.gz", samples=folder / "pasilla_sample_annotation.csv")
    assert data.sample_info["condition"].tolist() == [name[:-1] for name in data.samples]
    assert data.sample_info["number of lanes"].tolist() == [2, 6, 2, 2, 5, 2, 2]


def test_samples_are_chosen_by_the_sheet(saved):
    path, sheet = saved("id,a,b,c\ng,1,2,3\n"), saved("id,organ,day\na,Liver,1\nb,skin,1\nc,gut,2\n", "s.csv")
    assert gw.read(path, samples=sheet, only=["organ=liver", "organ=gut", "day=2"]).samples.tolist() == ["c"]
    with pytest.raises(GeneweftError, match=r"No sample's organ is lung\. Choose from Liver, gut, skin"):
        gw.read(path, samples=sheet, only=["organ=lung"])


@pytest.mark.parametrize("text", ["b,ctl\na,ctl\nc,trt\n", "name,b,a,c\ngroup,ctl,ctl,trt\n"])
def test_a_header_that_names_samples_is_none(saved, text):
    data = gw.join_samples(pd.DataFrame([[1, 2, 3]], columns=list("abc")), saved(text))
    assert data.sample_info.to_numpy().tolist() == [["ctl"], ["ctl"], ["trt"]]
