"""A matrix as a command's output, with the tables that account for it beside it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..io.own_outputs import beside
from ..io.tables.sheets import write_table
from ..io.writing import write, writer_for
from ..model.expression import Expression
from ..runtime.errors import GeneweftError
from .outputs import output_file


@contextmanager
def matrix_output(output: Path, force: bool) -> Iterator[Callable[[Expression], None]]:
    """Give a function that writes the matrix, its dropped genes and any sample sheet, all or none."""
    writer_for(output)
    with ExitStack() as files:
        matrix = files.enter_context(output_file(output, force))
        dropped = files.enter_context(output_file(beside(output, "dropped.tsv"), force))

        def save(expression: Expression) -> None:
            if not force and output.exists() and any(map(output.samefile, expression.sources)):
                raise GeneweftError(f"{output} is the input. Choose another name, or pass --force.")
            write(expression, matrix)
            write_table(expression.dropped, dropped)
            if expression.sample_info.shape[1]:
                sheet = expression.sample_info.copy()
                sheet.insert(
                    0, "id" if "sample" in sheet else "sample", expression.samples, allow_duplicates=True
                )
                write_table(sheet, files.enter_context(output_file(beside(output, "samples.tsv"), force)))

        yield save
