"""Files that claim or unpack to too much are refused at once, and no input escapes as another error."""

import contextlib
import gzip
import io
import re
import resource
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geneweft as gw
from geneweft.io.arrays.cdf import read_cdf
from geneweft.io.arrays.cel import read_cel
from geneweft.io.quantifiers.folders import read_samples
from geneweft.io.quantifiers.transcripts import sum_transcripts
from geneweft.io.tables.matrix import Choices
from geneweft.io.tables.sheets import read_sheet
from geneweft.runtime import memory
from geneweft.runtime.errors import GeneweftError


def workbook(edit=lambda xml: xml):
    book = openpyxl.Workbook()
    book.active.append(["gene", "a"])
    book.active.append(["g", 1])
    book.save(plain := io.BytesIO())
    with (
        zipfile.ZipFile(plain) as old,
        zipfile.ZipFile(edited := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(
                zipfile.ZipInfo(name), edit(old.read(name)) if "sheet1" in name else old.read(name), 8
            )
    return edited.getvalue()


def archive(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as packing:
        member = tarfile.TarInfo("a.txt")
        member.size = len(content)
        packing.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_small_files_that_unpack_to_something_huge(saved):
    ten_gigabytes = gzip.compress(b"0" * 10**6) * 10**4
    padded = workbook(lambda xml: xml + b" " * 35_000_000)
    for content in (ten_gigabytes, archive(ten_gigabytes), padded):
        with pytest.raises(GeneweftError, match="unpacks to more than 400 times"):
            gw.read(saved(content))


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: xml.replace(b'r="B2"', b'r="XFD1048576"'),
        lambda xml: xml.replace(b'r="B2"', b"r = 'xfd1048576' x='/>'"),
        lambda xml: (
            xml.replace(b'r="B1"', b'r="XFD1"')
            .replace(b'<row r="2"', b'<row r="1048576"')
            .replace(b' r="A2"', b"")
            .replace(b' r="B2"', b"")
        ),
    ],
)
def test_one_far_cell_in_a_workbook(saved, edit):
    with pytest.raises(GeneweftError, match="spans 17,179,869,184 cells"):
        gw.read(saved(workbook(edit)))


def test_headers_that_claim_a_huge_shape(saved, tmp_path):
    for sizes in ("#1.2\n999999999999\t1", "#1.3\n1\t1\t999999999999\t999999999999"):
        with pytest.raises(GeneweftError, match="states"):
            gw.read(saved(f"{sizes}\nName\tDescription\ta\ng\tna\t1\n"))
    with pytest.raises(GeneweftError, match="states"):
        gw.read_cls(saved("999999999999 2 1\n# A B\n0 1\n"))
    wide = "id" + "".join(f"\ts{at}" for at in range(10**5)) + "\n" + "g\t1\n" * 10**5
    with pytest.raises(GeneweftError, match="over the limit"):
        gw.read(saved(wide))
    with h5py.File(path := tmp_path / "huge.h5ad", "w") as store:
        store.create_dataset("X", shape=(10**7, 10**7), dtype="f8", chunks=(100, 100))
    with pytest.raises(GeneweftError, match=r"needs about .* GB of memory"):
        gw.read(path)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_an_h5ad_that_is_cut_short(saved, tmp_path, share):
    gw.write(np.ones((50, 4)), path := tmp_path / "whole.h5ad")
    with pytest.raises(GeneweftError, match="cut short"):
        gw.read(saved(path.read_bytes()[: int(share * path.stat().st_size)]))


def test_an_h5ad_may_not_draw_on_other_files(saved, tmp_path):
    with h5py.File(path := tmp_path / "linked.h5ad", "w") as store:
        store.create_dataset("X", shape=(1, 1), dtype="f8", external=[(str(saved(b"12345678")), 0, 8)])
    with pytest.raises(GeneweftError, match="from another file"):
        gw.read(path)


@pytest.mark.parametrize("content", [b"g\t1.5\n" * 4_000_000, b"\n" * 1_000_000], ids=["values", "lines"])
def test_a_file_that_cannot_fit_in_memory(saved, monkeypatch, content):
    monkeypatch.setattr(memory, "available_memory", lambda: 50e6)
    with pytest.raises(GeneweftError, match="50 MB is available"):
        gw.read(saved(content))


@pytest.mark.parametrize("name", ["Test3-1-121502.CEL", "Test3.CDF"])
def test_a_huge_exponent_does_not_crash_the_readers_of_arrays(shared, saved, name):
    raw = (shared / "data/affy/test3_ascii" / name).read_bytes()
    first_cell = rb"(CellHeader=X\s+Y\s+MEAN.*\s+\d+\s+\d+\s+|(?s:\[Unit\d+_Block1\].*?Cell1=))[\d.]+"
    path = saved(re.sub(first_cell, rb"\g<1>81e3104049863b72", raw, count=1), name)
    with pytest.raises(GeneweftError, match="damaged"):
        (read_cel if name.endswith("CEL") else read_cdf)(path)


@pytest.mark.parametrize("name", ["out.h5ad", "out.xlsx", "out.tsv.gz"])
def test_a_limit_on_the_size_of_files(command, tmp_path, name):
    gw.write(np.random.default_rng(0).random((200, 20)), path := tmp_path / "in.tsv")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))
    try:
        outcome = command("convert", path, "-o", tmp_path / name, fails=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "Error: Cannot write the output: File too large" in outcome.err
    assert list(tmp_path.iterdir()) == [path]


def test_a_limit_on_memory_that_the_libraries_cannot_load_in(tmp_path):
    line = f'ulimit -v 500000; "{sys.executable}" -c "from geneweft.cli.main import main; main()" demo -o out'
    done = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: A limit allows 512 MB of memory")


def test_an_output_that_takes_no_greek_letter(command, saved, monkeypatch, tmp_path):
    values = np.random.default_rng(0).normal(size=(20, 5))
    gw.write(pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s"), path := tmp_path / "in.tsv")
    clusters = saved(
        "id,cluster\n" + "".join(f"g{row},{'TGFβ' if row % 2 else 'other'}\n" for row in range(20))
    )
    monkeypatch.setattr(sys, "stdout", narrow := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    command("validate", path, "--clusters", clusters, "-o", tmp_path / "out")
    assert rb"TGF\u03b2" in narrow.buffer.getvalue()
    assert any((tmp_path / "out").glob("*.tsv"))


SEEDS = [
    b'title\ngene,name,a,b\ng1,"x, y",1.5,2\ng2,z,3,\nTotal,,4.5,2\n',
    b"GID\tYORF\tNAME\tGWEIGHT\tGORDER\ta\tb\nAID\t\t\t\t\tARRY0X\tARRY1X\nEWEIGHT\t\t\t\t\t1\t1\n"
    b"GENE0X\tg\tn\t1\t1\t1\t2\nGENE1X\th\tn\t1\t2\t3\t4\n",
    b"NODEID\tLEFT\tRIGHT\tCORRELATION\nNODE1X\tGENE0X\tGENE1X\t0.5\n",
    b"#1.3\n1\t2\t1\t1\nid\tname\ta\tb\ndose\tna\t1\t2\ng\tx\t1\t2\n",
    b"Description\tAccession\ta\t\tb\n\tx\t\ty\n1\nd\tg\t1\tP\t2\tA\n",
    b'!Series_title\t"t"\n!Sample_geo_accession\t"a"\t"b"\n!Sample_characteristics_ch1\t"k: v"\t"w"\n'
    b'!series_matrix_table_begin\n"ID_REF"\t"a"\t"b"\ng\t1\t2\n!series_matrix_table_end\n',
    b"^DATASET = GDS1\n^SUBSET = 1\n!subset_sample_id = GSM1\n!subset_type = t\n#GSM1 = Value: x\n"
    b"!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\ng\tG\t1\n!dataset_table_end\n",
    b"^Annotation\n!platform_table_begin\nID\tGene symbol\ng\tG\n!platform_table_end\n",
    b"2 2 1\n# A B\n0 1\n",
    b"#numeric\n#t\n1 2\n",
    b"id;cluster;x\na;0;1,5\nb;2;2\n",
    b"g1\t1\ng2\t2\n__alignment_not_unique\t0\n",
    archive(b"g1\t1\ng2\t2\n")[:1536],
    gzip.compress(b"id,a\ng,1\n", mtime=0),
    workbook(),
    b"Name\tLength\tEffectiveLength\tTPM\tNumReads\ng\t9\t5\t1.5\t2\nh\t9\t5\t0\t0\n",
    b"N_unmapped\t9\t9\t9\ng\t5\t0\t5\nh\t7\t1\t6\n",
    b"# model\ngene_id\tunstranded\tstranded_first\tstranded_second\nN_ambiguous\t1\t1\t1\ng\t2\t1\t1\n",
    b"Protein IDs\tLFQ intensity a\tLFQ intensity b\tReverse\ng\t900\t0\t\nREV__h\t1\t2\t+\n",
    b"^SAMPLE = GSM1\n!Sample_data_row_count = 1\nID_REF\tVALUE\ng\t1\n",
    b"#chr\tstart\tend\tHugo_Symbol\ta\tb\nchr1\t1\t2\tg\t1.5\t2\nchr1\t3\t4\t\t1\t2\n",
    b'1\tx\texon\t1\t9\t.\t+\t.\tgene_id "G"; transcript_id "g.1"; gene_name "n";\n',
    b"tx,gene,name\ng,G,n\nh,G,n\n",
    b"#Sample\tx\n#STRING\tx\nSAMPLE_ID\tfastq\tx\na_1\tf\t1\na_1\tg\t1\nb\th\t2\n",
    b"%%MatrixMarket matrix coordinate integer general\n%\n1 2 2\n1 1 5\n1 2 7\n",
    b"g\tG\tP\tgrowth\tGO:0000001\nh\tH\tP\tgrowth\tGO:0000001\n",
]
PIECES = [
    b"",
    b"\t",
    b"\n",
    b",",
    b";",
    b'"',
    b" ",
    b"#",
    b"!",
    b"-",
    b"1e999",
    b"9" * 30,
    b"NA",
    b"\xff",
    "²".encode(),
]


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 2, 5, 20, 1000]))
        content = content[:start] + draw(st.sampled_from(PIECES) | st.binary(max_size=2)) + content[end:]
    return content


def read_in_every_way(content):
    data = gw.Expression(np.ones((1, 2)), ["g"], ["a", "b"])
    cells = pd.DataFrame({"x": ["p", "q"]}, ["a", "b"])
    readers = [gw.read, gw.read_cdt, gw.read_cls, gw.read_clusters, gw.read_platform, read_sheet]
    readers += [
        lambda path: read_samples([path.parent], Choices(), None),
        lambda path: gw.join_samples(data, path),
        lambda path: read_sheet(path, header=False),
        lambda path: gw.read([path, path], tx2gene=path.parent / "more/genes.tsv"),
        lambda path: sum_transcripts(data, path),
        lambda path: gw.join_genes(data, path),
        lambda path: gw.pseudobulk(data, samples=path, by=["x"], min_cells=1),
        lambda path: gw.pseudobulk(path.parent / "more", samples=cells, by=["x"], min_cells=1),
        gw.read_genes_of_interest,
        gw.read_gene_sets,
    ]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "file.gtr")).write_bytes(content)
        Path(folder, "more").mkdir()
        for name, text in {"matrix.mtx": content, "genes.tsv": b"g\tG\n", "barcodes.tsv": b"a\nb\n"}.items():
            Path(folder, "more", name).write_bytes(text)
        for reader in readers:
            with contextlib.suppress(GeneweftError):
                results.append(reader(path))
        path.with_suffix(".cdt").write_bytes(SEEDS[1])
        with contextlib.suppress(GeneweftError):
            results.append(gw.read_cdt(path.with_suffix(".cdt")).data)
    return results


@pytest.mark.filterwarnings("ignore::geneweft.runtime.errors.GeneweftWarning")
@settings(max_examples=250)
@given(damaged_files() | st.lists(st.sampled_from([*PIECES, b"a", b"1"])).map(b"".join))
def test_every_input_gives_a_result_or_a_clear_error(content):
    for result in read_in_every_way(content):
        assert not isinstance(result, gw.Expression) or result.values.size
