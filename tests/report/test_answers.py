"""The summary's sentences on forecasts."""

import numpy as np
import pandas as pd

import xlregress
from xlregress.sheet.layout import Placement

Y = 10 * np.arange(1.0, 41) + np.resize([1, -1, -1, 1], 40)


def test_several_forecasts_have_a_sentence_and_months_have_no_day():
    table = pd.DataFrame({"month": pd.date_range("2020-01", periods=40, freq="MS"), "y": Y})
    fit = xlregress.regress("y ~ trend()", data=table, ahead=3, summary=True)
    page = fit.to_markdown()
    assert "range from 410 for 2023-05 to 430 for 2023-07." in page
    assert "2023-05-01" not in page and fit.forecast().time[0] == "2023-05-01"


def test_the_holdout_verdict_precedes_the_slopes():
    page = xlregress.regress("y ~ trend()", data={"y": Y}, holdout="36-40", summary=True).to_markdown()
    assert page.index("the model's RMSE is") < page.index("one period later")


def test_forecasts_pass_over_a_holiday_that_the_blank_rows_lack(tmp_path):
    dates = [*pd.bdate_range(end="2024-12-24", periods=40), *pd.to_datetime(["2024-12-26", "2024-12-27"])]
    pd.DataFrame({"date": dates, "y": [*Y, None, None]}).to_csv(tmp_path / "days.csv", index=False)
    fit = xlregress.regress("y ~ trend()", data=tmp_path / "days.csv", ahead=2)
    assert fit.forecast().time == ["2024-12-26", "2024-12-27"]


def test_forecasts_that_round_alike_have_no_range():
    y = 500 + np.resize([50, -50, -50, 50], 40) + np.arange(40) / 1000
    page = xlregress.regress("y ~ trend()", data={"y": y}, ahead=3, summary=True).to_markdown()
    assert "The forecasts of y are all about 500." in page


def test_a_crowded_page_keeps_the_largest_shrunken_slope():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 16))
    y = x @ np.linspace(1, 4, 16) + random.normal(size=200)
    report = xlregress.regress(y, {f"x{at}": each for at, each in enumerate(x.T)}, estimator="ridge").report(
        Placement()
    )
    texts = [cell for table in report.tables for cell in table.columns[0] if isinstance(cell, str)]
    on_page = " ".join(texts[: texts.index("FITTED EQUATION")])
    assert "where x15 is" in on_page and "where x10 is" not in on_page
