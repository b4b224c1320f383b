"""Python's float is the oracle for the compiled scan, and for what is written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from geneweft.io.tables import cell_values as module
from geneweft.io.tables.grid import as_grid
from geneweft.io.tables.number_lines import number_lines
from geneweft.io.tables.numbers import Notation


def values_of(text, width, *, compiled, decimal="."):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "COMPILED_FROM_CELLS", 0 if compiled else 10**9)
        return module.cell_values(as_grid(text.encode(), "table"), width, Notation(decimal))


@pytest.mark.parametrize("style", ["{!r}", "{:.18e}", "{:.3f}", "{:.7g}", "{:.25f}", "{:.0f}", "{:+.16E}"])
def test_the_scan_rounds_exactly_as_python_does(style):
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=20_000) * 10.0 ** generator.choice(
        [0, 0, 3, -4, 15, -20, 90, -120], 20_000
    )
    cells = [style.format(number) for number in numbers.tolist()]
    found, _ = values_of("".join(f"g\t{cell}\n" for cell in cells), 2, compiled=True)
    assert_array_equal(found[:, 1], list(map(float, cells)))


def test_numbers_halfway_between_two_doubles():
    cells = [
        str(2**power + 2 ** (power - 53) * odd + off)
        for power in range(53, 66)
        for odd in (1, 3)
        for off in (-1, 0, 1)
    ]
    cells += ["4503599627370496.5", "4503599627370497.5", "1e23", "0e999", "5e-324", "1e-9999"]
    found, _ = values_of("g\t" + "\t".join(cells), len(cells) + 1, compiled=True)
    assert_array_equal(found[0, 1:], list(map(float, cells)))


@pytest.mark.parametrize(("delimiter", "decimal"), [("\t", "."), (";", ","), (",", ",")])
@given(st.lists(st.lists(st.text("0019.,-+eE NAn−_", max_size=6), max_size=6), min_size=1, max_size=30))
def test_both_ways_of_reading_agree_on_any_cells(delimiter, decimal, rows):
    lines = [delimiter.join(f'"{cell}"' for cell in ["g", *cells]) for cells in rows]
    text = "\n".join([f"sep={delimiter}", *lines])
    quick, careful = (values_of(text, 5, compiled=way, decimal=decimal) for way in (True, False))
    assert_array_equal(quick[0], careful[0])
    assert_array_equal(quick[1], careful[1])


@given(st.lists(st.floats(allow_infinity=False) | st.integers(-99, 99).map(float), min_size=1))
def test_written_numbers_are_exact(numbers):
    (line,) = number_lines(np.array([numbers]), "\t")
    assert_array_equal([float(cell or "nan") for cell in line.decode().split("\t")], numbers)


def test_written_numbers_are_short():
    assert number_lines(np.array([[10, 0.1, np.nan], [np.nan, 1.05, -3]]), ",") == [b"10,0.1,", b",1.05,-3"]
