"""The one place that sets Numba's options."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from .cache import cache_folder
from .files import replacing
from .messages import log

Function = TypeVar("Function", bound=Callable[..., Any])
# Passed to a kernel in place of a plain 0, for which Numba would compile that kernel a second time.
ZERO: Any = np.int64(0)
_CONFIG: Any = numba.config


def kernel(function: Function) -> Function:
    """Compile on first use, cached on disk, without the GIL, and with exact IEEE arithmetic."""
    return _compiled(function, fastmath=False)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise. NaN checks still work."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def complete_kernel(function: Function) -> Function:
    """A summing kernel for data without NaN, whose minima and maxima vectorise too."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "nnan"})


def bare_kernel(function: Function) -> Function:
    """A kernel that makes no array, and so is spared the counting of references at each call."""
    return _compiled(function, fastmath=False, allocates=False)


def inline_kernel(function: Function) -> Function:
    """A small bare kernel that is copied into its callers, as passing it many arrays would cost more."""
    return _compiled(function, fastmath=False, allocates=False, inline=True)


def _compiled(
    function: Function, fastmath: bool | set[str], allocates: bool = True, inline: bool = False
) -> Function:
    options: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": allocates}
    dispatcher = numba.njit(nogil=True, forceinline=inline, fastmath=fastmath, **options)(function)
    if isinstance(dispatcher, Dispatcher):
        cast(Any, dispatcher)._cache = _KernelCache(function)
    return cast(Function, dispatcher)


class _KernelCache(NullCache):
    """A file for each signature. Numba's own cache must be writable to be read, and its index is not safe
    from two processes. A full disk or a damaged file costs a compilation, and nothing more.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.stem = cache_folder("kernels") / _source_key(function.__module__) / function.__qualname__

    def _file(self, signature: Any, codegen: Any) -> Path:
        key = repr((signature, codegen.magic_tuple(), numba.__version__, sys.implementation.cache_tag))
        return self.stem.with_name(f"{self.stem.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc")

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # Numba's own method first imports all that compiling needs, which takes a third of a second.
        rtsys.initialize(target_context)
        try:
            parts = pickle.loads(self._file(signature, target_context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return CompileResult._rebuild(target_context, *parts)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # whose addresses hold for this process alone
            with suppress(OSError), replacing(self._file(signature, compiled.codegen)) as draft:
                draft.write_bytes(dumps(compiled._reduce()))


@cache
def _source_key(module_name: str) -> str:
    """A hash of a module and of those whose kernels it calls: Numba alone misses changes in callees."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes() + Path(__file__).read_bytes())
    digest.update(f"{module_name} {_CONFIG.BOUNDSCHECK}".encode())
    callees = {value.__module__ for value in vars(module).values() if isinstance(value, Dispatcher)}
    for callee in sorted(callees - {module_name}):
        digest.update(_source_key(callee).encode())
    return digest.hexdigest()[:16]


class _FirstCompilation(event.Listener):
    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and _is_ours(started.data["dispatcher"]):
            self.announced = True
            log.info("Compiling the routines that this job needs; later runs reuse them.")

    def on_end(self, ended: Any) -> None:
        pass


class _OwnSubroutines(event.Listener):
    """Numba reuses its routines for such things as `x ** 2` whatever options they were first compiled with.

    One that assumes no NaN, from any library, would delete a kernel's checks. So each kind has its own.
    """

    def __init__(self) -> None:
        self.by_kind: dict[str, dict] = {}
        self.outer: list[dict] = []

    def on_start(self, started: Any) -> None:
        if _is_ours(dispatcher := started.data["dispatcher"]):
            self.outer.append(dispatcher.targetctx.cached_internal_func)
            kind = repr(dispatcher.targetoptions["fastmath"])
            dispatcher.targetctx.cached_internal_func = self.by_kind.setdefault(kind, {})

    def on_end(self, ended: Any) -> None:
        if _is_ours(dispatcher := ended.data["dispatcher"]):
            dispatcher.targetctx.cached_internal_func = self.outer.pop()


def _is_ours(dispatcher: Any) -> bool:
    return isinstance(dispatcher._cache, _KernelCache)


event.register("numba:compile", _FirstCompilation())
event.register("numba:compile", _OwnSubroutines())
