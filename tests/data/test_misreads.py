"""Tables as people really keep them give the right fit, or a message that names the cause."""

import datetime
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.workbook.defined_name import DefinedName

from tests.support import SHARED, close, coefficients, fit, needs_shared, notes, refusal, save

SHOPS = ["Oslo", "Bergen", "Bodo", "Molde", "Hamar", "Alta", "Moss", "Skien"]
STAFF = [14, 31, 22, 47, 18, 39, 26, 52]
SALES = [412, 803, 655, 1290, 498, 1011, 744, 1377]
ROWS = [list(row) for row in zip(SHOPS, STAFF, SALES)]
TABLE = [["Shop", "Staff", "Sales"], *ROWS]
YEARS = [["Year", "Staff", "Sales"], *([year, *row[1:]] for year, row in enumerate(ROWS, 2011))]
PICKS = ("-y", "Sales", "-x", "Staff")


def line(x, y):
    return close(np.polyfit(np.array(x, float), np.array(y, float), 1)[::-1].tolist(), 1e-9)


RIGHT = line(STAFF, SALES)


def sums(label, rows=ROWS):
    return [label, sum(row[1] for row in rows), sum(row[2] for row in rows)]


def text_file(rows, separator=",", name="in.csv"):
    lines = (separator.join("" if cell is None else str(cell) for cell in row) for row in rows)
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def with_staff(cells):
    return [TABLE[0], *([shop, cell, sales] for shop, cell, sales in zip(SHOPS, cells, SALES))]


@needs_shared
def test_the_shared_cases():
    done = subprocess.run([sys.executable, SHARED / "misreads/run.py"], capture_output=True, text=True)
    assert "38 of 38 pass" in done.stdout, done.stdout


ONE_READING = {
    "units": [TABLE[0], [None, "people", "$000"], *ROWS],
    "tickers": [TABLE[0], ["Ticker", "ABC", "ABC"], ["Name", None, None], *ROWS],
    "rows under the total": [*TABLE, sums("Total"), ["Target", 300, 9000], ["Last year", 240, 6400]],
    "a total beside a mean": [*TABLE, ["Total", 31.125, sum(SALES)]],
    "a total first": [TABLE[0], ["Total", 31.1, sum(SALES)], *ROWS],
    "subtotals above": [TABLE[0], sums("West total", ROWS[:4]), *ROWS[:4], sums("East total", ROWS[4:]), *ROWS[4:]],
    "an unknown word under years": [*YEARS, sums("Yhteensä")],
    "workings under years": [*YEARS, [], ["Change", 38, 965]],
    "a gap that years vouch for": [*YEARS[:4], [], *YEARS[4:]],
}


@pytest.mark.parametrize("rows", ONE_READING.values(), ids=ONE_READING)
@pytest.mark.parametrize("picks", [PICKS, ("-y", "C:C", "-x", "B:B")])
@pytest.mark.parametrize("write", [save, text_file])
def test_one_reading_is_taken_with_a_note(rows, picks, write):
    result = fit(write([[*row, *[None] * (3 - len(row))] for row in rows]), *picks)
    assert (coefficients(result), result["read"]["rows_used"], bool(result["notes"])) == (RIGHT, 8, True)


TWO_READINGS = {
    "a sum with no label": ([*TABLE, sums(None)], "10"),
    "a sum and a mean": ([*TABLE, sums(None), [None, 31.125, 848.75]], "10-11"),
    "a sum named as a place": ([TABLE[0], sums("Norway"), *ROWS], "2"),
    "sums in the middle": ([TABLE[0], sums("West", ROWS[:4]), *ROWS[:4], sums("East", ROWS[4:]), *ROWS[4:]], "2,7"),
    "numbers after a gap": ([*TABLE, [], [None, 19, 537.25], [None, 45, 1220.25]], "11-12"),
    "column numbers": ([TABLE[0], [1, 2, 3], *ROWS], "2"),
    "points possible": ([TABLE[0], ["Points Possible", 60, 1500], *ROWS], "2"),
    "units that are zeros": ([TABLE[0], [None, 0, 0], *ROWS], "2"),
    "a working": ([*TABLE, ["r", 0.99, 0.98]], "10"),
    "means with no name": ([*TABLE, [None, 31.1, 848.8]], "10"),
    "a word that may be data": ([*YEARS, ["Later", 300, 8000]], "10"),
    **{
        label: ([*YEARS, [label, 20, 500]], "10")
        for label in ("2019 YTD", "YTD 2019", "2019 H1", "2019 Q1", "9M2019", "2019 (Jan-Sep)", "2019 (6 months)")
    },
    "a year to date on top": ([YEARS[0], ["2019 to date", 20, 500], *YEARS[:0:-1]], "2"),
    "years over quarters": (
        [YEARS[0], [2019, 28, 790], *([f"{2019 + at // 4} Q{1 + at % 4}", *row[1:]] for at, row in enumerate(ROWS))],
        "2",
    ),
}


@pytest.mark.parametrize(("rows", "doubted"), TWO_READINGS.values(), ids=TWO_READINGS)
def test_two_readings_stop_with_the_option_for_each(rows, doubted):
    message = refusal("fit", save(rows), *PICKS)
    assert f"--exclude {doubted}." in message
    assert coefficients(fit("in.xlsx", *PICKS, "--exclude", doubted)) == RIGHT
    as_data = fit("in.xlsx", *message.strip(".\n").partition("give the ranges: ")[2].split())
    filled = [row for row in rows[1:] if row]
    assert coefficients(as_data) == line([row[1] for row in filled], [row[2] for row in filled])
    assert "as in the ToolPak" in notes(as_data)


@pytest.mark.parametrize("mark", [".", "..", ":", "***", "#NULL!", "(D)"])
def test_agencies_marks_are_missing(mark):
    assert coefficients(fit(text_file(with_staff([mark, *STAFF[1:]])), *PICKS)) == line(STAFF[1:], SALES[1:])


@pytest.mark.parametrize(("cell", "real"), [(-99.99, -99.99), (9999, 9999), (9998, 9998), ("-", 0)])
def test_a_code_or_a_dash_is_asked_about(cell, real):
    message = refusal("fit", save(with_staff([cell, *STAFF[1:]])), *PICKS)
    assert "Data!B2" in message and "--missing none" in message
    assert coefficients(fit("in.xlsx", *PICKS, f"--missing={cell}")) == line(STAFF[1:], SALES[1:])
    assert coefficients(fit("in.xlsx", *PICKS, "--missing", "none")) == line([real, *STAFF[1:]], SALES)


@pytest.mark.parametrize("year", ["2018*", "2018p", "2018 (est.)", "2018 (12 months)", "2018 (53 weeks)", "FY2018"])
def test_a_year_with_a_footnote_is_whole(year):
    assert coefficients(fit(save([*YEARS[:-1], [year, *ROWS[-1][1:]]]), *PICKS)) == RIGHT


def test_years_that_are_all_to_date_are_alike():
    rows = [[f"{year} YTD", *rest] for year, *rest in YEARS[1:]]
    assert coefficients(fit(save([YEARS[0], *rows]), *PICKS)) == RIGHT


@pytest.mark.parametrize(
    ("cells", "is_code"),
    [
        ([-1, *STAFF[1:]], True),
        ([1, 2, -1, 3, 1, -1, 2, 1], True),
        ([0, -1, 1250, 0, 3400, 1255, -1, 980], True),
        ([-1, 0, 1, -1, 0, 1, -1, 1], False),
        ([-1, 0, 1, 2, 3, 4, 5, 6], False),
        ([-1, -1, 1, 1, 3, 3, 5, 5], False),
        ([-1, 2, 3, 5, 8, 9, 12, 16], False),
        ([-1, -0.5, *STAFF[2:]], False),
    ],
)
def test_minus_one_is_asked_about_only_where_it_stands_apart(cells, is_code):
    name = save(with_staff(cells))
    if is_code:
        assert "--missing=-1" in refusal("fit", name, *PICKS)
    else:
        assert coefficients(fit(name, *PICKS)) == line(cells, SALES)


def test_a_code_in_exact_cells_gets_a_note():
    result = fit(save(with_staff([9999, *STAFF[1:]])), "-y", "C2:C9", "-x", "B2:B9")
    assert (result["read"]["rows_used"], "--missing=9999" in notes(result)) == (8, True)


def serials(*months):
    return [(datetime.date(year, month, 1) - datetime.date(1899, 12, 30)).days for year, month in months]


QUARTERS = serials(*((2019 + at // 4, 1 + 3 * (at % 4)) for at in range(8)))
MONTHS = serials(*((1967, 1 + at) for at in range(8)))
SPELLINGS = {
    "scales": (
        ["900K", "1.2M", "2M", "750K", "1.1B", "3.5M", "80K", "4M"],
        [9e5, 1.2e6, 2e6, 7.5e5, 1.1e9, 3.5e6, 8e4, 4e6],
    ),
    "accounting zero": ([" $-   ", *(f" ${each}.00 " for each in STAFF[1:])], [0, *STAFF[1:]]),
    "quarters": ([f"{2019 + at // 4} Q{1 + at % 4}" for at in range(8)], QUARTERS),
    "months": ([f"1967M0{1 + at}" for at in range(8)], MONTHS),
    "two-digit years": ([f"{name}-67" for name in ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug")], MONTHS),
    "offsets": ([f"1967-0{1 + at}-01T12:00:00+02:00" for at in range(8)], [day + 0.5 for day in MONTHS]),
    "stopwatch": (
        ["55:30", "58:00", "1:01:00", "1:05:30", "49:00", "1:10:00", "52:00", "1:20:00"],
        [minutes / 1440 for minutes in (55.5, 58, 61, 65.5, 49, 70, 52, 80)],
    ),
}


@pytest.mark.parametrize(("cells", "values"), SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_numbers_and_dates(cells, values):
    assert coefficients(fit(text_file(with_staff(cells)), *PICKS)) == line(values, SALES)


UNCLEAR_CELLS = {
    "a number that became a date": ([1.4, datetime.date(2024, 3, 1), *STAFF[2:]], "Data!B3"),
    "a day or a year": (
        ["Jan 08", "Jan 15", "Jan 22", "Jan 29", "Feb 05", "Feb 12", "Feb 19", "Feb 26"],
        "day or a year",
    ),
    "NA among regions": (["NA", "EU", "APAC", "NA", "EU", "APAC", "NA", "EU"], "--missing none"),
    "a unit in every cell": ([f"{each} kg" for each in STAFF], "8 cells have"),
    "one word in many cells": (["tbc"] * 4 + STAFF[4:], '--missing "tbc"'),
}


@pytest.mark.parametrize(("cells", "words"), UNCLEAR_CELLS.values(), ids=UNCLEAR_CELLS)
def test_unclear_cells_are_named(cells, words):
    assert words in refusal("fit", save(with_staff(cells)), *PICKS)


def test_a_typed_forecast_takes_the_decimal_mark_of_the_table():
    name = text_file(with_staff([f'"{staff},000.00"' for staff in STAFF]))
    typed, plain = (fit(name, *PICKS, "--predict", f"Staff={each}")["forecasts"] for each in ("50,000", "50000"))
    assert typed == plain


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("-y", "ln(Sales)", "-x", "Staff"), "--model"),
        ((*PICKS, "-x", "Year", "--predict", "Staff=30"), 'Give a value for "Year" too'),
        ((*PICKS, "--new-sheet", "Data", "--in-place"), '--output-range "Data!A1" --force'),
    ],
)
def test_usual_slips_are_told_their_remedy(arguments, words):
    assert words in refusal("fit", save(YEARS), *arguments)


def test_lists_of_answers_are_no_decimals():
    rows = [["Staff", "Sales"], *([cell, sales + 0.5] for cell, sales in zip(['"1,3"', 2, 1, '"2,3"', 3, 1], SALES))]
    assert "--categorical" in refusal("fit", text_file(rows), *PICKS)


def test_an_unused_column_does_not_settle_the_decimal_mark():
    thousands = ["1.250", "2.100", "1.975", "3.400", "1.100", "2.650", "2.200", "3.900"]
    rows = [["Month", "Staff", "Sales"], *zip((f"0{month}.2024" for month in range(1, 9)), thousands, SALES)]
    assert "--decimal" in refusal("fit", text_file(rows, ";"), *PICKS)
    values = [int(each.replace(".", "")) for each in thousands]
    assert coefficients(fit("in.csv", *PICKS, "--decimal", ",")) == line(values, SALES)


@pytest.mark.parametrize(
    ("row", "words"), [([47, "1,290", "ok"], "Row 5 has 4 fields"), ([47, 1290, '"'], "quot")], ids=["comma", "ditto"]
)
def test_rows_are_never_shifted(row, words):
    rows = [["Staff", "Sales", "Remark"], *([*each[1:], "ok"] for each in ROWS)]
    rows[4], rows[7][2] = row, row[2]
    assert words in refusal("fit", text_file(rows), *PICKS)


def test_a_short_row_whose_remark_has_moved():
    rows = [["Staff", "Sales", "Cost", "Remark"], *([*row[1:], 7, "ok"] for row in ROWS), [30, 9, "late"]]
    assert "Row 10 has 3 fields" in refusal("fit", text_file(rows), *PICKS)


def test_hours_are_no_sums_of_hours():
    rows = [["Time", *TABLE[0][1:]], *([f"0{hour}:00", *row[1:]] for hour, row in enumerate(ROWS))]
    assert coefficients(fit(text_file(rows), *PICKS)) == RIGHT


def test_series_whose_dates_differ_under_other_headings():
    rows = [
        ["Year", "Sales", "Date", "Staff"],
        *([year, row[2], year + 2, row[1]] for year, row in enumerate(ROWS, 2011)),
    ]
    assert "series of their own" in refusal("fit", save(rows), *PICKS)


def test_row_names_as_r_writes_them():
    rows = [['"Staff"', '"Sales"'], *([f'"{number}"', *row[1:]] for number, row in enumerate(ROWS, 1))]
    assert coefficients(fit(text_file(rows, "\t"), *PICKS)) == RIGHT


def test_titles_over_headings_that_are_years():
    rows = [["Source", "Census"], ["Updated", "May"], [], ["Shop", 2018, 2019], *ROWS]
    assert coefficients(fit(text_file(rows), "-y", "2019", "-x", "2018")) == RIGHT


def test_series_in_rows_after_their_codes():
    rows = [["Series", "Code", *range(2011, 2019)], ["Staff", "EMP.T", *STAFF], ["Sales", "SAL.T", *SALES]]
    assert coefficients(fit(save(rows), *PICKS)) == RIGHT


def test_headings_in_two_tiers():
    def merge(sheet):
        sheet.merge_cells("B1:B2")
        sheet.merge_cells("C1:D1")

    rows = [["Shop", "Staff", "Money"], [None, None, "Sales", "Cost"], *([*row, 5 + row[1] % 7] for row in ROWS)]
    assert coefficients(fit(save(rows, edit=merge), *PICKS)) == RIGHT


def test_series_with_their_own_dates_are_matched_by_date():
    days = [datetime.date(2024, 3, day) for day in range(1, 10)]
    left, right = zip(days[1:], SALES), zip(days, [99, *STAFF])
    rows = [["Date", "Sales", None, "Date", "Staff"], *([*a, None, *b] for a, b in zip([*left, (None, None)], right))]
    assert coefficients(fit(save(rows), *PICKS)) == RIGHT


@pytest.mark.parametrize(
    "derived",
    [
        [[None, "Staff", "Sales"], ["Staff", 1], ["Sales", 0.99, 1]],
        [
            ["t-Test: Paired Two Sample for Means"],
            [],
            [None, "Staff", "Sales"],
            ["Mean", 31, 848],
            ["Variance", 186, 9],
        ],
    ],
    ids=["correlation", "t-Test"],
)
def test_other_tools_tables_leave_a_heading_unambiguous(derived):
    assert coefficients(fit(save([*TABLE, [], [], *derived]), *PICKS)) == RIGHT


@pytest.mark.parametrize(("formula", "words"), [("Data!$E$1:$E$8", "both the heading"), ("#REF!", "")])
def test_a_defined_name_spelled_like_a_heading(formula, words):
    def define(sheet):
        sheet.parent.defined_names["Staff"] = DefinedName("Staff", attr_text=formula)

    save([[*row, None, 7] for row in TABLE], edit=define)
    if words:
        assert words in refusal("fit", "in.xlsx", *PICKS)
    else:
        assert coefficients(fit("in.xlsx", *PICKS)) == RIGHT


def test_fewer_rows_than_coefficients():
    assert "3 coefficients" in refusal("fit", save([["y", "a", "b"], [1, 2, 3], [2, 7, 1]]), "--model", "y ~ a + b")


def test_what_was_read():
    rows = [*with_staff([None, *STAFF[1:]]), ["Total", sum(STAFF[1:]), sum(SALES)]]
    result = fit(save(rows), "--model", "ln(Sales) ~ Staff")
    assert result["read"] == {
        "y": "ln(Sales)",
        "x": ["Staff"],
        "cells": {"y": "Data!C2:C9", "x": "Data!B2:B9"},
        "rows_used": 7,
        "rows_left_out": [2, 10],
        "time": None,
        "panel": None,
    }
    assert "Y is ln(Sales)" in notes(result)


def test_a_row_that_alone_reverses_a_sign_is_named_by_its_label():
    rows = [[*row, code] for row, code in zip([*TABLE, ["Vardo", 700, 20]], ["Code", *"abcdefghi"])]
    assert "Row 10 (Vardo) alone reverses" in notes(fit(save(rows), *PICKS))
    assert "Row 10 (i) alone reverses" in notes(fit("in.xlsx", *PICKS, "--label", "Code"))


@given(
    title=st.sampled_from([[], [["Monthly figures"], []], [["Report for", 2024], ["Source: the ledger"], []]]),
    order=st.permutations(range(8)),
    kind=st.sampled_from([",", ";", "\t", "|", "xlsx"]),
    unused=st.lists(st.sampled_from([SHOPS, [0, 1] * 4, ["1.5", "2.25"] * 4, [None, "late"] * 4]), max_size=3),
    unused_first=st.booleans(),
)
def test_titles_order_separator_file_type_and_unused_columns_change_no_fit(title, order, kind, unused, unused_first):
    columns = [
        ["Date", *(datetime.date(2024, month, 1) for month in range(1, 9))],
        ["Staff", *STAFF],
        ["Sales", *SALES],
    ]
    others = [[f"Other {number}", *cells] for number, cells in enumerate(unused)]
    headings, *rows = zip(*(others + columns if unused_first else columns + others))
    table = [*title, headings, *(rows[index] for index in order)]
    name = save(table) if kind == "xlsx" else text_file(table, kind)
    assert coefficients(fit(name, "--model", "Sales ~ lag(Staff, 1)")) == line(STAFF[:-1], SALES[1:])
