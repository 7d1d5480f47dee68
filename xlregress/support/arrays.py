"""The kinds of array that the layers hand to each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def any_of(masks: Mask | Sequence[Mask]) -> Mask:
    """Where at least one of the masks is true."""
    return np.logical_or.reduce(masks)


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


def ratios(numerators: Floats | float, denominators: Floats | float) -> Floats:
    return numerators / np.where(denominators == 0, np.nan, denominators)


def quantile(values: Floats, share: float) -> float:
    """Of a few values. numpy's own loads its masked arrays, which takes longer than a short run's whole fit."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))
