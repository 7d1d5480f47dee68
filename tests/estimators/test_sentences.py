"""Sentences whose numbers or order once misled: on trends, doubts, rows and pooled fits."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress


@pytest.fixture
def months() -> pd.DataFrame:
    random, t = np.random.default_rng(1), np.arange(1, 97)
    table = pd.DataFrame({"month": pd.date_range("2010-01", periods=96, freq="MS"), "t": t})
    table["x"] = random.normal(size=96)
    return table.assign(y=100 + t + 0.05 * t**2 + random.normal(size=96))


def said(*arguments, **settings) -> str:
    return " ".join(xlregress.regress(*arguments, **settings).reading)


def test_a_quadratic_trend_has_a_slope_early_and_late(months):
    text = said("y ~ trend() + trend()^2", data=months.drop(columns="t"))
    _, b, c = smf.ols("y ~ t + I(t**2)", months).fit().params
    slopes = re.findall(r"([\d.]+) higher (?:a month later )?if the period is near (\d+)", text)
    assert len(slopes) == text.count(" higher ") == 2
    for slope, period in slopes:
        assert float(slope) == pytest.approx(b + 2 * c * int(period), rel=0.005)
    assert "VIF" not in text


def test_the_trend_of_one_level_is_not_stated_for_all(months):
    months["y"] = months.t * months.month.dt.quarter + months.x
    text = said("y ~ trend() * quarter(month)", data=months.drop(columns="t"))
    assert "later if" in text and "later, with the other X the same" not in text


def test_a_lag_and_its_square_are_not_rivals(months):
    assert "VIF" not in said("y ~ lag(t, 1) + lag(t, 1)^2", data=months, time="month")


def test_a_probit_has_the_average_effect_of_the_trend(months):
    months["event"] = (months.t / 40 + 2 * months.x > 1).astype(int)
    text = said("event ~ trend()", data=months, time="month", estimator="probit")
    expected = smf.probit("event ~ t", months).fit(disp=0).get_margeff().margeff[0]
    assert float(re.search(r"([\d.]+) percentage points higher a month", text)[1]) == pytest.approx(
        100 * expected, abs=0.01
    )


def test_an_imputed_probit_has_average_effects():
    random = np.random.default_rng(2)
    table = pd.DataFrame(random.normal(size=(400, 2)), columns=["a", "b"])
    table["y"] = (table.a + random.normal(size=400) > 0).astype(int)
    expected = 100 * smf.probit("y ~ a + b", table).fit(disp=0).get_margeff().summary_frame().iloc[0, [0, 4, 5]]
    table.loc[:4, "b"] = np.nan
    text = said("y ~ a + b", data=table, estimator="probit", impute=5)
    found = re.search(r"([\d.]+) percentage points higher where a .*? limits ([\d.]+) to ([\d.]+)\)", text)
    assert list(map(float, found.groups())) == pytest.approx(list(expected), abs=0.2)


def test_overdispersion_comes_first_and_names_the_verdicts_that_fall():
    random = np.random.default_rng(3)
    table = pd.DataFrame({"y": random.negative_binomial(1, 0.01, 40), "x": random.normal(size=40)})
    model = smf.poisson("y ~ x", table).fit(disp=0)
    dispersion = (model.resid_pearson**2).sum() / model.df_resid
    assert abs(model.tvalues["x"]) > 2 > abs(model.tvalues["x"]) / dispersion**0.5
    assert "x would not be significant" in xlregress.regress("y ~ x", data=table, estimator="poisson").reading[0]


def test_an_outlier_that_decides_a_verdict_precedes_the_slopes_under_its_index():
    table = pd.DataFrame({"x": [*range(19), 24], "y": [*[1, -1] * 9, 0, 30]}, index=range(100, 120))
    reading = xlregress.regress("y ~ x", data=table).reading
    assert reading[1].startswith("Row 20 (index 119) is an outlier")


def test_a_logarithm_is_advised_only_if_it_straightens():
    x, noise = np.linspace(0, 3, 80), np.random.default_rng(4).normal(0, 0.03, 80)
    assert "ln(Y) as Y" in said(np.exp(x + noise), x)
    assert "ln(Y)" not in said(1 + (x - 1) ** 2 + noise, x)


def test_a_break_is_not_also_called_a_curve(months):
    months["y"] = 10 * (months.t > 30) + months.x
    text = said("y ~ t", data=months, time="t", break_at="31")
    assert "The relation changes" in text and "Try adding" not in text and "Newey" not in text


def test_the_lasso_does_not_advise_the_penalty_that_it_has(months):
    settings = {"data": months.assign(y=months.t + 30 * months.x), "estimator": "lasso"}
    advised = re.search(r"This fit keeps .*A simpler fit.*penalty=([\d.]+)", said("y ~ t + x", **settings))[1]
    assert "A simpler fit" not in said("y ~ t + x", penalty=float(advised), **settings)


def test_the_headline_of_curves_is_short_and_reproduces_the_fit():
    x = np.arange(1990.0, 2020)
    y = 0.3 * (x - 2003) ** 2 + np.random.default_rng(5).normal(size=30)
    for values, most in ((x, 10), (x - 1989, 6)):
        headline = xlregress.curves(y, values).analysis.reading[0]
        numbers = re.findall(r"(?:= |[-+] )[\d.]+", headline.removesuffix("."))
        a, b, c = (float(each.replace("=", "").replace(" ", "")) for each in numbers)
        assert a + b * values + c * values**2 == pytest.approx(
            np.polyval(np.polyfit(x - 2000, y, 2), x - 2000), abs=0.02
        )
        assert max(sum(map(str.isdigit, each.lstrip("+-= 0."))) for each in numbers) <= most


def test_curves_names_a_row_that_sways_the_winner():
    x = np.array([*range(1, 20), 60.0])
    y = np.array([*x[:-1] + np.resize([0.5, -0.5], 19), 5])
    assert "Row 20 has much influence" in xlregress.curves(y, x).analysis.reading[-1]


def test_a_borderline_assumption_is_explained():
    x, explained = np.arange(30.0), 0
    for seed in range(12):
        fit = xlregress.regress(x + np.random.default_rng(seed).standard_t(5, 30), x, diagnostics=True)
        is_borderline = any(0.025 <= each["p_value"] < 0.05 for each in fit.to_dict()["assumptions"])
        assert is_borderline == any("is borderline" in note for note in fit.notes)
        explained += is_borderline
    assert explained
