"""Lags, differences and the trend follow the table's own calendar."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import xlregress
from tests.support import close, coefficients, column, fit, notes, refusal, save, save_csv

Y = [3, 7, 6, 12, 11, 17, 15, 22]
X = [5, 1, 8, 2, 9, 4, 7, 3]


def line(x, y):
    return close(np.polyfit(x, y, 1)[::-1].tolist(), 1e-9, 1e-12)


def trend(times, *arguments, y=Y):
    return fit(save([["When", "y"], *zip(times, y)]), "--model", "y ~ trend()", *arguments)


def days(*numbers):
    return [datetime.date(2024, 3, 1) + datetime.timedelta(number - 1) for number in numbers]


CALENDARS = {
    "years downward": (range(2018, 2010, -1), range(8, 0, -1)),
    "a missing year": ([2011, 2012, 2013, 2015, 2016, 2017, 2018, 2019], [1, 2, 3, 5, 6, 7, 8, 9]),
    "month ends": (pd.date_range("2023-11-30", periods=8, freq="ME").date, range(1, 9)),
    "quarters as text": (
        [f"Q{1 + at % 4} {2020 + at // 4}" for at in (1, 0, 2, 3, 4, 5, 6, 8)],
        [2, 1, 3, 4, 5, 6, 7, 9],
    ),
    "coded months": ([202311, 202312, 202401, 202402, 202404, 202405, 202406, 202407], [1, 2, 3, 4, 6, 7, 8, 9]),
    "weeks": (days(1, 8, 15, 29, 36, 43, 50, 57), [1, 2, 3, 5, 6, 7, 8, 9]),
    "a weekend and Easter": (days(21, 22, 25, 26, 27, 28, 33, 34), range(1, 9)),
    "every day but one": (days(1, 2, 3, 4, 5, 7, 8, 9), [1, 2, 3, 4, 5, 7, 8, 9]),
}


@pytest.mark.parametrize(("times", "periods"), CALENDARS.values(), ids=CALENDARS)
def test_the_trend_counts_periods(times, periods):
    result = trend(times, "--residuals")
    assert (coefficients(result), result["read"]["time"]) == (line(periods, Y), "When")
    assert column(result["rows"], "row") == list(range(2, 10))


def test_time_rows_keeps_the_order_of_the_rows():
    result = trend(range(2018, 2010, -1), "--time", "rows")
    assert (coefficients(result), result["read"]["time"]) == (line(range(1, 9), Y), "rows")


def test_a_lag_across_a_gap_is_missing():
    table = {"Year": [2011, 2012, 2013, 2015, 2016, 2017, 2018, 2019], "x": X, "y": Y}
    result = fit(save_csv(table), "--model", "y ~ lag(x, 1)")
    assert coefficients(result) == line([5, 1, 2, 9, 4, 7], [7, 6, 11, 17, 15, 22])
    assert "1 of them has no row" in notes(result)


def test_years_with_their_quarters():
    table = {"Year": [2021] * 4 + [2020] * 4, "Quarter": [1, 2, 3, 4] * 2, "y": Y}
    assert coefficients(fit(save_csv(table), "--model", "y ~ trend()")) == line([5, 6, 7, 8, 1, 2, 3, 4], Y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_dates_in_a_frame(frame):
    table = frame({"day": [datetime.datetime(2024, month, 1) for month in range(8, 0, -1)], "x": X, "y": Y})
    result = xlregress.regress(data=table, model="diff(y) ~ x")
    assert result.coefficients.tolist() == line(X[:-1], -np.diff(Y))


def test_dates_in_a_frames_index():
    table = pd.DataFrame({"x": X, "y": Y}, pd.date_range("2024-01-01", periods=8, freq="MS")[::-1])
    assert xlregress.regress(data=table, model="y ~ lag(x)").coefficients.tolist() == line(X[1:], Y[:-1])
    assert xlregress.regress(table.y, table.x, model="y ~ lag(x)").coefficients.tolist() == line(X[1:], Y[:-1])


PANEL = {"Firm": list("abababab"), "Year": [2020, 2020, 2021, 2021, 2022, 2022, 2023, 2023], "x": X, "y": Y}


@pytest.mark.parametrize("arguments", [(), ("--panel", "Firm"), ("--by", "Firm")])
def test_lags_stay_within_a_group(arguments):
    result = fit(save_csv(PANEL), "--model", "y ~ lag(x, 1)", *arguments)
    assert (coefficients(result), result["read"]["panel"]) == (line(X[:-2], Y[2:]), "Firm")


def test_a_repeated_time_with_no_groups_is_refused():
    message = refusal("fit", save_csv({key: PANEL[key] for key in ("Year", "y")}), "--model", "y ~ trend()")
    assert "A2 and A3" in message and "--time rows" in message


def test_two_orders_are_asked_about():
    table = {"Ordered": days(*range(1, 9)), "Paid": days(12, 11, 13, 15, 14, 16, 18, 17), "y": Y}
    assert '--time "Ordered" or --time "Paid"' in refusal("fit", save_csv(table), "--model", "y ~ trend()")
    result = fit("in.csv", "--model", "y ~ trend()", "--time", "Paid")
    assert coefficients(result) == line([2, 1, 3, 5, 4, 6, 8, 7], Y)


def test_a_forecast_for_a_date_has_its_place_in_the_trend():
    result = trend(range(2011, 2019), "--predict", "When=2018", "--predict", "When=2024", y=range(10, 26, 2))
    assert column(result["forecasts"], "predicted") == close([24, 36])


def test_durbin_watson_follows_the_time():
    table = {"Year": [2011, 2013, 2015, 2017, 2012, 2014, 2016, 2018], "x": X, "y": Y}
    result = fit(save_csv(table), "-y", "y", "-x", "x", "--time", "Year", "--diagnostics")
    residuals = np.array(column(result["rows"], "residual"))[np.argsort(table["Year"])]
    assert result["model"]["durbin_watson"] == close((np.diff(residuals) ** 2).sum() / (residuals**2).sum())


MORE_CALENDARS = {
    "fiscal years": ({"Year": [f"FY{year}" for year in range(18, 10, -1)]}, range(8, 0, -1)),
    "dotted months": (
        {"Date": [2001.03, 2001.02, 2001.01, 2000.12, 2000.11, 2000.1, 2000.09, 2000.08]},
        range(8, 0, -1),
    ),
    "quarters after a colon": ({"Quarter": [f"{2018 - at // 4}:{4 - at % 4}" for at in range(8)]}, range(8, 0, -1)),
    "numbers of weeks": ({"Week": [9, 8, 7, 6, 4, 3, 2, 1]}, [9, 8, 7, 6, 4, 3, 2, 1]),
    "months alone": ({"Month": ["Mar", "Feb", "Jan", "Dec", "Nov", "Oct", "Sep", "Aug"]}, range(8, 0, -1)),
    "a fiscal year's months": ({"FY": [2024] * 7 + [2025], "Month": [9, 10, 11, 12, 1, 2, 3, 4]}, range(1, 9)),
    "German months": (
        {"Jahr": [2020] * 8, "Monat": ["März", "Januar", "Februar", "April", "Mai", "Juni", "Juli", "August"]},
        [3, 1, 2, 4, 5, 6, 7, 8],
    ),
    "dates and clocks": (
        {"Date": days(*[2] * 4, *[1] * 4), "Time": ["00:00", "06:00", "12:00", "18:00"] * 2},
        [5, 6, 7, 8, 1, 2, 3, 4],
    ),
    "years written once": (
        {"Year": [2021, None, None, None, 2020, None, None, None], "Quarter": [1, 2, 3, 4] * 2},
        [5, 6, 7, 8, 1, 2, 3, 4],
    ),
    "halves of days": ({"Date": days(1, 1, 2, 2, 3, 3, 4, 4), "Part": ["AM", "PM"] * 4}, range(1, 9)),
}


@pytest.mark.parametrize(("columns", "periods"), MORE_CALENDARS.values(), ids=MORE_CALENDARS)
def test_times_that_headings_or_other_columns_complete(columns, periods):
    assert coefficients(fit(save_csv(columns | {"y": Y}), "--model", "y ~ trend()")) == line(periods, Y)


@pytest.mark.parametrize(
    "columns",
    [
        {
            "Firm": list("aaaabbbb"),
            "Date": [f"{year}-{end}" for end in ("12-31", "06-30") for year in range(2020, 2024)],
        },
        {"Firm": ["a", None, None, None, "b", None, None, None], "Year": [2020, 2021, 2022, 2023] * 2},
        {"Firm": list("aaaabbbb"), "Period": [1, 2, 3, 4] * 2},
    ],
    ids=["own year ends", "named once", "numbered periods"],
)
def test_other_panels(columns):
    result = fit(save_csv(columns | {"x": X, "y": Y}), "--model", "y ~ lag(x)")
    assert coefficients(result) == line([*X[:3], *X[4:7]], [*Y[1:4], *Y[5:]])


@pytest.mark.parametrize(
    "columns",
    [{"Run": range(1, 9), "Born": days(900, 3, 4000, 77, 2500, 31, 6100, 1300)}, {"Date": [f"{at}/x{at}" for at in X]}],
    ids=["dates of birth", "an unknown form"],
)
def test_a_doubtful_time_is_asked_about(columns):
    assert "--time rows" in refusal("fit", save_csv(columns | {"y": Y}), "--model", "y ~ trend()")


def test_a_date_to_forecast_is_read_as_the_tables_are():
    times = [day.strftime("%m/%d/%Y") for day in pd.date_range("2020-01-31", periods=8, freq="ME")]
    result = trend(times, "--predict", "When=11/02/2020", y=range(1, 9))
    assert column(result["forecasts"], "predicted") == close([11])


@pytest.mark.parametrize("typed", ["Year=2030", "Yaer=2030, Quarter=1", "trend=25"])
def test_a_time_to_forecast_must_be_whole(typed):
    table = {"Year": [2020] * 4 + [2021] * 4, "Quarter": [1, 2, 3, 4] * 2, "y": Y}
    assert '"Year" and "Quarter"' in refusal("fit", save_csv(table), "--model", "y ~ trend()", "--predict", typed)


@pytest.mark.parametrize("years", [[1, 1, 1, 1, 2, 2, 2, 2], [1, None, None, None, 2, None, None, None]])
def test_numbered_years_with_their_quarters_are_one_series(years):
    name = save([["Year", "Quarter", "y"], *zip(years, [1, 2, 3, 4, 1, 2, 3, 4], Y)])
    result = fit(name, "--model", "y ~ trend()", "--ahead", 2)
    assert coefficients(result) == line(range(1, 9), Y)
    assert column(result["forecasts"], "time") == ["Year 3, quarter 1", "Year 3, quarter 2"]
    assert "in steps of a quarter" in notes(result)
