"""What can be asked, and its right answer for a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from xlregress.api.regression import Regression
from xlregress.data.cells.name_keys import shown
from xlregress.grading.fits import label, statistic, statistics, x_names
from xlregress.options import Options
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed

FORECAST_PARTS = {
    "predicted": "prediction",
    "mean_lower": "lower {level}% limit for the mean",
    "mean_upper": "upper {level}% limit for the mean",
    "lower": "lower {level}% limit for a single value",
    "upper": "upper {level}% limit for a single value",
}
CHART_KINDS = ("residual", "line fit", "normal probability", "any")
# What models can be compared by: 1 if more is better, and -1 if less is.
CRITERIA = {
    **dict.fromkeys(("adjusted_r_square", "r_square", "predicted_r_square", "pseudo_r_square", "auc"), 1),
    **dict.fromkeys(("standard_error", "aic", "bic", "press"), -1),
}
OTHER_QUESTIONS = ("report", "forecast", "significant", "best", "chart", "written")
BORDERLINE = 1.5  # a p-value within this factor of the level is too close to call


@dataclass(frozen=True)
class Question:
    id: str
    ask: str  # a statistic's key, or one of OTHER_QUESTIONS
    points: float
    text: str = ""
    term: str | None = None
    at: Mapping[str, float] = field(default_factory=dict)
    part: str = "predicted"
    kind: str = "any"
    fit: int = 0  # which of the student's fits it is about
    tolerance: float | None = None
    is_relative: bool = False  # whether the tolerance is a share of the right answer
    by: str = ""  # one of CRITERIA, to choose among the models
    models: Sequence[str] = ()
    ahead: int = 0  # a forecast is for so many periods after the last, if not for the X in `at`
    test: str = ""  # the key of a test, such as White's, whose result may be significant

    @property
    def has_answer_cell(self) -> bool:
        return self.ask not in ("report", "chart")

    @property
    def is_numeric(self) -> bool:
        return self.ask == "forecast" or self.ask not in OTHER_QUESTIONS

    @property
    def is_computed(self) -> bool:
        return self.is_numeric or self.ask in ("significant", "best")

    @property
    def is_p_value(self) -> bool:
        return self.ask in ("p_value", "significance_f") or self.ask.endswith("_p")

    @property
    def choices(self) -> Sequence[str]:
        """The answer is stored as its place among these."""
        return ("no", "yes") if self.ask == "significant" else self.models

    def is_probability(self, settings: Mapping[str, Any]) -> bool:
        return self.ask == "forecast" and settings.get("estimator") in ("logit", "probit")

    def statistic(self, options: Options) -> str:
        """The key of the statistic that gives the answer."""
        if self.ask != "significant":
            return self.ask
        if self.test:
            return f"{self.test}_p"
        if self.term:
            return "p_value"
        return "significance_f" if "significance_f" in statistics(options, "model") else "likelihood_ratio_p"

    def shown(self, answer: float) -> str:
        return self.choices[int(answer)] if self.choices else f"{answer:.6g}"

    def precision(self, digits: int) -> str:
        if self.tolerance is None:
            return f"to at least {digits} significant digits"
        return f"to within {100 * self.tolerance:g}%" if self.is_relative else f"to within {self.tolerance:g}"

    def wording(self, y: str, x: list[str], options: Options) -> str:
        level, about = f"{options.confidence:g}", f" of {self.term}" if self.term else ""
        if self.ask == "report":
            return f"Run the regression of {y} on {listed(x)}, and leave its report in this workbook."
        if self.ask == "chart":
            return f"Include {'a chart' if self.kind == 'any' else f'a {self.kind} plot'} in this workbook."
        if self.ask == "best":
            return f"Which model is best by its {label(self.by)}: {listed(self.models, 'or')}?"
        if self.ask == "significant":
            subject = f"the {statistics(options, 'model')[self.test]} test" if self.test else self.term or "the model"
            return f"Is {subject} significant at the {100 - options.confidence:.6g}% level? (yes or no)"
        if self.ask == "forecast":
            values = listed(f"{name} is {shown(float(value))}" for name, value in self.at.items())
            where = f"{counted(self.ahead, 'period')} after the last" if self.ahead else f"where {values}"
            event = options.settings().get("event", 1)
            what = f"the probability that {y} is {event}" if self.is_probability(options.settings()) else y
            return f"What is the {FORECAST_PARTS[self.part].format(level=level)} of {what} {where}?"
        if self.ask in ("lower", "upper"):
            return f"What is the {self.ask} {level}% limit{about}?"
        labels = term_statistics(options) if self.term else statistics(options, "model")
        return f"What is the {labels[self.ask]}{about}?"

    def answers(self, fit: Regression, names: Sequence[str]) -> list[float]:
        """The right answer, and then the ToolPak's if it differs. `names` say what the fit's X stand for."""
        stands_for = dict(zip(x_names(fit), names))
        terms = [stands_for.get(each, each) for each in fit.names]
        if self.ask in ("report", "chart", "written", "best") or (self.term and self.term not in terms):
            return []
        if self.ask == "forecast":
            return self._forecast(fit, stands_for)
        values = statistic(fit, self.statistic(fit.options), terms.index(self.term) if self.term else None)
        if self.ask == "significant":
            return [float(value < _significance_level(fit)) for value in values]
        return values

    def _forecast(self, fit: Regression, stands_for: Mapping[str, str]) -> list[float]:
        row = {own: np.array([float(self.at[name])]) for own, name in stands_for.items() if name in self.at}
        try:
            part = getattr(fit.forecast(self.ahead) if self.ahead else fit.predict(row), self.part)
        except InputError:  # the fit needs an X that the question does not give
            return []
        return [] if part is None else [float(part[-1])]

    def best_of(self, fits: Sequence[Regression]) -> list[float]:
        """The place of the best fit, or of each that ties for it."""
        scores = np.array([CRITERIA[self.by] * getattr(fit, self.by) for fit in fits])
        return [float(place) for place in np.isclose(scores, scores.max(), rtol=1e-9, atol=0).nonzero()[0]]

    def is_borderline(self, fit: Regression, names: list[str]) -> bool:
        if self.ask != "significant":
            return False
        p_values, level = replace(self, ask=self.statistic(fit.options)).answers(fit, names), _significance_level(fit)
        return any(level / BORDERLINE < p_value < level * BORDERLINE for p_value in p_values)


def are_defined(answers: Sequence[float]) -> bool:
    return bool(answers) and bool(np.isfinite(answers).all())


def term_statistics(options: Options) -> dict[str, str]:
    return statistics(options, "terms") | {"coefficient": "Coefficient"}


def tests(options: Options) -> dict[str, str]:
    """The labels of the estimator's tests, by key."""
    labels = statistics(options, "model")
    return {key: text for key, text in labels.items() if f"{key}_p" in labels}


def _significance_level(fit: Regression) -> float:
    return 1 - fit.options.confidence / 100
