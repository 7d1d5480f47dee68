"""`regress` and its result."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xlregress.analyses.run import Analysis
from xlregress.api.data_arguments import Data, Inputs, Values, new_row_blocks
from xlregress.api.frames import as_frame
from xlregress.api.plain_arrays import PlainFit, plain_fit
from xlregress.api.result import Result
from xlregress.api.settings import arguments
from xlregress.data.block import Block
from xlregress.data.sample import find_name
from xlregress.estimators.section import plain
from xlregress.options import Options
from xlregress.options.spelling import as_keywords
from xlregress.report.toolpak.sheet import toolpak_report
from xlregress.sheet.layout import Placement, Report
from xlregress.stats.fit import Coefficients, Inference, Of
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote, suggestion

if TYPE_CHECKING:
    from xlregress.analyses.forecast import Forecasts

_TABLES: tuple[Of, ...] = ("model", "terms", "rows")
_PLAIN_STATISTICS = LeastSquares.by_attribute()


@dataclass(frozen=True)
class Forecast:
    """One value for each new row; None for what the estimator does not give. As an array, it is the predictions."""

    predicted: Floats
    extrapolated: Mask
    notes: list[str] = field(default_factory=list)
    standard_error: Floats | None = None  # of the mean
    mean_lower: Floats | None = None
    mean_upper: Floats | None = None
    single_standard_error: Floats | None = None
    lower: Floats | None = None
    upper: Floats | None = None
    repeats_lower: Floats | None = None
    repeats_upper: Floats | None = None
    probabilities: Floats | None = None  # as [row, level]
    time: list[str] | list[float] | None = None  # of periods ahead
    group: list[str] | None = None
    variance: Floats | None = None  # of each period's GARCH error
    predicted_sd: Floats | None = None

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each forecast. The levels of Y are numbered in the order of `outcomes`."""
        columns = {key: values for key, values in vars(self).items() if key != "notes" and values is not None}
        levels = 0 if self.probabilities is None else self.probabilities.shape[1]
        return as_frame(columns, levels=[str(number) for number in range(levels)])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.predicted, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.predicted)

    def __getitem__(self, index: int) -> float:
        return self.predicted[index]


class Test(NamedTuple):
    hypothesis: str
    f: float
    df_numerator: int
    df_denominator: float  # infinite for a chi-square test, whose statistic is f × df_numerator
    p_value: float
    t_stat: float | None  # for a single restriction


class Regression(Result):
    """A fitted regression. Its statistics are attributes with the names of the JSON's keys, and NaN where undefined.

    An array for the terms or the rows has a plural name, such as `p_values`. `dir()` lists them all.
    The diagnostics need no option: each is computed when it is first read.
    """

    tool, own_frames = "fit", _TABLES
    _plain: PlainFit | None = None

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(inputs, options)
        new_rows = [pick for pick in inputs.picks.roles.get("predict", ()) if isinstance(pick, Block)]
        self.analysis: Analysis = Analysis(self.estimator, self.sample, options, new_rows)

    @classmethod
    def of_plain(cls, fit: PlainFit) -> "Regression":
        """Its arrays are read as a table only when more is asked for than this fit's own statistics."""
        result = cls.__new__(cls)
        result._plain = fit
        return result

    @property
    def names(self) -> list[str]:
        """The names of the terms, with the intercept first if there is one."""
        return list(self.analysis.fitted.term_names)

    @property
    def dropped(self) -> Mask:
        """Which terms were redundant."""
        fit = self.analysis.fit
        return fit.dropped if isinstance(fit, Coefficients) else np.zeros(0, bool)

    @property
    def rows(self) -> Ints:
        """The rows that were used, as the sheet numbers them; for arrays, counted from 1."""
        return self.analysis.design.rows

    @property
    def selected(self) -> list[str]:
        """The terms that are in the model, after any selection."""
        return self._further_results().get("selected", self.analysis.design.term_names)

    @property
    def outcomes(self) -> list[str]:
        """The levels of Y in the order of `probabilities`. Of two, the second is the event."""
        return list(self.analysis.sample.y.outcomes)

    @property
    def equation(self) -> str | None:
        return self.analysis.equation

    @property
    def reading(self) -> list[str]:
        """The result in plain sentences."""
        return list(map(as_keywords, self.analysis.reading))

    @property
    def covariance(self) -> Floats:
        """The covariance matrix of the coefficients, intercept first; NaN for a dropped term."""
        if not isinstance(fit := self.analysis.fit, Inference):
            raise InputError(f"{self.estimator.title} gives no coefficients with errors.")
        return fit.covariance

    def find_statistic(self, text: str, of: Of) -> str:
        """The key that the text names, by itself or by its label, whatever the case and the punctuation."""
        labels = self.analysis.fit.labels(of)
        if key := find_key(text, labels):
            return key
        hint = suggestion(text, labels.values()) or f" Try {quote(list(labels.values())[-1])}." if labels else ""
        raise InputError(f"There is no statistic {quote(text)}.{hint}")

    def value(self, statistic: str, term: str | None = None, row: int | None = None) -> Any:
        """One statistic, by its key or its label: of the model, of a term, or of a row as the sheet numbers it."""
        if term is not None:
            return self._array("terms", self.find_statistic(statistic, "terms"))[find_name(term, self.names, "term")]
        if row is None:
            return self._of_model(self.find_statistic(statistic, "model"))
        if row not in self.rows:
            raise InputError(f"Row {row} is not among those of the fit.")
        return self._array("rows", self.find_statistic(statistic, "rows"))[self.rows == row][0]

    def predict(self, new_x: Values, repeats: int | None = None) -> Forecast:
        """Forecast new rows in the original units: values, a table with the X's names, a range, or a file."""
        from xlregress.analyses.forecast import forecast_new_rows

        area = self.sample.y.line.area
        blocks = new_row_blocks(new_x, self.options, self.book, area.sheet if area else None)
        repeats = Options.of({"repeats": repeats}).repeats or self.options.repeats
        return self._forecast(forecast_new_rows(self.analysis.fitted, blocks, repeats))

    def forecast(self, ahead: int | None = None) -> Forecast:
        """The next periods of the table's calendar; by default, those that the fit's own options ask for."""
        if not (forecasts := (self if ahead is None else self.with_options(ahead=ahead)).analysis.forecasts):
            raise InputError("Say how many periods to forecast, as in forecast(12).")
        return self._forecast(forecasts)

    @staticmethod
    def _forecast(forecasts: "Forecasts") -> Forecast:
        results, notes = forecasts.results, forecasts.notes
        columns: dict[str, Any] = {key: values for key, values in results.items() if key in Forecast.__annotations__}
        return Forecast(**columns, notes=list(map(as_keywords, notes)))

    def test(self, hypothesis: str) -> Test:
        """Test linear restrictions such as "a = 0, b = 2*c"."""
        found = self.analysis.test(hypothesis)
        return Test(*(found[key] for key in Test._fields))

    def to_frame(self, table: str = "terms") -> Any:
        """A table of the JSON as a pandas DataFrame: "terms", "rows", "model", or another such as "forecasts".

        The rows keep the index of the data, if that was a pandas object.
        """
        if table == "rows":
            columns, index = self.analysis.table("rows"), self._inputs.index
            return as_frame(columns, "row", self.outcomes, None if index is None else index[self.rows - 1])
        if table == "model":
            return as_frame({key: [self._of_model(key)] for key in self.analysis.table("model")})
        if table == "terms":
            return as_frame(self.analysis.table("terms") | {"dropped": self.dropped}, "name")
        return super().to_frame(table)

    def report(self, placement: Placement | None = None) -> Report:
        if self.analysis.has_toolpak_layout and not self.options.summary:
            return toolpak_report(self.analysis, placement)
        from xlregress.report.standard import standard_report

        return standard_report(self.analysis, placement)

    def __repr__(self) -> str:
        design, fit = self.analysis.design, self.analysis.fit
        key = next((key for key in fit.headline if key.endswith("r_square")), None)
        summary = f", {fit.labels('model')[key]} {fit.value('model', key):.4g}" if key else ""
        return f"<Regression of {design.y_name} on {len(design.names)} X: {fit.observations} observations{summary}>"

    def __dir__(self) -> list[str]:
        fit = self.analysis.fit
        return [*super().__dir__(), *(str(each.attrname) for of in _TABLES for each in fit.declared(of).values())]

    def __getattr__(self, name: str) -> Any:
        if self._plain:
            fit, columns = self._plain
            if name in _PLAIN_STATISTICS:
                value = getattr(fit, name)
                return value.copy() if isinstance(value, np.ndarray) else math.nan if value is None else value
            whole = Regression(*arguments(None, None, None, {"y": columns[0], "x": columns[1:].T}))
            vars(self).update(vars(whole), _plain=None)
            return getattr(self, name)
        if "analysis" in vars(self) and (found := self.analysis.fit.by_attribute().get(name)):
            return self._of_model(found.key) if found.of == "model" else self._array(found.of, found.key)
        if "analysis" in vars(self) and name in (further := self._further_results()):
            return further[name]
        raise AttributeError(f"'Regression' object has no attribute {name!r}", name=name, obj=self)

    def _further_results(self) -> dict[str, Any]:
        return self.analysis.estimator.further_results(self.analysis.design, self.analysis.fit)

    def _of_model(self, key: str) -> Any:
        value = self.analysis.model_value(key)
        return value if isinstance(value, float) or plain(value) is not None else math.nan

    def _array(self, of: Of, key: str) -> Any:
        if of == "terms" and self.options.match_toolpak:
            return np.array(plain(self.analysis.term_values(key)), float)
        return np.array(self.analysis.fit.value(of, key))


def find_key(text: str, labels: Mapping[str, str]) -> str | None:
    def letters(each: str) -> str:
        return "".join(filter(str.isalnum, each.lower()))

    return next((key for key, label in labels.items() if letters(text) in (letters(key), letters(label))), None)


def regress(
    y: Values = None,
    x: Values = None,
    *,
    data: Data = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> Regression | Any:
    """Fit Y on X, by least squares unless `estimator` says otherwise.

    Without `data`, `y` and `x` are the values: lists, numpy, pandas or polars. With `data`, a file or a
    table, they are headings or ranges in it, or the first argument is a model such as "y ~ a + b". The settings
    are the command line's options. Those that name a column, such as `weights` and `by`, are given as Y and X are.

    With several Y, the result is that of `each_y`.
    """
    if data is None and sheet is None and encoding is None and not settings and (fit := plain_fit(y, x)):
        return Regression.of_plain(fit)
    if isinstance(y, str) and "~" in y:
        if data is None:  # as in R, the data may come second
            data, x = x, None
        if x is None and not settings.get("model"):
            y, settings = None, settings | {"model": y}
    elif isinstance(y, str) and "=" in y and x is None and not settings.get("model"):
        raise InputError(f"A model has ~ between Y and the X, as in {quote(y.replace('=', '~', 1))}.")
    inputs, options = arguments(data, sheet, encoding, {"y": y, "x": x, **settings})
    if not inputs.has_several_y:
        return Regression(inputs, options)
    from xlregress.api.several_y import EachY

    return EachY(inputs, options)
