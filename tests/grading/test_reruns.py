"""A second run loses nothing that a person entered."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill

import xlregress
from tests.support import ROOT, audit, convert, needs_libreoffice, refusal, run
from tests.support.classroom import SPEC, assign, editing, graded, hand_in, points, sheet_rows

BOOK, STORED = "marks/gradebook.xlsx", ROOT / "tests/stored"


@pytest.fixture
def given():
    workbooks = assign("abc")
    for name in "ab":
        hand_in(workbooks[name], f"in/{name}.xlsx")
    graded()
    return workbooks


def type_in(sheet, id_, path=BOOK, **cells):
    with editing(path) as book:
        headings = [str(each.value).replace(" ", "_") for each in book[sheet][1]]
        row = next(row for row in book[sheet].iter_rows() if row[0].value == id_)
        for heading, value in cells.items():
            row[headings.index(heading)].value = value


def totals(**options):
    return [each.total for each in graded(**options)[0].values()]


def test_several_markers(given):
    shutil.copy(BOOK, "one.xlsx"), shutil.copy(BOOK, "two.xlsx")
    type_in("To mark", "a", Mark=1)
    type_in("To mark", "b", "one.xlsx", Mark=0.5, Comment="Say more.")
    with editing("one.xlsx") as book:
        book.create_sheet("Rubric")["B2"] = "half for no reason"
    assert totals(marks="one.xlsx") == [10, 9.5, None]
    type_in("To mark", "b", Mark=0.25)
    assert totals(marks="one.xlsx") == totals(marks=["one.xlsx", "two.xlsx"]) == [10, 9.25, None]
    assert [name for name in openpyxl.load_workbook(BOOK).sheetnames if "Rubric" in name] == ["Rubric"]

    type_in("To mark", "a", "two.xlsx", Mark=0)
    outcomes, reasons = graded(marks="two.xlsx")
    assert points(outcomes["a"])[6] is None and 'two.xlsx has "0"' in reasons["a"]
    assert "conflict" in graded()[1]["a"] and sheet_rows("To mark")[0][4] == "1 or 0"
    type_in("To mark", "a", Mark=1)
    outcomes, reasons = graded(marks=["one.xlsx", "two.xlsx"])
    assert (outcomes["a"].total, reasons) == (10, {})
    assert "Say more." in Path("marks/feedback/b.txt").read_text()


@pytest.mark.parametrize("resaved", [False, pytest.param(True, marks=needs_libreoffice)])
def test_corrections_notes_and_sheets_stay(given, resaved):
    type_in("Marks", "a", Q2=0, Total_of_10=8)
    type_in("Marks", "b", Total_of_10=6, Comment="See me.")
    type_in("To mark", "a", Mark=0.5)
    with editing(BOOK) as book:
        sheet = book["Marks"]
        sheet["T1"], sheet["T3"], sheet["T2"], sheet["A9"] = "Mine", "phoned", "=E2*2", "Moderated on Friday"
        sheet["B4"].comment = Comment("Was ill", "me")
        book.create_sheet("Curve")["A1"] = "=MAX(Marks!E2:E4)"
    if resaved:
        shutil.copy(convert("xlsx", BOOK), BOOK)
    assert totals() == totals() == [8.5, 6, None]
    book = openpyxl.load_workbook(BOOK)
    assert [book["Marks"][at].value for at in ("T2", "T3", "U4", "A9")] == [
        "=E2*2",
        "phoned",
        "Was ill",
        "Moderated on Friday",
    ]
    assert book["Curve"]["A1"].value == "=MAX(Marks!E2:E4)"
    assert "See me." in Path("marks/feedback/b.txt").read_text()
    assert not audit(BOOK) - audit("marks/earlier/gradebook.xlsx")


def test_a_mark_for_an_answer_that_has_changed_is_flagged(given):
    type_in("To mark", "a", Mark=1), type_in("To mark", "b", Mark=1, Comment="Good.")
    hand_in(given["a"], "in/a.xlsx", answers=lambda _: {"Q7": "A funnel."})
    for _ in range(2):
        outcomes, reasons = graded()
        assert (outcomes["a"].total, list(reasons)) == (10, ["a"]) and "has changed" in reasons["a"]
    assert sheet_rows("To mark")[0][10] == "Marked when it was: =no pattern"
    type_in("To mark", "a", Changed=None)
    assert not graded()[1]


def test_a_comment_needs_no_mark(given):
    type_in("To mark", "a", Comment="Which plot?")
    assert totals() == [9, 9, None] and "Which plot?" in Path("marks/feedback/a.txt").read_text()


def test_totals_lateness_and_zeros(given):
    Path("in/a.xlsx").rename("in/studenta_LATE_1_1_hw.xlsx"), Path("in/b.xlsx").rename("in/studentb_LATE_2_2_hw.xlsx")
    assert totals(late_penalty=0.5, missing_zero=True) == [4.5, 4.5, 0]
    type_in("Marks", "a", Waive_Late="yes")
    assert totals(late_penalty=0.5) == [9, 4.5, None]
    Path("in/studentz_3_3_hw.xlsx").write_text("whose?")
    assert totals(missing_zero=True)[2] is None
    type_in("Marks", "c", Set_Total=7)
    assert totals(late_penalty=0.5) == [9, 4.5, 7]
    type_in("Marks", "c", Set_Total=70)
    with pytest.raises(xlregress.InputError, match="P4 must be a number from 0 to 10"):
        totals()


def test_only_our_own_files_are_replaced(given):
    Path("export.csv").write_text("Student,ID,House prices\nStudent a,a,\n")
    graded(gradebook="export.csv")
    assert Path("marks/upload.csv").exists()
    Path("marks/feedback/mine.txt").write_text("mine"), Path("marks/feedback/a.txt").write_text("edited")
    Path("in/b.xlsx").unlink()
    graded()
    assert {each.name: each.read_text() for each in Path("marks/feedback").iterdir()} == {
        "mine.txt": "mine",
        "a.txt": "edited",
    }
    assert not Path("marks/upload.csv").exists()
    type_in("To mark", "a", Mark=1)
    assert "a (new).txt" in run("grade", "class", "in", "-o", "marks", "--force").stderr
    assert "10 of 10" in Path("marks/feedback/a (new).txt").read_text()


def test_headings_filters_and_links(given):
    book = openpyxl.load_workbook(BOOK)
    assert all(each.freeze_panes and each.auto_filter.ref for each in book if each.sheet_state == "visible")
    assert Path("marks", book["Marks"]["N2"].hyperlink.target).samefile("in/a.xlsx")


def test_files_of_format_1_still_work():
    Path("class/instructor").mkdir(parents=True), Path("marks").mkdir()
    shutil.copy(STORED / "keys-1.jsonl", "class/instructor/keys.jsonl"), shutil.copy(STORED / "gradebook-1.xlsx", BOOK)
    outcomes, reasons = graded(STORED / "submissions-1", spec=STORED / "spec-1.toml")
    assert [each.total for each in outcomes.values()] == [9.5, 7, None]  # with the 0 that was typed over s002's Q2
    assert not reasons
    assert totals(submissions=STORED / "submissions-1") == [9.5, 7, None]
    assert openpyxl.load_workbook(BOOK)["Mine"]["A1"].value == "my note"

    roster = ROOT / "workbooks/assignment/roster.csv"
    assert not xlregress.assign(STORED / "spec-1.toml", roster, "class", force=True).notes
    old, new = (
        path.read_text().splitlines()[1:] for path in (STORED / "keys-1.jsonl", Path("class/instructor/keys.jsonl"))
    )
    assert [line.partition('"answers"')[0] for line in new] == [line.partition('"answers"')[0] for line in old]


def test_a_chart_on_one_of_our_sheets_stays(given):
    with editing(BOOK) as book:
        chart = BarChart()
        chart.add_data(Reference(book["Marks"], 5, 2, 5, 4))
        book["Marks"].add_chart(chart, "B10")
    graded(), graded()
    assert len(openpyxl.load_workbook(BOOK)["Marks"]._charts) == 1


@pytest.mark.parametrize(
    ("typed", "total", "is_listed"),
    [
        ({"Total_of_10": 6}, 6, False),
        ({"Q3": 0.5, "Total_of_10": 8.5}, 9, False),  # no mistake is named, so the half is a person's
        ({"Q3": 0, "Total_of_10": 8, "Mistakes": "wrong value"}, 9.5, True),  # the old program may have given it
    ],
)
def test_what_was_typed_over_marks_of_format_1(typed, total, is_listed):
    Path("class/instructor").mkdir(parents=True), Path("marks").mkdir()
    shutil.copy(STORED / "keys-1.jsonl", "class/instructor/keys.jsonl"), shutil.copy(STORED / "gradebook-1.xlsx", BOOK)
    type_in("Marks", "s001", **typed)
    outcomes, reasons = graded(STORED / "submissions-1")
    assert (outcomes["s001"].total, "s001" in reasons) == (total, is_listed)
    assert totals(submissions=STORED / "submissions-1")[0] == total
    assert ("gradebook.xlsx had Q3 0." in sheet_rows("Marks")[0]) == is_listed


@pytest.mark.parametrize("resaved", [False, pytest.param(True, marks=needs_libreoffice)])
def test_colours_follow_their_students(given, resaved):
    yellow = PatternFill("solid", "FFFFFF00")
    with editing(BOOK) as book:
        sheet = book["Marks"]
        for one, other in zip(sheet[2], sheet[4]):  # as a sort would
            one.value, other.value = other.value, one.value
        sheet["B4"].fill = sheet["L4"].fill = sheet["A1"].fill = sheet["A9"].fill = yellow
        sheet["A9"], sheet["E3"].font = "Checked", Font(bold=True)
        sheet.conditional_formatting.add("E2:E4", CellIsRule("lessThan", ["5"], fill=yellow))
    if resaved:
        shutil.copy(convert("xlsx", BOOK), BOOK)
    assert totals() == totals() == [9, 9, None]
    sheet = openpyxl.load_workbook(BOOK)["Marks"]
    filled = {each.coordinate for row in sheet.iter_rows() for each in row if each.fill.fgColor.rgb == "FFFFFF00"}
    assert filled == {"A1", "B2", "L2", "A9"} and sheet["E3"].font.bold and len(sheet.conditional_formatting) == 1
    assert not audit(BOOK) - audit("marks/earlier/gradebook.xlsx")


def test_a_deleted_row_keeps_its_marks_and_a_cleared_cell_does_not(given):
    type_in("To mark", "a", Mark=1, Comment="Good."), type_in("Marks", "b", Set_Total=4.5)
    graded()
    with editing(BOOK) as book:
        book["To mark"].delete_rows(2), book["Marks"].delete_rows(3)
    assert totals() == [10, 4.5, None] and sheet_rows("To mark")[0][4:6] == (1, "Good.")
    type_in("To mark", "a", Mark=None)
    assert totals() == [9, 4.5, None]


def test_a_hand_mark_is_flagged_when_its_points_change(given):
    type_in("To mark", "a", Mark=1)
    Path("more.toml").write_text(SPEC.read_text().rpartition("points = 1")[0] + "points = 4")
    for _ in range(2):
        assert "from 1 to 4" in graded(spec="more.toml")[1]["a"]
    type_in("To mark", "a", Mark=4)
    assert not graded(spec="more.toml")[1]
    type_in("To mark", "b", Mark="2?")
    with pytest.raises(xlregress.InputError, match=r"E2 must be .* was out of 4.*E3 must be"):
        graded()


@pytest.mark.parametrize("word", ["Excused", "EX"])
def test_a_file_that_is_held_is_waiting_and_the_excused_get_no_zero(given, word):
    Path("in/b.xlsx").write_text("not a workbook")
    type_in("Marks", "c", Status=word)
    assert totals(missing_zero=True) == totals(missing_zero=True) == [9, None, None]
    assert sheet_rows("Marks")[1][14] == "Set Total"
    assert sheet_rows("Marks")[2][2] == "excused"
    type_in("Marks", "b", Set_Total=3)
    said = run("grade", "class", "in", "-o", "marks", "--force").stdout
    assert said == "2 marked, 0 held for review, 0 missing, 1 excused; 0 items to review.\n"


def test_a_hand_mark_that_is_not_full_comes_with_the_right_answer(given):
    type_in("Marks", "a", Q2=0.5)
    graded()
    assert Path("marks/feedback/a.txt").read_text().count("The right answer") == 1


def test_slips_in_the_command_get_their_remedy(given):
    assert "what you typed there is kept" in refusal("grade", "class", "in", "-o", "marks")
    assert "the folder that assign wrote" in refusal("grade", SPEC, "in", "-o", "new")
    assert "with --gradebook" in refusal("grade", "class", "in", "-o", "new", "--column", "Homework")
