"""An effect and its limits in words: as an amount, a percentage or a multiple."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.support.phrases import amount, capitalised, counted, within_error

LOG_UNITS = {"ln": 1.0, "log10": math.log(10), "log2": math.log(2)}  # in natural logarithms
# Beyond these ratios a multiple is clearer than a percentage.
LEAST_RATIO, MOST_RATIO, MOST_UPPER_RATIO = 0.02, 3, 10


class Subject(NamedTuple):
    """What a sentence on a slope is about."""

    words: str  # such as "Price is on average"
    name: str  # such as "Price"
    log_unit: float = 0.0  # that of the fitted scale, if it is a logarithm
    unit: str = ""  # of an amount, such as " percentage points"

    @property
    def opening(self) -> str:
        """The name at the start of a sentence. A heading keeps its own case."""
        return capitalised(self.name) if self.name.startswith("the ") else self.name

    @property
    def is_relative(self) -> bool:
        return bool(self.log_unit or self.unit)


Subjects = Subject | Sequence[Subject]  # a fit of several equations has one for each term


def subject_of(design: Design, template: str = "") -> Subject:
    """For a line in Y or in its logarithm. `template`, such as "The median of {} is", has a place for Y."""
    response = design.model.response
    log_unit = LOG_UNITS.get(response.function, 0.0)
    y = response.inner if log_unit and response.inner else response
    if template:  # it may have an article of its own
        return Subject(template.format(name := y.name(design.frame.names)), name, log_unit)
    subject = Subject("", spoken(design, y), log_unit)
    return subject._replace(words=f"{subject.opening} is {'typically' if log_unit else 'on average'}")


def odds_of(event: str) -> Subject:
    return Subject(f"The odds of {event} are", f"the chance of {event}", log_unit=1.0)


def spoken(design: Design, factor: Factor) -> str:
    """Such as "the change in Price" for diff(Price)."""
    if factor.function == "trend":
        return "the period"
    if not factor.inner or factor.function not in ("I", "diff", "lag"):
        return factor.name(design.frame.names)
    inner = spoken(design, factor.inner)
    if factor.function == "lag":
        return f"{inner} {counted(int(factor.number), 'period')} before"
    return f"the change in {inner}" if factor.function == "diff" else inner


class Size(NamedTuple):
    effect: float  # on the fitted scale
    error: float  # NaN or 0 if there is none
    critical_value: float
    subject: Subject

    @property
    def clarity(self) -> float:
        return abs(self.effect) / self.error if self.error > 0 else math.inf

    @property
    def is_clear(self) -> bool:
        return self.clarity > self.critical_value

    @property
    def alone(self) -> str:
        """Such as "2.4 million higher", "12% lower" or "3.5 times as high"."""
        if self.error > 0 and not self.is_clear:
            return "not clearly different"
        if not self.effect:
            return "the same"
        size = self._texts()[0]
        return f"{size} times as high" if self._is_multiple else f"{size}{self.subject.unit} {_way(self.effect)}"

    def against(self, change: str) -> str:
        """`change` is such as "for U than for R"."""
        size = self.alone
        joiner = " from that " if size.endswith("different") else " than " if size.endswith("er") else " as "
        return f"{size} {change.replace(' than ', joiner, 1)}"

    def limits(self, confidence: float | None = None) -> str:
        """In brackets, after a space."""
        if not self.error > 1e-9 * abs(self.effect):
            return ""
        _, low, high = self._texts()
        if self._is_multiple:
            limits = f"{low} to {high} times"
        elif self.is_clear:
            limits = f"{low} to {high}" if self.effect > 0 else f"{high} to {low}"
        else:
            limits = f"{low} lower to {high} higher"
        return f" ({confidence:g}% limits {limits})" if confidence else f" ({limits})"

    @property
    def _values(self) -> list[float]:
        margin = self.critical_value * self.error if self.error > 0 else 0.0
        return [self.effect, self.effect - margin, self.effect + margin]

    @property
    def _ratios(self) -> list[float]:
        return [math.exp(min(each * self.subject.log_unit, 700)) for each in self._values]

    @property
    def _is_multiple(self) -> bool:
        ratio, low, high = self._ratios
        return low < LEAST_RATIO or ratio > MOST_RATIO or high > MOST_UPPER_RATIO

    def _texts(self) -> list[str]:
        """The effect and its limits, without their signs."""
        if not (log_unit := self.subject.log_unit):
            return within_error([abs(each) for each in self._values], self.error)
        if self._is_multiple:
            return [amount(each) for each in self._ratios]
        percents = [100 * abs(math.expm1(each * log_unit)) for each in self._values]
        return [f"{each}%" for each in within_error(percents, 100 * self._ratios[0] * log_unit * self.error)]


def _way(effect: float) -> str:
    return "lower" if effect < 0 else "higher"
