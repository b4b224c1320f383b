"""The `geneweft` command. A subcommand's module is imported only when it runs."""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

from cyclopts import App, CycloptsError, Group, Parameter

from .. import __version__
from ..runtime.errors import GeneweftError
from ..runtime.forking import owns_process, standing_by
from .terminal import reporting, say

COMMANDS = {
    "Start here": {
        "demo": "Run the whole analysis on the embedded yeast cell-cycle data.",
        "run": "The whole analysis, with defaults chosen from the data.",
        "project": "Carry a result's modules and subtypes over to new samples.",
        "view": "Make the interactive report for a result folder or a CDT file.",
        "compile": "Compile every routine now, for a container image or a shared install.",
    },
    "Prepare data": {
        "fetch": "Download a GEO series or GO annotations into the cache.",
        "convert": "Write a table in another format, values unchanged.",
        "arrays": "Turn raw two-colour or Affymetrix scans into a matrix.",
        "pseudobulk": "Sum single cells' counts by donor, condition and cell type.",
        "qc": "Judge the samples, and measure the batches.",
        "preprocess": "Filter, normalise, impute and remove batches.",
    },
    "Cluster": {
        "cluster": "Cluster by one method, on the values as given.",
        "validate": "Judge one clustering.",
        "compare": "Rank several methods and numbers of clusters.",
        "cluster3": "Take Cluster 3.0's flags and write its files.",
    },
    "Explain and predict": {
        "differential": "Test each gene for a response to the conditions.",
        "enrich": "Find the GO terms or gene sets that clusters are enriched in.",
        "gsea": "Gene set enrichment analysis of a phenotype or a ranked list.",
        "motifs": "Find the promoter motifs of clusters.",
        "network": "Link genes to their neighbours and their regulators.",
        "classify": "Predict gene function or sample class.",
    },
}

_DRAWING = ("geneweft.pipeline.result_files", "geneweft.plot.paper_figure", "geneweft.plot.sections")
_LEAST_ADDRESS_SPACE = 900e6
_EVERYWHERE = Group("For every command", sort_key=99)
_THREADS = Parameter(
    group=_EVERYWHERE,
    help="Threads to use. By default, all CPUs that this process or its batch job was granted.",
)
_SCHEDULER = Parameter(
    group=_EVERYWHERE,
    help="The address of a Dask scheduler, whose workers then run resampling and permutations.",
)
_QUIET = Parameter(group=_EVERYWHERE, negative=(), show_default=False, help="Print only warnings and errors.")


def _build_app(arguments: Sequence[str]) -> App:
    app = App(
        name="geneweft",
        help="Cluster gene-expression data, test the clusters, and explain them.",
        version=__version__,
        default_parameter=Parameter(negative_iterable=(), consume_multiple=True),
        result_action="return_value",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for position, (heading, commands) in enumerate(COMMANDS.items()):
        group = Group(heading, sort_key=position)
        for rank, (name, summary) in enumerate(commands.items()):
            # The summary spares the list of commands an import; the chosen one shows its whole docstring.
            help = None if name in arguments else summary
            app.command(f"{__package__}.{name}:{name}", name=name, help=help, group=group, sort_key=rank)
    app.register_install_completion_command()
    app.meta.suppress_keyboard_interrupt = False

    @app.meta.default
    def launch(
        *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        threads: Annotated[int | None, _THREADS] = None,
        scheduler: Annotated[str | None, _SCHEDULER] = None,
        quiet: Annotated[bool, _QUIET] = False,
    ) -> None:
        if not tokens:
            app.help_print([])
            return
        _require_address_space()
        from ..runtime.parallel import workers

        drawing = _DRAWING if tokens[0] in ("demo", "run", "cluster") else ()
        with reporting(quiet), workers(threads=threads, scheduler=scheduler), standing_by(*drawing):
            app(tokens)

    return app


def _require_address_space() -> None:
    """OpenBLAS ends the process if it cannot map its buffers, so a tight `ulimit -v` must be met first."""
    if sys.platform == "linux":
        import resource

        if 0 <= (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) < _LEAST_ADDRESS_SPACE:
            raise GeneweftError(
                f"A limit allows {limit / 1e6:,.0f} MB of memory (ulimit -v), and geneweft's libraries "
                f"need {_LEAST_ADDRESS_SPACE / 1e6:,.0f} MB. Raise the limit, or the batch job's request."
            )


def run_command(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status. Bad input gets one message and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows takes no Greek letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _build_app(arguments).meta(arguments)
    except CycloptsError as error:
        error.verbose = False
        return _fail(f"{error} See --help.", status=2)
    except GeneweftError as error:
        return _fail(str(error))
    except OSError as error:
        if error.errno == errno.EPIPE:
            return 0
        if error.errno in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
            return _fail(
                f"Cannot write the output: {os.strerror(error.errno)}. Earlier results are untouched."
            )
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        return _fail("Out of memory. Filter to fewer genes, or use a machine with more.")
    except KeyboardInterrupt:
        return _fail("Interrupted. Earlier results are untouched.", status=130)
    return 0


def _fail(message: str, status: int = 1) -> int:
    say(f"Error: {message}")
    return status


def main() -> None:
    # geneweft runs its own threads; idle BLAS pools would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # a batch scheduler's stop cleans up like Ctrl-C
    # The collector would go through the imported libraries again and again, and once more at the exit.
    gc.set_threshold(700_000, 20, 20)
    owns_process.set(True)
    status = run_command(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
