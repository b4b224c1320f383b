"""Downloads, against a local server."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import geneweft as gw
from geneweft.io.downloads import transfer
from geneweft.runtime.errors import GeneweftError, GeneweftWarning

MATRICES = "/geo/series/GSE12nnn/GSE12345/matrix/"
MATRIX = MATRICES + "GSE12345_series_matrix.txt.gz"
CURATED = "/geo/platforms/GPLnnn/GPL97/annot/GPL97.annot.gz"
SUBMITTED = "/query/acc.cgi?targ=self&acc=GPL6244&form=text&view=full"
PLATFORM = b"^PLATFORM\n!platform_table_begin\nID\tGene symbol\np1\tTP53\n!platform_table_end\n"


def series(platform, rows="p1\t1\t2\n"):
    return gzip.compress(
        f'!Series_title\t"t"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n!Sample_platform_id\t"{platform}"\t"{platform}"\n'
        f'!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n{rows}!series_matrix_table_end\n'.encode(),
        mtime=0,
    )


def listing(*names):
    links = "".join(f'<a href="{name}">{name}</a>\n' for name in ("/geo/series/", *names))
    return f"<html><pre>{links}</pre></html>".encode()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """What the server answers at each path: bytes, a status, bytes with the length that it claims, a function
    of the handler, or a list of these in turn."""
    answers = {
        MATRICES: listing("GSE12345_series_matrix.txt.gz"),
        MATRIX: series("GPL97"),
        CURATED: gzip.compress(PLATFORM),
        SUBMITTED: PLATFORM,
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answers["agent"] = self.headers["User-Agent"]
            answer = answers.get(self.path, 404)
            if isinstance(answer, list):
                answer = answer.pop(0)
            if callable(answer):
                return answer(self)
            if isinstance(answer, int):
                return self.send_error(answer)
            body, length = answer if isinstance(answer, tuple) else (answer, len(answer))
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        root = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENEWEFT_GEO_URL", f"{root}/geo/")
        monkeypatch.setenv("GENEWEFT_GEO_QUERY_URL", f"{root}/query")
        monkeypatch.setenv("GENEWEFT_GO_URL", root)
        monkeypatch.setenv("GENEWEFT_GENE_URL", root)
        monkeypatch.setattr(transfer, "PAUSES_SECONDS", (0, 0))
        monkeypatch.setenv("GENEWEFT_CACHE", str(tmp_path / "cache"))
        yield answers
        server.shutdown()


def test_a_series_comes_with_its_platform(served, command, tmp_path):
    outcome = command("fetch", "gse12345", "-o", tmp_path / "geo")
    data, platform = map(Path, outcome.out.splitlines())
    assert (data.parent, platform.name) == (tmp_path / "geo", "GPL97.annot.gz")
    assert gw.read(data, platform=platform).to_frame().loc["TP53"].tolist() == [1, 2]


def test_several_platforms_and_a_second_time_without_the_server(served):
    names = [f"GSE12345-{platform}_series_matrix.txt.gz" for platform in ("GPL6244", "GPL97")]
    served[MATRICES] = listing(*names, "../GSE12345_series_matrix.txt.gz")
    served |= {MATRICES + names[0]: series("GPL6244"), MATRICES + names[1]: series("GPL97")}
    files = gw.fetch_geo("GSE12345")
    assert [(table.data.name, table.platform.name) for table in files.tables] == [
        (names[0], "GPL6244.txt"),
        (names[1], "GPL97.annot.gz"),
    ]
    served |= dict.fromkeys([*served, "/geo/platforms/GPL6nnn/GPL6244/annot/GPL6244.annot.gz"], 500)
    assert gw.fetch_geo("GSE12345") == files


def test_an_empty_table_points_to_the_supplementary_files(served):
    folder = MATRICES.replace("matrix", "suppl")
    served |= {MATRIX: series("GPL11154", rows=""), folder + "GSE12345_counts.csv": b"id,a\ng,1\n"}
    served[folder] = listing("GSE12345_counts.csv", "filelist.txt", "GSE12345_/../../x")
    with pytest.warns(GeneweftWarning, match="table is empty"):
        files = gw.fetch_geo("GSE12345", supplementary=True)
    assert (files.tables[0].platform, files.tables[0].has_values) == (None, False)
    assert [file.name for file in files.supplementary] == ["GSE12345_counts.csv"]


@pytest.mark.parametrize(
    "answer",
    [
        503,
        (series("GPL97")[:40], 1000),
        series("GPL97")[:-9],
        gzip.compress(b"!Series_title\tt\n"),
        b"<!DOCTYPE html><p>Busy",
        b"",
    ],
    ids=["busy", "broken off", "short gzip", "short text", "error page", "nothing"],
)
def test_a_broken_download_never_enters_the_cache(served, tmp_path, answer):
    whole, served[MATRIX] = served[MATRIX], answer
    with pytest.raises(GeneweftError, match="Try again"):
        gw.fetch_geo("GSE12345")
    assert not list(tmp_path.rglob("*.gz"))
    served[MATRIX] = whole
    (table,) = gw.fetch_geo("GSE12345").tables
    served[MATRIX] = answer
    with pytest.raises(GeneweftError):
        gw.fetch_geo("GSE12345", refresh=True)
    assert table.data.read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "message"),
    [("GSE999", "no table for GSE999"), ("GSE1/../x", "not an accession"), ("GSM12", "not a GEO series")],
)
def test_names_that_lead_nowhere(served, command, name, message):
    assert message in command("fetch", name, fails=True).err


@pytest.mark.parametrize("challenge", [b"<!doctype html><title>Checking your browser", 403])
def test_a_platform_behind_a_challenge_page_does_not_hold_back_the_series(served, command, challenge):
    served |= {MATRIX: series("GPL6244"), SUBMITTED: challenge}
    outcome = command("fetch", "GSE12345")
    assert gw.read(outcome.out.strip()).values.tolist() == [[1, 2]]
    assert "only to a browser. Open https://www.ncbi.nlm.nih.gov/geo" + SUBMITTED in outcome.err


def test_ncbi_s_counts_of_a_human_sequencing_series(served, command):
    human = gzip.decompress(series("GPL11154", rows="")).replace(
        b"\n", b"\n!Sample_taxid_ch1\t9606\t9606\n", 1
    )
    page, name = "/download/?type=rnaseq_counts", "GSE12345_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    counts = f"{page}&acc=GSE12345&format=file&file={name}"
    served |= {MATRIX: gzip.compress(human), counts: b"<html>Checking your browser"}
    assert f"in a browser and, if they are there, save {name}" in command("fetch", "GSE12345").err
    served[counts] = gzip.compress(b"GeneID\tGSM1\tGSM2\n7157\t3\t4\n")
    served[f"{page}&format=file&file=Human.GRCh38.p13.annot.tsv.gz"] = gzip.compress(
        b"GeneID\tSymbol\n7157\tTP53\n"
    )
    (table,) = gw.fetch_geo("GSE12345").tables
    data = gw.read(table.counts, samples=table.data, gene_info=table.genes)
    assert (data.values.tolist(), data.gene_info["Symbol"].tolist()) == ([[3, 4]], ["TP53"])


def test_a_busy_server_is_asked_again_when_it_says(served, monkeypatch):
    def busy(handler):
        handler.send_response(503)
        handler.send_header("Retry-After", "7")
        handler.end_headers()

    pauses, whole = [], served[MATRIX]
    monkeypatch.setattr(transfer.time, "sleep", pauses.append)
    served[MATRIX] = [busy, (whole[:40], 1000), whole]
    assert gw.fetch_geo("GSE12345").tables[0].data.read_bytes() == whole
    assert (pauses, served["agent"]) == ([7, 0], f"geneweft/{gw.__version__}")


def test_small_chunks_count_as_what_they_are(served, monkeypatch):
    def in_chunks(handler):
        chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in PLATFORM)
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks + b"0\r\n\r\n")

    monkeypatch.setattr("geneweft.io.tables.text.MAX_BYTES", 1000)
    served[SUBMITTED] = in_chunks
    assert gw.fetch_platform("GPL6244").read_bytes() == PLATFORM


def test_each_organism_keeps_the_ontology_of_its_annotations(served):
    ontology, yeast = "/ontology/go-basic.obo", "/annotations/gaf/YEAST-mod.gaf.gz"
    names = [
        "/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz",
        "/GENE_INFO/Fungi/Saccharomyces_cerevisiae.gene_info.gz",
    ]
    served |= dict.fromkeys([ontology, yeast, "/annotations/gaf/HUMAN-uniprot.gaf.gz", *names], b"old")
    files = [gw.fetch_organism(name).ontology for name in ("human", "yeast")]
    served |= {ontology: b"new", yeast: 500}
    with pytest.raises(GeneweftError, match="answered 500"):
        gw.fetch_organism("yeast", refresh=True)
    assert [file.read_text() for file in files] == ["old", "old"]
    served[yeast] = b"new"
    gw.fetch_organism("yeast", refresh=True)
    assert [file.read_text() for file in files] == ["old", "new"]
