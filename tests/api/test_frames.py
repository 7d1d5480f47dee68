"""A formula as the first argument, and results as pandas tables."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.analyses.test_forecasts import table
from tests.support import close

DATA = table().set_axis(range(300, 0, -10)).assign(a=lambda frame: frame.a.mask(frame.index == 250))


def test_the_tables_line_up_with_statsmodels():
    theirs = smf.ols("y ~ a + b", DATA).fit()
    for ours in (xlregress.regress("y ~ a + b", DATA), xlregress.regress(DATA.y, DATA[["a", "b"]])):
        assert ours.to_frame().standard_error.to_dict() == close(theirs.bse.to_dict(), 1e-9)
        assert ours.to_frame("rows").residual.to_dict() == close(theirs.resid.to_dict(), 1e-9)
        assert ours.to_frame("model").r_square.tolist() == close([theirs.rsquared])


def test_other_data_have_their_row_numbers_and_levels_their_own_columns():
    result = xlregress.regress("g ~ b", data=DATA.to_dict("list"), estimator="multinomial-logit", exclude=[1])
    rows = result.to_frame("rows")
    assert rows.index[0] == 2 and rows.filter(like="probabilities").sum(axis=1).tolist() == close([1] * 29)
    with pytest.raises(xlregress.InputError, match="no table"):
        result.to_frame("forecasts")


def test_the_other_tools_give_frames_too():
    data = {"y": [1, 3, 2, 5, 4, 8], "a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 2, 1, 3, 1]}
    compared = xlregress.compare([xlregress.regress(model, data=data) for model in ("y ~ a", "y ~ a + b")])
    assert compared.to_frame().loc[("A", "a"), "coefficient"] == pytest.approx(np.polyfit(data["a"], data["y"], 1)[0])
    assert list(compared.to_frame("model").index) == ["A", "B"]
    assert xlregress.describe(data=data).to_frame()["maximum"].tolist() == [8, 6, 3]


def test_a_forecast_becomes_a_frame():
    forecast = xlregress.regress([1, 3, 2, 4], [1, 2, 3, 4]).predict([0, 5])
    assert forecast.to_frame().predicted.tolist() == pytest.approx([0.5, 4.5])
