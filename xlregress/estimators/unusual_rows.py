"""Outliers and influential rows, in sentences and as a table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.row_names import named_rows, row_labels
from xlregress.stats import distributions
from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.fit import Fit
from xlregress.support.arrays import Floats, Ints, any_of
from xlregress.support.phrases import amount, capitalised

MOST_UNUSUAL_ROWS, MOST_OUTLIERS = 10, 3
# A row stands out beyond this studentized residual, this multiple of the mean leverage, or this distance.
LARGE_RESIDUAL, HIGH_LEVERAGE, LARGE_COOKS_DISTANCE = 2.5, 3, 0.5
DOMINANT_COOKS_DISTANCE = 1  # from here on the reading names the row


def outliers(residuals: Floats, df: float, level: float) -> Ints:
    """The few rows, if any, whose studentized residuals are larger than the largest of so many should be."""
    if df < 3:
        return np.zeros(0, np.int64)
    t = distributions.t_critical(100 - 100 * level / (4 * len(residuals)), df - 1)
    # That bound is for the deleted residual, which is undefined where the other rows lie on a line.
    rows = (np.abs(residuals) > t * math.sqrt(df / (df - 1 + t**2))).nonzero()[0]
    return rows if len(rows) <= MOST_OUTLIERS else rows[:0]


def outlier_phrase(design: Design, rows: Ints) -> str:
    verb = "is an outlier" if len(rows) == 1 else "are outliers"
    return f"{capitalised(named_rows(design, rows))} {verb}, far from the pattern of the rest"


def influential_rows(fit: Fit, named: Sequence[int] = ()) -> Ints:
    """Those that sway the fit, but for the ones that are `named` already."""
    if "cooks_distance" not in fit.keys("rows") or fit.value("model", "df_residual") < 3:
        return np.zeros(0, np.int64)
    rows = (fit.value("rows", "cooks_distance") > DOMINANT_COOKS_DISTANCE).nonzero()[0]
    return np.setdiff1d(rows, np.array(named, np.int64))


def influence_phrase(design: Design, fit: Fit, rows: Ints) -> str:
    verb, bound = ("has", "") if len(rows) == 1 else ("have", "up to ")
    distance = amount(fit.value("rows", "cooks_distance")[rows].max(), 2)
    return (
        f"{capitalised(named_rows(design, rows))} {verb} much influence on the fit (Cook's distance {bound}{distance})"
    )


def row_sentences(design: Design, fit: Fit) -> list[str]:
    """On the outliers of a curve, and on the rows that sway any fit."""
    far = np.zeros(0, np.int64)
    if isinstance(fit, CurveFit) and fit.r_square < 1 - 1e-12:
        far = outliers(fit.studentized_residuals, fit.df_residual, fit.significance_level)
    phrases = [(outlier_phrase(design, far), far)] if len(far) else []
    if len(swaying := influential_rows(fit, far.tolist())):
        phrases.append((influence_phrase(design, fit, swaying), swaying))
    return [f"{phrase}. See whether the findings hold without {it_or_them(rows)}." for phrase, rows in phrases]


def it_or_them(rows: Ints) -> str:
    return "it" if len(rows) == 1 else "them"


def unusual_rows(design: Design, fit: Fit, residual: str = "", sizes: Floats | None = None) -> dict[str, Any]:
    """Those that the reading names first, then the most influential.

    `residual` is the key of the one to show, and `sizes` stand in for its own.
    """
    keys = fit.keys("rows")
    residual = residual or next((key for key in ("studentized_residual", "deviance_residual") if key in keys), "")
    if not residual or "cooks_distance" not in keys:
        return {}
    residuals, leverage, distances = (fit.value("rows", key) for key in (residual, "leverage", "cooks_distance"))
    reasons = {
        "large residual": (abs(residuals) if sizes is None else sizes) > LARGE_RESIDUAL,
        "high leverage": (leverage > HIGH_LEVERAGE * leverage.sum().round(6) / len(leverage)) | (leverage == 1),
        "influential": distances > DOMINANT_COOKS_DISTANCE,
        "some influence": (distances > LARGE_COOKS_DISTANCE) & (distances <= DOMINANT_COOKS_DISTANCE),
    }
    rows = (any_of(list(reasons.values())) & (leverage.min() < 1)).nonzero()[0]
    priorities = np.nan_to_num(distances, nan=np.inf)
    if "studentized_residual" in keys:
        studentized, df = fit.value("rows", "studentized_residual"), fit.value("model", "df_residual")
        far = outliers(studentized, df, fit.significance_level)
        priorities[far] = np.maximum(priorities[far], DOMINANT_COOKS_DISTANCE)
    rows = rows[np.argsort(-priorities[rows], kind="stable")[:MOST_UNUSUAL_ROWS]]
    return {
        "row": design.rows[rows],
        **({"label": labels} if (labels := row_labels(design, rows)) else {}),
        residual: residuals[rows],
        "leverage": leverage[rows],
        "cooks_distance": distances[rows],
        "why": [", ".join(reason for reason, flags in reasons.items() if flags[row]) for row in rows],
    }
