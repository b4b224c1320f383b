"""The parts of the page and their words, which can be read even where its script does not run."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from ..model.section import Section
from ..runtime.errors import counted
from ..runtime.messages import OPTION
from ..view.captions import what_was_clustered
from ..view.scene import Axis, Scene
from ..view.story import Point
from ..view.tracks import MOST_LEVELS, Track

_LONG_HEADLINE = 150  # letters
_FINDINGS_AT_FIRST = 4
_STUDIES = {
    "experiment": "An experiment with replicates",
    "cohort": "A cohort",
    "series": "Conditions without replicates",
}
_HINT = "Click a gene, a cluster or a point of a chart: it is marked everywhere, and described here."


class Html(str):
    """Markup, as opposed to text, which `tag` escapes."""


class Part(NamedTuple):
    id: str
    title: str
    children: Sequence[str] = ()

    @property
    def html(self) -> Html:
        return tag("section", *self.children, id=self.id, aria_label=self.title)


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """An element. In the names of attributes, `aria_label` is aria-label and `class_` is class."""
    opening = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(text)}"' for key, text in attributes.items()
    )
    inside = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{opening}>{inside}</{name}>")


def findings_part(
    title: str, story: Sequence[Point], places: dict[Section, Part], notes: Sequence[str]
) -> Part:
    """The headline, and each further sentence with a link to the part of the page that it comes from."""
    children = [tag("h1", title)]
    if story:
        headline = story[0].sentence
        children.append(
            tag("p", *_with_options(headline), class_="headline" + " long" * (len(headline) > _LONG_HEADLINE))
        )
    lines: list[Html] = []
    above = None
    for sentence, result in story[1:]:
        part = None if result is None else places.get(result)
        name = result.heading if result is not None and result.heading else "Also"
        term = tag("dt", name if part is None else tag("a", part.title, href=f"#{part.id}"))
        lines += [term] * (term != above) + [tag("dd", *_with_options(sentence))]
        above = term
    children += [tag("dl", *lines, class_="summary")] * bool(lines)
    if notes:
        summary = tag("summary", f"How the data were read and prepared ({counted(len(notes), 'note')})")
        children.append(
            tag("details", summary, _listed(notes), id="notes", **({} if story else {"open": ""}))
        )
    status = "Opening the report… It needs JavaScript, so open this file in a browser rather than a preview."
    return Part("findings", "Findings", [*children, tag("p", status, class_="status")])


def result_part(name: str, title: str, findings: Sequence[str]) -> Part:
    first, rest = findings[:_FINDINGS_AT_FIRST], findings[_FINDINGS_AT_FIRST:]
    more = tag("details", tag("summary", f"{len(rest):,} more"), _listed(rest), class_="more-found")
    return Part(name, title, [tag("h2", title), _listed(first, class_="found"), *[more] * bool(rest)])


def methods_part(
    methods: str, results: Sequence[Section], references: Sequence[str], command: str
) -> Part | None:
    """A new paragraph begins with each result's own sentences."""
    if not methods and not command:
        return None
    cited = [tag("h3", "References"), _listed(references)] * bool(references)
    starts = sorted({0, *(max(0, methods.find(result.methods_text())) for result in results)})
    paragraphs = [tag("p", methods[start:end].strip()) for start, end in pairwise([*starts, len(methods)])]
    text = tag("div", *paragraphs, *cited, class_="methods", data_copy="Copy the methods")
    repeat = [tag("h3", "To repeat this analysis"), tag("pre", command, data_copy="Copy the command")]
    return Part(
        "methods", "Methods", [tag("h2", "Methods"), *[text] * bool(methods), *repeat * bool(command)]
    )


def cards_heading(axis: Axis) -> str:
    is_plain = axis.cluster_noun in ("cluster", "group")
    return f"{f'{axis.noun} ' * is_plain}{axis.cluster_noun}s".capitalize()


def study_panel(scene: Scene | None, results: Sequence[Part]) -> Html:
    """What was measured, the sheet's main columns with their colours, and links to the further results."""
    links = [tag("li", tag("a", part.title, href=f"#{part.id}")) for part in results]
    further = [tag("h2", "The evidence"), tag("ul", *links)] * bool(links)
    hint = tag("div", *further, tag("p", _HINT), class_="hint")
    if scene is None:
        return hint
    roles = {
        column.name: column.role for column in scene.design.columns if scene.kind and column.role != "none"
    }
    lines = []
    for track in scene.samples.tracks:
        if track.kind != "cluster":
            lines += [tag("dt", track.name, tag("small", roles.get(track.name, ""))), tag("dd", *_key(track))]
    caption = _listed(what_was_clustered(scene, with_trees=(not scene.kind,) * 2), class_="caption")
    return Html("".join([tag("h2", _STUDIES.get(scene.kind, "The data")), caption, tag("dl", *lines), hint]))


def _key(track: Track) -> list[Html]:
    def swatch(colour: str) -> Html:
        return tag("span", class_="swatch", style=f"background:{colour}")

    if track.kind == "quantity" or len(track.levels) > MOST_LEVELS + 1:
        ramp = f"linear-gradient(90deg,{track.colours[1]},{track.colours[-1]})"
        return [tag("span", swatch(ramp), f"{track.levels[1]} to {track.levels[-1]}")]
    return [
        tag("span", swatch(colour), f"{level} ", tag("small", f"({(track.codes == code).sum():,})"))
        for code, (level, colour) in enumerate(zip(track.levels, track.colours, strict=True))
        if code
    ]


def _listed(texts: Iterable[str], **attributes: str) -> Html:
    return tag("ul", *(tag("li", *_with_options(text)) for text in texts), **attributes)


def _with_options(sentence: str) -> list[str]:
    """The library writes an option as `keep_samples`."""
    return [tag("code", part) if at % 2 else part for at, part in enumerate(OPTION.split(sentence))]
