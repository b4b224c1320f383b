"""A compiled scan that reads the plain numbers of large tables, and hands back every other cell."""

from fractions import Fraction

import numpy as np

from ...runtime.compilation import kernel

_REACH = 100
_POWERS = [Fraction(10) ** exponent for exponent in range(-_REACH, _REACH + 1)]
# Each power of ten as the sum of two doubles.
POWERS_OF_TEN = np.array([[float(power), float(power - Fraction(float(power)))] for power in _POWERS])
_NEWLINE, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _LOWER_E, _UPPER_E = b"\n +-09eE"
_MOST_DIGITS = 19
_TEN = np.uint64(10)
_EXACT = np.uint64(2**53)


@kernel
def scan_numbers(
    text: np.ndarray,
    delimiter: int,
    decimal: int,
    powers: np.ndarray,
    values: np.ndarray,
    widths: np.ndarray,
    rest: np.ndarray,
) -> int:
    """Fill `values` and `widths` (cells in each line) from lines that each end in a newline.

    Empty cells are NaN. Cells that are no plain number are infinite, and are copied to `rest`, a line
    each; the length of that is returned.
    """
    at = n_rest = 0
    for row in range(len(values)):
        column = 0
        while True:
            start = at
            while text[at] == _SPACE:
                at += 1
            value = np.nan
            if text[at] != delimiter and text[at] != _NEWLINE:
                negative = text[at] == _MINUS
                at += negative
                digits, first, point = np.uint64(0), at, -1
                while True:
                    digit = np.uint8(text[np.uint64(at)] - _ZERO)
                    if digit < 10:
                        digits = digits * _TEN + np.uint64(digit)
                    elif text[at] == decimal and point < 0:
                        point = at
                    else:
                        break
                    at += 1
                n_digits = at - first - (point >= 0)
                exponent = point + 1 - at if point >= 0 else 0
                while n_digits > _MOST_DIGITS and (text[first] == _ZERO or text[first] == decimal):
                    n_digits -= text[first] == _ZERO
                    first += 1
                if text[at] in (_LOWER_E, _UPPER_E):
                    sign = -1 if text[at + 1] == _MINUS else 1
                    at += 2 if text[at + 1] in (_MINUS, _PLUS) else 1
                    stated, first = 0, at
                    while _ZERO <= text[at] <= _NINE and stated < 1000:
                        stated = stated * 10 + (text[at] - _ZERO)
                        at += 1
                    exponent += sign * stated if at > first else 2**40
                value = np.inf
                ended = text[at] == delimiter or text[at] == _NEWLINE
                if ended and 0 < n_digits <= _MOST_DIGITS and abs(exponent) <= _REACH:
                    if digits <= _EXACT and -22 <= exponent <= 0:
                        value = np.float64(np.int64(digits)) / powers[_REACH - exponent, 0]
                    else:
                        value = _nearest(digits, powers[_REACH + exponent, 0], powers[_REACH + exponent, 1])
                if value == np.inf:
                    while text[at] != delimiter and text[at] != _NEWLINE:
                        at += 1
                    if column < values.shape[1]:
                        for position in range(start, at):
                            rest[n_rest] = text[position]
                            n_rest += 1
                        rest[n_rest] = _NEWLINE
                        n_rest += 1
                else:
                    value *= 1 - 2 * negative
            if column < values.shape[1]:
                values[row, column] = value
            column += 1
            at += 1
            if text[at - 1] == _NEWLINE:
                break
        widths[row] = column
        for absent in range(column, values.shape[1]):
            values[row, absent] = np.nan
    return n_rest


@kernel
def _nearest(digits: np.uint64, power: float, power_rest: float) -> float:
    """The double nearest to digits x power, or infinity if 100 bits cannot tell which that is."""
    low = digits & np.uint64(2047)
    high = np.float64(digits - low) + np.float64(low)
    high_rest = (np.float64(digits - low) - high) + np.float64(low)
    product = high * power
    # Dekker's split gives the rounding error of that product exactly.
    a, b = high * 134217729.0, power * 134217729.0
    a, b = a - (a - high), b - (b - power)
    error = ((a * b - product) + a * (power - b) + (high - a) * b) + (high - a) * (power - b)
    error += high * power_rest + high_rest * power
    doubt = product * 2.0**-98
    value = product + (error + doubt)
    return value if value == product + (error - doubt) else np.inf
