"""What every estimator's fit is, and what it may offer. A fit holds arrays only, and is never half-fitted.

An analysis names the class that it needs, and is refused if the fit is no such thing. Undefined values are NaN.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar, get_args

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.pivotal_rows import PivotalRow
from xlregress.support.arrays import Floats, Mask, ratios

Of = Literal["model", "terms", "rows"]
Value = TypeVar("Value")


class Statistic(cached_property[Value]):
    of: Of
    key: str  # in the JSON
    label: str
    is_diagnostic: bool

    if not TYPE_CHECKING:

        def __get__(self, fit, owner=None):
            """Without the lock that Python 3.11 shares among all fits."""
            if fit is None:
                return self
            fit.__dict__[self.attrname] = value = self.func(fit)
            return value


def statistic(
    of: Of, label: str, *, key: str = "", diagnostic: bool = False
) -> Callable[[Callable[[Any], Value]], Statistic[Value]]:
    """A cached property that lists itself, and so reaches the JSON, the sheet, Python, the formulas and the grader.

    An array's property has a plural name, and `key` the singular. A statistic that gives None is left out.
    A test's p-value has the test's key with "_p" added.
    """

    def declare(compute: Callable[[Any], Value]) -> Statistic[Value]:
        declared = Statistic(compute)
        declared.of, declared.key, declared.label = of, key or compute.__name__, label
        declared.is_diagnostic = diagnostic
        return declared

    return declare


class NewRows(NamedTuple):
    x: Sequence[DoubleDouble]
    size: int
    roles: Mapping[str, Floats] = MappingProxyType({})  # such as weights; NaN where a row has none
    repeats: int | None = None  # for the limits of the mean of so many values


class Limits(NamedTuple):
    lower: Floats
    upper: Floats

    def keyed(self, prefix: str = "") -> dict[str, Floats]:
        return {f"{prefix}lower": self.lower, f"{prefix}upper": self.upper}


class Unfittable(Exception):
    """The data have no estimate. The message may name the X `columns` and the `rows` at fault, as {x} and {rows}."""

    def __init__(self, message: str, columns: Sequence[int] = (), rows: Mask | None = None) -> None:
        super().__init__(message)
        self.columns, self.rows = columns, rows


class Fit(ABC):
    headline: ClassVar[Sequence[str]] = ()  # the model's statistics by which fits are set side by side
    y: DoubleDouble
    confidence: float

    @classmethod
    @cache
    def declared(cls, of: Of) -> dict[str, Statistic[Any]]:
        """By key, those of the base classes first."""
        members = (member for base in reversed(cls.__mro__) for member in vars(base).values())
        return {each.key: each for each in members if isinstance(each, Statistic) and each.of == of}

    @classmethod
    @cache
    def by_attribute(cls) -> dict[str, Statistic[Any]]:
        return {str(each.attrname): each for of in get_args(Of) for each in cls.declared(of).values()}

    @classmethod
    def keys(cls, of: Of, diagnostics: bool = True) -> list[str]:
        return [key for key, each in cls.declared(of).items() if diagnostics or not each.is_diagnostic]

    def value(self, of: Of, key: str) -> Any:
        return getattr(self, str(self.declared(of)[key].attrname))

    def table(self, of: Of, diagnostics: bool = False) -> dict[str, Any]:
        return {key: value for key in self.keys(of, diagnostics) if (value := self.value(of, key)) is not None}

    def labels(self, of: Of) -> dict[str, str]:
        return {key: each.label for key, each in self.declared(of).items()}

    @statistic("model", "Observations")
    def observations(self) -> int:
        return len(self.y.high)

    @property
    def significance_level(self) -> float:
        return 1 - self.confidence / 100

    @abstractmethod
    def expected(self, new: NewRows) -> Floats:
        """Y's expected value in each row, or each level's probability as [row, level]."""

    def predict(self, new: NewRows) -> dict[str, Any]:
        """The columns of a table of forecasts, with whatever errors and limits the fit can give."""
        return {"predicted": self.expected(new)}

    def is_remote(self, new: NewRows) -> Mask:
        """Which rows combine their X as no row of the fit does."""
        return np.zeros(new.size, bool)

    def formulas(self, columns: Sequence[str]) -> list[str]:
        """What `expected` gives for one row, as sheet formulas over these for the X columns; none if it cannot."""
        return []

    def pivotal_row(self) -> PivotalRow | None:
        return None


class Coefficients(Fit):
    """Arrays for the terms start with the intercept, if there is one."""

    constant: bool
    dropped: Mask

    @statistic("terms", "Coefficients", key="coefficient")
    def coefficients(self) -> Floats:
        raise NotImplementedError

    def formulas(self, columns: Sequence[str]) -> list[str]:
        return [linear_formula(self.coefficients, ["1", *columns] if self.constant else columns)]


def linear_formula(coefficients: Floats, columns: Sequence[str]) -> str:
    return "(" + ("+".join(f"{value!r}*{column}" for value, column in zip(coefficients.tolist(), columns)) or "0") + ")"


class Inference(Coefficients):
    """Errors, limits and tests, from t or, with infinite degrees of freedom, from z."""

    @property
    @abstractmethod
    def covariance_root(self) -> Floats:
        """R, as [term, any], such that RRᵀ is the covariance matrix of the coefficients."""

    @property
    def df_inference(self) -> float:
        return math.inf

    @property
    def covariance(self) -> Floats:
        """The covariance matrix of the coefficients, intercept first; NaN for a dropped term."""
        root = np.where(self.dropped[:, None], np.nan, self.covariance_root)
        return root @ root.T

    @cached_property
    def critical_value(self) -> float:
        return distributions.t_critical(self.confidence, self.df_inference)

    @statistic("terms", "Standard Error", key="standard_error")
    def standard_errors(self) -> Floats:
        errors = np.hypot.reduce(self.covariance_root, axis=1, initial=0.0)
        errors[self.dropped] = np.nan
        return errors

    @statistic("terms", "t Stat", key="t_stat")
    def t_stats(self) -> Floats:
        return ratios(self.coefficients, self.standard_errors)

    @statistic("terms", "P-value", key="p_value")
    def p_values(self) -> Floats:
        return distributions.t_p_value(self.t_stats, self.df_inference)

    @statistic("terms", "Lower")
    def lower(self) -> Floats:
        return self._own_limits.lower

    @statistic("terms", "Upper")
    def upper(self) -> Floats:
        return self._own_limits.upper

    @cached_property
    def _own_limits(self) -> Limits:
        return self.limits(self.confidence)

    def labels(self, of: Of) -> dict[str, str]:
        labels = super().labels(of)
        return labels | {"t_stat": "z Stat"} if of == "terms" and math.isinf(self.df_inference) else labels

    def as_ratios(self, logs: Floats) -> Floats:
        """For coefficients or limits on a logarithmic scale. Beyond e⁷⁰⁰ a ratio is undefined."""
        return np.exp(np.where(self.dropped | (logs > 700), np.nan, logs))

    def limits(self, confidence: float) -> Limits:
        margin = distributions.t_critical(confidence, self.df_inference) * self.standard_errors
        return Limits(self.coefficients - margin, self.coefficients + margin)

    def wald(self, restrictions: Floats, targets: Floats) -> float:
        """F for `restrictions @ coefficients == targets`, with independent restrictions."""
        spread = restrictions @ self.covariance_root
        lengths = np.linalg.norm(spread, axis=1)
        if not len(targets) or not (lengths > 0).all():
            return math.nan
        gaps = (restrictions @ self.coefficients - targets) / lengths
        standardised, _, rank, _ = np.linalg.lstsq(spread / lengths[:, None], gaps, rcond=1e-14)
        return float(standardised @ standardised) / len(targets) if rank == len(targets) else math.nan


class Likelihood(Fit):
    """It allows AIC and BIC, selection, and tests of nested models."""

    parameters: float  # all that were estimated

    @statistic("model", "Log-Likelihood")
    def log_likelihood(self) -> float:
        raise NotImplementedError

    @statistic("model", "AIC")
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.parameters

    @statistic("model", "BIC")
    def bic(self) -> float:
        return -2 * self.log_likelihood + math.log(self.observations) * self.parameters
