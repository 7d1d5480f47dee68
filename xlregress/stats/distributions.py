"""Tail areas and critical values. Each is NaN when its degrees of freedom are 0.

scipy is imported on first use, so that bad input is refused without waiting for it.
"""

import math
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from xlregress.support.arrays import Floats
from xlregress.support.startup import special_function

Numbers = TypeVar("Numbers", float, Floats)


class _Special:
    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := special_function(name))
        return found


@cache
def special() -> Any:
    """It stands for scipy.special."""
    return _Special()


def t_p_value(t: Numbers, df: float) -> Numbers:
    """Two-sided."""
    if math.isinf(df):
        return 2 * special().ndtr(-abs(t))
    return 2 * special().stdtr(df or float("nan"), -abs(t))


@lru_cache(maxsize=64)
def t_critical(confidence: float, df: float) -> float:
    """Two-sided, with the confidence in percent."""
    if math.isinf(df):
        return -float(special().ndtri((100 - confidence) / 200))
    return -float(special().stdtrit(df or float("nan"), (100 - confidence) / 200))


def f_p_value(f: float, df_numerator: float, df_denominator: float) -> float:
    if df_numerator <= 0 or df_denominator <= 0:
        return float("nan")
    if math.isinf(df_denominator):
        return chi_square_p_value(f * df_numerator, df_numerator)
    return float(special().fdtrc(df_numerator, df_denominator, f))


def f_critical(confidence: float, df_numerator: float, df_denominator: float) -> float:
    if df_numerator <= 0 or df_denominator <= 0:
        return float("nan")
    return float(special().fdtri(df_numerator, df_denominator, confidence / 100))


def chi_square_p_value(statistic: float, df: float) -> float:
    return float(special().chdtrc(df or float("nan"), statistic))


def normal_quantile(probability: Numbers) -> Numbers:
    return special().ndtri(probability)


def normal_density(z: Numbers) -> Numbers:
    return np.exp(-z * z / 2) / math.sqrt(math.tau)


def normal_cdf(z: float) -> float:
    return float(special().ndtr(z))
