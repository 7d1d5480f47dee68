"""The working sheet: the checks of the data, LINEST's results, and the rows that they come from."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np

from xlregress.report.live.names import Names, Place
from xlregress.report.live.rows import Rows, Worked
from xlregress.report.live.support import cannot
from xlregress.report.live.terms import level_test, levels_name, levels_of
from xlregress.report.precision import common_format
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import HEADING, Column, Formats, Look, Sheet, Table, text
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.values import Moves, Value
from xlregress.support.phrases import listed

# LINEST loses about as many digits as a column's inflation has, so this leaves it nine.
MOST_INFLATION = 1e7
ROUNDING = 1e-14  # of the size of the fitted terms: smaller residuals are 0
FEWEST_ROUNDINGS = 10_000  # residuals between one and this many have too few right digits
MOST_CATEGORIES_NAMED = 20  # in a message, whose formula may have only 8,192 characters
INTRODUCTION = (
    "WORKING OF THE LIVE REPORT",
    "Nothing here needs changing. Each row of the data is multiplied by √w, the root of its weight:",
    "1 if there are no weights, and 0 if the row is not used. LINEST is given the constant as a column.",
    "LINEST lists its results from the last column to the first, so INDEX counts them from the right.",
)
SEVEN_DIGITS = NumberFormat("scientific", 6)
_AGAIN = "Make the report again, or press Refresh in the add-in."


def _look(column: Worked) -> Look:
    """The data stay as they were typed."""
    if isinstance(column.values, np.ndarray):
        return Look(common_format("", column.values), "right")
    return Look(align="center")


def _format(value: object) -> NumberFormat | None:
    """A count stays a count. Any other number may take on any size as the data change."""
    return SEVEN_DIGITS if isinstance(value, float) else NumberFormat() if isinstance(value, int) else None


class Working:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.names = rows, Names()
        self._tables: list[Callable[[], Table]] = []  # their formulas wait until every cell has its name
        self._row = len(INTRODUCTION) + 1
        self._unit_errors = np.linalg.norm(rows.fit.basis.to_terms, axis=1)
        self._lengths = np.linalg.norm(rows.weighted_x, axis=1)
        self._rounding = ROUNDING * float(abs(rows.fit.coefficients) @ self._lengths)
        self._check_digits()
        rows.check_has_no_total()
        for place, each in rows.variables.items():
            self.names.fix(f"input{place}", each.area)
        self._add_checks()
        self._add_list("SUMS AND COUNTS", "Value", list(self._sums()))
        self._add_linest()
        self._add_lists()
        self._add_left_out()
        self._add_rows()

    def sheet(self) -> Sheet:
        tables = [text(0, 0, *INTRODUCTION, heading=HEADING), *(table() for table in self._tables)]
        return Sheet(tables, printed=Area("", 0, 0, self._row - 2, max(len(self._lengths), 6)))

    def _check_digits(self) -> None:
        fit, inflation = self.rows.fit, self._unit_errors * self._lengths
        if inflation.max() > MOST_INFLATION:
            names = np.array(self.rows.design.coefficient_names)[inflation > MOST_INFLATION]
            raise cannot(
                f"LINEST would lose its digits, since the other columns all but determine {listed(names)}",
                "Take a typical value off each X, such as 2000 off a year, or use fewer terms",
            )
        if 0 < fit.ss_residual**0.5 < FEWEST_ROUNDINGS * self._rounding:
            raise cannot(
                "the residuals are so small beside Y that formulas would lose their digits",
                "If Y is large and varies little, take a typical value off it",
            )

    def _add_checks(self) -> None:
        noun, data = self.rows.design.sample.noun, self.rows.data

        def first(state: str, column: str = "state") -> str:
            return f'IFERROR(INDEX({{row_all}},MATCH("{state}",{{{column}_all}},0)),0)'

        anchors = [f"ROWS({{input{place}}})" for place in data.variables] + ["{first}", "{last}"]
        if data.has_headings:
            self.names.fix("heading", data.cell_of_y(-1))
            anchors.append("ROW({heading})")
        extent = "COLUMNS" if data.across else "ROWS"
        uneven = "+".join(f"({extent}({{input{place}}})<>{extent}({{input0}}))" for place in data.variables)
        beyond = "COUNT(INDEX({input0},MAX({place_all})):INDEX({input0},{last}))"
        inflated = f"OR(MIN({{inflation}})<0.5,MAX({{inflation}})>{MOST_INFLATION:.0f})"
        checks = [
            ("Deleted input", f"0*({'+'.join(anchors)})", "Cells that this report reads were deleted. Make it again."),
            ("Columns out of step", uneven, "Cells were inserted or deleted in only some columns. Make it again."),
            (
                "Working sheet full",
                f"IF({{last}}<MAX({{place_all}}),0,{beyond})",
                f'The working sheet is full: data lie past {noun} "&MAX({{row_all}})-1&". {_AGAIN}',
            ),
            (
                "Text among numbers",
                first("text"),
                f'Data {noun} # has text or an error in "&{{text_in}}&". Correct it.',
            ),
            ("New level", first("new level"), f'Data {noun} # has a new level of "&{{new_level_in}}&". {_AGAIN}'),
            ("Negative weight", first("negative"), f"Data {noun} # has a negative weight. Make it 0 or more."),
            ("Undefined term", first("undefined", "doubt"), f"A term, such as a logarithm, is undefined in {noun} #."),
            ("Total among the data", first("total", "doubt"), f"Data {noun} # looks like a total. Move it elsewhere."),
            ("Too few rows", f"1*({{count}}<={len(self._lengths)})", f"There are too few complete {noun}s of data."),
            ("Redundant column", f"1*{inflated}", f"An X is now redundant, or nearly so, or a level is gone. {_AGAIN}"),
            ("Y is constant", "1*(SQRT({ss_residual}+{ss_regression})<={rounding})", "Y no longer varies."),
            (
                "Lost digits",
                f"1*AND({{ss_residual}}>0,SQRT({{ss_residual}})<{FEWEST_ROUNDINGS}*{{rounding}})",
                "The residuals are too small beside Y for formulas to keep their digits.",
            ),
        ]
        if data.left_out:
            moved = f"A {noun} that was left out has been changed, sorted or deleted. {_AGAIN}"
            checks.insert(2, ("Row left out has moved", "SUM({moved})", moved))
        top = self._row + 2
        for index in range(len(checks)):
            self.names.fix(f"fault{index}", cell("", top + index, 1))
            self.names.fix(f"warning{index}", cell("", top + index, 2))
        self._checks = len(checks)

        def columns() -> list[Column]:
            faults, warnings = [], []
            for index, (_, fault, message) in enumerate(checks):
                sentence = message.replace("#", f'"&{{fault{index}}}&"')
                faults.append(self.names.formula(f"IFERROR({fault},1)", 0))
                warnings.append(self.names.formula(f'IF({{fault{index}}}=0,"","{sentence}")', ""))
            return [[label for label, _, _ in checks], faults, warnings]

        self._add_table(
            "CHECKS: THE FIRST THAT FAILS STOPS THE REPORT", [None, "Fault", "Message"], len(checks), columns
        )

    def _sums(self) -> Iterator[Worked]:
        rows, fit, data = self.rows, self.rows.fit, self.rows.data
        noun, number = rows.design.sample.noun, "COLUMN" if data.across else "ROW"
        yield Worked("first", f"First {noun} of the ranges", f"{number}(INDEX({{input0}},1))", rows.first)
        last, length = f"{number}S({{input0}})", max(data.y.area.height, data.y.area.width)
        if data.end:
            self.names.fix("end", data.end)
            last, length = f"{number}({{end}})-{{first}}", length - 1
        yield Worked("last", "Last place that is read", last, length)
        yield Worked("count", "Used", 'COUNTIF({state_all},"used")', fit.observations)
        lost = 'COUNTIF({state_all},"missing")+COUNTIF({state_all},"no weight")+COUNTIF({state_all},"left out")'
        yield Worked("lost", "Left out", lost, rows.lost)
        rounding = f"{ROUNDING:.0E}*SUMPRODUCT(ABS({{coefficients}}),{{lengths}})"
        yield Worked("rounding", "Size of rounding errors", rounding, self._rounding)
        squares = "IF(SQRT(SUMSQ({residual_all}))<={rounding},0,SUMSQ({residual_all}))"
        yield Worked("ss_residual", "Residual SS", squares, fit.ss_residual)
        fitted = "{y_all}-{residual_all}"
        if fit.constant:
            mean = float(np.average(rows.design.y_values, weights=rows.design.weights))
            yield Worked("mean", "Mean of Y", "SUMPRODUCT({y_all},{root_all})/SUMSQ({root_all})", mean)
            fitted += "-{mean}*{root_all}"
        yield Worked("ss_regression", "Regression SS", f"SUMPRODUCT(({fitted})^2)", fit.ss_regression)
        yield from self._culprits()
        warnings = [f"IF({{fault{index}}}<>0,{{warning{index}}}," for index in range(self._checks)]
        yield Worked("shown", "Shown in the report", 'IF({message}="",{count},0)', fit.observations)
        yield Worked("message", "Message", "".join(warnings) + '""' + ")" * self._checks, "")

    def _culprits(self) -> Iterator[Worked]:
        """For the messages: the heading of the variable that is at fault, in the first such row."""
        design = self.rows.design
        read, numbers = (f'INDEX({{{name}_all}},MATCH("text",{{state_all}},0),0)' for name in ("read", "numbers"))
        texts = f'SUMPRODUCT(MAX(ISTEXT({numbers})*({numbers}<>"")*COLUMN({{numbers_above}})))'
        errors = f"SUMPRODUCT(MAX(ISERROR({read})*COLUMN({{read_above}})))"
        heading = f"INDEX({{read_above}},MAX(IFERROR({texts},0),{errors})-MIN(COLUMN({{v0_above}}))+1)"
        yield Worked("text_in", "Text is in", f'IF(COUNTIF({{state_all}},"text")=0,"",{heading})', "")
        line = 'MATCH("new level",{state_all},0)'
        headings = "".join(
            f"IF(IFERROR(SUMPRODUCT(--{level_test(design, factor, line)}),0)=0,{{v{factor.variable}_above}},"
            for factor in list(design.levels)[:MOST_CATEGORIES_NAMED]
        )
        heading = headings + '"a category"' + ")" * min(len(design.levels), MOST_CATEGORIES_NAMED)
        yield Worked("new_level_in", "A new level is in", f'IF(COUNTIF({{state_all}},"new level")=0,"",{heading})', "")

    def _add_list(self, title: str, heading: str, cells: Sequence[Worked]) -> None:
        for row, each in enumerate(cells, self._row + 2):
            self.names.fix(each.name, cell("", row, 1))

        def columns() -> list[Column]:
            formulas = [self.names.formula(str(each.formula), each.values) for each in cells]
            return [[each.heading for each in cells], formulas]

        self._add_table(title, [None, heading], len(cells), columns, [[_format(each.values) for each in cells]])

    def _add_linest(self) -> None:
        """An error per unit of the fit's Standard Error depends on X alone, so any Y that is not fitted exactly
        gives it. The row numbers are such a Y, and the ratio is free of LINEST's df, which counts the rows of 0.
        """
        top, count = self._row + 2, len(self._lengths)
        lines = {
            "coefficients": "Coefficient",
            "units": "Its error if the fit's were 1",
            "lengths": "Root of its column's SS",
            "inflation": "Rounding errors grow by",
        }
        for row, name in enumerate(lines, top):
            self.names.fix(name, Area("", row, 1, row, count))
            for index in range(count):
                self.names.fix(f"{name}{index}", cell("", row, index + 1))
        of_y, of_rows = (f"LINEST({{{name}_all}},{{design_all}},FALSE,TRUE)" for name in ("y", "place"))

        def column(index: int) -> Column:
            unit, length = self._unit_errors[index], self._lengths[index]
            cells = [
                (f"INDEX({of_y},1,{count - index})", self.rows.fit.coefficients[index]),
                (f"INDEX({of_rows},2,{count - index})/INDEX({of_rows},3,2)", unit),
                (f"SQRT(SUMSQ({{x{index}_all}}))", length),
                (f"{{units{index}}}*{{lengths{index}}}", unit * length),
            ]
            return [self.names.formula(formula, float(value)) for formula, value in cells]

        header = [None, *self.rows.design.coefficient_names]
        title = "THE RESULTS OF LINEST"
        self._add_table(
            title,
            header,
            len(lines),
            lambda: [list(lines.values()), *map(column, range(count))],
            [SEVEN_DIGITS] * count,
        )

    def _add_lists(self) -> None:
        """The user's words lie in cells, so that no formula holds any."""
        design, start = self.rows.design, self._row
        for factor in design.levels:
            title = f"Levels of {factor.name(design.frame.names)}"
            self._add_line(levels_name(design, factor), title, levels_of(design, factor))
        for place, each in self.rows.variables.items():
            if each.marks:
                self._add_line(f"marks{place}", f"Missing in {each.variable.name}", each.marks)
        if self._row > start:
            self._row += 1

    def _add_line(self, name: str, title: str, values: Sequence[Value]) -> None:
        table = Table(self._row, 0, [[title], *([value] for value in values)])
        self.names.fix(name, Area("", self._row, 1, self._row, len(values)))
        for index in range(len(values)):
            self.names.fix(f"{name}_{index}", cell("", self._row, index + 1))
        self._tables.append(lambda: table)
        self._row += 1

    def _add_left_out(self) -> None:
        """References follow these rows when others are inserted. Sorting changes their Y, which is noticed."""
        data, top = self.rows.data, self._row + 2
        if not data.left_out:
            return
        for name, column in (("left_out", 0), ("moved", 2)):
            self.names.fix(name, Area("", top, column, top + len(data.left_out) - 1, column))

        def line(index: int, position: int) -> list[Value]:
            names = Names({"cell": Place(data.cell_of_y(position)), "then": Place(cell("", top + index, 1))})
            number = "COLUMN({cell})" if data.across else "ROW({cell})"
            then = data.y.cells[position]
            if position not in data.excluded or not isinstance(then, float):
                then = None
            moved = f"0*{number}" if then is None else "1*({cell}<>{then})"
            return [names.formula(number, float(self.rows.numbers[position])), then, names.formula(moved, 0)]

        lines = [line(index, position) for index, position in enumerate(data.left_out)]
        header = [f"Sheet {self.rows.design.sample.noun.title()}", "Its Y", "Changed"]
        self._add_table("LEFT OUT", header, len(lines), lambda: [list(each) for each in zip(*lines)])

    def _add_rows(self) -> None:
        design, gathered = list(self.rows.design_columns()), list(self.rows.gathered_columns())
        self._add_columns("THE DESIGN", 0, design)
        if gathered:
            self._add_columns("THE USED ROWS, FOR TABLES AND CHARTS", len(design) + 1, gathered)
        places = self.names.places
        for name, ends in self.rows.spans.items():
            self.names.add_columns(name, reduce(Area.enclosing, (places[f"{end}_all"].area for end in ends)))
        for name in ("before", "state"):
            places[f"{name}_last"] = places[f"{name}_above"]._replace(moves=Moves(top=True, bottom=True))

    def _add_columns(self, title: str, left: int, columns: Sequence[Worked]) -> None:
        row, top = self._row, self._row + 2
        for at, each in enumerate(columns, left):
            self.names.add_columns(each.name, Area("", top, at, top + self.rows.size - 1, at))

        def table() -> Table:
            cells = [self.names.filled_down(e.formula, e.values) if e.formula else e.values for e in columns]
            return Table(row + 1, left, cells, [each.heading for each in columns], looks=list(map(_look, columns)))

        self._tables += [lambda: text(row, left, title, heading=HEADING), table]

    def _add_table(
        self,
        title: str,
        header: Sequence[Value],
        rows: int,
        columns: Callable[[], list[Column]],
        formats: Sequence[Formats] = (),
    ) -> None:
        """`formats` are for the columns after the first."""
        heading = text(self._row, 0, title, heading=HEADING)
        looks = [Look(), *(Look(each, "right") for each in formats)] if formats else []
        self._tables += [lambda: heading, lambda: Table(heading.row + 1, 0, columns(), header, looks=looks)]
        self._row += rows + 3
