"""The working sheet's long tables: the design that LINEST is given, and the used rows gathered without gaps."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.design.matrix import Design
from xlregress.report.chart_data import MOST_PLOTTED_X, numbers_and_categories
from xlregress.report.live.data_cells import DataCells, LiveVariable
from xlregress.report.live.support import cannot
from xlregress.report.live.terms import column_formula, factor_formula, level_test, levels_name
from xlregress.sheet.values import CellError
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats

FEWEST_SPARE_ROWS = 100
LONGEST_KEY = 80  # characters, of an axis title that names the levels
# A total is looked for among this many last rows, if it has this many rows above it.
LAST_ROWS, FEWEST_SUMMED = 5, 3


class Worked(NamedTuple):
    """A column of one formula, or a cell."""

    name: str
    heading: str
    formula: str | None  # None for plain values
    values: Any


class Plotted(NamedTuple):
    column: Worked
    axis_title: str
    has_dates: bool = False


class Rows:
    def __init__(self, design: Design, fit: LeastSquares, data: DataCells) -> None:
        self.design, self.fit, self.data = design, fit, data
        count = len(data.y.cells)
        self.size = count + max(FEWEST_SPARE_ROWS, count // 2) + 1  # the last must stay empty
        self.used = data.positions[design.used]
        self.roots = np.ones(fit.observations) if design.weights is None else np.sqrt(design.weights)
        # Numbers come before categories, so that one range holds them.
        self.numeric = [place for place, each in data.variables.items() if not each.variable.levels]
        self.variables = {place: data.variables[place] for place in self.numeric} | data.variables
        self.read = {at: each.as_read() + [""] * (self.size - count) for at, each in self.variables.items()}
        self.places = np.arange(1.0, self.size + 1) + data.has_headings
        self.first = data.y.area.left + 1 if data.across else data.y.area.top + 1
        self.numbers = self.places + self.first - 1
        self.states = self._states()
        self.lost = self.size - fit.observations - self.states.count("empty")
        constant = [self.roots] if design.constant else []
        self.weighted_x = [*constant, *(x * self.roots for x in design.x_values)]

    @property
    def spans(self) -> dict[str, tuple[str, str]]:
        """Names for runs of columns, each with its first and last."""
        return {
            "read": ("v0", f"v{list(self.variables)[-1]}"),
            "numbers": ("v0", f"v{self.numeric[-1]}"),
            "design": ("x0", f"x{len(self.weighted_x) - 1}"),
        }

    def design_columns(self) -> Iterator[Worked]:
        design, is_used = self.design, self._spread(np.ones(len(self.used)))
        yield Worked("place", "Place", None, self.places)
        yield Worked("row", f"Sheet {design.sample.noun.title()}", "{first}+{place}-1", self.numbers)
        for place, each in self.variables.items():
            yield Worked(f"v{place}", each.variable.name, _reading(place, each), self.read[place])
        yield Worked("state", "State", self._state_formula(), self.states)
        yield Worked("before", "Used Before", 'N({before_last})+({state_last}="used")', is_used.cumsum() - is_used)
        root = "1" if design.weights is None else f"SQRT({self._weight})"
        yield Worked("root", "√w", f'IF({{state}}="used",{root},0)', self._spread(self.roots))
        y = _weighted(factor_formula(design, design.model.response))
        yield Worked("y", f"√w × {design.y_name}", y, self._spread(design.y_values * self.roots))
        formulas = [_weighted(column_formula(design, column)) for column in design.columns]
        formulas = ["{root}", *formulas] if design.constant else formulas
        names = ["1", *design.names] if design.constant else design.names
        for index, (name, formula, values) in enumerate(zip(names, formulas, self.weighted_x)):
            yield Worked(f"x{index}", f"√w × {name}", formula, self._spread(values))
        residual = "{y}-SUMPRODUCT({coefficients},{design})"
        yield Worked("residual", "√w × Residual", residual, self._spread(self.fit.weighted_residuals))
        yield Worked("doubt", "Doubt", self._doubt_formula(), [""] * self.size)

    def gathered_columns(self) -> Iterator[Worked]:
        """Past the last row of data they repeat it, since a chart cannot take blank formulas."""
        design, fit, options = self.design, self.fit, self.design.options
        if not options.has_residual_table and not options.normal_probability_plots:
            return
        order = np.minimum(np.arange(self.size), fit.observations - 1)
        yield Worked("number", "Observation", None, np.arange(1.0, self.size + 1))
        at = "IF({shown}=0,NA(),MATCH(MIN({number},{shown})-1,{before_all},1))"
        yield Worked("at", "Line Used", at, self.used[order] + 1.0)
        yield Worked("actual", design.y_name, _gathered("y"), design.y_values[order])
        yield Worked("error", "Residual", f"IF({{ss_residual}}=0,0,{_gathered('residual')})", fit.residuals[order])
        yield Worked("predicted", "Predicted", "{actual}-{error}", fit.predicted[order])
        if options.residual_plots or options.line_fit_plots:
            yield from (each.column._replace(values=each.column.values[order]) for each in self.plotted())
        if options.normal_probability_plots:
            rank, percentiles = "MIN({number},{shown})", 100 * (order + 0.5) / fit.observations
            yield Worked("percentile", "Percentile", f"IF({{shown}}=0,NA(),100*({rank}-0.5)/{{shown}})", percentiles)
            ranked = f"IF({{shown}}=0,NA(),SMALL(INDEX({{actual_all}},1):INDEX({{actual_all}},{{shown}}),{rank}))"
            yield Worked("ranked", f"Sorted {design.y_name}", ranked, np.sort(design.y_values)[order])

    def plotted(self) -> Iterator[Plotted]:
        """Each X of the used rows. A category gets one chart, in which its levels are numbered."""
        design = self.design
        numbers, categories = numbers_and_categories(design)
        for at in numbers[:MOST_PLOTTED_X]:
            name, formula = design.names[at], _gathered(f"x{at + design.constant}")
            yield Plotted(
                Worked(f"plotted{at}", name, formula, design.x_values[at]), name, design.columns[at].has_dates
            )
        for factor in categories[:MOST_PLOTTED_X]:
            name, levels, codes = factor.name(design.frame.names), levels_name(design, factor), design.levels[factor]
            values, level_names = design.frame.values_and_levels(factor)
            assert level_names
            places = np.array([codes.index(code) + 1.0 for code in values[design.used].astype(int).tolist()])
            formula = (
                f"SUMPRODUCT({level_test(design, factor, '{at}')}*(COLUMN({{{levels}}})-COLUMN({{{levels}_0}})+1))"
            )
            key = ", ".join(f"{place} {level_names[code]}" for place, code in enumerate(codes, 1))
            title = f"{name}: {key}" if len(key) <= LONGEST_KEY else f"{name}, in the working sheet's order of levels"
            yield Plotted(Worked(f"plotted_{levels}", name, formula, places), title)

    def check_has_no_total(self) -> None:
        """The rule of the column Doubt, which would otherwise stop the report as soon as it is opened."""
        watched = [(place, self.read[place]) for place in self._watched]
        for at in self.used[max(len(self.used) - LAST_ROWS, FEWEST_SUMMED) :].tolist() if watched else ():
            if all(_is_total(values[at], values[:at]) for _, values in watched):
                raise cannot(
                    f"{self.design.sample.noun} {self.design.rows[self.used == at][0]} holds the sums or the means "
                    "of those before it, and looks like a total",
                    "Leave it out with --exclude, move it further up if it is data",
                )

    @property
    def _weight(self) -> str:
        return f"{{v{len(self.design.frame.variables)}}}"

    @property
    def _watched(self) -> list[int]:
        """Y and an X, in which a total shows. With only categories for X, a total has no level anyway."""
        places = [place for place in self.numeric if place < len(self.design.frame.variables)][:2]
        return places if len(places) == 2 else []

    def _spread(self, values: Floats) -> Floats:
        spread = np.zeros(self.size)
        spread[self.used] = values
        return spread

    def _states(self) -> list[str]:
        blanks = np.array([[each == "" for each in values] for values in self.read.values()])
        states = np.select([blanks.all(axis=0), blanks.any(axis=0)], ["empty", "missing"], "no weight").astype(object)
        states[self.used], states[list(self.data.left_out)] = "used", "left out"
        return states.tolist()

    def _state_formula(self) -> str:
        design = self.design
        cases = [("COUNTIF({left_out},{row})>0", "left out")] if self.data.left_out else []
        cases += [
            ("SUMPRODUCT(--ISERROR({read}))>0", "text"),
            (f"COUNTBLANK({{read}})={len(self.variables)}", "empty"),
            (f"COUNT({{numbers}})+COUNTBLANK({{numbers}})<{len(self.numeric)}", "text"),
            ("COUNTBLANK({read})>0", "missing"),
        ]
        if design.weights is not None:
            cases += [(f"{self._weight}<0", "negative"), (f"{self._weight}=0", "no weight")]
        if matches := [f"SUMPRODUCT(--{level_test(design, factor)})" for factor in design.levels]:
            cases.append((f"IFERROR({'*'.join(matches)},0)=0", "new level"))
        return "".join(f'IF({test},"{state}",' for test, state in cases) + '"used"' + ")" * len(cases)

    def _doubt_formula(self) -> str:
        otherwise = '""'
        if self._watched:
            tests = ",".join(_TOTAL.replace("#", f"v{place}") for place in self._watched)
            is_late = f"{{root}}>0,{{before}}>=MAX({{count}}-{LAST_ROWS},{FEWEST_SUMMED})"
            otherwise = f'IF(AND({is_late}),IF(IFERROR(AND({tests}),FALSE),"total",""),"")'
        return f'IF(COUNT({{y}},{{design}})<{len(self.weighted_x) + 1},"undefined",{otherwise})'


_TOTAL = "MIN(ABS({#}-SUM({#_above})),ABS({#}-AVERAGE({#_above})))<ABS({#})/10^12"


def _is_total(value: float, above: Sequence[Any]) -> bool:
    numbers = [each for each in above if isinstance(each, float)]
    if any(isinstance(each, CellError) for each in above):
        return False
    return min(abs(value - sum(numbers)), abs(value - sum(numbers) / len(numbers))) < abs(value) / 1e12


def _reading(place: int, live: LiveVariable) -> str:
    """INDEX keeps its aim when rows of the data are inserted, deleted or sorted, as a plain reference would not."""
    cell = f"INDEX({{input{place}}},{{place}})"
    is_missing = f'TRIM({cell})=""'
    if live.marks:
        is_missing = f'OR({is_missing},SUMPRODUCT(--({{marks{place}}}&""=TRIM({cell})))>0)'
    value = f"TRIM({cell})" if live.variable.levels else cell
    if live.has_truths:
        value = f"IF(ISLOGICAL({cell}),{cell}*1,{cell})"
    return f'IF({{place}}>{{last}},"",IF(ISNA({cell}),"",IF({is_missing},"",{value})))'


def _weighted(formula: str) -> str:
    return f"IF({{root}}=0,0,{{root}}*{formula})"


def _gathered(name: str) -> str:
    return f"INDEX({{{name}_all}},{{at}})/INDEX({{root_all}},{{at}})"
