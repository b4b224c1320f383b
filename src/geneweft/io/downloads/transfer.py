"""Files from the network, kept in the cache."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ... import __version__
from ...runtime.cache import cache_folder
from ...runtime.errors import GeneweftError
from ...runtime.files import replacing
from ...runtime.messages import note, progress
from ..tables.text import open_binary, require_size

PAUSES_SECONDS = (1.0, 3.0, 9.0)
_LONGEST_PAUSE_SECONDS = 120
_BUSY = (408, 429, 500, 502, 503, 504)
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**18


class NotOnServer(GeneweftError):
    """The server answered that it has no such file."""


class Refused(GeneweftError):
    """The server turned a program away, as with a page that tests for a browser."""


def base_url(variable: str, default: str) -> str:
    """The address in an environment variable, for a mirror, or else the usual one. It has no final slash."""
    return (os.environ.get(variable) or default).rstrip("/")


def download(
    url: str, name: str | None = None, *, refresh: bool = False, check: Callable[[Path], bool] | None = None
) -> Path:
    """The cached copy of a file, fetched if there is none. A broken download never enters the cache.

    `name` is the file's name in the cache, by default the last part of `url`. With `refresh` it is fetched
    again, and the old copy stays if that fails. `check` says whether a fetched file is what was asked for.
    """
    target = cached_path(url, name)
    download_together({url: target}, refresh=refresh, check=check)
    return target


def download_together(
    targets: dict[str, Path], *, refresh: bool = False, check: Callable[[Path], bool] | None = None
) -> None:
    """Fetch files that must be of one release, if any is lacking. All enter the cache, or none."""
    if not refresh and all(target.is_file() for target in targets.values()):
        return
    with ExitStack() as drafts:
        for url, target in targets.items():
            note(f"Downloading {target.name}.")
            _transfer(url, draft := drafts.enter_context(replacing(target)), target.name)
            if target.suffix != ".html" and _is_web_page(draft):
                raise Refused(f"{_shown(url)} answered with a web page, not with the file. Try again later.")
            if not _is_whole(draft) or (check and not check(draft)):
                raise GeneweftError(f"{_shown(url)} came damaged, or is not the file asked for. Try again.")


def cached_path(url: str, name: str | None = None) -> Path:
    """Where `download` keeps a file."""
    name = re.sub(r"[^\w.-]", "_", name or unquote(urlsplit(url).path.rpartition("/")[2])).lstrip(".")
    return cache_folder("downloads") / hashlib.sha256(url.encode()).hexdigest()[:12] / (name or "index.html")


def _transfer(url: str, draft: Path, name: str) -> None:
    """Try again when the server is busy or breaks off, after the time that it asks for."""
    import requests

    for pause in (*PAUSES_SECONDS, None):
        response = None
        try:
            headers = {"User-Agent": f"geneweft/{__version__}"}
            with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                return _save(response, draft, name)
        except requests.RequestException:
            status = None if response is None or response.ok else response.status_code
        if status in (404, 410):
            raise NotOnServer(f"There is no {_shown(url)}.")
        if response is None or pause is None or status not in (None, *_BUSY):
            break
        if (pause := _asked_pause(response.headers.get("Retry-After"), pause)) > _LONGEST_PAUSE_SECONDS:
            break
        note(f"The server is busy; trying again in {pause:.0f} s.")
        time.sleep(pause)
    cause = f"the server answered {status}" if status else "the connection failed or broke off"
    raise (Refused if status == 403 else GeneweftError)(
        f"Cannot download {_shown(url)}: {cause}. Try again later."
    )


def _save(response: Any, draft: Path, name: str) -> None:
    stated = response.headers.get("Content-Length", "")
    total = int(stated) if stated.isdecimal() else 0
    with draft.open("wb") as file, progress(name if total else None, total) as advance:
        for chunk in response.iter_content(_CHUNK_BYTES):
            advance(file.write(chunk))
            require_size(name, file.tell(), file.tell())


def _asked_pause(header: str | None, usual: float) -> float:
    """Retry-After gives seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    date = parsedate_tz(header or "")
    return max(0, mktime_tz(date) - time.time()) if date else usual


def _shown(url: str) -> str:
    """An address without the password that a mirror's may hold."""
    return re.sub(r"//[^/]*@", "//", url)


def _is_web_page(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html"))


def _is_whole(file: Path) -> bool:
    """Whether a file has something in it, and unpacks to its end."""
    try:
        with open_binary(file) as stream:
            return sum(map(len, iter(lambda: stream.read(_CHUNK_BYTES), b""))) > 0
    except GeneweftError:
        return False
