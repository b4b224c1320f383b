"""Files from the network, kept in the cache."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...runtime.cache import cache_folder
from ...runtime.errors import GeneweftError
from ...runtime.files import replacing
from ...runtime.messages import Advance, note, progress
from ..tables.text import open_binary, require_size

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**18


class NotOnServer(GeneweftError):
    """The server answered that it has no such file."""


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
    if refresh or not target.is_file():
        note(f"Downloading {target.name}.")
        with replacing(target) as draft:
            _transfer(url, draft, target.name)
            if not _is_whole(draft) or (check and not check(draft)):
                raise GeneweftError(f"{_shown(url)} came damaged, or is not the file asked for. Try again.")
    return target


def cached_path(url: str, name: str | None = None) -> Path:
    """Where `download` keeps a file."""
    name = re.sub(r"[^\w.-]", "_", name or unquote(urlsplit(url).path.rpartition("/")[2])).lstrip(".")
    return cache_folder("downloads") / hashlib.sha256(url.encode()).hexdigest()[:12] / (name or "index.html")


def _transfer(url: str, draft: Path, name: str) -> None:
    import pooch

    try:
        with progress(name, 1) as advance:
            meter = _Meter(name, advance)
            pooch.HTTPDownloader(meter, _CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)(url, str(draft), None)
    except OSError as error:
        if not hasattr(error, "response"):  # the disk's fault, not the network's
            raise
        status = getattr(error.response, "status_code", None)
        if status in (404, 410):
            raise NotOnServer(f"There is no {_shown(url)}.") from None
        cause = f"the server answered {status}" if status else "the connection failed or broke off"
        raise GeneweftError(f"Cannot download {_shown(url)}: {cause}. Try again later.") from None


def _shown(url: str) -> str:
    """An address without the password that a mirror's may hold."""
    return re.sub(r"//[^/]*@", "//", url)


def _is_whole(file: Path) -> bool:
    """Whether a file unpacks to its end, and is not the error page that some servers send in its place."""
    try:
        with open_binary(file) as stream:
            start = stream.read(200).lstrip().lower()
            while stream.read(_CHUNK_BYTES):
                pass
    except GeneweftError:
        return False
    return bool(start) and (file.suffix == ".html" or not start.startswith((b"<!doctype html", b"<html")))


@dataclass
class _Meter:
    """What pooch takes for a progress bar."""

    name: str
    advance: Advance
    total: int = 0
    received: int = 0

    def update(self, n_bytes: int) -> None:
        self.received += n_bytes
        require_size(self.name, self.received, self.received)
        if self.total:
            self.advance(n_bytes / self.total)

    def reset(self) -> None:
        self.received = self.total = 0

    def close(self) -> None:
        pass
