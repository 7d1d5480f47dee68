"""Forecasts ahead and on held-out rows, against statsmodels and the calendar."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.statespace.sarimax import SARIMAX

import xlregress
from tests.excel.simulator import Simulator
from tests.support import EXAMPLES, chart_title, close, coefficients, column, fit, notes, refusal, run, save, save_csv

FERRY = EXAMPLES / "ferry.csv"
SEASONAL = "Passengers ~ trend() + month(Month)"
Y = [3, 5, 4, 8, 7, 9, 12, 10, 15, 14, 17, 16]


def series(count=80, seed=1):
    shocks = np.random.default_rng(seed).normal(size=count)
    return 50 + 0.1 * np.arange(count) + lfilter([1], [1, -0.6, 0.2], shocks)


def shock_errors(forecast):
    """statsmodels takes the coefficients for known."""
    return np.sqrt(forecast.single_standard_error**2 - forecast.standard_error**2)


@pytest.mark.parametrize("lags", [[1], [1, 2], [1, 4], [3]])
def test_lags_of_y_agree_with_statsmodels(lags):
    y = series()
    model = "y ~ trend() + " + " + ".join(f"lag(y, {lag})" for lag in lags)
    ours, theirs = xlregress.regress(data={"y": y}, model=model), AutoReg(y, lags, trend="ct").fit()
    forecast, expected = ours.forecast(10), theirs.get_prediction(80, 89)
    assert forecast.time == list(range(81, 91))
    assert forecast.predicted == close(expected.predicted_mean, 1e-10)
    assert shock_errors(forecast) / ours.standard_error == close(expected.se_mean / theirs.sigma2**0.5, 1e-7)


def test_the_doubt_about_the_coefficients_is_carried_forward():
    y = series()
    ours = xlregress.regress(data={"y": y}, model="y ~ lag(y)")
    (a, b), last = ours.coefficients, y[-1]
    gradient = np.array([1 + b + b**2, a + 2 * a * b + 3 * b**2 * last])
    assert ours.forecast(3).standard_error[2] == close((gradient @ ours.covariance @ gradient) ** 0.5, 1e-6)


def test_differences_of_logarithms_agree_with_an_arima_model():
    y = np.exp(np.cumsum(series() - 53) / 100)
    ours = xlregress.regress(data={"y": y}, model="diff(ln(y)) ~ lag(diff(ln(y)))")
    theirs = SARIMAX(np.log(y), order=(1, 1, 0), trend="c").filter([*ours.coefficients, ours.standard_error**2])
    forecast, expected = ours.forecast(8), theirs.get_forecast(8)
    assert np.log(forecast.predicted) == close(expected.predicted_mean, 1e-7)
    assert shock_errors(forecast) == close(expected.se_mean, 1e-6)
    assert forecast.upper / forecast.predicted == close(forecast.predicted / forecast.lower, 1e-12)


@pytest.mark.parametrize(
    ("model", "estimator", "made"),
    [
        ("y ~ trend() + lag(y)", "ols", lambda shocks: lfilter([1], [1, -0.6], shocks)),
        ("diff(ln(y)) ~ 1", "ols", lambda shocks: np.exp(np.cumsum(0.01 + 0.05 * shocks))),
        ("y ~ trend()", "prais-winsten", lambda shocks: lfilter([1], [1, -0.6], shocks)),
    ],
)
def test_the_limits_cover_what_comes(model, estimator, made):
    random, hits = np.random.default_rng(3), []
    for _ in range(250):
        y = made(random.normal(size=126))
        forecast = xlregress.regress(data={"y": y[:120]}, model=model, estimator=estimator, ahead=6).forecast()
        hits.append((forecast.lower <= y[120:]) & (y[120:] <= forecast.upper))
    assert 0.93 <= np.mean(hits) <= 0.97


@pytest.mark.parametrize("step", ["YS", "YE", "QS", "QE", "MS", "ME", "BME", "BMS", "W-FRI", "2W", "B", "D", "6h"])
@pytest.mark.parametrize("forward", [1, -1])
def test_the_calendar_goes_on(step, forward):
    dates = pd.date_range("2022-11-01", periods=len(Y) + 15, freq=step)
    rows = list(zip(dates.to_pydatetime(), Y))[::forward]
    found = fit(save([["When", "y"], *rows]), "--model", "y ~ trend()", "--ahead", 15)["forecasts"]
    assert list(pd.to_datetime(column(found, "time"))) == list(dates[len(Y) :])
    assert column(found, "predicted") == close(np.polyval(np.polyfit(range(12), Y, 1), range(12, 27)), 1e-10)


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ({"Year": range(1960, 2020, 5)}, [2020, 2025]),
        ({"Period": [f"{2020 + at // 4} Q{at % 4 + 1}" for at in range(12)]}, ["2023-01-01", "2023-04-01"]),
        (
            {"Date": [datetime.date(2020, month, min(30, 28 + 2 * (month != 2))) for month in range(1, 13)]},
            ["2021-01-30", "2021-02-28"],
        ),
        ({"Quarter": [1, 2, 3, 4] * 3}, [13, 14]),
    ],
)
def test_other_times_go_on(times, following):
    found = fit(save_csv(times | {"y": Y}), "--model", "y ~ trend()", "--ahead", 2)
    assert column(found["forecasts"], "time") == following


def test_columns_made_by_hand_are_continued():
    t = np.arange(1, 13)
    table = {
        "Year": 2020 + (t - 1) // 4,
        "Quarter": ["Q1", "Q2", "Q3", "Q4"] * 3,
        "t": t,
        "t2": t**2,
        "Q4": 1 * (t % 4 == 0),
    }
    found = fit(save_csv(table | {"y": Y}), "--model", "y ~ t + t2 + Q4", "--ahead", 4)
    expected = [np.dot(coefficients(found), [1, at, at**2, at == 16]) for at in range(13, 17)]
    assert column(found["forecasts"], "predicted") == close(expected)
    assert "pattern that the table shows in t, t2 and Q4" in notes(found)


X = [2, 7, 1, 8, 2, 8, 1, 9, 3, 6, 4, 5]


@pytest.mark.parametrize(
    ("below", "arguments"),
    [
        ([3, 9], []),
        ([], ["--predict", "x=3", "--predict", "x=9"]),
        ([None, None], ["--predict", "x=3", "--predict", "x=9"]),
        ([3], ["--predict", "Year=2014, x=9"]),
    ],
)
def test_future_x_come_from_below_or_from_predict(below, arguments):
    rows = zip(range(2001, 2099), X + below, [*Y, None, None])
    found = fit(save([["Year", "x", "y"], *rows]), "--model", "y ~ x + lag(y)", "--ahead", 2, *arguments)
    first = np.dot(coefficients(found), [1, 3, Y[-1]])
    assert column(found["forecasts"], "predicted") == close([first, np.dot(coefficients(found), [1, 9, first])])


def test_missing_future_x_are_named():
    name = save_csv({"Year": range(2001, 2013), "x": X, "y": Y})
    assert len(fit(name, "--model", "y ~ lag(x, 2)", "--ahead", 2)["forecasts"]) == 2
    assert "lag(x, 2) has no usable value for 2015" in refusal("fit", name, "--model", "y ~ lag(x, 2)", "--ahead", 3)
    assert "x has no usable value for 2013 and 4 more" in refusal("fit", name, "--model", "y ~ x", "--ahead", 5)


def test_a_season_that_was_never_seen_is_refused():
    table = {"Date": pd.date_range("2020-01-01", periods=12, freq="W").date, "y": Y}
    message = refusal("fit", save_csv(table), "--model", "y ~ month(Date)", "--ahead", 4)
    assert '"Apr"' in message and "2020-04-05" in message


def test_each_group_of_a_panel_goes_on_from_its_own_end():
    table = {"Firm": ["A"] * 7 + ["B"] * 5, "Year": [*range(2010, 2017), *range(2010, 2015)], "y": Y}
    found = fit(save_csv(table), "--model", "y ~ Firm + lag(y)", "--ahead", 2)
    a, shift, b = coefficients(found)
    assert [(each["group"], each["time"]) for each in found["forecasts"]] == [
        ("A", 2017),
        ("A", 2018),
        ("B", 2015),
        ("B", 2016),
    ]
    expected = [a + b * 12, a + b * (a + b * 12), a + shift + b * 16, (a + shift) * (1 + b) + b * b * 16]
    assert column(found["forecasts"], "predicted") == close(expected)


def test_held_out_rows_are_forecast_as_if_they_were_still_to_come():
    model, table = f"{SEASONAL} + lag(Passengers)", pd.read_csv(FERRY)
    found = fit(FERRY, "--model", model, "--holdout", "56-73")
    ahead = fit(save_csv(dict(table[:54])), "--model", model, "--ahead", 18)["forecasts"]
    for key in ("predicted", "lower", "upper"):
        assert column(found["holdout_rows"], key) == close(column(ahead, key), 1e-8)
    y = table.Passengers.to_numpy()
    forecasts = [column(ahead, "predicted"), y[53], np.resize(y[42:54], 18)]
    for record, forecast in zip(found["holdout_benchmarks"], forecasts, strict=True):
        errors = np.abs(y[54:] - forecast)
        expected = [np.mean(errors**2) ** 0.5, errors.mean(), 100 * np.mean(errors / y[54:])]
        assert [record[key] for key in ("rmse", "mae", "mape")] == close(expected, 1e-9)
    assert found["holdout"]["rmse"] == close(found["holdout_benchmarks"][0]["rmse"])


def test_a_model_that_does_not_earn_its_keep_is_told_so():
    assert "does not beat the naive or seasonal naive" in notes(
        fit(FERRY, "--model", "Passengers ~ 1", "--holdout", "62-73")
    )


@pytest.mark.parametrize("estimator", ["ols", "prais-winsten"])
def test_the_sheet_has_the_chart(estimator):
    run("fit", FERRY, "--model", SEASONAL, "--estimator", estimator, "--ahead", 12, "-o", "out.xlsx")
    charts = {chart_title(chart): chart for chart in openpyxl.load_workbook("out.xlsx").worksheets[0]._charts}
    assert len(charts["Forecast of Passengers"].series) == 5


@pytest.mark.parametrize("arguments", [["--predict-blanks"], ["--predict", "Month=2030-01-01"], ["--impute", 5]])
def test_options_that_clash_with_ahead(arguments):
    assert arguments[0] in refusal("fit", FERRY, "--model", SEASONAL, "--ahead", 3, *arguments)


def test_a_model_that_explodes_still_has_a_report():
    found = xlregress.regress(data={"y": 1.5 ** np.arange(12) + X}, model="y ~ lag(y)", ahead=2000)
    assert "There is no forecast for" in " ".join(found.notes) and found.to_bytes()


def test_a_formula_spills_the_forecasts():
    table, model = pd.read_csv(FERRY, parse_dates=["Month"]), "ln(Passengers) ~ trend() + month(Month)"
    excel = Simulator(save([list(table), *table.astype(object).to_numpy().tolist()]))
    spilt = excel.formula("REGRESS_TABLE", "=B1:B73", "=A1:A73", "forecasts", f"model={model}; ahead=12")
    found, expected = dict(zip(spilt[0], zip(*spilt[1:]))), fit(FERRY, "--model", model, "--ahead", 12)["forecasts"]
    assert list(found["Time"]) == column(expected, "time")
    assert found["Upper"] == close(column(expected, "upper"))


def test_arithmetic_and_categories_in_the_model_are_carried_forward():
    table = {"k": [1, 2, 3] * 4, "y": Y}
    found = fit(save_csv(table), "--model", "ln(y + 1) ~ C(k) + I(2 * lag(y) - 1)", "--ahead", 2)
    a, second, _, b = coefficients(found)
    first = np.expm1(a + b * (2 * Y[-1] - 1))
    assert column(found["forecasts"], "predicted") == close([first, np.expm1(a + second + b * (2 * first - 1))])


@pytest.mark.parametrize("step", ["SMS", "SME"])
def test_twice_a_month(step):
    dates = pd.date_range("2022-11-01", periods=len(Y) + 7, freq=step)
    found = fit(save([["When", "y"], *zip(dates.to_pydatetime(), Y)]), "--model", "y ~ trend()", "--ahead", 7)
    assert list(pd.to_datetime(column(found["forecasts"], "time"))) == list(dates[len(Y) :])


def test_quarters_go_by_their_names():
    table = save_csv({"Year": np.repeat([2020, 2021, 2022], 4), "Quarter": [1, 2, 3, 4] * 3, "y": Y})
    found = fit(table, "--model", "y ~ trend()", "--ahead", 2, "--break-at", "2021 Q3")
    assert column(found["forecasts"], "quarter") == ["2023 Q1", "2023 Q2"]
    assert "2021 Q3, in row 8" in found["chow"][0]["break_at"]


def test_a_gap_that_a_lag_needs_is_named():
    table = save_csv({"Year": [*range(2000, 2011), 2012], "y": Y})
    assert "lag(y, 2) has no value for 2013" in notes(fit(table, "--model", "y ~ lag(y, 2)", "--ahead", 2))


def test_the_note_names_the_scale_and_the_quantile():
    table = save_csv({"y": series()})
    assert "errors are on the scale of ln(y)." in notes(fit(table, "--model", "diff(ln(y)) ~ 1", "--ahead", 2))
    found = notes(fit(table, "--model", "ln(y) ~ trend()", "--ahead", 2, "--estimator", "quantile", "--quantile", 0.9))
    assert "from the 0.9 quantile of ln(y)" in found and "medians" not in found


def test_a_series_needs_no_x_beside_it():
    found = xlregress.regress({"y": series()}, model="y ~ lag(y)").forecast(3)
    assert found.predicted == close(AutoReg(series(), 1).fit().forecast(3), 1e-10)
