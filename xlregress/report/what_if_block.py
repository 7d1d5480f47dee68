"""Cells to type X values into, and the prediction with its limits in plain formulas over the report's cells.

The formulas work from the means and a root of the covariance matrix, which are listed with them, so they
keep their digits where XᵀX would not.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from xlregress.analyses.run import Analysis
from xlregress.analyses.what_if_formulas import WhatIf
from xlregress.report.dressing import Grid, dressed, running_on
from xlregress.report.page import Page
from xlregress.report.precision import date_format, given_format, numbers_in, table_formats
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import DropDown, Formats, Report, Table
from xlregress.sheet.lettering import text_width
from xlregress.sheet.records.sheet_cells import SheetCells
from xlregress.sheet.values import Formula, Value
from xlregress.stats.linear_index import LinearIndex
from xlregress.support.errors import InputError

INPUT_HEADER = ("Variable", "Type a Value", "Lowest", "Highest", "Takes")
LONGEST_FORMULA = 7000  # of 8,192 characters, with room for the addresses
WORKING_TITLE = "WHAT IF: WORKING"


def add_what_if(
    page: Page, analysis: Analysis, what_if: WhatIf, slopes: Area | None = None, scatter: Area | None = None
) -> None:
    """`slopes` and `scatter` are the cells that hold the coefficients and the standard error, if any do."""
    inputs = page.place("WHAT IF", _input_table(page, analysis, what_if))
    typed = tuple(cell("", inputs.row + 1 + index, inputs.column + 1) for index in range(len(what_if.inputs)))
    page.make_room(2)
    place, position = cell("", page.row, page.column), len(page.report.tables)
    page.row += 3
    page.reserved_rows = page.row - 1

    grid = page.grid

    def add_working() -> None:
        results = _add_working(page, analysis, what_if, typed, slopes, scatter, grid)
        page.report.tables.insert(position, replace(results, row=place.top, column=place.left))
        _add_choices(page, analysis, what_if, typed)

    page.last_of_all.append(add_working)


def _input_table(page: Page, analysis: Analysis, what_if: WhatIf) -> Table:
    dated = {each.name for each in analysis.design.frame.variables if each.dates and not page.is_on_users_sheet}
    formats = [
        (date_format if each.name in dated else given_format)(numbers_in([each.value, each.lowest, each.highest]))
        for each in what_if.inputs
    ]
    columns = [list(each) for each in zip(*what_if.inputs)]
    columns[-1] = ["a date" if each.name in dated else each.takes or "a number" for each in what_if.inputs]
    if page.grid.wraps:  # each input keeps to one row
        room = page.line_room(page.grid.columns) - page.line_room(len(INPUT_HEADER)) - 2
        columns[-1] = [
            "a level from its list" if each and text_width(str(each)) > room else each for each in columns[-1]
        ]
    # A format could hide the decimals that the user types, unless the number is large.
    typed: Formats = [
        each if each and (each.kind == "date" or abs(float(given.value)) >= 1e5) else None
        for each, given in zip(formats, what_if.inputs)
    ]
    table = page.table(INPUT_HEADER, columns, [None, typed, formats, formats, None])
    looks = list(table.looks)
    looks[1] = looks[1]._replace(is_input=True, align="right")
    table = replace(table, columns=[table.columns[0], columns[1], *table.columns[2:]], looks=looks)
    return running_on(table, page.grid) if page.grid.wraps else table


def _add_choices(page: Page, analysis: Analysis, what_if: WhatIf, typed: Sequence[Area]) -> None:
    """A drop-down reads cells, since a list of its own could hold no commas and few letters."""
    frame = analysis.design.frame
    cells = dict(zip((each.name for each in what_if.inputs), typed))
    for factor, codes in analysis.design.levels.items():
        if (name := factor.name(frame.names)) in cells:
            levels = frame.values_and_levels(factor)[1]
            table = page.place("", page.table([f"Choices for {name}"], [[levels[code] for code in sorted(codes)]]))
            choices = Area("", table.row + 1, table.column, table.end_row - 1, table.column)
            page.report.drop_downs.append(DropDown(cells[name], choices))


def _add_working(
    page: Page,
    analysis: Analysis,
    what_if: WhatIf,
    typed: tuple[Area, ...],
    slopes: Area | None,
    scatter: Area | None,
    grid: Grid,
) -> Table:
    """Returns the table of results, which is set in `grid`."""
    terms = [Formula(expression, typed, value) for expression, value in zip(what_if.terms, what_if.term_values)]
    name, level = analysis.design.explained_name, f"{analysis.options.confidence:g}%"
    outcomes = analysis.sample.y.outcomes
    header = [f"Probability of {name} = {outcomes[1]}" if outcomes else f"Predicted {name}"]
    if what_if.spread and isinstance(analysis.fit, LinearIndex):
        texts, areas = _add_working_with_limits(
            page, analysis.design.names, analysis.fit, what_if, terms, slopes, scatter
        )
        header += [f"{end} {level}, {of}" for of in ("Mean", "Single") for end in ("Lower", "Upper")]
    else:
        working = page.add_table(WORKING_TITLE, ["Term", "Value"], [analysis.design.names, terms], whole=True)
        areas = tuple(cell("", working.row + 1 + row, working.column + 1) for row in range(len(terms)))
        texts = analysis.fit.formulas([f"{{{row}}}" for row in range(len(terms))])
        header = [f"Probability of {each}" for each in outcomes] if len(texts) > 1 else header
    if max(map(len, texts)) > LONGEST_FORMULA:
        raise InputError("--what-if cannot hold so large a model in a formula. Use --predict.")
    results = [
        [Formula(what_if.to_y.replace("#", f"({text})"), areas, value)] for text, value in zip(texts, what_if.results)
    ]
    shared = table_formats({"predicted": what_if.results[: len(results)]})["predicted"]
    table = dressed(header[: len(results)], results, [shared] * len(results), grid, page.report.date_1904)
    return table.aligned("right")


def _add_working_with_limits(
    page: Page,
    names: Sequence[str],
    fit: LinearIndex,
    what_if: WhatIf,
    values: Sequence[Formula],
    slopes: Area | None,
    scatter: Area | None,
) -> tuple[list[str], tuple[Area, ...]]:
    """The formulas for the index and its limits, and the cells that they read."""
    spread = what_if.spread
    assert spread
    top, left = page.row + 2, page.column
    terms, centres, parts = (Area("", top, left + at, top + len(names) - 1, left + at) for at in (1, 2, 3))
    roots = [parts.moved(0, 1 + index) for index in range(spread.root.shape[1])]
    gaps = [Formula("{}-{}", (_at(terms, row), _at(centres, row)), gap) for row, gap in enumerate(spread.gaps.tolist())]
    working: list[Sequence[Value]] = [names, values, spread.centres.tolist(), gaps, *spread.root.T.tolist()]
    header = ["Term", "Value", "Centre", "Difference", *(f"Error Root {n + 1}" for n in range(len(roots)))]
    if not slopes:
        slopes = parts.moved(0, 1 + len(roots))
        header.append("Coefficient")
        working.append(fit.coefficients[int(fit.constant) :].tolist())
    page.add_table(WORKING_TITLE, header, working, [None] * len(header), whole=True)

    error_cells = [cell("", page.row + 2, left + 1 + at) for at in range(len(spread.errors))]
    squares = "+".join(f"({each!r}+SUMPRODUCT({{0}},{{{n}}}))^2" for n, each in enumerate(spread.root_at_centre, 1))
    typed = values[0].areas
    index = f"{spread.at_centre!r}+SUMPRODUCT({{{len(typed)}}},{{{len(typed) + 1}}}){what_if.offset}"
    scale: dict[str, Value] = {
        "Fitted Value": Formula(index, (*typed, parts, slopes), spread.at_typical),
        "Error of Mean": Formula(f"SQRT({squares})" if fit.df_inference else "NA()", (parts, *roots), spread.errors[0]),
    }
    if fit.scatter is not None:
        text = "SQRT({}^2+{}^2)" if scatter else f"SQRT({{}}^2+{fit.scatter!r}^2)"
        scale["Error, Single"] = Formula(text, tuple(filter(None, (error_cells[0], scatter))), spread.errors[1])
    scale["Critical z" if math.isinf(fit.df_inference) else "Critical t"] = fit.critical_value
    fitted, critical = error_cells[0].moved(0, -1), error_cells[-1].moved(0, 1)
    page.add_table(
        "WHAT IF: ON THE FITTED SCALE",
        list(scale),
        [[value] for value in scale.values()],
        [None] * len(scale),
        whole=True,
    )
    signs = "+-" if what_if.reverses else "-+"
    limits = [f"{{0}}{sign}{{1}}*{{{2 + at}}}" for at in range(len(error_cells)) for sign in signs]
    return ["{0}", *limits], (fitted, critical, *error_cells)


def input_cells(report: Report, cells: SheetCells) -> dict[str, Area]:
    """Where the cells of an earlier report have this report's inputs, by the inputs' names."""
    names = [str(name) for table in report.tables if table.header == INPUT_HEADER for name in table.columns[0]]
    found: dict[str, Area] = {}
    for top, column in cells.places_of([INPUT_HEADER[1]])[:1]:
        left = next((at for row, at in cells.places_of([INPUT_HEADER[0]]) if row == top), column - 1)
        below = (row for row, at in cells.places_of([WORKING_TITLE]) if row > top and at == left)
        end = next(below, cells.area.bottom + 1)
        for row in range(top + 1, end):
            if (name := cells.text(row, left)) in names:
                found.setdefault(name, cell(cells.area.sheet, row, column))
    return found


def with_inputs(report: Report, values: Mapping[str, Value]) -> Report:
    """The formulas' stored results do not follow, so this is only for a sheet that Excel will calculate."""

    def changed(table: Table) -> Table:
        names, typical, *others = table.columns
        return replace(table, columns=[names, [values.get(str(n), v) for n, v in zip(names, typical)], *others])

    return replace(report, tables=[changed(each) if each.header == INPUT_HEADER else each for each in report.tables])


def _at(column: Area, row: int) -> Area:
    return cell("", column.top + row, column.left)
