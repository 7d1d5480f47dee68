import datetime
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import xlregress
from tests.support import BASE, YX, close, fit, save

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


@pytest.mark.parametrize(
    "x",
    [
        X,
        range(1, 6),
        np.array(X),
        np.array(X, np.float32)[:, None],
        [X],
        [[x] for x in X],
        {"a": X},
        pd.Series(X),
        pd.DataFrame({"a": X}),
        [pd.Series(X, name="a")],
        pl.Series(X),
        pl.DataFrame({"a": X}),
        list(map(Decimal, X)),
        list(map(str, X)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_kinds_of_input(x):
    assert xlregress.regress(Y, x).coefficients.tolist() == [2.2, 0.6]


@pytest.mark.parametrize(
    "y",
    [
        [2, 4, None, 4, 5],
        np.array([2, 4, np.nan, 4, 5]),
        pd.Series([2, 4, None, 4, 5], dtype="Int64"),
        pd.Series([2, 4, pd.NA, 4, 5]),
        pl.Series([2, 4, None, 4, 5]),
        np.ma.masked_array(Y, [0, 0, 1, 0, 0]),
    ],
    ids=lambda y: type(y).__name__,
)
def test_missing_values(y):
    result = xlregress.regress(y, X)
    assert (result.coefficients.tolist(), result.rows.tolist()) == ([1.95, 0.6], [1, 2, 4, 5])
    assert "row 3" in result.notes[0]


@pytest.mark.parametrize("wrap", [list, pd.Series, pl.Series, lambda days: np.array(days, "datetime64[ns]")])
def test_dates(wrap):
    result = xlregress.regress(Y, wrap([datetime.datetime(2024, 1, day) for day in X]))
    assert result.coefficients == close([2.2 - 0.6 * 45291, 0.6])
    assert "per day" in result.notes[0]


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_columns_of_a_table_by_name(table):
    result = xlregress.regress("Y", ["x"], data=table({"x": X, "y": Y, "other": X}))
    assert (result.names, result.r_square) == (["Intercept", "x"], close(0.6))


@pytest.mark.parametrize(
    ("y", "x", "settings", "words"),
    [
        (Y, X[:4], {}, "5 rows, but X .x. has 4"),
        (Y, [1, 2, "three", 4, 5], {}, 'Row 3 of x holds "three"'),
        (Y, [1, 2, np.inf, 4, 5], {}, "Row 3 of x holds inf"),
        (Y, [[1, 2], [3]], {}, "differ in length"),
        ([], [], {}, "at least one value"),
        (Y, X, {"weights": np.ones((5, 2))}, "single column"),
        ("y", "x", {}, "needs data="),
        (pd.Series(Y), pd.Series(X, index=X), {}, "different indexes"),
        (Y, X, {"confidence": 100}, "from 50 to below 100"),
        (Y, X, {"residual": True}, 'Did you mean "residuals"'),
    ],
)
def test_bad_input(y, x, settings, words):
    with pytest.raises(xlregress.InputError, match=words):
        xlregress.regress(y, x, **settings)


def test_later_changes_to_the_arrays_do_not_reach_the_result():
    y = np.array(Y, float)
    result = xlregress.regress(y, X)
    y[:], result.coefficients[:] = 0, 0
    assert (result.predicted[0], result.coefficients[1]) == close((2.8, 0.6))


def test_python_gives_what_the_command_line_does():
    result = xlregress.regress("y", "x", data=save(BASE), residuals=True)
    assert result.to_dict() == fit("in.xlsx", *YX, "--residuals")
    assert "Multiple R" in str(result)
    assert "&lt;b&gt;" in xlregress.regress(Y, {"<b>": X})._repr_html_()


def test_a_fit_of_arrays_goes_into_any_workbook():
    xlregress.regress(Y, X).to_excel(workbook=save([["kept"]]), new_sheet="R", in_place=True, line_fit_plots=True)
    book = openpyxl.load_workbook("in.xlsx")
    assert (book.sheetnames, book["Data"]["A1"].value, book["R"]["B18"].value) == (["Data", "R", "R data"], "kept", 0.6)


def test_unnamed_text_beside_a_named_column_is_all_data():
    assert xlregress.regress(pd.Series(Y, name="y"), np.array(list("aabbb"))).observations == 5


def test_a_row_of_totals_in_arrays_gets_a_note():
    assert "totals" in xlregress.regress([*Y, 20], [*X, 15]).notes[0]


def test_the_input_is_guarded_however_its_file_is_named_and_after_it_changes():
    result = xlregress.regress("y", "x", data=save(BASE))
    with pytest.raises(xlregress.InputError, match="the input"):
        result.to_excel(workbook=Path("in.xlsx").absolute(), output_range="A1", in_place=True, force=True)
    save(BASE, at=(0, 3))
    with pytest.raises(xlregress.InputError, match="has changed"):
        result.to_excel(output_range="D1", in_place=True, force=True)


def test_two_reports_from_one_reading_both_stay():
    result = xlregress.regress("y", "x", data=save(BASE))
    for name in ("One", "Two"):
        result.to_excel(new_sheet=name, in_place=True)
    assert openpyxl.load_workbook("in.xlsx").sheetnames == ["Data", "One", "Two"]


@pytest.mark.parametrize("arguments", [["--help"], ["fit", "--help"]])
def test_help_loads_neither_numpy_nor_scipy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "xlregress", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Usage" in done.stdout and "click" in done.stderr
    assert "numpy" not in done.stderr and "scipy" not in done.stderr


def test_a_data_frames_total_is_left_out_as_a_files_is():
    """Its X is short of the sum, as when Excel's SUM skips numbers kept as text."""
    table = pd.DataFrame({"Month": [*"abcde", "Total", "* rough"], "x": [*X, 13, None], "y": [*Y, 20, None]})
    result = xlregress.regress("y", "x", data=table)
    assert result.coefficients == close([2.2, 0.6])
    assert result.notes[0] == "Left out as totals or averages: row 6."


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_describe_takes_a_tables_numeric_columns(frame):
    table = frame({"name": list("abcde"), "x": X, "y": Y})
    assert xlregress.describe(data=table).correlation[0, 1] == close(0.6**0.5)
    assert xlregress.describe(data=table, y="y").names == ["y", "x"]


@pytest.mark.parametrize(
    "sizes",
    [
        pd.Categorical([3, 1, 2, 3, 1, 2], categories=[3, 2, 1]),
        pl.Series(list("312312"), dtype=pl.Enum(["3", "2", "1"])),
    ],
    ids=["pandas", "polars"],
)
def test_a_categorical_is_categories_in_its_own_order(sizes):
    result = xlregress.regress("y", "size", data={"y": [9, 1, 4, 11, 3, 6], "size": sizes})
    assert (result.names, result.coefficients.tolist()) == (["Intercept", "size[2]", "size[1]"], [10, -5, -8])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"y": [1, 2, 4], "x": [pd.Series([1, 2, 3]), pd.Series([1, 5, 2], index=[2, 1, 0])]}, "different indexes"),
        ({"y": "y", "x": "x", "data": pl.LazyFrame({"y": [1, 2, 4], "x": [1, 2, 3]})}, "collect"),
        ({"y": [1, 2, 4], "x": [1, 2, 3], "p_enter": 0.1}, "only with --select"),
        ({"y": [1, 2, 4, 5], "x": [1, 2, 3, 4], "exclude": [4], "predict": "4"}, "--predict-rows 4"),
        ({"y": pd.DataFrame({"a": [1, 2, 4], "b": [2, 2, 1]}), "x": [1, 2, 3], "what_if": True}, "several Y"),
    ],
    ids=["indexes", "lazy", "no effect", "a row or an X", "two Y"],
)
def test_what_could_be_mistaken_is_refused(arguments, words):
    with pytest.raises(xlregress.InputError, match=words):
        xlregress.regress(**arguments)


def test_a_row_that_was_left_out_can_be_forecast():
    result = xlregress.regress([3, 5, 7, 100], [1, 2, 3, 10], exclude=[4], predict_rows=[4])
    assert result.to_dict()["forecasts"][0]["predicted"] == 21


def test_a_typed_row_may_have_exponents_and_names_with_commas():
    table = {"y": [1, 3, 2, 7, 5], "Rent, net": [1, 2, 3, 4, 6], "Age, years": [5, 1, 4, 1, 2]}
    fit = xlregress.regress("y", list(table)[1:], data=table)
    forecast = fit.predict("Rent, net=2.5e0, Age, years=3")
    assert forecast.predicted == close([fit.coefficients @ [1, 2.5, 3]]) and not forecast.notes
