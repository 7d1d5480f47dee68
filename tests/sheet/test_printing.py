"""How the additions go onto paper, read back from the workbooks."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils import get_column_letter, range_boundaries

import xlregress
from tests.excel.simulator import Simulator
from tests.support import audit, save
from xlregress.sheet.layout import Sheet, Table, text
from xlregress.sheet.printing import printing_of

LONG = "Share of households below the regional poverty line, per cent of them all"
WIDEST_PAGE = 734 / 0.73 / 5.6  # Letter sideways at 8 points, in digits


def shops(x="Price", rows=90):
    random = np.random.default_rng(2)
    data = pd.DataFrame({"Shop": [f"Shop {at}" for at in range(rows)], x: random.uniform(1e6, 9e7, rows).round()})
    data["Department"] = random.choice([f"Department {letter}" for letter in "ABCDEFGHIJKL"], rows)
    return data.assign(Sales=3 * data[x] + random.normal(0, 1e7, rows))


def sheet_of(result):
    result.to_excel("out.xlsx")
    assert not audit("out.xlsx")
    return openpyxl.load_workbook("out.xlsx").worksheets[0]


def fitted(x="Price", others=("Department",), **options):
    shops(x).to_csv("shops.csv", index=False)
    return sheet_of(xlregress.regress("Sales", [x, *others], data="shops.csv", **options))


def repeated(sheet):
    row = int(sheet.print_title_rows.split("$")[-1])
    return row, [cell.value for cell in sheet[row] if cell.value is not None]


def printed_areas():
    """openpyxl loses their order."""
    with zipfile.ZipFile("out.xlsx") as package:
        found = re.search(r'Print_Area" localSheetId="0">(.*?)<', package.read("xl/workbook.xml").decode())
    return [range_boundaries(each.rpartition("!")[2]) for each in found[1].split(",")]


def find(sheet, start):
    return [cell for row in sheet.iter_rows() for cell in row if str(cell.value).startswith(start)]


@pytest.mark.parametrize("x", ["Price", LONG])
@pytest.mark.parametrize("residuals", [False, True])
def test_row_diagnostics_are_labelled_and_each_page_repeats_only_headers(x, residuals):
    sheet = fitted(x, diagnostics=True, residuals=residuals)
    row, headers = repeated(sheet)
    toolpak = ["Observation", "Predicted Sales", "Residuals"] if residuals else []
    assert (headers[: len(toolpak) + 2], headers[-1]) == ([*toolpak, "Label", "Row"], "Mahalanobis²")
    (title,) = find(sheet, "ROW DIAGNOSTICS")
    assert (title.offset(2, 0).value, title.offset(2, 1).value) == ("Shop 0", 2)
    assert not [each for each in sheet._charts if each.anchor._from.row < row <= each.anchor.to.row]


@pytest.mark.parametrize("x", ["Price", LONG])
def test_every_table_fits_across_a_page_and_the_rows_print_after_the_charts(x):
    sheet = fitted(x, diagnostics=True, what_if=True, predict_rows="3-5", tests="Intercept = 0")
    tables, charts, rows = printed_areas()
    for left, _, right, _ in (tables, rows):
        widths = (sheet.column_dimensions[get_column_letter(at)].width for at in range(left, right + 1))
        assert sum(widths) <= WIDEST_PAGE
    (title,) = find(sheet, "ROW DIAGNOSTICS")
    assert (charts[0], rows[:2]) == (sheet._charts[0].anchor._from.col + 1, (title.column, title.row))
    assert not [row for row in range(1, 18) if sheet.row_dimensions[row].height]


def test_hand_calculations_have_their_header_on_each_page():
    sheet = fitted(others=(), diagnostics=True)
    starts = [each.row for each in find(sheet, "HAND CALCULATIONS")]
    ends = [*starts[1:], find(sheet, "FROM THE TOTALS")[0].row]
    numbers = [sheet.cell(row, 1).value for start, end in zip(starts, ends) for row in range(start + 2, end - 1)]
    assert len(starts) == 3 and numbers == [*range(2, 92), "Total", "Mean"]
    assert not [each for each in sheet.row_breaks.brk for start, end in zip(starts, ends) if start <= each.id < end - 2]


def test_forecasts_keep_their_limits_together():
    data = shops().assign(Size=np.arange(90) % 7, Age=np.arange(90) % 5)
    sheet = sheet_of(xlregress.regress("Sales", ["Price", "Size", "Age"], data=data, predict_rows="3-5"))
    (title,) = find(sheet, "FORECASTS")
    assert {"Predicted", "Lower, Mean", "Upper, Single"} <= {cell.value for cell in sheet[title.row + 1]}


def test_a_wide_table_of_many_y_repeats_its_header_and_its_names():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 65))).add_prefix("S")
    sheet = sheet_of(xlregress.each_y(list(data)[5:], list(data)[:5], data=data))
    assert (repeated(sheet)[1][:2], sheet.print_title_cols) == (["Y", "Intercept"], "$A:$A")


def test_compare_has_a_title_and_shows_whole_df_as_whole():
    data = shops().assign(Sales=lambda data: data.Sales + 1e8 * np.sin(data.Price / 1e7))
    sheet = sheet_of(xlregress.compare("Sales ~ Price", "Sales ~ s(Price)", data=data))
    (df,) = find(sheet, "Residual df")
    assert sheet["A1"].value == "COMPARISON OF 2 MODELS OF Sales"
    assert ["." in df.offset(0, at).number_format for at in (1, 2)] == [False, True]


def test_the_add_in_repeats_the_header_too():
    data = shops()
    excel = Simulator(save([list(data), *data.values.tolist()]))
    assert excel.dialog(y="D1:D91", x="B1:B91", labels=True, residuals=True, new_sheet="Fit") == []
    assert excel.sheet("Fit").setup["printtitlerows"] == "$24:$24"


def test_a_report_a_little_longer_than_a_page_shrinks_onto_it():
    sheet = fitted(what_if=True)
    assert (sheet.page_setup.fitToHeight, sheet.row_breaks.count) == (1, 0)


@pytest.mark.parametrize("rows", range(36, 46))
def test_no_page_holds_only_a_note(rows):
    small = Table(rows + 3, 0, [[1.0] * 4], ["B"])
    tables = [text(0, 0, *["A line."] * rows), text(rows + 2, 0, "B"), small, text(rows + 9, 0, "NOTES", "One.")]
    assert all(row <= rows + 2 for row in printing_of(Sheet(tables)).row_breaks)


def test_a_long_name_of_y_does_not_widen_the_summary():
    data = shops().rename(columns={"Sales": LONG})
    sheet = sheet_of(xlregress.regress(LONG, "Price", data=data, residuals=True))
    assert sheet.column_dimensions["B"].width < 20
    assert find(sheet, "Predicted")[0].alignment.wrap_text


def test_a_table_in_parts_keeps_each_limit_with_the_other():
    data = shops().assign(Large=lambda data: 1 * (data.Sales + 1e8 * np.sin(data.index) > 1.5e8))
    sheet = sheet_of(xlregress.regress("Large", "Price", data=data, estimator="logit", diagnostics=True))
    assert find(sheet, "ALL COEFFICIENTS")[1].value.endswith("CONTINUED")
    assert all(each.offset(0, 1).value.startswith("Upper") for each in find(sheet, "Lower"))


def test_describe_counts_only_the_commonest_of_very_many_levels():
    data = shops().assign(Customer=[f"C{min(at // 2, 39)}" for at in range(90)])
    (others,) = find(sheet_of(xlregress.describe(["Price", "Customer"], data=data)), "(20 others)")
    assert (others.offset(-20, 0).value, others.offset(0, 1).value) == ("C39", 40)
