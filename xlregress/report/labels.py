"""The heading that a sheet shows for a key of the JSON."""

from typing import TYPE_CHECKING

from xlregress.estimators.ols.fit import OlsFit
from xlregress.stats.fit import Fit, Of

if TYPE_CHECKING:
    from xlregress.analyses.comparison import ModelComparison

_TABLES: tuple[Of, ...] = ("model", "terms", "rows")
_LABELS = {key: each.label for of in _TABLES for key, each in OlsFit.declared(of).items()} | {
    "name": "",
    "df": "df",
    "ss": "SS",
    "df_numerator": "Numerator df",
    "df_denominator": "Denominator df",
    "chi_square": "Chi-Square",
    "mean_lower": "Lower, Mean",
    "mean_upper": "Upper, Mean",
    "repeats_lower": "Lower, Mean of M",
    "repeats_upper": "Upper, Mean of M",
    "single_standard_error": "Error, Single",
    "cp": "Mallows' Cp",
    "cv_rmse": "Cross-Validation RMSE",
    "cv_log_loss": "Cross-Validation Log Loss",
    "cv_accuracy": "Cross-Validation Share Right",
    "r": "r",
    "r_square_fitted_scale": "R Square, Fitted Scale",
    "with_all_rows": "With All Rows",
    "change_in_errors": "Change in Errors",
}


def label(key: str, fit: Fit | None = None) -> str:
    """The fit's own for its statistics, and otherwise the key in capitalised words unless that would not do."""
    own = (labels[key] for of in _TABLES if fit and key in (labels := fit.labels(of)))
    return next(own, _LABELS.get(key, key.replace("_", " ").title()))


def limit_headings(confidence: float) -> dict[str, str]:
    return {end: f"{end.title()} {confidence:g}%" for end in ("lower", "upper")}


def compared_labels(comparison: "ModelComparison") -> dict[str, str]:
    """Of every statistic that any of the models has, in its own words. Those that they all share come first."""
    labels: dict[str, str] = {}
    for name, statistics in comparison.statistics.items():
        labels |= {key: label(key, comparison.fits[name].fit) for key in statistics if key not in labels}
    shared = set(labels).intersection(*comparison.statistics.values())
    return {key: labels[key] for key in sorted(labels, key=lambda key: key not in shared)}
