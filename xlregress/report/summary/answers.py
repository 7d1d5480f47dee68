"""The summary's sentences on what an option asked: of groups, of held-out rows, and of forecasts."""

import math
from collections.abc import Sequence

import numpy as np

from xlregress.analyses.forecast import Forecasts
from xlregress.analyses.groups import Groups
from xlregress.analyses.run import Analysis
from xlregress.report.precision import given_format
from xlregress.support.phrases import amount, justified_digits, listed, p_phrase

MOST_X_STATED, MOST_X_STATED_TWICE = 8, 2


def with_answers(analysis: Analysis, reading: Sequence[str]) -> list[str]:
    """They follow its first sentence."""
    return [*reading[:1], *_answers(analysis), *reading[1:]]


def _answers(analysis: Analysis) -> list[str]:
    sentences = _on_groups(analysis.groups, analysis.fit.significance_level) if analysis.groups else []
    if analysis.holdout and math.isfinite(error := analysis.holdout["rmse"]) and not analysis.sample.y.outcomes:
        name = analysis.design.explained_name
        sentences.append(f"On the {analysis.sample.noun}s held out, it typically misses {name} by {amount(error, 2)}.")
    return [*sentences, *analysis.holdout_verdict, *_on_forecast(analysis)]


def _on_forecast(analysis: Analysis) -> list[str]:
    """Of several, only the lowest and the highest, since their table needs the room."""
    if not (forecasts := analysis.forecasts) or "lower" not in forecasts.results or analysis.sample.y.outcomes:
        return []
    found, name = forecasts.results, analysis.design.explained_name
    margins = np.subtract(found["upper"], found["lower"]) / 2
    if not len(margins) or not np.isfinite(margins).all():
        return []

    def rounded(key: str, at: int) -> str:
        return amount(found[key][at], justified_digits(found[key][at], margins[at]))

    if len(margins) == 1:
        limits = f"{analysis.options.confidence:g}% limits {rounded('lower', 0)} to {rounded('upper', 0)}"
        what = _for_what(forecasts, 0, MOST_X_STATED)
        caution = ", which is an extrapolation" if found["extrapolated"][0] else ""
        return [f"The forecast of {name} is {rounded('predicted', 0)} ({limits}){what}{caution}."]
    outside = int(np.sum(found["extrapolated"]))
    caution = f" There is extrapolation in {outside:,} of them." if outside else ""
    ends = int(np.argmin(found["predicted"])), int(np.argmax(found["predicted"]))
    if rounded("predicted", ends[0]) == rounded("predicted", ends[1]):
        return [f"The forecasts of {name} are all about {rounded('predicted', ends[0])}.{caution}"]
    lowest, highest = (rounded("predicted", at) + _for_what(forecasts, at, MOST_X_STATED_TWICE) for at in ends)
    return [f"The forecasts of {name} range from {lowest} to {highest}.{caution}"]


def _for_what(forecasts: Forecasts, at: int, most_x: int) -> str:
    """The page's table has room for only a few X."""
    found = forecasts.shown
    if "time" in found:
        time = found.get("quarter", found["time"])[at]
        return f" for {found['group'][at]} in {time}" if "group" in found else f" for {time}"
    pairs = [f"{name} = {_stated(values[at])}" for name, values in forecasts.given.items()]
    if 0 < len(pairs) <= most_x:
        return f" for {listed(pairs, most=len(pairs))}"
    return f" for row {found['row'][at]}" if len(found["row"]) > 1 else ""


def _stated(value: str | float) -> str:
    if isinstance(value, str):
        return value
    typed = given_format(np.array([value], float))
    return typed.text(value) if typed else ""


def _on_groups(groups: Groups, level: float) -> list[str]:
    """The tests are of one line for all, and then of the same slopes."""
    p_values = [test["p_value"] for test in groups.tests]
    if not p_values or not all(map(math.isfinite, p_values)):
        return []
    line, *slopes = p_values
    subject = f"groups of {groups.name}"
    if line >= level:
        return [f"These data do not show that the {subject} need lines of their own ({p_phrase(line)})."]
    sentence = f"The {subject} do not share one line ({p_phrase(line)})"
    for p_value in slopes:
        verdict = "and their slopes differ" if p_value < level else "though their slopes do not clearly differ"
        sentence += f", {verdict} ({p_phrase(p_value)})"
    contrast = groups.contrast() if slopes and slopes[0] < level else []
    return [" ".join([f"{sentence}.", *contrast, "The other findings are for all of them together."])]
