"""New workbooks, read back with openpyxl."""

import itertools
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import xlregress
from tests.support import (
    BASE,
    EXAMPLES,
    REAL_ESTATE,
    SHARED,
    YX,
    audit,
    cells,
    chart_title,
    close,
    coefficients,
    convert,
    fit,
    needs_libreoffice,
    needs_shared,
    parts,
    run,
    save,
    series_references,
)
from xlregress.options import TOOLPAK_OUTPUTS
from xlregress.sheet import folding

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


def report(*arguments):
    run("fit", *arguments, "-o", "out.xlsx", "--force")
    return openpyxl.load_workbook("out.xlsx")


def written(result, **options):
    result.to_excel("out.xlsx", force=True, **options)
    return openpyxl.load_workbook("out.xlsx")


def look(cell):
    sides = (cell.border.top, cell.border.bottom, cell.border.left, cell.border.right)
    return (bool(cell.font.i), cell.alignment.horizontal, *(side and side.style for side in sides))


def referenced(book, reference):
    sheet, area = reference.rsplit("!", 1)
    return [row[0].value for row in book[sheet.strip("'")][area.replace("$", "")]]


@needs_shared
def test_every_style_equals_excels_own():
    path = SHARED / "toolpak/workbooks/c9f535bd77.xlsx"
    excels = openpyxl.load_workbook(path)["salesinventory"]
    ours = report(path, "-y", "A1:A28", "-x", "B1:F28", "--all").worksheets[0]
    for row, column in itertools.product(range(1, 57), range(1, 10)):
        assert look(ours.cell(row, column)) == look(excels.cell(row + 10, column + 8)), (row, column)


@pytest.mark.parametrize("ticks", list(itertools.product([False, True], repeat=5)))
def test_every_combination_of_options(ticks):
    residuals, standardized, residual_plots, line_fit_plots, normal = ticks
    sheet = written(xlregress.regress(Y, X), **dict(zip(TOOLPAK_OUTPUTS, ticks))).worksheets[0]
    header = ["Observation", "Predicted Y", "Residuals"] + ["Standard Residuals"] * standardized
    header = header * (residuals or standardized or residual_plots or line_fit_plots)
    header += [None] * (bool(header) and normal) + ["Percentile", "Y"] * normal
    assert [cell.value for cell in sheet[24]] == header + [None] * (9 - len(header))
    for column, label in enumerate(header, 1):
        assert look(sheet.cell(24, column))[:4] == (
            (True, "center", "medium", "thin") if label else look(sheet["A1"])[:4]
        )
        assert sheet.cell(29, column).border.bottom.style == ("medium" if label else None)
    assert [chart_title(chart) for chart in sheet._charts] == [
        *["X Variable 1  Residual Plot"] * residual_plots,
        *["X Variable 1 Line Fit  Plot"] * line_fit_plots,
        *["Normal Probability Plot"] * normal,
    ]


def test_charts_point_at_the_right_cells_and_do_not_overlap():
    book = report(*REAL_ESTATE, "--all")
    area, rating, price = (f"'Regression data'!${c}$2:${c}$24" for c in "BCA")
    predicted, residuals, percentile, ranked = (f"'Regression'!${c}$26:${c}$48" for c in "BCFG")
    charts = book.worksheets[0]._charts
    assert list(map(series_references, charts)) == [
        [(area, residuals)],
        [(rating, residuals)],
        [(area, price), (area, predicted)],
        [(rating, price), (rating, predicted)],
        [(percentile, ranked)],
    ]
    assert cells(book["Regression data"]) == cells(openpyxl.load_workbook(REAL_ESTATE[0])["Data"])
    assert [series.tx.v for series in charts[2].series] == ["Price", "Predicted Price"]
    for chart in charts:
        for series in chart.series:
            for axis, data in ((chart.x_axis, series.xVal.numRef), (chart.y_axis, series.yVal.numRef)):
                values = referenced(book, data.f)
                assert [float(point.v) for point in data.numCache.pt] == values
                assert axis.scaling.min <= min(values) < max(values) <= axis.scaling.max
    corners = [(c.anchor._from.row, c.anchor._from.col, c.anchor.to.row, c.anchor.to.col) for c in charts]
    for one, other in itertools.combinations(corners, 2):
        assert one[2] <= other[0] or one[3] <= other[1]
    assert min(corner[1] for corner in corners) > 8
    assert not audit("out.xlsx")


def test_one_x_gets_a_line_with_its_equation():
    (chart,) = report(save(BASE), *YX, "--line-fit-plots").worksheets[0]._charts
    assert chart.series[1].trendline.name == "y = 2.2 + 0.6x, R² = 0.6000"


def test_chart_xml_has_xlsxwriters_elements_in_its_order():
    """XlsxWriter's output is compared with Excel's own in its tests."""
    with xlsxwriter.Workbook("theirs.xlsx") as book:
        chart, line = book.add_chart({"type": "scatter"}), {"color": "red"}
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, X)
        marker = {"type": "circle", "size": 5, "fill": line, "border": {"none": True}}
        trendline = {"type": "linear", "name": "t", "line": line, "display_equation": True, "display_r_squared": True}
        area = "=Sheet1!$A$1:$A$5"
        chart.add_series(
            {"name": "n", "categories": area, "values": area, "marker": marker, "trendline": trendline, "smooth": True}
        )
        axis = {"name": "a", "min": 0, "max": 9, "major_unit": 1, "line": line, "label_position": "low"}
        chart.set_x_axis(axis | {"major_tick_mark": "outside", "minor_tick_mark": "none"})
        chart.set_y_axis(axis | {"major_tick_mark": "outside", "minor_tick_mark": "none"})
        chart.set_title({"name": "c"})
        chart.set_chartarea({"border": line, "fill": line})
        sheet.insert_chart(0, 0, chart)
    report(save(BASE), *YX, "--line-fit-plots")

    def orders(path):
        elements = ElementTree.fromstring(parts(path)["xl/charts/chart1.xml"]).iter()
        names = [[re.sub("{.*}", "", each.tag) for each in [element, *element]] for element in elements]
        return {
            (tags[0], *pair) for tags in names for pair in itertools.combinations([None, *dict.fromkeys(tags[1:])], 2)
        }

    # Settings that XlsxWriter leaves to their defaults, and Excel spells out as we do.
    spelled_out = {"date1904", "roundedCorners", "varyColors", "overlay", "delete", "dispBlanksAs", "smooth"}
    extra = {order for order in orders("out.xlsx") - orders("theirs.xlsx") if not spelled_out & set(order)}
    assert not extra


@pytest.mark.parametrize("rows", [30, 700])
def test_numbers_keep_all_their_digits(rows):
    x, y = np.random.default_rng(1).normal(size=(2, rows)) * [[1e-7], [1e20]]
    result = xlregress.regress(y, x, all=True)
    book = written(result)
    assert [book.worksheets[0][f"B{row}"].value for row in (17, 18)] == result.coefficients.tolist()
    assert referenced(book, f"Regression!C25:C{24 + rows}") == result.residuals.tolist()
    assert referenced(book, f"Regression data!B2:B{1 + rows}") == x.tolist()


def test_undefined_values_are_real_errors_in_long_tables_too():
    x = np.arange(600.0)
    sheet = written(xlregress.regress(2 * x, x, all=True)).worksheets[0]
    assert {(sheet[at].value, sheet[at].data_type) for at in ("D18", "E12", "D25", "D300", "D624")} == {("#N/A", "e")}
    assert (sheet["F300"].value, sheet["G300"].value) == (100 * 275.5 / 600, 550)


@pytest.mark.parametrize(
    "label", ["=1+1", "<b>", "R&D", "Data!$A$1", ' "q" ', "{x}", "_x0041_", "größe 面積 🙂", "a\nb"]
)
def test_labels_stay_text(label):
    book = written(xlregress.regress({label + "y": Y}, {label: X}, all=True))
    sheet = book.worksheets[0]
    assert (
        CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()[17][0]
        == label
    )
    assert sheet["A18"].data_type == book.worksheets[1]["B1"].data_type == "s"
    chart = sheet._charts[1]
    assert (chart_title(chart), chart_title(chart.x_axis)) == (f"{label} Line Fit  Plot", label)
    assert chart.series[0].tx.v == label + "y"


def test_control_characters_break_neither_the_file_nor_the_terminal():
    result = xlregress.regress(Y, {"a\x1b[31m\x00": X}, all=True)
    assert written(result).worksheets[0]["A18"].value.startswith("a")
    assert "\x1b" not in str(result)


@pytest.mark.parametrize(("given", "shown"), [("99", "99.0"), ("0.99", "99.0"), ("97.5%", "97.5"), ("99.99", "99.99")])
def test_confidence(given, shown):
    sheet = report(save(BASE), *YX, "--confidence", given).worksheets[0]
    assert [cell.value for cell in sheet[16][5:]] == ["Lower 95%", "Upper 95%", f"Lower {shown}%", f"Upper {shown}%"]
    assert sheet["H18"].value < sheet["F18"].value == close(0.6 - 3.182446305284 * 0.08**0.5, 1e-9)


def test_notes_move_no_cell_and_give_the_toolpaks_values():
    arguments = (EXAMPLES / "collinear.xlsx", "-y", "y", "-x", "x1", "-x", "x2")
    right = cells(report(*arguments).worksheets[0])
    toolpaks = cells(report(*arguments, "--match-toolpak").worksheets[0])
    assert [right[f"{c}19"] for c in "BCDEFGHI"] == [0, *["#N/A"] * 7]
    assert [toolpaks[f"{c}19"] for c in "BCDEFGHI"] == [0, 0, 65535, "#NUM!", 0, 0, 0, 0]
    assert (right["B12"], toolpaks["B12"]) == (1, 2)
    notes = " ".join(right.get(f"D{row}", "").strip() for row in range(1, 10))
    assert f"{toolpaks['B6']:.6g} for Adjusted R Square" in notes
    assert fit(*arguments, "--match-toolpak")["model"]["adjusted_r_square"] == toolpaks["B6"]


def test_many_notes_continue_below():
    sheet = written(xlregress.regress(Y, {f"column {i}": np.array(X) + i for i in range(12)})).worksheets[0]
    texts = [value for value in cells(sheet).values() if isinstance(value, str)]
    assert sum("is determined by" in text for text in texts) == 11
    assert {"MORE NOTES", "ANOVA"} <= set(texts)


def test_columns_are_wide_enough():
    sheet = written(xlregress.regress(Y, {"A rather long name for a variable": X})).worksheets[0]
    assert sheet.column_dimensions["A"].width > 33


def test_large_charts_show_a_sample_with_the_extremes_and_tables_stay_whole():
    x, y = np.random.default_rng(2).normal(size=(2, 20_001))
    result = xlregress.regress(y, x, residual_plots=True)
    book = written(result)
    ((xs, residuals),) = series_references(book.worksheets[0]._charts[0])
    points = dict(zip(referenced(book, xs), referenced(book, residuals)))
    assert len(points) < 20_000
    assert points.items() <= dict(zip(x, result.residuals)).items()
    assert {x.min(), x.max(), x[result.residuals.argmin()], x[result.residuals.argmax()]} <= set(points)
    assert (book.worksheets[0].max_row, book.worksheets[1].max_row) == (20_025, 20_002)
    assert "sample" in book.worksheets[0]["D1"].value


def test_only_32_x_are_plotted():
    data = np.random.default_rng(3).normal(size=(50, 35))
    sheet = written(xlregress.regress(data[:, 0], data[:, 1:], residual_plots=True)).worksheets[0]
    assert (len(sheet._charts), sheet["A51"].value) == (32, "X Variable 34")
    assert any("first 32" in str(cell.value) for cell in sheet["D"])


def test_a_table_too_long_for_the_sheet_continues_in_further_columns(monkeypatch):
    monkeypatch.setattr(folding, "SHEET_ROWS", 100)
    monkeypatch.setattr(folding, "SHORTEST_PIECE", 10)
    x, y = np.random.default_rng(4).normal(size=(2, 200))
    sheet = written(xlregress.regress(y, x, residuals=True)).worksheets[0]
    numbers = [[cell.value for cell in column[24:]] for column in sheet.columns if column[23].value == "Observation"]
    assert sheet.max_row == 100
    assert [number for piece in numbers for number in piece if number] == list(range(1, 201))


def test_the_same_input_gives_the_same_bytes():
    for name in ("a.xlsx", "b.xlsx"):
        run("fit", *REAL_ESTATE, "--all", "-o", name)
    assert Path("a.xlsx").read_bytes() == Path("b.xlsx").read_bytes()


def test_terminal_and_json():
    result = run("fit", save([*BASE, [6, None]]), *YX, "--residuals")
    assert re.search(r"^Intercept +2\.2 +0\.938083152", result.stdout, re.MULTILINE)
    assert "Note: Left out" in result.stderr and "Note" not in result.stdout
    assert "Left out: row 7" in result.stdout
    found = fit("in.xlsx", *YX, "--residuals")
    assert coefficients(found) == [2.2, 0.6]
    assert found["rows"][0] == close(
        {"row": 2, "predicted": 2.8, "residual": -0.8, "standard_residual": -0.8 / 0.6**0.5}
    )


@needs_libreoffice
def test_libreoffice_reads_the_same_cells_and_charts():
    x, y = np.random.default_rng(5).normal(size=(2, 600))
    ours = written(xlregress.regress(y, x, all=True)).worksheets[0]
    theirs = openpyxl.load_workbook(convert("xlsx", "out.xlsx")).worksheets[0]
    assert cells(theirs) == {at: v if isinstance(v, str) else close(v, 1e-14) for at, v in cells(ours).items()}
    assert len(theirs._charts) == 3
