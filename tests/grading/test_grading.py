"""The marks that a class gets: for right work, for each slip, and for files that cannot be marked."""

import shutil
from pathlib import Path

import openpyxl
import pytest

import xlregress
from tests.support import (
    BASE,
    ROOT,
    audit,
    convert,
    needs_libreoffice,
    refusal,
    run,
    save,
)
from tests.support.classroom import X, assign, hand_in, points, sheet_rows

# What each student does, the marks for the report and the first three answers, and the first mistake named.
CLASS = {
    "right": ({}, [4, 1, 1, 1], None),
    "reordered": ({"x": X[::-1], "answers": lambda _: {"Q3": None}, "language": "ru"}, [4, 1, 0, 1], "no answer"),
    "swapped": (
        {"y": "Area", "x": ["Price", "Rating"], "answers": lambda _: {"Q4": None}},
        [2, 1, 1, 0],
        "X and Y swapped",
    ),
    "firstrow": ({"rows": slice(1, None)}, [2, 1, 1, 1], "first row lost to Labels"),
    "lastrow": ({"rows": slice(-1)}, [2, 1, 1, 1], "last row missed"),
    "zero": ({"constant_zero": True}, [2, 1, 1, 1], "Constant is Zero"),
    "fewer": ({"x": ["Area"]}, [2, 1, 1, 1], "missing X"),
    "more": ({"x": [*X, "Floor"], "answers": lambda _: {"Q4": 1}}, [2, 1, 1, 0], "extra X"),
    "level": ({"confidence": 99}, [2, 1, 1, 1], "wrong confidence level"),
    "counted": (
        {"x": ["Area"], "change": lambda data: data.assign(Area=range(1, 31))},
        [2, 1, 1, 1],
        "X taken as 1, 2, 3",
    ),
    "sorted": ({"change": lambda data: data.sort_values("Area").reset_index(drop=True)}, [4, 1, 1, 1], None),
    "renamed": (
        {
            "x": ["r", "a"],
            "change": lambda data: data.assign(r=data.Rating, a=data.Area),
            "answers": lambda _: {"Q3": None, "Q4": None, "Q5": None},
        },
        [4, 1, 0, 0],
        "no answer",
    ),
    "tworows": ({"rows": slice(-2)}, [2, 1, 1, 1], "wrong ranges"),
    "root": ({"answers": lambda given: {"Q2": round(given["Q2"] ** 0.5, 4)}}, [4, 0, 1, 1], "R for R Square"),
    "short": ({"answers": lambda given: {"Q4": round(given["Q4"], -1)}}, [4, 1, 1, 0], "too few digits"),
    "typed": (
        {
            "answers": lambda g: {
                "Q2": f"{100 * g['Q2']:.1f}%",
                "Q3": f"b = {g['Q3']:.2f}".replace(".", ","),
                "Q4": f"{g['Q4']:.0f} thousand",
            }
        },
        [4, 1, 1, 1],
        None,
    ),
    "guess": ({"answers": lambda _: {"Q3": 42}}, [4, 1, 0, 1], "wrong value"),
    "linest": ({"report": False}, [0, 1, 1, 1], "no report"),
    "linestzero": ({"report": False, "constant_zero": True}, [0, 1, 1, 1], "no report"),
    "bare": ({"residuals": False}, [2, 1, 1, 1], "no residuals"),
}
BAD_FILES = {
    "damaged": "damaged",
    "encrypted": "encrypted",
    "oversized": "limit is",
    "uncalculated": "recalculate",
    "pdf": "not a workbook",
}


@pytest.mark.parametrize(
    "resaved", [False, pytest.param(True, marks=needs_libreoffice)], ids=["as written", "saved by LibreOffice"]
)
def test_a_whole_class(resaved):
    given = assign([*CLASS, *BAD_FILES, "copier", "absent"])
    files = [hand_in(given[name], f"in/{name}.xlsx", **does) for name, (does, _, _) in CLASS.items()]
    for path in convert("xlsx", *files) if resaved else ():
        shutil.copy(path, "in")
    Path("in/damaged.xlsx").write_bytes(given["damaged"].read_bytes()[:900])
    Path("in/encrypted.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    save(BASE, "in/oversized.xlsx", edit=lambda sheet: sheet.__setitem__("ZZ9000", 1) or sheet.parent.create_sheet())
    hand_in(given["uncalculated"], "in/uncalculated.xlsx", answers=lambda _: {"Q2": "=SUM(1)"})
    Path("in/pdf.pdf").write_bytes(b"%PDF")
    shutil.copy("in/right.xlsx", "in/copier.xlsx")
    save(BASE, "in/Book1.xlsx")

    outcomes = {each.student.id: each for each in xlregress.grade("class", "in", "marks").outcomes}
    for name, (does, marks, mistake) in CLASS.items():
        has_chart = does.get("report", True) and does.get("residuals", True)
        outcome, verdict = outcomes[name], outcomes[name].marks[4]
        assert points(outcome) == [*marks, verdict.points, has_chart, None], name
        assert verdict.points == ("Rating" in does.get("x", X) or (verdict.given.lower() or None) == verdict.right), (
            name
        )
        assert (outcome.mistakes or [None])[0] == mistake, name
    assert "Constant is Zero" in outcomes["linestzero"].mistakes
    reviews = sheet_rows("Review")
    for name, words in BAD_FILES.items():
        assert (outcomes[name].status, outcomes[name].total) == ("review", None)
        assert any(row[0] == name and words in row[3] for row in reviews), name
    assert (outcomes["absent"].status, outcomes["absent"].total) == ("missing", None)
    assert {row[2] for row in reviews if row[0] not in BAD_FILES} == {
        "Book1.xlsx",
        "copier.xlsx",
        "right.xlsx",
        "linest.xlsx",
        "linestzero.xlsx",
    }
    assert any("The student is told: " in row[3] and "save it again" in row[3] for row in reviews)
    assert any("Numbers match the key of Student right" in row[3] for row in reviews)
    assert (points(outcomes["copier"])[:4], outcomes["copier"].mistakes[:2]) == (
        [0, 0, 0, 0],
        ["wrong report", "wrong value"],
    )

    assert {row[0]: row[4] for row in sheet_rows("Marks")} == {name: each.total for name, each in outcomes.items()}
    assert dict(sheet_rows("By mistake"))["Constant is Zero"] == 2
    assert sheet_rows("By question")[0][:3] == ("Q1", 4, len(CLASS) + 1)
    written = openpyxl.load_workbook("marks/gradebook.xlsx")["To mark"]["G"][-1]
    assert (written.value, written.data_type) == ("=no pattern", "s")
    assert "Student right" not in Path("marks/feedback/copier.txt").read_text(encoding="utf-8")
    assert "Constant is Zero was ticked" in Path("marks/feedback/zero.txt").read_text(encoding="utf-8")
    assert not audit("marks/gradebook.xlsx")


def test_a_held_student_can_be_marked_by_hand():
    assign(["a"]), Path("in").mkdir(), Path("in/a.xlsx").write_text("junk")
    run("grade", "class", "in", "-o", "marks")
    book = openpyxl.load_workbook("marks/gradebook.xlsx")
    for number in range(1, 8):
        book["To mark"].append(["a", None, f"q{number}", None, 1])
    book.save("typed.xlsx")
    assert xlregress.grade("class", "in", "marks", marks="typed.xlsx", force=True).outcomes[0].total == 7
    book["To mark"].append(["nobody", None, "Q1", None, 1])
    book.save("typed.xlsx")
    assert "A9 is no student's ID" in refusal("grade", "class", "in", "-o", "marks", "--marks", "typed.xlsx", "--force")


def test_keys_of_format_1_still_open():
    graded = xlregress.grade(ROOT / "tests/stored/keys-1.jsonl", ROOT / "tests/stored/submissions-1", "marks")
    assert [each.total for each in graded.outcomes] == [9, 7, None]
    Path("new.jsonl").write_text('{"xlregress_keys": 3}')
    assert "newer" in refusal("grade", "new.jsonl", "marks", "-o", "other")
