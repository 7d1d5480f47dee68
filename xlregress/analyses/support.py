"""The one place that refuses what an estimator cannot do."""

from collections.abc import Iterable, Mapping

from xlregress.estimators.base import AnyEstimator
from xlregress.options import Options, flag
from xlregress.stats.assumptions import AssumptionTests
from xlregress.stats.fit import Coefficients, Fit, Inference, Likelihood
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.sandwich import AllowsSandwich
from xlregress.support.errors import InputError

# Each option's need: the kinds of fit that meet it, and what the others lack.
_NEEDS: Mapping[str, tuple[tuple[type[Fit], ...], str]] = {
    "tests": ((Inference,), "coefficients with errors"),
    **dict.fromkeys(["robust_errors", "cluster", "lags"], ((AllowsSandwich,), "robust errors")),
    **dict.fromkeys(["order_by", "omit_middle", "break_at"], ((AssumptionTests,), "tests of least squares")),
    **dict.fromkeys(["select", "criterion", "p_enter", "p_remove"], ((LeastSquares, Likelihood), "likelihood")),
    **dict.fromkeys(["match_toolpak", "suggest_powers"], ((LeastSquares,), "least-squares report")),
    "what_if": ((Coefficients,), "equation"),
}


def unsupported(kind: type[AnyEstimator], is_compared: bool = False) -> dict[str, str]:
    """The general options and roles that it cannot honour, each with the reason."""
    lacking = {name: f"gives no {what}" for name, (fits, what) in _NEEDS.items() if not issubclass(kind.fit_type, fits)}
    if kind.fit_type.formulas is not Fit.formulas:
        lacking.pop("what_if", None)
    if not kind.uses_folds and not is_compared:
        lacking["folds"] = "uses no folds unless it is compared with other models"
    return lacking | dict.fromkeys(kind.declines, "has no use for it")


def is_comparison(options: Options) -> bool:
    return bool(options.models or options.against)


def check_supported(estimator: AnyEstimator, options: Options, roles: Iterable[str]) -> None:
    if not (given := [name for name in (*options.settings(), *roles) if name not in ("y", "x")]):
        return
    reasons = unsupported(type(estimator), is_comparison(options))
    if options.lags is not None and options.robust_errors != "newey-west" and "order_by" in reasons:
        reasons.setdefault("lags", "needs it only for Newey-West errors")
    if not (estimator.is_random or options.impute or is_comparison(options)):
        reasons["seed"] = "draws nothing at random"
    if name := next((name for name in given if name in reasons), None):
        raise InputError(
            f"{flag(name)} cannot be used with --estimator {options.estimator}, which {reasons[name]}. Leave it out."
        )
