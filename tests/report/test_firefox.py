import time

import pandas as pd
import pytest

import geneweft as gw
from tests.report.firefox import FIREFOX, firefox

ENTER = "\ue007"
MIDDLE_OF = """(() => {{
    const node = {};
    node.scrollIntoView({{ block: "center" }});
    const {{ left, top, width, height }} = node.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
}})()"""


def test_clicks_searches_and_downloads_are_the_same_in_firefox(need, experiment, tmp_path):
    need(FIREFOX, "Firefox")
    result, selected = gw.load(experiment), "[...heatMap.viewer.selection.ids]"
    with firefox(tmp_path, tmp_path) as tab:

        def click(selector):
            tab.click(*tab.value(MIDDLE_OF.format(f"document.querySelector({selector!r})")))

        tab.open(experiment / "report.html")
        assert tab.value("document.querySelector('.headline').textContent") == result.summary[0]
        click("#clusters [data-number='2'] chart-view")
        assert set(tab.value(selected)) == set(result.gene_clusters.members(2))

        click("canvas")
        gene, sample, value = tab.value(
            "[...document.querySelectorAll('.tooltip :is(.gene, .sample, .value)')].map((n) => n.innerText)"
        )
        assert tab.value(selected) == [gene]
        assert float(value) == pytest.approx(result.data.to_frame().loc[gene, sample])

        click("header input")
        tab.type(f"sym7, sym8{ENTER}")
        assert tab.value(selected) == result.data.genes[[7, 8]].tolist()
        click("#tables .toolbar button:last-child")
        path, deadline = tmp_path / "gene_clusters.tsv", time.monotonic() + 60
        while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.1)
    expected = pd.read_csv(experiment / "gene_clusters.tsv", sep="\t").iloc[[7, 8]].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(path, sep="\t"), expected, check_dtype=False)
