"""Whether a number is right to the digits given."""

import math

import numpy as np

from xlregress.support.arrays import Floats

# Excel's own arithmetic is this good on all but the hardest designs.
FULL_PRECISION = 1e-7


def significant_digits(number: float) -> int:
    return len(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0"))


def decimals(number: float) -> int:
    return max(significant_digits(number) - 1 - magnitude(number), 0) if number else 0


def margin(given: float, least_digits: int, least_decimals: int | None = None) -> float:
    """Half a unit in the last place given. A number with fewer digits than asked for is padded with zeros.

    Either enough significant digits or enough decimals will do.
    """
    places = [max(significant_digits(given), least_digits) - 1 - magnitude(given)] if given else []
    if least_decimals is not None:
        places.append(max(decimals(given), least_decimals))
    return max([0.5000001 * 10.0 ** -min(each, 300) for each in places] + [FULL_PRECISION * abs(given)])


def agrees(given: float, right: float, least_digits: int, least_decimals: int | None = None) -> bool:
    error = abs(given - right)
    return error <= FULL_PRECISION * abs(right) + 1e-300 or error <= margin(given, least_digits, least_decimals)


def disagreeing(given: Floats, right: Floats, slack: float, least_digits: int, least_decimals: int) -> list[int]:
    """The places where numbers are given and are not right. `slack` is an error that always passes."""
    doubtful = (np.abs(given - right) > slack + FULL_PRECISION * np.abs(right)).nonzero()[0].tolist()
    return [at for at in doubtful if not agrees(float(given[at]), float(right[at]), least_digits, least_decimals)]


def magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number)) + 1e-13)
