"""Refresh, and the dialog over an earlier report, keep the user's cells, charts, inputs and choice of rows."""

import numpy as np
import pytest
from pyopenvba.interpreter._values import error

from tests.excel.simulator import CANCEL, NO, OK, YES, Simulator
from tests.excel.stand_ins import PLACE, Recorder, charts_of
from tests.support import BASE, YX, close, convert, needs_libreoffice, run, save
from tests.support.earlier_reports import NOTED, as_format_1
from xlregress.sheet.records.record import DefinedName, read_records

RANGES = {"y": "B:B", "x": "A:A", "labels": True}
TITLES = ["x  Residual Plot", "x Line Fit  Plot"]
PLOTS = {"residual_plots": True, "line_fit_plots": True}


def with_report(rows=BASE, **fields):
    excel = Simulator(save(rows))
    assert excel.dialog(**RANGES | fields) == []
    return excel


def from_the_command_line(*flags, rows=BASE, format_=2, ranges=YX):
    run("fit", save(rows), *ranges, *flags, "--new-sheet", "Regression", "--in-place")
    return Simulator(as_format_1() if format_ == 1 else "in.xlsx")


def record_of(excel):
    names = excel.saved()["Regression"].defined_names
    (record,) = read_records(DefinedName(name, "Regression", each.value) for name, each in names.items())
    return record


def place_of(excel, text):
    """Its row and column, from 1."""
    rows = excel.value("Regression!A1:Z90")
    return next((top, row.index(text) + 1) for top, row in enumerate(rows, 1) if text in row)


# Cells


@pytest.mark.parametrize("mac", [False, True])
def test_cells_beside_the_tables_and_in_their_gaps_stay_unasked(mac):
    run("fit", save(NOTED), *YX, "--residuals", "--new-sheet", "Regression", "--in-place")
    excel = Simulator("in.xlsx", mac=mac)
    below_notes = next(row for row, (line,) in enumerate(excel.value("Regression!D1:D9"), 1) if not line)
    typed = {"E13": 10.13, f"D{below_notes}": "This is a sentence of my own.", "E26": 3.0, "A16": "Term"}
    for address, value in typed.items():
        excel.put(f"Regression!{address}", value)
        excel.range(f"Regression!{address}").vba_get("Font").vba_set("Italic", True)
    for y in (7, 8):
        excel.put("B7", y)
        assert excel.click("Refresh") == []
    assert {address: excel.value(f"Regression!{address}") for address in typed} == typed
    assert excel.range("Regression!E26").vba_get("Font").vba_get("Italic")
    assert [excel.value(f"Regression!{address}") for address in ("B8", "B13", "D1")] == [7, 5, excel.value("Z1")]


@pytest.mark.parametrize(("reply", "slope"), [(CANCEL, 0.5), (OK, 0.6)])
def test_a_cell_that_was_typed_over_is_asked_about(reply, slope):
    excel = with_report()
    excel.put("Regression!B18", 0.5)
    (question,) = excel.click("Refresh", reply)
    assert "would replace B18," in question
    assert excel.value("Regression!B18") == close(slope)


@pytest.mark.parametrize(("reply", "left"), [(NO, "mine"), (YES, None)])
def test_an_altered_cell_that_is_no_longer_needed_is_asked_about(reply, left):
    excel = with_report(residuals=True)
    excel.put("Regression!C29", "mine")
    excel.range("A6:B6").vba_get("ClearContents")
    (question,) = excel.click("Refresh", reply)
    assert "does not use C29." in question
    assert excel.value("Regression!A29:C29") == [[None, None, left]]


@pytest.mark.parametrize("count", [5, 400], ids=["short", "long"])
def test_rows_inserted_in_a_table_are_not_taken_for_ours(count):
    rows = [["x", "y"], *np.random.default_rng(2).integers(0, 3, (count, 2)).tolist()]
    excel = from_the_command_line("--residuals", rows=rows)
    excel.put(f"Regression!M{count + 30}", "end")  # the interpreter gives no rows below the last filled one
    before = excel.value(f"Regression!A25:C{count + 26}")
    excel.range("Regression!27:27").vba_get("Insert")
    excel.range("Regression!21:21").vba_get("Insert")
    excel.put("Regression!E28", "mine")
    assert excel.click("Refresh") == []
    assert (excel.value(f"Regression!A25:C{count + 26}"), excel.value("Regression!E28")) == (before, "mine")
    excel.range("Regression!26:26").vba_get("Insert")
    excel.put("Regression!B26", 7.5)
    assert "would replace B26," in excel.click("Refresh", CANCEL)[0]


def test_a_column_inserted_in_the_tables_is_asked_about():
    excel = with_report()
    excel.range("Regression!B:B").vba_get("Insert")
    excel.put("Regression!B18", "per metre")
    moved, replaced = excel.click("Refresh", OK, OK)
    assert "moved to Regression!A16:J18" in moved and "would replace B18," in replaced
    assert (excel.value("Regression!B18"), excel.value("Regression!J17:J18")) == (close(0.6), [[None], [None]])


def test_the_dialog_over_an_earlier_report_keeps_the_users_cells_or_asks():
    excel = with_report(output_range="D1", residuals=True)
    excel.put("H13", "gap")
    excel.put("G25", "beside")
    excel.put("E18", 0.5)
    _, question = excel.dialog(**RANGES, residuals=False, answers=[OK, CANCEL])
    assert ("would replace E18," in question, excel.value("E18"), excel.value("D25")) == (True, 0.5, 1)
    excel.dialog(**RANGES, residuals=False, answers=[OK, OK])
    assert [excel.value(each) for each in ("H13", "E18", "D25:G25")] == ["gap", close(0.6), [[None] * 3 + ["beside"]]]


def test_a_report_with_a_format_1_record_is_refreshed_after_one_question():
    excel = from_the_command_line("--residuals", rows=NOTED, format_=1)
    excel.put("Regression!E13", 10.13)
    excel.put("Regression!A31:C31", [["Sum", 29, 0]])
    excel.range("A6:B6").vba_get("ClearContents")
    (question,) = excel.click("Refresh", OK)
    assert "known only by their look" in question
    assert (excel.value("Regression!B8"), excel.value("Regression!E13")) == (5, 10.13)
    assert excel.value("Regression!A30:C31") == [[None] * 3, ["Sum", 29, 0]]
    excel.put("B2", 3)
    assert (excel.click("Refresh"), record_of(excel).run["format"]) == ([], 2)


def test_a_format_1_report_that_does_not_change_needs_no_question():
    excel = from_the_command_line("--all", "--diagnostics", "--what-if", rows=NOTED, format_=1)
    assert (excel.click("Refresh"), record_of(excel).run["format"]) == ([], 2)


@needs_libreoffice
@pytest.mark.parametrize("format_", [1, 2])
def test_a_report_that_libreoffice_saved_again_is_refreshed_unasked(format_):
    from_the_command_line("--residuals", "--what-if", rows=NOTED, format_=format_)
    excel = Simulator(convert("xlsx", "in.xlsx"))
    assert (excel.click("Refresh"), record_of(excel).run["format"]) == ([], 2)


def test_an_input_of_any_role_counts_as_one():
    excel = with_report()
    names = excel.sheet("Regression").vba_get("Names")
    names.vba_get("Add", ["xlregress.1.label1", "=Data!$C$1:$C$6", False])
    assert list(record_of(excel).inputs) == ["y", "x", "label"]


# What-if inputs


@pytest.mark.parametrize("typed", [2.5, "=Data!A2+1.5"])
def test_a_typed_what_if_input_stays_when_its_table_moves(typed):
    excel = with_report([["x", "y"], *zip([1, 2, 3, 4, 6], [2, 4, 5, 4, 5])], more=True, what_if=True)
    row, _ = place_of(excel, "Type a Value")
    excel.put(f"Regression!B{row + 1}", typed)
    excel.put("A6", 5)
    assert excel.click("Refresh") == excel.click("Refresh") == []
    assert excel.value(f"Regression!A{place_of(excel, 'Predicted y')[0] + 1}") == close(2.2 + 0.6 * 2.5)
    excel.range(f"Regression!{row - 1}:{row}").vba_get("Insert")
    assert excel.click("Refresh") == []
    assert excel.value(f"Regression!A{row + 1}:B{row + 1}") == [["x", 2.5]]
    assert excel.range(f"Regression!B{row + 1}").vba_get("HasFormula") == isinstance(typed, str)


def test_a_what_if_input_that_was_not_typed_follows_the_data():
    excel = with_report(more=True, what_if=True)
    excel.put("A2:A6", [11, 12, 13, 14, 15])
    assert excel.click("Refresh") == []
    assert excel.value(f"Regression!B{place_of(excel, 'Type a Value')[0] + 1}") == 13


# Rows left out


def left_out(excel):
    options = record_of(excel).run["options"]
    return options.get("exclude"), options.get("holdout")


ROWS = [["x", "y"], [1, 2], [2, 4], [9, 40], [3, 5], [4, 4], [5, 5], [7, 6], [6, 8]]


def insert_incomplete(excel, first, last):
    excel.range(f"{first}:{last}").vba_get("Insert")
    for row in range(first, last + 1):
        excel.put(f"A{row}", 1)


def reverse(excel):
    excel.put("A2:B9", ROWS[:0:-1])


@pytest.mark.parametrize("made_by", ["dialog", "command line"])
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda excel: None, ([4], [8, 9])),
        (lambda excel: insert_incomplete(excel, 3, 4), ([6], [10, 11])),
        (lambda excel: insert_incomplete(excel, 9, 9), ([4], [8, 10])),
        (lambda excel: excel.range("4:4").vba_get("Delete"), (None, [7, 8])),
        (lambda excel: excel.range("8:8").vba_get("Delete"), ([4], [8])),
        (reverse, ([7], [2, 3])),
    ],
    ids=["nothing", "inserted above", "inserted among", "deleted", "one deleted", "sorted"],
)
def test_rows_left_out_follow_their_data(made_by, change, expected):
    if made_by == "dialog":
        excel = with_report(ROWS, more=True, exclude="4", holdout="8-9")
    else:
        excel = from_the_command_line("--exclude", 4, "--holdout", "8-9", rows=ROWS)
    change(excel)
    assert excel.click("Refresh") == []
    assert (left_out(excel), excel.value("Regression!B17:B18")) == (expected, [[close(2.2)], [close(0.6)]])


def test_rows_left_out_of_a_large_file_follow_a_sort(monkeypatch):
    monkeypatch.setattr("xlregress.xlsx.left_out_rows.MOST_INPUT_CELLS_READ", 4)
    excel = from_the_command_line("--exclude", 4, rows=ROWS)
    reverse(excel)
    assert (excel.click("Refresh"), left_out(excel)) == ([], ([7], None))


def test_columns_left_out_follow_their_data():
    excel = from_the_command_line("--exclude", 4, rows=list(zip(*ROWS[:7])), ranges=("-y", "A2:G2", "-x", "A1:G1"))
    excel.range("C:C").vba_get("Insert")
    assert excel.click("Refresh") == []
    assert (left_out(excel), excel.value("Regression!B18")) == (([5], None), close(0.6))


@pytest.mark.parametrize(("reply", "excluded"), [(YES, [5]), (NO, None), (CANCEL, [4])])
def test_a_row_left_out_whose_values_changed_is_asked_about(reply, excluded):
    excel = with_report([*ROWS, ROWS[3]], more=True, exclude="4")  # its twin must not be taken for it
    excel.range("2:2").vba_get("Insert")
    excel.put("B5", 7)
    (question,) = excel.click("Refresh", reply)
    assert "left out row 4" in question and "Leave out row 5?" in question
    assert left_out(excel) == (excluded, None)


def test_a_sort_among_rows_that_look_the_same_is_asked_about():
    excel = with_report([*ROWS[:8], ROWS[3]], more=True, exclude="4")
    excel.put("A2:B9", sorted([*ROWS[1:8], ROWS[3]]))
    assert "Leave out row 8?" in excel.click("Refresh", CANCEL)[0]


def test_a_lost_row_whose_place_another_took_is_asked_about():
    excel = with_report(ROWS, more=True, exclude="4,6")
    excel.put("A4:B6", [ROWS[5], ROWS[4], [8, 8]])
    assert "was not refreshed" in excel.click("Refresh", NO)[1]
    assert "only those that were found?" in excel.click("Refresh", YES)[0]
    assert left_out(excel) == ([4], None)


def test_rows_that_a_format_1_record_leaves_out_by_number_are_asked_about():
    excel = from_the_command_line("--exclude", 4, rows=ROWS, format_=1)
    assert "leaves out row 4 by number" in excel.click("Refresh", CANCEL)[0]


# Charts


def places(excel, sheet="Regression"):
    return {each["chart.charttitle.text"]: [each[name] for name in PLACE] for each in excel.charts(sheet)}


def paste(excel, sheet, original):
    """A copy under the same name, which the user has then sent to the back."""
    charts = charts_of(excel.sheet(sheet))
    copy = charts.vba_get("Add", [900.0, 700.0, 200.0, 100.0])
    copy.state |= {name: original[name] for name in ("name", "chart", "shaperange")}
    charts.items.insert(0, charts.items.pop())
    return copy


def test_charts_keep_their_places_and_sizes():
    excel = with_report(**PLOTS)
    old = excel.charts("Regression")[:]
    old[1].state |= dict(zip(PLACE, (20.0, 250.0, 333.0, 222.0)))  # over the tables, as the user likes it
    before = places(excel)
    assert excel.click("Refresh") == []
    assert places(excel) == before
    assert [(each["name"], each in old) for each in excel.charts("Regression")] == [(e["name"], False) for e in old]


def test_a_chart_keeps_its_place_when_others_come_before_it():
    rows = [["x", "z", "y"], *zip("aacccc", [1, 3, 2, 5, 4, 7], [1, 2, 4, 5, 7, 6])]
    excel = with_report(rows, y="C1:C7", x="A1:B7", more=True, model="y ~ x:z", **PLOTS)
    excel.charts("Regression")[1].state |= dict(zip(PLACE, (1500.0, 700.0, 333.0, 222.0)))
    before = places(excel)
    excel.put("A7", "b")
    excel.click("Refresh", OK)
    after = places(excel)
    assert (len(after), {title: after[title] for title in before}) == (6, before)
    assert [each["name"] for each in excel.charts("Regression")] == [f"Regression 1 Chart {n}" for n in range(1, 7)]


def test_a_chart_moves_when_the_tables_grow_under_it():
    excel = with_report(residual_plots=True)
    top = excel.range("Regression!A30").vba_get("Top") + 1
    excel.charts("Regression")[0].state |= {"left": 5.0, "top": top}
    excel.put("A7:B7", [[6, 9]])
    assert excel.click("Refresh") == []
    assert [each["top"] < top for each in excel.charts("Regression")] == [True]


def test_a_users_copy_of_a_chart_stays():
    excel = with_report(output_range="D1", **PLOTS)
    copy = paste(excel, "Data", excel.charts("Data")[0])
    for _ in range(2):
        assert excel.click("Refresh") == []
        assert (len(excel.charts("Data")), copy in excel.charts("Data")) == (3, True)
    second = paste(excel, "Data", excel.charts("Data")[1])
    assert "its 2 charts" in excel.dialog(**RANGES, answers=[OK])[0]
    assert (len(excel.charts("Data")), excel.charts("Data")[:2]) == (4, [second, copy])


def fail_at_title(monkeypatch, title, number):
    def vba_set(self, name, value, *others, real=Recorder.vba_set, **named):
        if self.vba_type_name == "ChartTitle" and value == title:
            raise error(number)
        real(self, name, value, *others, **named)

    monkeypatch.setattr(Recorder, "vba_set", vba_set)


@pytest.mark.parametrize("number", [7, 18], ids=["out of memory", "Esc"])
@pytest.mark.parametrize("button", ["Refresh", "Regression"])
def test_a_chart_that_fails_leaves_the_tables_and_the_record(monkeypatch, number, button):
    excel = with_report(output_range="D1", **PLOTS)
    before = places(excel, "Data")
    excel.put("C40", "=E17")
    excel.put("B4", 10)
    with monkeypatch.context() as patch:
        fail_at_title(patch, TITLES[1], number)
        *_, message = excel.click("Refresh") if button == "Refresh" else excel.dialog(**RANGES, answers=[OK])
    assert 'The chart "x Line Fit Plot" was not drawn' in message
    assert excel.value("C40") == close(3.2)
    assert list(places(excel, "Data")) == (TITLES[::-1] if button == "Refresh" else TITLES[:1])
    assert [excel.application.vba_get(name) for name in ("Calculation", "EnableCancelKey")] == [-4105, 1]
    assert excel.click("Refresh") == []
    assert [each["name"][-1] for each in excel.charts("Data")] == ["1", "2"]
    assert button != "Refresh" or places(excel, "Data") == before


def test_a_failure_among_the_tables_erases_nothing_and_esc_is_off():
    run("fit", save(BASE), *YX, "--new-sheet", "Regression", "--in-place")
    failure = 'If target.Row = 17 Then Err.Raise 7, , "Esc is " & Application.EnableCancelKey'
    excel = Simulator("in.xlsx", mistake=("Renderer", "target.Value2 = grid", f"{failure}\r\ntarget.Value2 = grid"))
    excel.put("B4", 10)
    (message,) = excel.click("Refresh")
    assert message.startswith("Esc is 0\nThe report may now be partly old")
    assert (excel.value("Regression!A1"), excel.value("Regression!B17")) == ("SUMMARY OUTPUT", close(2.2))
    assert str(record_of(excel).output) == "Regression!A1:I18"
