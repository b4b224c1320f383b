"""Score the automatic defaults: in all areas, or in the areas and parts named."""

import argparse
import pkgutil
from importlib import import_module

from . import __path__ as folders

AREAS = [found.name for found in pkgutil.iter_modules(folders) if found.name not in ("__main__", "scoring")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="AREA[:PART]", help=", ".join(AREAS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for area, _, name in (entry.partition(":") for entry in arguments.only or AREAS):
        if area not in AREAS:
            parser.error(f"there is no area {area}")
        parts = import_module(f"{__package__}.{area}").PARTS
        if name and name not in parts:
            parser.error(f"{area} has the parts {', '.join(parts)}")
        for part in [name] if name else parts:
            print(parts[part](arguments.seed).round(3).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
