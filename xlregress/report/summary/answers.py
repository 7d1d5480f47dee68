"""The summary's sentences on what an option asked: of groups, of held-out rows, and of a lone forecast."""

import math
from collections.abc import Sequence

import numpy as np

from xlregress.analyses.forecast import Forecasts
from xlregress.analyses.groups import Groups
from xlregress.analyses.run import Analysis
from xlregress.report.precision import given_format
from xlregress.support.phrases import amount, justified_digits, listed, p_phrase

MOST_X_STATED = 8


def with_answers(analysis: Analysis, reading: Sequence[str]) -> list[str]:
    """They follow its first sentence."""
    return [*reading[:1], *_answers(analysis), *reading[1:]]


def _answers(analysis: Analysis) -> list[str]:
    sentences = _on_groups(analysis.groups, analysis.fit.significance_level) if analysis.groups else []
    if analysis.holdout and math.isfinite(error := analysis.holdout["rmse"]) and not analysis.sample.y.outcomes:
        name = analysis.design.explained_name
        sentences.append(f"On the {analysis.sample.noun}s held out, it typically misses {name} by {amount(error, 2)}.")
    return sentences + _on_forecast(analysis)


def _on_forecast(analysis: Analysis) -> list[str]:
    if not analysis.forecasts or analysis.sample.y.outcomes:
        return []
    found = analysis.forecasts.results
    if len(found.get("lower", ())) != 1 or not math.isfinite(margin := found["upper"][0] - found["lower"][0]):
        return []
    values = (found[key][0] for key in ("predicted", "lower", "upper"))
    predicted, lower, upper = (amount(each, justified_digits(each, margin / 2)) for each in values)
    caution = ", which is an extrapolation" if found["extrapolated"][0] else ""
    return [
        f"The forecast of {analysis.design.explained_name} is {predicted} "
        f"({analysis.options.confidence:g}% limits {lower} to {upper}){_for_what(analysis.forecasts)}{caution}."
    ]


def _for_what(forecasts: Forecasts) -> str:
    """The page's table has room for only a few X."""
    if "time" in forecasts.results and (time := forecasts.results["time"][0]):
        return f" for {time}"
    pairs = [f"{name} = {_stated(values[0])}" for name, values in forecasts.given.items()]
    return f" for {listed(pairs, most=len(pairs))}" if 0 < len(pairs) <= MOST_X_STATED else ""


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
