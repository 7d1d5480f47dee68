"""`--holdout`: forecasts for rows that the fit has not seen, and whether they beat forecasts that need no model."""

from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.analyses.forecast_plots import forecast_plots, known_values
from xlregress.analyses.recursion import Recursion, on_the_scale_of_y
from xlregress.analyses.runs import Runs, reach_of
from xlregress.data.time.future import time_labels
from xlregress.data.time.patterns import Repeat, find_pattern
from xlregress.data.time.timeline import Timeline, taken
from xlregress.design.building import not_excluded, usable_rows
from xlregress.design.matrix import Design
from xlregress.design.order import timeline_of
from xlregress.estimators.section import Columns, Plot, Section, from_records
from xlregress.estimators.time_axis import TimeAxis, stated_time
from xlregress.stats.scoring import prediction_errors
from xlregress.stats.serial import SerialErrors
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

_LABELS = {"mae": "MAE", "rmse": "RMSE", "mape": "MAPE, %", "lower": "Lower, Single", "upper": "Upper, Single"}


class Holdout:
    """In a series, each stretch of held-out rows is forecast from the period before it, as `--ahead` would."""

    def __init__(self, fitted: Fitted, held_out: Mask) -> None:
        self._fitted, design, sample = fitted, fitted.design, fitted.design.sample
        usable = not_excluded(sample, usable_rows(sample, design.model, [])[0])
        if not (rows := held_out & usable).any():
            raise InputError("None of the --holdout rows has Y and every X. Choose other rows.")
        self._unseen = unseen = design.over(rows)
        self._timeline = sample.timeline or _dates_of(design)
        self._order = self._timeline.in_order(rows) if self._timeline else rows.nonzero()[0]
        self._places = (rows.cumsum() - 1)[self._order]
        self._actual, self.notes = unseen.explained_values[self._places], list[str]()
        self._one_step = expected = fitted.expected(unseen)
        columns = on_the_scale_of_y(fitted.fit.predict(unseen.as_new_rows()), design.frame, design.model.response, rows)
        self._columns = {key: values[self._places] for key, values in columns.items()}
        if self._timeline:
            starts = (self._timeline.gaps(self._order) != 1).nonzero()[0]
            lengths = np.diff(starts, append=len(self._order))
            self._steps = np.arange(len(self._order)) - np.repeat(starts, lengths) + 1
            if sample.timeline and (reach_of(design) or isinstance(fitted.fit, SerialErrors)):
                expected = self._carried(self._order[starts], lengths)
        self.errors = {"observations": len(self._order), **fitted.estimator.score(unseen, expected)}
        self._benchmarks = self._compared() if self._timeline and "mae" in self.errors else []
        self.verdict = self._verdict()
        self.notes += [*self.verdict, *self._unseen_levels()]

    def sections(self) -> list[Section]:
        rows, title = self._rows(), "THE ROWS HELD OUT"
        title += f", WITH {self._unseen.options.confidence:g}% LIMITS" if rows.keys() & {"lower", "mean_lower"} else ""
        return [
            Section("holdout_benchmarks", "BESIDE FORECASTS WITH NO MODEL", from_records(self._benchmarks), _LABELS),
            Section("holdout_rows", title, rows, _LABELS),
        ]

    def plots(self) -> list[Plot]:
        if not self._timeline:
            return []
        axis, groups = TimeAxis(self._unseen.sample, self._timeline), self._timeline.groups[self._order]
        return forecast_plots("Held-Out Rows of", self._fitted, axis, groups, axis.at(self._order), self._columns)

    def _carried(self, firsts: np.ndarray, lengths: np.ndarray) -> Floats:
        """It leaves the forecasts from the actual lags where Y cannot be carried forward."""
        assert self._timeline
        runs = Runs(self._fitted.design, firsts, self._timeline.periods[firsts] - 1, lengths)
        recursion = Recursion(self._fitted, runs)
        columns = {key: values[runs.is_wanted.ravel()] for key, values in recursion.columns.items()}
        if "probabilities" in columns or np.isnan(columns["predicted"]).sum() > np.isnan(self._one_step).sum():
            self.notes.append("The rows held out are forecast from the actual values before each of them.")
            self._steps = np.ones(len(self._order), int)
            return self._one_step
        if recursion.notes:
            self.notes.append(
                "The rows held out are forecast from the period before them, without their own Y as lags."
            )
        self._columns = columns
        return columns["predicted"][np.argsort(self._places)]

    def _compared(self) -> list[dict[str, Any]]:
        timeline, design = self._timeline, self._fitted.design
        assert timeline
        known = known_values(design)
        groups, periods = timeline.groups[self._order], timeline.periods[self._order]
        forecasts = {"Model": self._columns["predicted"]}
        forecasts["Naive"] = taken(known, timeline.rows_at(groups, periods - self._steps))
        if season := _season(design, timeline):
            earlier = periods - season * np.ceil(self._steps / season)
            forecasts["Seasonal naive"] = taken(known, timeline.rows_at(groups, earlier))
        forecasts = {name: values for name, values in forecasts.items() if not np.isnan(values).all()}
        shared = ~np.isnan(sum(forecasts.values(), self._actual))
        if len(forecasts) < 2 or not shared.any():
            return []
        weights = None if self._unseen.weights is None else self._unseen.weights[self._places][shared]
        records = []
        for name, values in forecasts.items():
            errors = prediction_errors(self._actual[shared], (self._actual - values)[shared], weights)
            errors["mape"] = errors.pop("mean_approximation_error")
            records.append({"forecast": name, "observations": int(shared.sum()), **errors})
        return records

    def _verdict(self) -> list[str]:
        if not self._benchmarks:
            return []
        model, *others = self._benchmarks
        if better := [each["forecast"].lower() for each in others if each["rmse"] <= model["rmse"]]:
            return [f"On the rows held out, the model does not beat the {listed(better, 'or')} forecast."]
        best = min(others, key=lambda each: each["rmse"])
        gain = 1 - model["rmse"] / best["rmse"]
        return [
            f"On the rows held out, the model's RMSE is {gain:.0%} below the {best['forecast'].lower()} forecast's."
        ]

    def _unseen_levels(self) -> list[str]:
        design = self._fitted.design
        if "log_loss" not in self.errors or not design.sample.y.outcomes:
            return []
        unseen = [quote(design.sample.y.outcomes[int(code)]) for code in np.setdiff1d(self._actual, design.y_values)]
        if not unseen:
            return []
        self.errors["log_loss"] = np.nan
        return [f"Only rows held out have {listed(unseen)}, so the fit gives that no chance, and there is no log loss."]

    def _rows(self) -> Columns:
        sample, timeline, columns = self._unseen.sample, self._timeline, self._columns
        table: dict[str, Any] = {"row": sample.rows[self._order]}
        if timeline and timeline.panel:
            table["group"] = np.array(timeline.panel.levels)[timeline.groups[self._order].astype(int)].tolist()
        if timeline and (stated := stated_time(sample, timeline)).time:
            table["time"] = time_labels(stated, stated.time.values[self._order])
        elif labels := sample.labels(self._order):
            table["label"] = labels
        if "probabilities" in columns:
            actual = np.array(sample.y.outcomes)[self._actual.astype(int)].tolist()
            return table | {"actual": actual, **{key: columns[key] for key in ("predicted", "probabilities")}}
        trials = self._unseen.of_role("trials")
        actual = self._actual if trials is None else self._actual / trials[self._places]
        table |= {"actual": actual, "predicted": columns["predicted"], "error": actual - columns["predicted"]}
        if "lower" not in columns:
            return table | {key: columns[key] for key in ("mean_lower", "mean_upper") if key in columns}
        lower, upper = columns["lower"], columns["upper"]
        return table | {"lower": lower, "upper": upper, "within_limits": (lower <= actual) & (actual <= upper)}


def _dates_of(design: Design) -> Timeline | None:
    """The table's calendar, where the model has no need of one but the table is plainly a series."""
    found = timeline_of(design)
    return found if found and (design.options.row_order or (found.calendar and found.calendar.is_regular)) else None


def _season(design: Design, timeline: Timeline) -> int | None:
    """By the calendar, or else by the X that come round again, such as dummies for the quarters."""
    if timeline.calendar and timeline.calendar.season:
        return timeline.calendar.season
    patterns = (find_pattern(design.frame.variables[place], timeline) for place in design.predictors)
    return max((each.cycle for each in patterns if isinstance(each, Repeat) and each.cycle > 1), default=None)
