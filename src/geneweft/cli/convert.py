"""`geneweft convert`."""

from contextlib import ExitStack
from pathlib import Path

from ..io.reading import read
from ..io.tables.sheets import write_table
from ..io.writing import write, writer_for
from ..runtime.errors import GeneweftError, some_of
from ..runtime.messages import note
from .options import Force, Options, OutputFile, with_options
from .outputs import output_file


@with_options(writing=write, reading=read)
def convert(
    data: list[Path],
    /,
    *,
    output: OutputFile,
    write_samples: Path | None = None,
    force: Force = False,
    writing: Options,
    reading: Options,
) -> None:
    """Write a table in another format, values unchanged.

    `geneweft convert GSE42872_series_matrix.txt.gz -o values.xlsx --write-samples samples.tsv`

    The suffix sets the format: .tsv, .csv, .gct or .pcl, with or without .gz; .xlsx; or .h5ad.

    Parameters
    ----------
    data
        An expression file in any format; or the files of single samples, or folders or archives of them.
    write_samples
        Also write what is known of the samples to this TSV or CSV file, which --samples takes.
    """
    writer_for(output)
    if write_samples is not None and write_samples.suffix.lower() not in (".tsv", ".txt", ".csv"):
        raise GeneweftError(f"--write-samples writes .tsv or .csv files, not {write_samples.name}.")
    targets = [path.resolve() for path in (output, write_samples) if path is not None]
    if len(set(targets)) < len(targets) or (not force and any(path.resolve() in targets for path in data)):
        raise GeneweftError("Give each output a name of its own, which is not that of the input.")
    with ExitStack() as outputs:
        sheet = write_samples and outputs.enter_context(output_file(write_samples, force))
        draft = outputs.enter_context(output_file(output, force))
        expression = read(data, **reading)
        write(expression, draft, **writing)
        info = expression.sample_info
        if sheet:
            write_table(info.rename_axis("sample").reset_index(allow_duplicates=True), sheet)
        elif len(info.columns) and not {".gct", ".h5ad"} & {suffix.lower() for suffix in output.suffixes}:
            note(f"This format has no place for {some_of(info.columns)}; --write-samples keeps them.")
