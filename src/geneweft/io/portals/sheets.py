"""Join the sheets that the user names, or else those that came with the data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...model.expression import Expression
from ...runtime.errors import GeneweftError, warn
from ...runtime.files import PathLike
from ..own_outputs import with_own_sheet
from ..quantifiers.sample_names import sample_names
from ..tables.headers import plain_name
from ..tables.sample_sheets import join_samples
from ..tables.sheets import distinct, read_sheet
from .deliveries import cbioportal_sheets, delivered_with, gdc_sheet

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def with_sheets(
    data: Expression,
    given: Path,
    matrix: Path,
    samples: PathLike | pd.DataFrame | None,
    clinical: Sequence[PathLike],
) -> Expression:
    """`given` is the first path that the user named, and `matrix` the table that was found there."""
    named = None if samples is None or isinstance(samples, pd.DataFrame | pd.Series) else Path(samples)
    if data.samples.astype(str).str.match(_UUID).all():
        for sheet in filter(None, (named, gdc_sheet(given))):
            if (renamed := _named_by_gdc(data, sheet)) is not None:
                data, samples = renamed, None if sheet == named else samples
                break
    if named and named in cbioportal_sheets(named.parent):
        clinical = [*cbioportal_sheets(named.parent), *clinical]
    elif samples is not None:
        data = join_samples(data, samples)
    else:
        data = with_own_sheet(data, given)
        of_nf_core = sorted(given.glob("samplesheet*.csv"))[:1] if matrix != given else []
        for sheet in delivered_with(matrix).sheets or of_nf_core:
            try:
                data = join_samples(data, sheet, may_lack=True)
            except GeneweftError as error:
                warn(f"Left out the sheet that lies beside the data. {error}")
    for sheet in map(Path, clinical):
        data = join_samples(data, sheet, may_lack=True)
    return data


def _named_by_gdc(data: Expression, path: Path) -> Expression | None:
    """The GDC names its files by UUIDs, which only its own sheet links to samples. None for another sheet."""
    sheet = read_sheet(path)
    heading = {plain_name(name): name for name in sheet.columns}
    if not {"fileid", "filename", "sampleid"} <= heading.keys():
        return None
    stems = [sample_names([name])[0] for name in sheet[heading["filename"]]]
    keys = stems if data.samples.isin(stems).any() else sheet[heading["fileid"]].tolist()
    unwanted = [heading.get(name) for name in ("fileid", "filename", "datacategory", "datatype")]
    # A file made from pooled portions lists each, as in "TCGA-01, TCGA-01".
    sheet = sheet.drop(columns=unwanted, errors="ignore").map(
        lambda cell: ", ".join(dict.fromkeys(cell.split(", ")))
    )
    data = join_samples(data, sheet.set_axis(pd.Index(keys, name=heading["filename"])), may_lack=True)
    ids = data.sample_info[heading["sampleid"]]
    names = distinct(own if pd.isna(name) else name for own, name in zip(data.samples, ids, strict=True))
    return replace(data, sources=(*data.sources, path)).noting(
        f"Named the samples by {path.name}.",
        samples=pd.Index(names, dtype=object),
        sample_info=data.sample_info.drop(columns=heading["sampleid"]).reset_index(drop=True),
    )
