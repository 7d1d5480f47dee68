"""An estimator with a design and its fit: what every analysis starts from."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from xlregress.analyses.curves_asked_for import with_curves
from xlregress.analyses.support import unsupported
from xlregress.data.sample import Sample
from xlregress.design.back_transform import back_transform
from xlregress.design.building import TooManyColumns, build_design, model_of
from xlregress.design.formula import Model
from xlregress.design.matrix import Design
from xlregress.estimators import estimator_named
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.section import Columns
from xlregress.options import Options
from xlregress.stats.basis import Basis
from xlregress.stats.fit import Fit, Likelihood
from xlregress.stats.hypothesis_tests import f_test, likelihood_ratio_test
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.nonlinear import NonlinearFit
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError


def prepared(
    estimator: AnyEstimator, sample: Sample, model: Model, options: Options, within: Mask | None = None
) -> tuple[AnyEstimator, Design]:
    """The estimator in the form that the model needs, and its design."""
    if not model.constant and "constant_zero" in estimator.declines:
        raise InputError(f'--estimator {options.estimator} needs its constant. Leave out the "- 1".')
    design = build_design(coded(estimator, sample, model), model, options, within, estimator.absorbs)
    return with_curves(estimator, design), design


def coded(estimator: AnyEstimator, sample: Sample, model: Model) -> Sample:
    """A function of Y, such as a comparison, takes Y as it was read."""
    return sample if model.response.function else estimator.coded(sample)


def prepared_within_limits(
    estimator: AnyEstimator, sample: Sample, options: Options, within: Mask | None
) -> tuple[AnyEstimator, Design]:
    """Least squares with more dummies than the limits allow becomes fixed effects, which has the same slopes."""
    model = model_of(sample, options)
    try:
        return prepared(estimator, sample, model, options, within)
    except TooManyColumns:
        kind = estimator_named("fixed-effects")
        if type(estimator) is estimator_named("ols") and not unsupported(kind).keys() & options.settings():
            with suppress(InputError):
                absorbing, design = prepared(kind(), sample, model, options, within)
                if design.absorbed:
                    return absorbing, design
        raise


class Fitted:
    def __init__(self, estimator: AnyEstimator, design: Design, checks_rows: bool = True) -> None:
        if checks_rows and estimator.needs_rows_for_each_term:
            design.check_enough_rows()
        self.estimator, self.design = estimator, design
        self.fit: Fit = estimator.fit(design)

    def on(self, design: Design) -> "Fitted":
        return Fitted(self.estimator, design, checks_rows=False)

    @cached_property
    def term_names(self) -> list[str]:
        return self.estimator.term_names(self.design, self.fit)

    @property
    def notes(self) -> list[str]:
        return self.estimator.notes(self.design, self.fit)

    def statistics(self, keys: Iterable[str]) -> dict[str, Any]:
        """Those of these that the fit has."""
        return {key: self.fit.value("model", key) for key in keys if key in self.fit.declared("model")}

    def terms(self) -> Columns:
        return {**self.estimator.term_labels(self.design, self.fit), **self.fit.table("terms")}

    def expected(self, other: Design) -> Floats:
        """For the rows of a design with the same columns, on the scale of Y."""
        return back_transform(other.frame, other.model.response, self.fit.expected(other.as_new_rows()), other.used)


def spans(larger: Design, smaller: Design) -> bool:
    """Whether its columns span the other's, however they are written."""
    joint = Basis(larger.y, [*larger.x, *smaller.x], larger.constant or smaller.constant, larger.weights)
    return joint.rank == Basis(larger.y, larger.x, larger.constant, larger.weights).rank


def nested_test(smaller: Fit, larger: list[Fit], absorbed: int = 0) -> dict[str, Any] | None:
    """The larger model may be several fits, each of its own rows. `absorbed` parameters were taken out beforehand."""
    if isinstance(smaller, LeastSquares | NonlinearFit):
        ss, df = (sum(getattr(fit, key) for fit in larger) for key in ("ss_residual", "df_residual"))
        return f_test(smaller.ss_residual - ss, smaller.df_residual - absorbed - df, ss, df)._asdict()
    if not isinstance(smaller, Likelihood):
        return None
    fits = [fit for fit in larger if isinstance(fit, Likelihood)]
    gain = sum(fit.log_likelihood for fit in fits) - smaller.log_likelihood
    return likelihood_ratio_test(gain, sum(fit.parameters for fit in fits) - smaller.parameters)._asdict()
