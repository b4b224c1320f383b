"""Put the report together as one HTML file that needs no server and no network."""

import hashlib
import posixpath
import re
import shlex
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from itertools import takewhile
from string import Template
from typing import Any

from .. import __version__
from ..model.section import HasResults, Section
from ..runtime.errors import check_choice, some_of
from ..view.colours import RAMPS, Palette
from ..view.findings import Findings
from ..view.scene import Scene, as_scene
from ..view.shading import Show
from ..view.story import answering_axes, story_of, story_of_scene
from .charts import chart_content
from .content import content_of, empty_content, samples_to_keep
from .outline import Part, cards_heading, findings_part, methods_part, result_part, study_panel, tag
from .packing import packed_content, packed_matrix
from .tables import tables_of

_VIEWER = files(__package__) / "viewer"
_STYLES = ("page", "controls", "side-panel", "heat-map", "sections", "tables", "media")
_MATRIX_BYTES, _NOTEBOOK_MATRIX_BYTES = 10_000_000, 4_000_000
_IMPORT = re.compile(r'^import \{[^}]*\} from "([./\w-]+\.js)";\n', re.MULTILINE)
_CARD_PARTS = {"genes": "clusters", "samples": "groups"}
_SUPPORTING = {"qc": 1, "batches": 2}  # kinds that give the headline only if no other result does
_TABLES = Part("tables", "Tables")


def render(findings: Findings | Scene, *, palette: Palette = "blue_red", show: Show = "auto") -> str:
    """The report: the answer, the heat map to explore, each result with its charts, the tables and methods.

    It opens with the `palette` and `show` given, which the reader can change. Values keep seven digits up to
    2.5 million cells. Larger matrices are rounded to as few as 127 steps of each gene's range, and the very
    largest keep an even share of their samples; the page says so.
    """
    check_choice("palette", palette, Palette)
    return _scene_page(as_scene(findings, show), palette, _MATRIX_BYTES, "report")


def render_sections(sections: Sequence[Section], command: str = "") -> str:
    """The report of results that have no matrix beside them."""
    sections = sorted(sections, key=lambda section: _SUPPORTING.get(section.kind, 0))
    # The words of the command between its name and its options are the files that it was given.
    given = takewhile(lambda word: not word.startswith("-"), shlex.split(command)[2:])
    title = ": ".join(filter(None, [*(one.heading or one.kind for one in sections[:1]), some_of(given, 3)]))
    results = [
        one for whole in sections for one in (whole.results if isinstance(whole, HasResults) else [whole])
    ]
    places, described = _result_parts(results, None)
    tables = {name: table for section in sections for name, table in section.tables().items()}
    content = empty_content() | {"sections": described}
    content["tables"] = tables_of(tables, [*sections, *results], {"genes": [], "samples": []})
    story = story_of([first for result in results for first in result.findings()[:1]], results)
    methods = " ".join(dict.fromkeys(section.methods_text() for section in sections)).strip()
    references = sorted({work for section in sections for work in section.references()})
    parts = [
        findings_part(title, story, places, ()),
        *places.values(),
        _TABLES if content["tables"] else None,
    ]
    return _page(
        title, [*parts, methods_part(methods, results, references, command)], None, content, [], "report"
    )


def notebook_html(findings: Findings) -> str:
    """The report in a frame of its own, with the heat map first, for `_repr_html_`."""
    page = escape(_scene_page(as_scene(findings), "blue_red", _NOTEBOOK_MATRIX_BYTES, "notebook"))
    return (
        f'<iframe title="geneweft report" sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
        'style="width:100%;height:820px;border:1px solid #dde1e6;border-radius:8px" '
        f'srcdoc="{page}"></iframe>'
    )


def _scene_page(scene: Scene, palette: Palette, most_bytes: int, setting: str) -> str:
    findings, axes = scene.findings, {"genes": scene.genes, "samples": scene.samples}
    storage, tiles = packed_matrix(scene.shading, samples_to_keep(scene), most_bytes)
    places, described = _result_parts(findings.results, scene)
    ids = {name: axis.names for name, axis in axes.items()}
    content = content_of(scene) | {"storage": storage, "palette": palette, "sections": described}
    content["tables"] = tables_of(findings.tables(), findings.results, ids, scene.design)
    cards = {name: Part(_CARD_PARTS[name], cards_heading(axis)) for name, axis in axes.items() if axis.cards}
    answers = [cards[name] for name in answering_axes(scene)]
    links = dict(places)
    for name, clusters in (("genes", findings.gene_clusters), ("samples", findings.sample_clusters)):
        if clusters is not None and name in cards:
            links[clusters] = cards[name]
    notes = [note for note in findings.data.notes if note not in findings.summary]
    parts = [
        findings_part(findings.title, story_of_scene(scene), links, notes),
        *answers,
        Part("heat-map", "Heat map"),
        *(part for part in cards.values() if part not in answers),
        *places.values(),
        _TABLES if content["tables"] else None,
        methods_part(findings.methods, findings.results, findings.references, findings.command),
    ]
    return _page(findings.title, parts, scene, content, tiles, setting)


def _result_parts(
    results: Sequence[Section], scene: Scene | None
) -> tuple[dict[Section, Part], list[dict[str, Any]]]:
    """A part of the page for each result that has more to show than its cards and tables; and its content."""
    keys = [] if scene is None else scene.keys
    partitions = () if scene is None else (scene.findings.gene_clusters, scene.findings.sample_clusters)
    parts: dict[Section, Part] = {}
    described = []
    for number, result in enumerate(results, 1):
        charts = [
            chart_content(one, keys) for one in (result.charts() if scene is None else scene.charts[result])
        ]
        findings = result.findings()[
            result in partitions or (scene is None and not parts) :
        ]  # the headline's
        has_pca = result.kind == "sample_pca" and scene is not None and len(scene.findings.pca_variance) > 1
        if charts or findings or has_pca:
            title = result.heading or (
                "Sample map" if has_pca else result.kind.replace("_", " ").capitalize()
            )
            if scene is not None and result in partitions:
                title = f"{cards_heading(getattr(scene, result.axis))} in detail"
            parts[result] = result_part(f"result-{number}", title, findings)
            described.append(
                {
                    "id": parts[result].id,
                    "axis": result.axis,
                    "charts": charts,
                    "tables": list(result.tables()),
                    "hasPca": has_pca,
                }
            )
    return parts, described


def _page(
    title: str,
    parts: Sequence[Part | None],
    scene: Scene | None,
    content: Mapping[str, Any],
    tiles: Sequence[str],
    setting: str,
) -> str:
    script, shown = _script(), [part for part in parts if part is not None]
    body, arrays = packed_content(
        {**content, "ramps": {name: ramp._asdict() for name, ramp in RAMPS.items()}}
    )
    return Template(_read("page.html")).substitute(
        setting=setting,
        version=__version__,
        title=escape(title),
        links="".join(
            tag("a", part.title, href=f"#{part.id}") for part in shown if not part.id.startswith("result-")
        ),
        parts="\n".join(part.html for part in shown),
        study=study_panel(scene, [part for part in shown if part.id.startswith("result-")]),
        style="".join(_read(f"styles/{name}.css") for name in _STYLES),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        content=body,
        arrays=arrays,
        tiles="\n".join(f'<script type="text/plain" class="tile">{tile}</script>' for tile in tiles),
    )


def _read(name: str) -> str:
    return (_VIEWER / name).read_text(encoding="utf-8")


@cache
def _script() -> str:
    """The viewer's modules as one, each after those it imports. Their top-level names must all differ."""
    sources: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in sources:
            source = _read(name)
            for imported in _IMPORT.findall(source):
                include(posixpath.normpath(posixpath.join(posixpath.dirname(name), imported)))
            sources[name] = _IMPORT.sub("", source)

    include("main.js")
    return "\n".join(sources.values())
