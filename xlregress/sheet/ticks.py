"""Round steps along an axis or between contours, and one format for all their labels."""

import math

from xlregress.sheet.number_formats import NumberFormat


def round_step(least: float) -> float:
    exponent = math.floor(math.log10(least))
    return next(step for digit in (1, 2, 5, 10) if (step := float(f"{digit}e{exponent}")) >= least)


def tick_format(size: float, step: float) -> NumberFormat:
    """For multiples of the step, up to this size."""
    last_place = math.floor(math.log10(step) + 1e-9)
    digits = math.floor(math.log10(size) + 1e-9) - last_place
    if (size < 1e-4 or size >= 1e13) and digits < 5:
        return NumberFormat("scientific", max(digits, 1))
    if 2e9 <= size < 1e13 and last_place >= 7:
        return NumberFormat("billions", max(9 - last_place, 0))
    if 2e6 <= size < 1e13 and last_place >= 4:
        return NumberFormat("millions", max(6 - last_place, 0))
    return NumberFormat("plain" if size < 1e4 else "fixed", max(-last_place, 0))
