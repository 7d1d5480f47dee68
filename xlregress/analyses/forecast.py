"""Forecasts in the units of Y, for new rows and for rows of the table."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.analyses.recursion import Recursion, on_the_scale_of_y
from xlregress.analyses.runs import Runs, with_exposures
from xlregress.data.block import Block
from xlregress.data.ranges.new_rows import own_rows, read_new_rows
from xlregress.data.sample import Sample
from xlregress.design.back_transform import keeps_means
from xlregress.design.building import not_excluded
from xlregress.design.matrix import Design
from xlregress.design.transforms import Frame
from xlregress.estimators.section import Columns
from xlregress.stats.serial import SerialErrors
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.errors import InputError

MOST_STEPS = 10_000


class Forecasts(NamedTuple):
    given: Columns  # each row's X, by name
    results: Columns
    notes: list[str]
    months: Sequence[str] = ()  # such as 2025-01, where each time is the first day of one

    @property
    def shown(self) -> Columns:
        """The results as a report has them."""
        return {**self.results, "time": list(self.months)} if self.months else self.results


def forecasts_asked_for(fitted: Fitted, new_rows: Sequence[Block]) -> Forecasts:
    design, options = fitted.design, fitted.design.options
    if sum(map(bool, (new_rows, options.predict_blanks, options.predict_rows))) > 1:
        raise InputError("Give either --predict, --predict-rows or --predict-blanks, and only one of them.")
    if options.predict_rows:
        rows = design.sample.select_rows("predict_rows", options.predict_rows)
        return _forecast(fitted, design.sample, design.frame, rows, options.repeats)
    if new_rows:
        return forecast_new_rows(fitted, new_rows, options.repeats)
    return _forecast_blanks(fitted)


def forecast_new_rows(fitted: Fitted, blocks: Sequence[Block], repeats: int | None = None) -> Forecasts:
    design = fitted.design
    new = read_new_rows(blocks, design.sample, [design.frame.variables[p] for p in design.predictors], design.options)
    if (rows := own_rows(new, design.sample)) is not None:  # they keep their place in time
        return _forecast(fitted, design.sample, design.frame, rows, repeats)
    frame = Frame.of(new, before=design.frame)
    forecasts = _forecast(fitted, new, frame, np.ones(len(frame), bool), repeats)
    return forecasts._replace(notes=[*new.notes, *forecasts.notes])


def _forecast_blanks(fitted: Fitted) -> Forecasts:
    """For the rows of the table that have every X and no Y."""
    frame, sample = fitted.design.frame, fitted.design.sample
    factors = {factor for term in fitted.design.model.terms for factor in term}
    lacking = [~np.isnan(sample.y.values), *(np.isnan(frame.values_and_levels(each)[0]) for each in factors)]
    if not (rows := not_excluded(sample, ~any_of(lacking))).any():
        return Forecasts({}, {}, [f"No {sample.noun} has every X and no Y, so there is nothing to forecast."])
    return _forecast(fitted, sample, frame, rows, fitted.design.options.repeats)


def _forecast(fitted: Fitted, sample: Sample, frame: Frame, rows: Mask, repeats: int | None) -> Forecasts:
    design, response = fitted.design, fitted.design.model.response
    new = design.new_rows(sample, frame, rows)
    roles, new = new.roles, new._replace(roles=with_exposures(new.roles), repeats=repeats)
    columns = on_the_scale_of_y(fitted.fit.predict(new), frame, response, rows)
    notes, has_memory = role_notes(design, roles, columns), isinstance(fitted.fit, SerialErrors)
    if has_memory or (sample.timeline and "probabilities" not in columns and np.isnan(columns["predicted"]).any()):
        if not repeats and (carried := _carried(fitted, sample, rows)):
            columns, more = carried
            notes += more
        elif has_memory:
            notes.append("These are not simply periods to come, so their forecasts make no use of the latest errors.")
    outside = design.is_outside(new)
    hidden = ~outside & fitted.fit.is_remote(new)
    is_lacking = (
        np.isnan(columns["probabilities"][:, 0]) if "probabilities" in columns else ~np.isfinite(columns["predicted"])
    )
    for which, finding in (
        (outside, "an X lies outside the range of the data, so this is extrapolation"),
        (hidden, "each X is in range but no rows have this combination or one near it, so this is extrapolation"),
        (is_lacking, "there is no forecast, as a value is missing or the fit cannot speak for such a row"),
    ):
        if which.any():
            notes.append(f"Forecast for {sample.name_rows(rows.nonzero()[0][which])}: {finding}.")
    notes += scale_notes(fitted)
    variables = [frame.variables[place] for place in design.predictors]
    if frame.timeline and frame.timeline.time:
        variables.insert(0, frame.timeline.time)
    results = {"row": sample.rows[rows], **columns, "extrapolated": outside | hidden}
    return Forecasts({each.name: each.shown(rows) for each in variables}, results, notes)


def latest_known(design: Design) -> Ints:
    """The last row that has a Y, in each group that the fit has seen."""
    sample, timeline = design.sample, design.sample.timeline
    assert timeline
    is_lacking = any_of([np.isnan(each) for each in (sample.y.values, timeline.periods, timeline.groups)])
    rows = timeline.last_rows(not_excluded(sample, ~is_lacking))
    return rows[np.isin(timeline.groups[rows], timeline.groups[design.used])] if timeline.panel else rows


def _carried(fitted: Fitted, sample: Sample, rows: Mask) -> tuple[dict[str, Any], list[str]] | None:
    """Forecasts and notes that carry Y and its errors forward; None unless the rows are periods to come."""
    design, past, timeline = fitted.design, fitted.design.sample.timeline, sample.timeline
    if not past or not timeline or timeline.repeat() or not np.isnan(sample.y.values[rows]).all():
        return None
    anchors, groups = latest_known(design), timeline.groups[rows]
    anchors = anchors[np.isin(past.groups[anchors], groups)]
    if not np.isin(groups, past.groups[anchors]).all():
        return None
    places = np.searchsorted(past.groups[anchors], groups)
    steps = timeline.periods[rows] - past.periods[anchors][places]
    if not ((steps >= 1) & (steps <= MOST_STEPS) & (steps % 1 == 0)).all():
        return None
    runs = Runs(design, anchors, past.periods[anchors], np.full(len(anchors), int(steps.max())))
    runs.take_from(sample, timeline)
    try:
        recursion = Recursion(fitted, runs)
    except InputError:  # a period in between has a level that the fit has not seen
        return None
    cells = places * runs.steps + steps.astype(int) - 1
    return {key: values[cells] for key, values in recursion.columns.items()}, recursion.notes


def role_notes(design: Design, roles: Mapping[str, Floats], columns: Mapping[str, Any]) -> list[str]:
    notes = []
    if "exposure" in roles and not (roles["exposure"] > 0).all():
        notes.append(f"Where a row has no {design.sample.variables['exposure'][0].name}, the forecast is for one unit.")
    if "weights" in roles and "single_standard_error" in columns and not (roles["weights"] > 0).all():
        notes.append("The limits for single values take a weight of 1 where a row has none.")
    return notes


def scale_notes(fitted: Fitted) -> list[str]:
    design, scale = fitted.design, fitted.design.model.response
    if design.y_name == design.explained_name:
        return []
    kind = "means" if keeps_means(scale) else "medians, not means"
    if quantile := fitted.statistics(["quantile"]).get("quantile"):
        kind = f"taken back from the {quantile:g} quantile of {design.y_name}"
    note = f"Forecasts and limits are on the scale of {design.explained_name}, where they are {kind}."
    while scale.function == "diff" and scale.inner:  # the errors of the changes add up
        scale = scale.inner
    name = scale.name(design.frame.names)
    return [note if name == design.explained_name else f"{note} Their standard errors are on the scale of {name}."]
