"""Put the report together as one HTML file that needs no server and no network."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from .. import __version__
from ..model.section import Section
from ..runtime.errors import check_choice, counted
from ..view.captions import what_was_clustered
from ..view.colours import Palette
from ..view.findings import Findings
from ..view.scene import Scene, as_scene
from ..view.shading import Show
from .content import content_of
from .packing import packed_json, packed_matrix

_VIEWER = files(__package__) / "viewer"
_STYLES = ("page", "controls", "heat-map", "sections", "media")
_MATRIX_BYTES, _NOTEBOOK_MATRIX_BYTES = 10_000_000, 4_000_000
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)


def render(findings: Findings | Scene, *, palette: Palette = "blue_red", show: Show = "auto") -> str:
    """The report: the findings in words, the heat map to explore, cluster cards, samples and tables.

    It opens with the `palette` and `show` given, which the reader can change.
    Values keep seven digits up to 2.5 million cells. Larger matrices are rounded to as few as 127 steps
    of each gene's range, and the page says so. Time and size grow with the number of cells.
    """
    return _page(findings, _MATRIX_BYTES, "report", palette, show)


def render_sections(sections: Sequence[Section], title: str, command: str = "") -> str:
    """The report of results that have no matrix beside them."""
    return f"<!doctype html><title>{escape(title)}</title>{_each('p', (s.methods_text() for s in sections))}"


def notebook_html(findings: Findings, *, height: int = 820) -> str:
    """The report in a frame of its own, with the heat map first, for `_repr_html_`."""
    page = escape(_page(findings, _NOTEBOOK_MATRIX_BYTES, "notebook", "blue_red", "auto"))
    return (
        f'<iframe title="geneweft report" sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
        f'style="width:100%;height:{int(height)}px;border:1px solid #dde1e6;border-radius:8px" '
        f'srcdoc="{page}"></iframe>'
    )


def _page(findings: Findings | Scene, most_bytes: int, setting: str, palette: Palette, show: Show) -> str:
    check_choice("palette", palette, Palette)
    scene = as_scene(findings, show)
    findings = scene.findings
    storage, tiles = packed_matrix(scene.shading, most_bytes)
    script = _script()
    steps = [note for note in findings.data.notes if note not in findings.summary]
    return Template(_read("page.html")).substitute(
        setting=setting,
        version=__version__,
        title=escape(findings.title),
        caption=_each("span", what_was_clustered(findings)),
        summary=_each("li", findings.summary or steps),
        steps=_each("li", steps if findings.summary else ()),
        n_steps=counted(len(steps), "note"),
        methods=escape(findings.methods),
        style="".join(_read(f"styles/{name}.css") for name in _STYLES),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        content=packed_json(content_of(scene) | {"storage": storage, "palette": palette}),
        tiles="\n".join(f'<script type="text/plain" class="tile">{tile}</script>' for tile in tiles),
    )


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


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
                include(imported)
            sources[name] = _IMPORT.sub("", source)

    include("main.js")
    return "\n".join(sources.values())
