"""Find the matrices that 10x Genomics' Cell Ranger wrote."""

import re
from pathlib import Path

MATRIX_FILE = re.compile(
    r"[._-]?(?:(?:(?:sample_)?(?:filtered|raw)_\w+?_bc_)?(?:matrix)?\.mtx(?:\.gz)?"
    r"|(?:sample_)?(?:filtered|raw)_\w+?_bc_matri\w+\.h5)$"
)
_MOST_FOLDERS_DOWN = 4


def matrices_in(folder: Path) -> list[Path]:
    """One for each sample: of the cells rather than of all droplets, and as HDF5 rather than as text."""
    found = [
        path
        for depth in range(_MOST_FOLDERS_DOWN + 1)
        for path in sorted(folder.glob("*/" * depth + "[!.]*"))
        if MATRIX_FILE.search(path.name)
    ]
    of_cells = [
        path for path in found if not re.search(r"raw_\w+_bc_|^raw/", f"{path.parent.name}/{path.name}")
    ]
    found = of_cells or found
    return [path for path in found if Path(f"{path.parent}.h5") not in found]
