"""Fixed effects, against statsmodels with a dummy for each group."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.support import close, column
from xlregress.support import limits


def panel(firms=12, years=9):
    random = np.random.default_rng(1)
    firm, year = np.divmod(np.arange(firms * years), years)
    level, (a, b, noise) = 5 * random.normal(size=firms)[firm], random.normal(size=(3, len(firm)))
    columns = {"firm": [f"F{each:03}" for each in firm], "year": 2000 + year, "a": a + level, "b": b, "size": level**2}
    return pd.DataFrame(columns | {"y": level + a - b + noise * (1 + abs(b)), "w": 1 + abs(a)}).drop([3, 4, 20])


DATA, MODEL = panel(), "y ~ a + firm + b"
CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(DATA.firm)[0]}}


def ours(model=MODEL, **settings):
    return xlregress.regress(data=DATA, model=model, estimator="fixed-effects", **settings)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("settings", "errors"),
    [
        ({}, {}),
        ({"robust_errors": "hc1"}, {"cov_type": "HC1"}),
        ({"robust_errors": "hc3"}, {"cov_type": "HC3"}),
        ({"cluster": "firm"}, CLUSTERS),
    ],
)
def test_it_is_the_fit_with_dummies(weights, settings, errors):
    theirs = smf.wls(MODEL, DATA, weights=DATA.w if weights else 1.0).fit(use_t=True, **errors)
    found = ours(weights=weights, **settings)
    assert found.names == ["a", "b"] and found.coefficients == close(theirs.params[-2:].to_numpy(), 1e-11)
    assert found.covariance == close(theirs.cov_params().to_numpy()[-2:, -2:], 1e-9)
    assert found.p_values == close(theirs.pvalues[-2:].to_numpy(), 1e-8)
    assert [found.r_square, found.adjusted_r_square] == close([theirs.rsquared, theirs.rsquared_adj], 1e-11)
    assert found.residuals == close(theirs.resid.to_numpy(), 1e-8)


def test_levels_their_test_and_forecasts():
    theirs, found = smf.ols(f"{MODEL} - 1", DATA).fit(), ours()
    assert column(found.to_dict()["fixed_effects"], "level") == close(theirs.params[:-2].tolist(), 1e-10)
    assert found.equal_levels == close(theirs.compare_f_test(smf.ols("y ~ a + b", DATA).fit())[0], 1e-10)
    new = {"a": [1.0, 7.0], "firm": ["F002", "F011"], "b": [0.5, -2.0]}
    forecast, expected = found.predict(new), theirs.get_prediction(pd.DataFrame(new)).summary_frame()
    assert forecast.upper == close(expected.obs_ci_upper.to_numpy(), 1e-10)
    assert forecast.mean_lower == close(expected.mean_ci_lower.to_numpy(), 1e-10)


def test_a_panel_is_carried_forward_as_with_dummies():
    settings = {"data": DATA, "model": "y ~ lag(y) + firm", "ahead": 3}
    within, dummies = (xlregress.regress(**settings, estimator=each).forecast() for each in ("fixed-effects", "ols"))
    assert within.upper == close(dummies.upper, 1e-7)


def test_what_the_groups_determine_is_dropped_or_refused():
    found = ours("y ~ size + a + firm + b")
    assert found.coefficients == close([0, *ours().coefficients], 1e-11) and "it: size" in " ".join(found.notes)
    assert np.isfinite(found.predict(DATA[:3]).predicted).all() and "Significant" in " ".join(found.reading)
    with pytest.raises(xlregress.InputError, match="No X varies within the groups of firm"):
        ours("y ~ size + firm")
    with pytest.raises(xlregress.InputError, match="an X that names the groups"):
        ours("y ~ a + b")


def test_least_squares_with_too_many_dummies_absorbs_them(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 1000)
    found, theirs = xlregress.regress(data=DATA, model=MODEL, cluster="firm"), smf.ols(MODEL, DATA).fit(**CLUSTERS)
    assert found.standard_errors == close(theirs.bse[-2:].to_numpy(), 1e-9)
    assert "So many dummies" in " ".join(found.notes)
    for settings in ({"select": "backward"}, {"live": True}):
        with pytest.raises(xlregress.InputError, match="fixed-effects needs no dummies"):
            xlregress.regress(data=DATA, model=MODEL, **settings)


def test_the_dummies_of_single_clusters_have_no_errors():
    found, theirs = xlregress.regress(data=DATA, model=MODEL, cluster="firm"), smf.ols(MODEL, DATA).fit(**CLUSTERS)
    errors = dict(zip(found.names, found.standard_errors))
    assert [errors.pop("a"), errors.pop("b")] == close(theirs.bse[-2:].tolist(), 1e-9)
    assert np.isnan(list(errors.values())).all() and np.isfinite(found.covariance).sum() == 4
    assert np.isnan(found.test("Intercept = 0").f)
    assert np.isfinite(xlregress.regress(data=DATA, model=MODEL, cluster="year").standard_errors).all()


def test_it_takes_more_groups_than_dummies_could():
    data = panel(firms=1200, years=3)
    within = data[["y", "a"]] - data.groupby("firm")[["y", "a"]].transform("mean")
    found = xlregress.regress("y ~ a + firm", data, estimator="fixed-effects")
    assert found.coefficients == close([within.y @ within.a / (within.a @ within.a)], 1e-11)
    with pytest.raises(xlregress.InputError, match="fixed-effects takes any number"):
        xlregress.regress("y ~ a + firm", data)
