"""Models side by side as papers print them: each coefficient with its stars, and its error in brackets below."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xlregress.analyses.comparison import ModelComparison
from xlregress.analyses.fitted import Fitted
from xlregress.estimators.section import from_records
from xlregress.report.export.document import Block, Cell, Heading, Paragraph, Starred, TextTable, general, one_line
from xlregress.report.labels import compared_labels, label
from xlregress.sheet.values import as_stored
from xlregress.stats.fit import Inference

STAR_LEVELS = (0.1, 0.05, 0.01)
DECIMALS, MOST_DECIMALS = 3, 8
LONGEST_REPEATED = 14  # letters of a Y that heads every column


class Estimate(NamedTuple):
    """NaN for what the estimator does not give."""

    coefficient: float
    standard_error: float
    p_value: float

    @property
    def size(self) -> float:
        """What decides how many decimals it shows."""
        return self.standard_error if 0 < self.standard_error < math.inf else abs(self.coefficient)


def paper_blocks(comparison: ModelComparison) -> Iterator[Block]:
    fits = list(comparison.fits.values())
    estimates = list(map(_estimates, fits))
    explained = [one_line(each.design.y_name) for each in fits]
    rows: list[Sequence[Cell]] = [["Dependent variable", *map(Starred, explained)]]
    if len(set(explained)) == 1 and len(explained[0]) > LONGEST_REPEATED:
        yield Paragraph(f"Dependent variable: {explained[0]}")
        rows.clear()
    if any(each.design.options.estimator != "ols" for each in fits):
        rows.append(["Estimator", *(Starred(each.estimator.title) for each in fits)])
    for term in dict.fromkeys(term for each in estimates for term in each):
        rows += _term_rows(term, [each.get(term) for each in estimates])
    foot = len(rows)
    if not set(kinds := list(map(_kind_of_errors, fits))) <= {"usual", ""}:
        rows.append(["Standard errors", *map(Starred, kinds)])
    for key, name in compared_labels(comparison).items():
        rows.append([name, *(Starred(_statistic(key, each.get(key))) for each in comparison.statistics.values())])
    yield TextTable(["", *(f"({name})" for name in comparison.fits)], rows, ["left", *["center"] * len(fits)], foot)
    if any(math.isfinite(each.standard_error) for model in estimates for each in model.values()):
        stars = ", ".join(f"{'*' * count} p < {level:g}" for count, level in enumerate(STAR_LEVELS, 1))
        yield Paragraph(f"Standard errors are in brackets. {stars}.", is_small=True)
    if comparison.tests:
        columns = from_records(comparison.tests)
        cells = [[_statistic(key, value) for value in values] for key, values in columns.items()]
        yield Heading("TESTS OF NESTED MODELS")
        yield TextTable(list(map(label, columns)), list(zip(*cells)), ["center"] * len(cells))


def _kind_of_errors(fitted: Fitted) -> str:
    if not isinstance(fitted.fit, Inference):
        return ""
    if clusters := fitted.design.sample.optional("cluster"):
        return one_line(f"clustered by {clusters.name}")
    kind = fitted.design.options.robust_errors or ""
    return kind.upper() if kind.startswith("hc") else kind.title() or "usual"


def _estimates(fitted: Fitted) -> dict[str, Estimate]:
    terms = fitted.terms()
    if "coefficient" not in terms:
        return {}
    columns = (terms.get(key, [math.nan] * len(fitted.term_names)) for key in Estimate._fields)
    found = {name: Estimate(*map(float, values)) for name, *values in zip(fitted.term_names, *columns)}
    dropped = getattr(fitted.fit, "dropped", ())
    return found | {name: Estimate(*[math.nan] * 3) for name, is_gone in zip(fitted.term_names, dropped) if is_gone}


def _term_rows(term: str, estimates: Sequence[Estimate | None]) -> Iterator[list[Cell]]:
    values: list[Cell] = [one_line(term)]
    errors: list[Cell] = [""]
    sizes = [each.size for each in estimates if each and each.size > 0]
    for each in estimates:
        if not each or math.isnan(each.coefficient):
            values.append(Starred("dropped" if each else ""))
            errors.append("")
            continue
        has_error = math.isfinite(each.standard_error)
        # Estimates of about one precision share their decimals.
        template = _template(min((size for size in sizes if each.size / 10 < size <= each.size), default=each.size))
        stars = "*" * sum(each.p_value < level for level in STAR_LEVELS)
        values.append(Starred(format(each.coefficient, template), stars))
        errors.append(Starred(f"({each.standard_error:{template}})") if has_error else "")
    yield values
    if any(errors):
        yield errors


def _template(size: float) -> str:
    """Three decimals, as is usual, unless a number of this size would then show too few digits or too many."""
    exponent = math.floor(math.log10(abs(size))) if size else 0
    if not 1 - MOST_DECIMALS <= exponent < 12:
        return ".3E"
    return f",.{max(3 - exponent, 0) if exponent >= 2 else max(DECIMALS, 1 - exponent)}f"


def _statistic(key: str, value: float | str | None) -> str:
    number = as_stored(value)
    if not isinstance(number, float):
        return general(value)
    if key in ("significance_f", "p_value") or key.endswith("_p"):
        return "<0.001" if number < 0.001 else f"{number:.3f}"
    if key in ("aic", "bic"):  # only their differences matter
        return f"{number:,.1f}"
    is_count = isinstance(value, int) or key == "df" or key.startswith("df_")
    return f"{number:,.0f}" if is_count and number.is_integer() else format(number, _template(number))
