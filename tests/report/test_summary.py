"""The summary page, and the look and printing of all that is not the ToolPak's."""

import datetime
import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

import xlregress
from tests.support import EXAMPLES, audit, cells, chart_title, close, convert, needs_libreoffice, run, save
from xlregress.report.axes import fitted_axis
from xlregress.report.export.picture import Picture, tick_label
from xlregress.sheet.layout import Placement
from xlregress.sheet.printing import printing_of

STALL = (EXAMPLES / "stall.xlsx", "-y", "Sales", "-x", "Price", "-x", "District")
LONG = "Average waiting time before the first answer from an agent, number {}"


def data(kind):
    random = np.random.default_rng(15)
    x = random.normal(10, 2, (16, 120))
    y = x[0] - x[1] + random.normal(size=120)
    if kind == "levels":
        return y, {"Area": x[0], "City": [f"City number {row % 12}" for row in range(120)]}
    if kind == "long names":
        return y, {LONG.format(at): x[at] for at in range(3)}
    count, scale = {"millions": (2, 1e8), "tiny": (1, 1e-9), "wide": (16, 1)}[kind]
    return y * scale, {f"X{at}": x[at] * scale for at in range(count)}


def sheet_of(*arguments):
    run(*arguments, "-o", "out.xlsx", "--force")
    return openpyxl.load_workbook("out.xlsx").worksheets[0]


def place_of(sheet, text):
    return next(cell for row in sheet.iter_rows() for cell in row if str(cell.value).startswith(text))


@needs_libreoffice
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_it_prints_on_one_page_with_no_number_cut_off():
    kinds = ("millions", "tiny", "long names", "levels", "wide")
    for kind in kinds:
        xlregress.regress(*data(kind), summary=True).to_excel(f"{kind}.xlsx")
    for path in convert("pdf", *(f"{kind}.xlsx" for kind in kinds)):
        text = subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True, text=True).stdout
        assert (text.count("\f"), "##" in text) == (1, False)


@pytest.mark.parametrize("kind", ["millions", "tiny", "long names", "levels", "wide"])
def test_the_page_holds_every_term_and_is_small_enough_for_9_points(kind):
    result = xlregress.regress(*data(kind), summary=True)
    result.to_excel("out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").worksheets[0]
    top = place_of(sheet, "COEFFICIENTS").row
    assert place_of(sheet, "FINDINGS").row < top
    assert [[cell.value for cell in row[:2]] for row in sheet[top + 1 : top + len(result.names)]] == [
        list(each) for each in zip(result.names, result.coefficients)
    ]
    rows = int(re.search(r"\d+$", sheet.print_area)[0])
    height = sum(sheet.row_dimensions[row].height for row in range(1, rows + 1))
    assert height * 9 / 11 <= 11 * 72 - 2 * 72 * sheet.page_margins.top  # Letter is the shorter paper
    assert len(sheet._charts) >= 3


def test_of_too_many_terms_the_clearest_stay_and_all_follow():
    x = np.random.default_rng(1).normal(size=(200, 61))
    xlregress.regress(x[:, 0] + 5 * x[:, 60], x[:, 1:], summary=True).to_excel("out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").worksheets[0]
    names, below = [cell.value for cell in sheet["A"]], place_of(sheet, "ALL COEFFICIENTS").row
    assert "X Variable 60" in names[:below]
    assert {f"X Variable {at}" for at in range(1, 61)} <= set(names[below:])


def test_unusual_rows_go_by_their_labels():
    rows = [[f"Shop {at}", at, 2 * at + at % 3 + 40 * (at == 7)] for at in range(20)]
    sheet = sheet_of("fit", save([["Shop", "x", "y"], *rows]), "-y", "y", "-x", "x", "--summary")
    first = place_of(sheet, "UNUSUAL ROWS").offset(1, 0)
    assert [first.offset(0, at).value for at in range(3)] == ["Shop 7", 9, 55]


@pytest.mark.parametrize("options", ["--summary --diagnostics", "--diagnostics --all --what-if", "--estimator poisson"])
def test_files_are_valid_and_show_no_flag(options):
    sheet = sheet_of("fit", *STALL, *options.split())
    assert not [text for text in cells(sheet).values() if isinstance(text, str) and re.search(r"--[a-z]", text)]
    assert not audit("out.xlsx")


def test_the_toolpaks_cells_keep_the_general_format_and_ours_do_not():
    sheet = sheet_of("fit", *STALL, "--diagnostics")
    numbers = [cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, float)]
    assert {(cell.row <= 20, cell.number_format == "General") for cell in numbers} == {(True, True), (False, False)}


def test_wide_reports_print_at_8_points_with_no_chart_cut():
    for result in (xlregress.regress(*data("wide"), diagnostics=True), xlregress.describe(data("wide")[1])):
        report = result.report(Placement())
        printing = printing_of(report)
        assert printing.scale / 100 * min(chart.text_size for chart in report.charts) >= 8
        for chart in report.charts:
            assert not [row for row in printing.row_breaks if chart.row < row < chart.row + chart.rows]
            assert not [at for at in printing.column_breaks if chart.column < at < chart.column + chart.columns]


def test_what_if_inputs_are_marked_and_their_working_is_not_printed():
    sheet = sheet_of("fit", *STALL, "--what-if")
    (rule,) = sheet.data_validations.dataValidation
    assert [cell.value for (cell,) in sheet[rule.formula1.replace("$", "")]] == ["Centre", "North", "South"]
    assert (sheet[str(rule.sqref)].offset(0, -1).value, sheet[str(rule.sqref)].fill.fill_type) == ("District", "solid")
    printed = sheet[sheet.print_area.rpartition("!")[2].replace("$", "")]
    assert place_of(sheet, "WHAT IF: WORKING").column > printed[0][-1].column


def test_a_report_over_an_earlier_one_replaces_its_drop_downs():
    place = ("--output-range", "Data!K1", "--force")
    run("fit", *STALL, "--what-if", *place, "-o", "one.xlsx")
    sheet = sheet_of("fit", "one.xlsx", *STALL[1:], "-x", "Days", "--what-if", *place)
    (rule,) = sheet.data_validations.dataValidation
    assert sheet[str(rule.sqref)].offset(0, -1).value == "District"
    assert not audit("out.xlsx")
    assert not sheet_of("fit", "one.xlsx", *STALL[1:], *place).data_validations.dataValidation


def test_a_category_gets_one_chart_in_place_of_one_for_each_dummy():
    sheet = sheet_of("fit", *STALL, "--line-fit-plots")
    assert list(map(chart_title, sheet._charts)) == ["Price Line Fit  Plot", "District Line Fit  Plot"]


def test_hand_calculations():
    rows = [["x", "y"], [1, 2], [2, 4], [3, 5], [4, 4], [5, 5]]
    sheet = sheet_of("fit", save(rows), "-y", "y", "-x", "x", "--diagnostics")
    top = place_of(sheet, "HAND CALCULATIONS").row
    assert [cell.value for cell in sheet[top + 7][:8]] == ["Total", 15, 20, 66, 55, 86, close(20), close(2.4)]
    assert [place_of(sheet, name).offset(0, 1).value for name in ("Sxx", "Sxy", "Syy")] == [10, 6, 6]


def test_curves_names_its_winner_and_scales_to_the_data():
    x = np.array([0.001, *range(1, 12)])
    y = 3 * np.exp(0.3 * x) * (1 + 0.01 * np.cos(7 * x))
    result = xlregress.curves(y, x)
    assert result.to_dict()["best"] == "exponential"
    report = result.report(Placement())
    assert "exponential curve fits best" in report.tables[0].columns[0][1]
    assert report.charts[0].y_axis.maximum - report.charts[0].y_axis.minimum < 1.6 * np.ptp(y)


def test_describe():
    """The values are those of Excel's help for SKEW and KURT."""
    values = [3, 4, 5, 2, 3, 4, 5, 6, 4, 7]
    rows = [[datetime.date(2024, 1, 1 + at), value, "AB"[at % 3 == 0]] for at, value in enumerate(values)]
    path = save([["Day", "Value", "Kind"], *rows])
    found = xlregress.describe(data=path).to_dict()
    assert (found["variables"][1]["skewness"], found["variables"][1]["kurtosis"]) == close(
        (0.359543, -0.151799637), 1e-6
    )
    assert [(each["level"], each["count"]) for each in found["levels"]] == [("A", 6), ("B", 4)]
    sheet = sheet_of("describe", path)
    assert place_of(sheet, "Maximum").offset(1, 0).value == datetime.datetime(2024, 1, 10)
    assert "2024-01-10" in run("describe", path).stdout


def test_the_checks_say_that_they_are_adjusted_and_leave_out_an_outlier():
    rows = [[at, 2 * at + np.sin(at * at) + 40 * (at == 7)] for at in range(30)]
    given = ("fit", save([["x", "y"], *rows]), "-y", "y", "-x", "x")
    heading = place_of(sheet_of(*given, "--summary"), "CHECKS")
    assert (heading.offset(0, -1).value, heading.value) == ("Adjusted P", "CHECKS, WITHOUT THE OUTLIERS")
    sheet = sheet_of(*given, "--diagnostics")
    assert place_of(sheet, "ASSUMPTIONS AT A GLANCE").row < place_of(sheet, "EACH TEST ALONE").row


def test_a_logits_effects_and_classification_are_printed():
    given = (EXAMPLES / "customers.xlsx", "--model", "Left ~ Months + Fee + Plan", "--estimator", "logit")
    sheet = sheet_of("fit", *given)
    for title in ("AVERAGE EFFECTS", "CLASSIFICATION"):
        (row,) = [cell.row for cell in sheet["A"] if str(cell.value).startswith(title)]
        assert row < place_of(sheet, "NOTES").row < int(re.search(r"\d+$", sheet.print_area)[0])


def test_the_findings_say_whether_groups_differ():
    x, groups = np.arange(40.0), ["a", "b"] * 20
    y = x * np.tile([1, 3], 20) + np.sin(x)
    assert "their slopes differ" in xlregress.regress(y, x, by=groups, summary=True).to_markdown()


def test_a_web_page_has_room_for_everything():
    x = np.random.default_rng(1).normal(size=(200, 61))
    page = xlregress.regress(x[:, 0] + 5 * x[:, 60], x[:, 1:], summary=True).to_markdown()
    assert (page.count("| X Variable "), "has more details" in page) == (60, False)


def test_compared_models_each_show_their_own_digits():
    y, x = data("millions")
    report = xlregress.compare("y ~ X0", "ln(y) ~ X0", data={"y": y + 2e9, **x}).report(Placement())
    table = next(each for each in report.tables if "Best" in each.header)
    row = table.columns[0].index("Standard Error")
    assert float(table.shown(row, 2)) == close(table.columns[2][row], 0.01)


def test_several_y_have_formats_and_many_terms_are_listed_for_each():
    y, x = data("wide")
    report = xlregress.each_y({"a": y, "b": -y}, dict(list(x.items())[:5])).report(Placement())
    parts = [each for each in report.tables if each.header]
    assert [each.columns[0][:2] for each in parts] == [["a", "b"], ["Intercept", "X0"], ["Intercept", "X0"]]
    assert parts[1].shown(1, parts[1].header.index("P-value")) == "<0.001"


@pytest.mark.parametrize(
    ("first", "days", "ticks"),
    [
        ("2020-01-01", 1500, ["2020", "2021", "2022", "2023", "2024"]),
        ("2023-02-17", 330, ["2023-01", "2023-04", "2023-07", "2023-10", "2024-01"]),
        ("2024-05-08", 20, ["2024-05-06", "2024-05-13", "2024-05-20", "2024-05-27"]),
    ],
)
def test_dates_tick_on_years_quarters_and_mondays(first, days, ticks):
    start = (datetime.date.fromisoformat(first) - datetime.date(1899, 12, 30)).days
    axis = fitted_axis("", np.array([start, start + days], float), dates=True)
    assert [tick_label(at, axis.number_format) for at in np.arange(axis.minimum, axis.maximum, axis.step)] == ticks


def test_a_lone_forecast_is_a_finding_and_powers_get_no_chart_of_effects():
    x = np.arange(12.0)
    result = xlregress.regress(100 + x * x + np.sin(x) / 9, {"x": x}, degree=2, predict="x=20", summary=True)
    assert re.search(r"The forecast of Y is (49\d|50\d).* extrapolation", result.to_markdown())
    assert not [chart for chart in result.report(Placement()).charts if chart.row_names]


def test_long_names_are_told_apart_in_a_picture():
    y, x = data("wide")
    names = [f"How satisfied were you with the {what} that you got (0-100)" for what in ("food", "service")]
    report = xlregress.regress(y, dict(zip(names, x.values())), summary=True).report(Placement(is_paged=False))
    assert [" ".join(label.split()) for label in Picture.of(report.charts[0]).y.ticks.values()] == names[::-1]
