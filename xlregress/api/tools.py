"""The tools besides `regress`. They name their data as it does."""

from collections.abc import Sequence
from typing import Any, Self

from xlregress.analyses.comparison import ModelComparison, compare_fits, compare_models
from xlregress.analyses.curves import CurveFamily
from xlregress.analyses.description import Summary
from xlregress.analyses.each_x import SimpleRegressions
from xlregress.api.data_arguments import Data, Inputs, Values
from xlregress.api.frames import as_frame
from xlregress.api.regression import Regression
from xlregress.api.result import Result
from xlregress.api.settings import arguments
from xlregress.api.several_y import EachY
from xlregress.options import Options
from xlregress.report.tools import comparison_report, curves_report, description_report, each_x_report
from xlregress.sheet.address import Area
from xlregress.sheet.layout import Placement, Report
from xlregress.support.errors import InputError


class Description(Result):
    """`covariance` and `correlation` are matrices in the order of `names`."""

    tool = "describe"

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(inputs, options)
        self.analysis: Summary = Summary(self.sample, options)
        self.names = self.analysis.names
        self.covariance, self.correlation = self.analysis.covariance, self.analysis.correlation

    def report(self, placement: Placement | None = None) -> Report:
        return description_report(self.analysis, placement)


class Curves(Result):
    """`curves["power"](x)` gives that curve's values."""

    tool = "curves"

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(inputs, options)
        self.analysis: CurveFamily = CurveFamily(self.sample, options)
        self.curves = {curve.name: curve for curve in self.analysis.curves}

    def report(self, placement: Placement | None = None) -> Report:
        return curves_report(self.analysis, placement)


class Comparison(Result):
    tool, own_frames = "compare", ("terms", "model")

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(inputs, options)
        self.analysis: ModelComparison = compare_models(self.sample, options)

    def to_frame(self, table: str = "terms") -> Any:
        """A pandas DataFrame: "terms" has a row for each model and term, and "model" one for each model."""
        models = self.analysis.to_dict()["models"]
        if table == "terms":
            records = [{"model": each["name"], **term} for each in models for term in each["terms"]]
            return as_frame(records, ["model", "name"] if records else None)
        if table == "model":
            return as_frame(
                [{"model": each["name"], "formula": each["formula"], **each["model"]} for each in models], "model"
            )
        return super().to_frame(table)

    def report(self, placement: Placement | None = None) -> Report:
        return comparison_report(self.analysis, placement)


class ComparedFits(Comparison):
    """No one set of options describes it, so its report cannot be refreshed."""

    def __init__(self, fits: Sequence[Regression], options: Options) -> None:
        first = fits[0]
        self._inputs, self.book, self.estimator, self.sample = first._inputs, first.book, first.estimator, first.sample
        self._fits, self.options = fits, options
        options.check_for(self.tool, (), needs_order=False)
        self.analysis = compare_fits([each.analysis.fitted for each in fits], options)

    def with_options(self, **settings: Any) -> Self:
        return type(self)(self._fits, Options.of(self.options.settings() | settings)) if settings else self

    def inputs(self) -> dict[str, list[Area]]:
        return {}


class EachX(Result):
    tool = "each_x"

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(inputs, options)
        self.analysis: SimpleRegressions = SimpleRegressions(self.estimator, self.sample, options)

    def report(self, placement: Placement | None = None) -> Report:
        return each_x_report(self.analysis, placement)


TOOLS: dict[str, type[Result]] = {
    each.tool: each for each in (Regression, EachX, EachY, Description, Curves, Comparison)
}


def result_of(tool: str, inputs: Inputs, options: Options) -> Result:
    """A regression of several Y is one fit for each."""
    return TOOLS["each_y" if tool == "fit" and inputs.has_several_y else tool](inputs, options)


def each_y(
    y: Values = None,
    x: Values = None,
    *,
    data: Data = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> EachY:
    """The same model for each of several Y, each on the rows that it has, in one table."""
    return EachY(*arguments(data, sheet, encoding, {"y": y, "x": x, **settings}))


def describe(
    x: Values = None, *, data: Data = None, sheet: str | None = None, encoding: str | None = None, **settings: Any
) -> Description:
    """Summaries and correlations of the columns; with only `data`, of all its numeric ones."""
    return Description(*arguments(data, sheet, encoding, {"x": x, **settings}, needs_y=False))


def curves(
    y: Values = None,
    x: Values = None,
    *,
    data: Data = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> Curves:
    """The linear, power, exponential, logarithmic, hyperbolic and quadratic curves through one X."""
    return Curves(*arguments(data, sheet, encoding, {"y": y, "x": x, **settings}))


def compare(
    *given: str | Regression | Sequence[str | Regression],
    data: Data = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> Comparison:
    """Models such as "y ~ a" and "y ~ a + b" side by side, on the rows that all of them can use.

    `estimator` may list several. In place of formulas and data, give results of `regress`.
    """
    models = tuple(model for each in given for model in (each if isinstance(each, list | tuple) else [each]))
    if not (fits := [each for each in models if isinstance(each, Regression)]):
        return Comparison(*arguments(data, sheet, encoding, {"models": models, **settings}))
    if len(fits) < len(models) or data is not None or settings.keys() - {"folds", "seed"}:
        raise InputError("Fits bring their own data and options. Compare only fits, with at most folds and seed.")
    return ComparedFits(fits, Options.of(settings))


def each_x(
    y: Values = None,
    x: Values = None,
    *,
    data: Data = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> EachX:
    """One simple regression for each X, in one table."""
    return EachX(*arguments(data, sheet, encoding, {"y": y, "x": x, **settings}))
