"""`--ahead`: the next periods of the table's own calendar, in each group of a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.analyses.forecast import Forecasts, latest_known, role_notes, scale_notes
from xlregress.analyses.forecast_plots import forecast_plots
from xlregress.analyses.recursion import Recursion
from xlregress.analyses.runs import Runs
from xlregress.data.block import Block
from xlregress.data.ranges.new_rows import own_rows, read_new_rows
from xlregress.data.time.future import quarter_names, time_labels, times_at
from xlregress.data.time.patterns import Pattern, TheTime, find_pattern
from xlregress.data.time.timeline import taken
from xlregress.data.variable import Variable
from xlregress.estimators.section import Plot
from xlregress.estimators.time_axis import TimeAxis, stated_time
from xlregress.support.arrays import Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, quote

MOST_SINGLE_PERIODS = 3  # that a note names one by one


class Ahead:
    def __init__(self, fitted: Fitted, steps: int, new_rows: Sequence[Block]) -> None:
        self._fitted, self._design, self._notes = fitted, fitted.design, list[str]()
        design, sample = fitted.design, fitted.design.sample
        if design.options.predict_blanks or design.options.predict_rows or design.options.repeats:
            raise InputError("--ahead cannot be used with --predict-blanks, --predict-rows or --repeats. Keep one.")
        assert sample.timeline
        anchors, self._timeline = latest_known(design), stated_time(sample, sample.timeline)
        self._runs = runs = Runs(design, anchors, self._timeline.periods[anchors], np.full(len(anchors), steps))
        self._times = times_at(self._timeline, runs.future(runs.periods), anchors)
        self._rows = taken(sample.rows.astype(float), runs.table_rows)
        self._take_times(self._timeline.time, runs.table_rows)
        self._patterns = {
            place: find_pattern(design.frame.variables[place], sample.timeline) for place in design.predictors
        }
        if new_rows:
            self._take_new_rows(new_rows)
        self._continue_patterns()
        self._check_values()
        recursion = Recursion(fitted, runs)
        self.forecasts = self._table(recursion.columns, recursion.notes)

    def plots(self) -> list[Plot]:
        axis, groups = TimeAxis(self._design.sample, self._timeline), np.repeat(self._runs.groups, self._runs.steps)
        return forecast_plots("Forecast of", self._fitted, axis, groups, self._times.ravel(), self.forecasts.results)

    @property
    def _supplied(self) -> list[int]:
        """The X whose future the user must give."""
        return [place for place, pattern in self._patterns.items() if pattern is None]

    def _take_times(self, time: Variable | None, rows: np.ndarray) -> None:
        if time:
            self._times = np.where(rows < 0, self._times, taken(time.values, rows))

    def _take_new_rows(self, blocks: Sequence[Block]) -> None:
        runs, sample, variables = self._runs, self._design.sample, self._design.frame.variables
        if not self._patterns or all(isinstance(each, TheTime) for each in self._patterns.values()):
            raise InputError(
                "The model needs no future X, so --predict adds nothing to --ahead. Leave one of them out."
            )
        needed = [variables[place] for place in self._supplied]
        others = [variables[place] for place in self._patterns if place not in self._supplied]
        new = read_new_rows(blocks, sample, needed or others, self._design.options, others if needed else [])
        if own_rows(new, sample) is not None:
            return
        assert new.timeline
        self._notes += new.notes
        if len(new.rows) == 1 and not new.timeline.time and not runs.timeline.panel:
            runs.take_rows(new, np.zeros(self._times.shape, int))
            if runs.steps > 1:
                self._notes.append("The one row of X is taken to hold in every period.")
            return
        periods = new.timeline.periods.copy()
        for group, origin in zip(runs.groups[:, 0], runs.origins) if not new.timeline.time else ():
            if (is_its := new.timeline.groups == group).any():  # they follow the last Y, not the last row
                periods[is_its] += origin + 1 - periods[is_its].min()
        timeline = replace(new.timeline, periods=periods)
        if new.timeline.time and (repeat := timeline.repeat()):
            first, second = map(new.timeline.time.where, repeat)
            raise InputError(f"{first} and {second} of the rows to forecast hold the same time. Keep one of them.")
        rows = runs.take_from(new, timeline)
        self._take_times(new.timeline.time if self._timeline.time else None, rows)

    def _continue_patterns(self) -> None:
        runs, continued = self._runs, []
        patterns: dict[int, Pattern] = {place: each for place, each in self._patterns.items() if each is not None}
        for place, pattern in patterns.items():
            variable, values = self._design.frame.variables[place], runs.future(runs.variables[place].values)
            if np.isnan(values).any():
                found = pattern.values(variable, runs.timeline, runs.groups, runs.future(runs.periods), self._times)
                np.copyto(values, found, where=np.isnan(values))
                if not isinstance(pattern, TheTime):
                    continued.append(variable.name)
        if continued:
            self._notes.append(f"The forecasts continue the exact pattern that the table shows in {listed(continued)}.")

    def _check_values(self) -> None:
        design, shape = self._design, self._times.shape
        (frame, rows), lacking = self._runs.frame(y=self._any_y()), {}
        for factor in dict.fromkeys(factor for term in design.model.terms for factor in term):
            (values, levels), name = frame.values_and_levels(factor), factor.name(frame.names)
            values = values[rows].reshape(shape)
            if any(factor.variables) and np.isnan(values).any():
                lacking[name] = np.isnan(values)
            elif factor.variables and np.isnan(values).any():
                self._notes.append(
                    f"{name} has no value for {self._name(np.isnan(values))}, as the table lacks that earlier "
                    f"{design.sample.y.name}. Fill the gap, or use shorter lags."
                )
            if (
                factor in design.levels
                and (unseen := ~np.isin(values, design.levels[factor]) & ~np.isnan(values)).any()
            ):
                raise InputError(
                    f"The forecast for {self._name(unseen)} needs the level {quote(levels[int(values[unseen][0])])} of "
                    f"{name}, which no row of the fit has. Add data that cover it, or leave {name} out of the model."
                )
        if not lacking:
            return
        is_missing = any_of(list(lacking.values()))
        finding = (
            f"{listed(lacking)} {'has' if len(lacking) == 1 else 'have'} no usable value for {self._name(is_missing)}"
        )
        if is_missing.any(axis=1).all():
            raise InputError(
                f"--ahead needs the future X, and {finding}. Give the values in rows below the data, with Y blank, or "
                "with --predict; or use a model of trend(), seasons and lags alone."
            )
        self._notes.append(f"Some forecasts are missing, as {finding}.")

    def _any_y(self) -> np.ndarray:
        """With the last known value in the future's place."""
        y = self._runs.y.copy()
        self._runs.future(y)[:] = self._design.sample.y.values[self._runs.anchors, None]
        return y

    def _name(self, which: Mask) -> str:
        """Such as "2025-01-01 and 11 more periods"."""
        (runs, _), times = which.nonzero(), time_labels(self._timeline, self._times[which][:MOST_SINGLE_PERIODS])
        names = [f"{time}" if self._timeline.time else f"period {time}" for time in times]
        if self._timeline.panel:
            names = [f"{name} in {self._groups[run]}" for name, run in zip(names, runs)]
        return listed(names) if len(runs) == len(names) else f"{names[0]} and {counted(len(runs) - 1, 'more period')}"

    @property
    def _groups(self) -> list[str]:
        levels = self._timeline.panel.levels if self._timeline.panel else None
        return [levels[int(code)] for code in self._runs.groups[:, 0]] if levels else []

    def _table(self, columns: dict[str, Any], notes: list[str]) -> Forecasts:
        design, runs, shape = self._design, self._runs, self._times.shape
        given, outside = {}, np.zeros(shape, bool)
        for place in self._supplied:
            variable, known = runs.variables[place], design.frame.variables[place].values
            values, known = runs.future(variable.values), known[~np.isnan(design.sample.y.values)]
            outside |= (values < np.fmin.reduce(known)) | (values > np.fmax.reduce(known))
            if not np.isnan(values).all():  # an X that is only lagged may need no future
                given[variable.name] = replace(variable, values=values.ravel()).shown(np.ones(values.size, bool))
        notes = [*self._notes, *self._calendar_notes(), *notes, *role_notes(design, runs.roles, columns)]
        if outside.any():
            notes.append(f"Forecast for {self._name(outside)}: an X lies outside the range of the data.")
        numbers = columns.get("probabilities", columns["predicted"]).reshape(*shape, -1)[:, :, 0]
        if (is_lacking := ~np.isfinite(numbers)).any():
            notes.append(
                f"There is no forecast for {self._name(is_lacking)}, as a value that it needs is unknown or the fit "
                "cannot speak for such a row."
            )
        results = {
            "row": [None if np.isnan(row) else int(row) for row in self._rows.ravel().tolist()],
            **({"group": np.repeat(self._groups, runs.steps).tolist()} if self._groups else {}),
            "time": time_labels(self._timeline, self._times.ravel()),
            **({"quarter": names} if (names := quarter_names(self._timeline, self._times.ravel())) else {}),
            **columns,
            "extrapolated": outside.ravel(),
        }
        return Forecasts(given, results, notes + scale_notes(self._fitted), self._months())

    def _months(self) -> list[str]:
        calendar, times = self._timeline.calendar, self._times.ravel()
        if not calendar or (calendar.scale.unit, calendar.step) != ("month", 1):
            return []
        days = list(map(str, time_labels(self._timeline, times)))
        return [day.removesuffix("-01") for day in days] if all(day.endswith("-01") for day in days) else []

    def _calendar_notes(self) -> list[str]:
        time, calendar, noun = self._timeline.time, self._timeline.calendar, self._design.sample.noun
        if not time or not calendar:
            steps = f"count on from the last {noun}, as there are no dates"
        elif not calendar.is_regular:
            steps = f"go on in the median step of {time.name}, so their dates are rough"
        else:
            steps = f"go on from the last known Y in steps of {calendar.step_name}"
            steps += f" in {time.name}" if calendar.scale.unit == "number" else ""
            steps += ", with no holidays but those of given rows" if calendar.scale.unit == "working day" else ""
        notes = [f"The forecasts {steps}. They assume that the past pattern holds."]
        if self._design.explained_name != self._design.sample.y.name:
            notes.append(f"The forecasts are of {self._design.explained_name}, not of {self._design.sample.y.name}.")
        if "by" in self._design.sample.variables:
            notes.append("The forecasts are from the fit of all groups together.")
        return notes
