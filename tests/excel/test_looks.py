"""Number formats, drop-downs and printing through the add-in, and what Refresh does with them."""

import shutil
from dataclasses import replace

import openpyxl

from tests.excel.comparison import assert_same_workbook
from tests.excel.simulator import Simulator
from tests.excel.test_drawing import sample
from tests.support import ROOT, run
from xlregress.excel.destinations import Run
from xlregress.excel.looks import page_steps
from xlregress.sheet.layout import Sheet

XL_PORTRAIT = 1


def drawn(x="B1:D15", **fields):
    excel = Simulator(sample())
    assert excel.dialog(y="A1:A15", x=x, labels=True, more=True, new_sheet="Fit", **fields) == []
    return excel


def place_of(sheet, text):
    return next(cell for row in sheet.iter_rows() for cell in row if cell.value == text)


def test_a_summary_looks_and_prints_as_the_file_does(monkeypatch):
    run_of = Run.of
    monkeypatch.setattr(Run, "of", lambda *given: run_of(*given[:-1], replace(given[-1], summary=True)))
    excel = drawn("B1:B15")
    run("fit", "in.xlsx", "-y", "A1:A15", "-x", "B1:B15", "--summary", "--new-sheet", "Fit", "-o", "written.xlsx")
    assert_same_workbook(excel, "written.xlsx")
    written, live = openpyxl.load_workbook("written.xlsx")["Fit"], excel.sheet("Fit")
    assert [live.setup[each] for each in ("orientation", "zoom", "fittopagestall")] == [XL_PORTRAIT, False, 1]
    assert live.setup["printarea"] == (written.print_area or "").rpartition("!")[2]
    assert excel.interpreter.module("ChartRenderer").variables["lastrefusedlook"].value == ""


def test_rows_between_two_tall_ones_keep_their_height():
    steps = page_steps(Sheet(heights={2: 30, 3: 30, 4: 45, 9: 45}))
    assert [step[1:] for step in steps if step[0] == "height"] == [("A3:A4", 30), ("A5", 45), ("A10", 45)]


def test_refresh_keeps_the_users_page_setup_of_a_plain_report():
    excel = Simulator(sample())
    for column, step in (("F", 7), ("G", 3)):
        excel.put(f"{column}1:{column}40", [float(row * step % 11) for row in range(40)])
    assert excel.dialog(y="F1:F40", x="G1:G40", labels=False, residuals=True, new_sheet="Fit") == []
    setup = excel.sheet("Fit").setup
    setup.state |= {"printarea": "$A$1:$I$18", "orientation": XL_PORTRAIT, "printtitlerows": ""}
    excel.click("Refresh")
    assert [setup[each] for each in ("printarea", "orientation", "printtitlerows")] == [
        "$A$1:$I$18",
        XL_PORTRAIT,
        "$24:$24",
    ]


def test_a_category_gets_a_drop_down_of_its_levels():
    sheet = drawn(what_if=True).saved()["Fit"]
    (rule,) = sheet.data_validations.dataValidation
    assert sheet[str(rule.sqref)].offset(0, -1).value == "group"
    assert [cell.value for (cell,) in sheet[rule.formula1.replace("$", "")]] == ["P", "Q"]


def test_refresh_moves_our_formats_with_their_tables_and_keeps_the_users():
    excel = drawn(tests="a=0")
    old = place_of(excel.saved()["Fit"], "SEQUENTIAL SUMS OF SQUARES")
    excel.range("Fit!B17").vba_set("NumberFormat", "0.0")
    excel.put("D2:D5", ["R", "R", "S", "S"])  # two more levels push the tables down
    excel.click("Refresh", *[1] * 3)
    sheet = excel.saved()["Fit"]
    new = place_of(sheet, "SEQUENTIAL SUMS OF SQUARES")
    assert (new.row, new.font.b, sheet["B17"].number_format) == (old.row + 2, True, "0.0")
    run("fit", "drawn.xlsx", "-y", "Data!A1:A15", "-x", "Data!B1:D15", "--test", "a=0", "-o", "fresh.xlsx")
    for row in openpyxl.load_workbook("fresh.xlsx").worksheets[0].iter_rows(min_row=18):
        for cell in row:
            ours = sheet[cell.coordinate]
            assert (ours.number_format.replace("\\", ""), bool(ours.font.b)) == (cell.number_format, bool(cell.font.b))


def test_refresh_brings_tables_of_the_earlier_look_up_to_date():
    excel = Simulator(shutil.copy(ROOT / "tests/stored/additions-1.xlsx", "in.xlsx"))
    excel.click("Refresh", *[1] * 3)
    titles = [cell.value for cell in excel.saved()["Data"]["D"]]
    assert [titles.count(each) for each in ("WHAT IF", "WHAT IF: WORKING", "FROM THE TOTALS")] == [1, 1, 1]
