"""One fit for each of several Y."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.estimators.table import TABLE
from tests.excel.simulator import Simulator
from tests.support import close, coefficients, column, fit, notes, refusal, save, save_csv
from xlregress.analyses import y_together

RANDOM = np.random.default_rng(3)
RETURNS = pd.DataFrame(RANDOM.normal(size=(24, 5)).round(4), columns=["Market", "Rf", "Early", "Late", "Whole"])
RETURNS.loc[10:, "Early"] = RETURNS.loc[:13, "Late"] = np.nan  # they have no row in common
STOCKS = ["Early", "Late", "Whole"]
CELLS = RETURNS.astype(object).where(RETURNS.notna(), None)


def expected(model="{} ~ Market", data=RETURNS):
    return [smf.ols(model.format(name), data).fit() for name in STOCKS]


def test_each_y_has_its_own_rows_however_they_are_named():
    path = save_csv(dict(CELLS))
    results = [
        fit(path, "-y", "Early", "-y", "Late", "-y", "Whole", "-x", "Market"),
        fit(path, "-y", "C:E", "-x", "A:A"),
        fit(save([[name, *CELLS[name]] for name in CELLS]), "-y", "A3:Y5", "-x", "A1:Y1"),
        xlregress.regress(STOCKS, "Market", data=RETURNS).to_dict(),
        xlregress.regress(RETURNS[STOCKS], RETURNS.Market).to_dict(),
    ]
    for result in results:
        assert column(result["each_y"], "y") == STOCKS
        for ours, theirs in zip(result["each_y"], expected()):
            assert (ours["model"]["observations"], coefficients(ours)) == (theirs.nobs, close(list(theirs.params)))
            assert column(ours["terms"], "p_value") == close(list(theirs.pvalues), 1e-9)


def test_y_in_a_model_stands_for_each():
    frame = xlregress.each_y(STOCKS, data=RETURNS, model="y - Rf ~ I(Market - Rf)").to_frame()
    betas = [each.params.iloc[1] for each in expected("I({} - Rf) ~ I(Market - Rf)")]
    assert frame.coefficient.xs("I(Market - Rf)", level="name").to_dict() == close(dict(zip(STOCKS, betas)))


def test_a_y_that_cannot_be_fitted_does_not_stop_the_others():
    result = fit(save_csv({**CELLS, "Flat": [1] * 24, "Empty": [None] * 24}), "-y", "E1:G25", "-x", "A1:A25")
    assert [len(each["terms"]) for each in result["each_y"]] == [2, 0, 0]
    assert "no fit for Flat and Empty" in notes(result) and "nothing to explain" in notes(result)


def test_what_needs_one_y_is_refused():
    assert "several Y" in refusal("fit", save_csv(dict(CELLS)), "-y", "C:E", "-x", "A:A", "--residuals")


def test_the_dialog_writes_one_table_that_refresh_renews():
    excel = Simulator(save([list(CELLS), *CELLS.values.tolist()]))
    assert excel.dialog(y="C1:E25", x="A1:A25", labels=True, new_sheet="Betas") == []
    assert excel.value("Betas!E2:E5") == [["Market"], *([close(each.params.iloc[1])] for each in expected())]
    excel.put("Data!A2", 5)
    assert excel.click("Refresh") == []
    changed = expected(data=RETURNS.assign(Market=[5, *RETURNS.Market[1:]]))
    assert excel.value("Betas!E3:E5") == [[close(each.params.iloc[1])] for each in changed]


def many_stocks():
    """Each has its own missing days, and the first few have something odd."""
    random = np.random.default_rng(8)
    market = random.normal(0, 0.01, 60)
    returns = np.outer(market, random.uniform(0, 1.5, 80)) + 0.01 * random.standard_t(2, (60, 80))
    returns[:, 0], returns[:, 1], returns[:, 2] = 2 * market, market > 0, 1e9 + returns[:, 2]
    returns[7, 3], returns[3:, 4], returns[:, 5] = 40, np.nan, 0.5
    returns[random.random(returns.shape) < 0.1] = np.nan
    data = pd.DataFrame(returns).add_prefix("S")
    data = data.assign(Market=market, Rf=random.uniform(0, 1e-3, 60), Size=random.integers(0, 9, 60))
    data.loc[5, "Market"] = data.loc[9, "Rf"] = np.nan
    return data, list(data)[:80]


def test_many_y_with_their_own_missing_days_match_statsmodels():
    data, names = many_stocks()
    fits = xlregress.each_y(names, data=data, model="y - Rf ~ I(Market - Rf) + Size").to_dict()["each_y"]
    for ours in fits[6:26]:
        theirs = smf.ols(f"I({ours['y']} - Rf) ~ I(Market - Rf) + Size", data).fit()
        assert coefficients(ours) == close(list(theirs.params), 1e-9)
        assert column(ours["terms"], "upper") == close(list(theirs.conf_int()[1]), 1e-9)
        assert ours["model"]["significance_f"] == close(theirs.f_pvalue, 1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "y ~ Market"},
        {"model": "y ~ Market + Rf", "weights": "Size", "confidence": 90, "exclude": "12"},
        {"model": "ln(y + 0.2) ~ Market"},
        {"model": "diff(y) ~ lag(Market, 1)", "time": "rows"},
        {"model": "I(y > Rf) ~ Market"},
        {"model": "y ~ Market", "robust_errors": "hc1"},
    ],
)
def test_many_y_together_say_all_that_they_would_one_by_one(settings, monkeypatch):
    data, names = many_stocks()
    together = xlregress.each_y(names, data=data, **settings).to_dict()
    monkeypatch.setattr(y_together, "FEWEST_Y", 1000)
    alone = xlregress.each_y(names, data=data, **settings).to_dict()
    assert together["notes"] == alone["notes"]
    for ours, theirs in zip(together["each_y"], alone["each_y"], strict=True):
        assert (ours["notes"], list(ours["model"])) == (theirs["notes"], list(theirs["model"]))
        for table, expected_table in zip([ours["model"], *ours["terms"]], [theirs["model"], *theirs["terms"]]):
            assert table == {key: close(v, 1e-10) if isinstance(v, float) else v for key, v in expected_table.items()}


def test_several_y_can_have_fixed_effects():
    together = xlregress.each_y(["y", "cost"], ["a", "shop"], data=TABLE, estimator="fixed-effects")
    expected = [smf.ols(f"{y} ~ a + shop", TABLE).fit().params["a"] for y in ("y", "cost")]
    np.testing.assert_allclose(together.to_frame().coefficient, expected, rtol=1e-9)


def test_each_x_refuses_to_drop_a_constant_that_its_estimator_needs():
    with pytest.raises(xlregress.InputError, match="needs its constant"):
        xlregress.each_x(model="y ~ a + b - 1", data=TABLE, estimator="ridge")
