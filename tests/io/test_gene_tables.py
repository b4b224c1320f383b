import pandas as pd
import pytest

import geneweft as gw


@pytest.mark.parametrize(
    "text",
    [
        "gene\nA\nC\nA\n",
        "A,C\n",
        "A\tan enzyme\nC\ta channel\n",
        "A\t1.5\nC\t-2\n",
        '"","baseMean","pvalue","padj"\n"A",5,1e-5,0.001\n"B",6,0.01,NA\n"C",7,0.001,0.05\n"D",1,0.02,0.2\n',
        "logFC\tlogCPM\tPValue\tFDR\nA\t1\t2\t0.001\t0.01\nB\t1\t2\t0.04\t0.3\nC\t1\t2\t0\t0\n",
        ";symbol;t;P.Value;adj.P.Val\nA;x;3,1;0,001;0,01\nB;y;1,2;0,04;0,3\nC;z;4,5;0,002;0,02\n",
        ",gene_id,stat,padj\n1,A,3,0.01\n2,B,1,0.5\n3,C,4,0.02\n",
        "id\ttest\tp\tfdr\nA\tdose\t0\t0\nB\tdose\t0.2\t0.3\nC\tdose\t0.5\t0.6\nA\tage\t0\t0\nC\tage\t0\t0\n",
        "gene,logFC,PValue\nA,1,0.001\nB,1,0.04\nC,1,0.002\nD,1,0.9\n",
    ],
)
def test_genes_of_interest(saved, text):
    assert gw.read_genes_of_interest(saved(text)) == ["A", "C"]


def test_a_table_without_a_significant_row_says_so(saved):
    with pytest.raises(gw.GeneweftError, match=r"no row whose padj is at most 0\.05"):
        gw.read_genes_of_interest(saved("gene,stat,padj\nA,1,0.5\nB,2,0.2\n"))


def test_gene_annotation_is_joined_and_every_row_stays(saved):
    matrix = saved("id,a,b\nENSG01.2,1,2\nENSG02.1,3,4\nENSG03.9,5,6\n")
    table = saved("symbol,ensembl,entrez\nB,ENSG02,7\nA,ENSG01,NA\nB,ENSG02,8\nZ,ENSG09,1\n", "genes.csv")
    info = gw.read(matrix, gene_info=table).gene_info
    assert info.to_dict("list") == {"symbol": ["A", "B", ""], "entrez": ["", "7 /// 8", ""]}
    with pytest.raises(gw.GeneweftError, match="look like x"):
        gw.join_genes(pd.DataFrame({"a": [1.0]}, ["x"]), table)
