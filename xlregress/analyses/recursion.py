"""Forecasts that stand on earlier forecasts: lags of Y are carried forward, and so are the errors."""

from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.analyses.runs import Runs, Window
from xlregress.design.back_transform import back_transform, explained
from xlregress.design.building import not_excluded, usable_rows
from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.design.transforms import Frame
from xlregress.stats.fit import NewRows
from xlregress.stats.linear_index import IDENTITY, LinearIndex
from xlregress.stats.serial import History, Outlook, SerialErrors, piled_variances
from xlregress.support.arrays import Floats, Ints, Mask, ratios
from xlregress.support.limits import LARGEST_NUMBER

NUDGE = 1e-5  # of Y's spread, for the slopes of whatever functions the model has
BATCH_CELLS = 1_000_000  # of the design, for nudged copies of the runs that are worked out together


class Recursion:
    """It fills in the runs' Y. `columns` are a table of forecasts, with a row for each step of each run."""

    def __init__(self, fitted: Fitted, runs: Runs) -> None:
        self._design, self._fit, self._runs = fitted.design, fitted.fit, runs
        self._shape = runs.is_wanted.shape
        self._lasting = np.zeros(self._shape)  # the errors that are expected
        self.notes: list[str] = []
        with np.errstate(all="ignore"):  # an explosive model overflows, and then has no forecast
            outlook, extra = self._outlook()
            is_carried = bool(runs.reach) and self._is_of_y()
            if is_carried:
                self._carry_forward()
            window = runs.window()
            columns = self._fit.predict(window.new)
            if is_carried or outlook:
                columns = self._widened(columns, window, outlook, extra)
            self.columns = on_the_scale_of_y(columns, window.frame, self._design.model.response, window.rows)

    def _is_of_y(self) -> bool:
        """Whether a forecast is a value of Y, and not a probability or a function that cannot be undone."""
        sample, response = self._design.sample, self._design.model.response
        return not (sample.y.outcomes or "trials" in sample.variables or explained(response).function)

    def _y(self, window: Window, steps: slice = slice(None), nudge: float = 0.0) -> Floats:
        """As [run, step]; the runs come again for each copy of them in the window."""
        lasting = self._lasting[:, steps]
        values = self._fit.expected(window.new).reshape(-1, *lasting.shape) + lasting + nudge
        y = back_transform(window.frame, self._design.model.response, values.ravel(), window.rows)
        return np.where(abs(y) <= LARGEST_NUMBER, y, np.nan).reshape(-1, lasting.shape[1])

    def _carry_forward(self) -> None:
        runs, future = self._runs, self._runs.future(self._runs.y)
        future[:] = self._y(runs.window())
        for step in (np.isnan(future) & runs.is_wanted).any(axis=0).nonzero()[0].tolist():
            steps = slice(step, step + 1)
            future[:, steps] = self._y(runs.window(steps), steps)

    def _outlook(self) -> tuple[Outlook | None, Floats | float]:
        """And what the uncertain estimates add to the error of the errors that are expected, as [run, step, any]."""
        fit, design, runs = self._fit, self._design, self._runs
        if not isinstance(fit, SerialErrors):
            return None, 0.0
        residuals, timeline = fit.residuals, runs.timeline
        if design.options.holdout:
            design = design.over(not_excluded(design.sample, usable_rows(design.sample, design.model, [])[0]))
            residuals = np.nan_to_num(design.y_values - fit.expected(design.as_new_rows()))
        ordered, groups = timeline.in_order(design.used), runs.groups[:, 0]
        keys = timeline.groups[ordered] + 1j * timeline.periods[ordered]  # they sort by the real part first
        latest = (np.searchsorted(keys, groups + 1j * runs.origins, "right") - 1).clip(0)
        waits = runs.origins + 1 - keys[latest].imag
        waits[(keys[latest].real != groups) | (waits < 1)] = np.inf
        places = (design.used.cumsum() - 1)[ordered]
        outlook = fit.outlook(History(residuals[places], timeline.gaps(ordered), latest, waits), runs.steps)
        if outlook.shares is None or outlook.share_errors is None:
            return outlook, 0.0
        last = residuals[places[latest], None]
        self._lasting = outlook.shares * last
        of_line = -outlook.shares[:, :, None] * fit.index_errors(_taken(design, places[latest])).T[:, None]
        return outlook, np.dstack([of_line, outlook.share_errors * last])

    def _slopes(self, window: Window) -> tuple[Floats, Floats]:
        """Of each step's Y: by Y at the earlier steps, as `piled_variances` takes them, and by the equation's error."""
        runs, y = self._runs, self._runs.future(self._runs.y)
        size = 1 if np.isnan(y).all() else min(runs.reach + 1, runs.steps)
        feedback = np.zeros((*self._shape, size))
        if size == 1:
            return feedback, np.ones(self._shape)
        nudge = NUDGE * float(self._design.y_values.std() or 1)
        gains = (self._y(window, nudge=nudge) - self._y(window, nudge=-nudge)) / (2 * nudge)
        # No forecast reaches two of the steps that are nudged together.
        steps, distances = np.arange(runs.steps), np.nan_to_num(abs(gains) * nudge + 1e-9 * abs(y))
        batch = max(BATCH_CELLS // (runs.y.size * len(self._design.x) + 1), 1)
        for slots in np.split(np.arange(size), range(batch, size, batch)):
            moves = np.zeros((len(slots), *runs.y.shape))
            moves[..., runs.reach :] = np.where(steps % size == slots[:, None, None], distances, 0.0)
            both = runs.y + np.array([moves, -moves])
            up, down = self._y(runs.window(y=both)).reshape(2, len(slots), *self._shape)
            nudged = np.maximum(steps - (steps - slots[:, None]) % size, slots[:, None])
            feedback[:, :, slots] = ratios(np.moveaxis(up - down, 0, 2), 2 * distances[:, nudged.T])
        feedback = np.nan_to_num(feedback)
        return feedback, np.nan_to_num(gains) if feedback.any() else np.ones(self._shape)

    def _widened(
        self, columns: dict[str, Any], window: Window, outlook: Outlook | None, extra: Floats | float
    ) -> dict[str, Any]:
        fit, (feedback, gains) = self._fit, self._slopes(window)
        if not outlook and not feedback.any():
            return columns
        if not isinstance(fit, LinearIndex) or fit.scatter is None or fit.link is not IDENTITY:
            self.notes.append("This estimator has no limits for a forecast that stands on earlier forecasts of Y.")
            stands = feedback.any(axis=2).ravel()
            return {
                key: each if key == "predicted" else np.where(stands, np.nan, each) for key, each in columns.items()
            }
        weights = window.new.roles.get("weights", np.ones(window.new.size)).reshape(self._shape)
        outlook = outlook or Outlook(fit.scatter**2 / np.where(weights > 0, weights, 1.0))
        loadings = np.nan_to_num(fit.index_errors(window.new).T.reshape(*self._shape, -1))
        if outlook.shares is not None:
            loadings = np.pad(loadings, [(0, 0), (0, 0), (0, 1)]) + extra
        predicted = columns["predicted"] + self._lasting.ravel()
        of_mean, of_shocks = (
            np.where(np.isnan(predicted), np.nan, ratios(each, gains**2).ravel())
            for each in piled_variances(feedback, gains, loadings, outlook)
        )
        if feedback.any():
            self.notes.append(
                "Earlier forecasts stand in for Y in lags and differences, and the limits allow for that."
            )
        found = fit.normal_forecasts(predicted, np.sqrt(of_mean), np.sqrt(of_shocks))
        return found | ({"variance": outlook.shock_variances.ravel()} if "variance" in fit.declared("rows") else {})


def _taken(design: Design, places: Ints) -> NewRows:
    return NewRows([column.take(places) for column in design.x], len(places))


def on_the_scale_of_y(columns: dict[str, Any], frame: Frame, response: Factor, rows: Mask) -> dict[str, Any]:
    if not response.function:
        return columns
    found = columns | {"predicted": back_transform(frame, response, columns["predicted"], rows)}
    for prefix in (key.removesuffix("lower") for key in columns if key.endswith("lower")):
        lower, upper = (back_transform(frame, response, columns[prefix + end], rows) for end in ("lower", "upper"))
        swapped = lower > upper  # 1/y turns them round
        found |= {f"{prefix}lower": np.where(swapped, upper, lower), f"{prefix}upper": np.where(swapped, lower, upper)}
    return found
