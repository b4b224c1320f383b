"""An MkDocs hook: in the reference, a package stands for all its public names, and `gw.name` is a link."""

import re
from importlib import import_module
from operator import attrgetter

import geneweft as gw


def on_page_markdown(markdown, page, **_):
    if page.file.name != "reference":
        return markdown
    linked = re.sub(r"`gw\.([\w.]+)`", lambda name: f"[{name[0]}][{_path(gw, name[1])}]", markdown)
    return re.sub(r"^::: ([\w.]+)$", _public_names, linked, flags=re.MULTILINE)


def _public_names(line):
    package = import_module(line[1])
    return "\n\n".join(f"::: {_path(package, name)}" for name in package.__all__)


def _path(package, name):
    value = attrgetter(name)(package)
    return f"{value.__module__}.{value.__name__}"
