"""Diagnostics against statsmodels, exact arithmetic, and refits without each row."""

import math
import re

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from scipy import integrate, linalg, stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor

import xlregress
from tests.stats.test_engine import nist_columns
from tests.support import (
    BASE,
    REAL_ESTATE,
    SHARED,
    YX,
    audit,
    cells,
    chart_title,
    close,
    column,
    fit,
    load_json,
    needs_shared,
    notes,
    run,
    save,
)
from tests.support.exact import ExactFit
from xlregress.estimators.ols.fit import OlsFit
from xlregress.stats import durbin_watson

ONLY_IF_ASKED = ("clusters", "newey_west", "chow")


def sample(rows=30, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(5, 2, (rows, 3)) + random.normal(size=(rows, 1))
    return 30 + x @ [1, -2, 0.1] + random.normal(size=rows), x, random.uniform(0.5, 3, rows)


@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("awkward", [True, False], ids=["with a dropped column and a skipped row", "clean"])
def test_against_statsmodels(constant, weighted, awkward):
    y, x, weights = sample()
    weights = weights if weighted else np.ones(len(y))
    design, root = sm.add_constant(x) if constant else x, np.sqrt(weights)
    whitened = sm.OLS(y * root, design * root[:, None]).fit()
    theirs, influence = sm.WLS(y, design, weights).fit(), whitened.get_influence()
    given = (y, x, weights)
    if awkward:
        given = (
            np.insert(y, 4, np.nan),
            np.insert(np.column_stack([x, x[:, 0] / 1024]), 4, 1, axis=0),
            np.insert(weights, 4, 1),
        )
    ours = xlregress.regress(*given[:2], weights=given[2] if weighted else None, constant_zero=not constant)
    kept, slopes = slice(3 + constant), slice(int(constant), 3 + constant)
    partial = theirs.tvalues / np.sqrt(theirs.tvalues**2 + theirs.df_resid)
    about = [np.average(v, weights=weights) * constant for v in (y, *x.T)]
    spreads = [np.sqrt(weights @ (v - centre) ** 2) for v, centre in zip((y, *x.T), about)]
    centred = (x - about[1:]) * root[:, None]
    deleted = [
        y[i] - design[i] @ sm.WLS(np.delete(y, i), np.delete(design, i, 0), np.delete(weights, i)).fit().params
        for i in range(len(y))
    ]
    gaps = x - x.mean(axis=0)
    expected = {
        "r_square": theirs.rsquared,
        "f": theirs.fvalue,
        "aic": theirs.aic + 2,
        "bic": theirs.bic + math.log(len(y)),
        "rmse": np.sqrt(np.average(theirs.resid**2, weights=weights)),
        "mae": np.average(abs(theirs.resid), weights=weights),
        "press": weights @ np.square(deleted),
        "f_critical": stats.f.ppf(0.95, 3, theirs.df_resid),
        "durbin_watson": sm.stats.durbin_watson(whitened.resid),
        "breusch_pagan_p": het_breuschpagan(whitened.resid, sm.add_constant(x))[1],
        "shapiro_wilk": stats.shapiro(whitened.resid).statistic,
        "leverage": influence.hat_matrix_diag,
        "studentized_residuals": influence.resid_studentized_internal,
        "deleted_residuals": deleted,
        "deleted_studentized_residuals": influence.resid_studentized_external,
        "cooks_distance": influence.cooks_distance[0],
        "dffits": influence.dffits[0],
        "mahalanobis": (gaps @ np.linalg.inv(np.cov(x.T)) * gaps).sum(axis=1),
    }
    of_slopes = {
        "beta": theirs.params[slopes] * spreads[1:] / spreads[0],
        "partial_r": partial[slopes],
        "semipartial_r": theirs.tvalues[slopes] * np.sqrt((1 - theirs.rsquared) / theirs.df_resid),
        "vif": np.diag(np.linalg.inv(centred.T @ centred)) * (centred**2).sum(axis=0),
        "bonferroni_p": np.minimum(3 * theirs.pvalues[slopes], 1),
        "elasticity": theirs.params[slopes] * np.average(x, 0, weights) / np.average(y, weights=weights),
    }
    for name, value in expected.items():
        assert getattr(ours, name) == close(value, 1e-9), name
    for name, value in of_slopes.items():
        assert getattr(ours, name) == close([np.nan] * constant + [*value] + [np.nan] * awkward, 1e-9), name
    assert ours.covariance[kept, kept] == close(theirs.cov_params(), 1e-9)
    if constant and not weighted:
        assert ours.tolerance[1] == close(1 / variance_inflation_factor(design, 1), 1e-9)


@pytest.mark.parametrize("kind", ["hc0", "hc1", "hc2", "hc3"])
def test_robust_errors_reach_the_tests_and_forecasts(kind):
    y, x, weights = sample()
    theirs = sm.WLS(y, sm.add_constant(x), weights).fit(cov_type=kind.upper(), use_t=True)
    ours = xlregress.regress(y, x, weights=weights, robust_errors=kind)
    assert [*ours.standard_errors, *ours.p_values, ours.f] == close([*theirs.bse, *theirs.pvalues, theirs.fvalue], 1e-9)
    assert ours.test("x1 = 1, x3 = 0").f == close(theirs.f_test("x1 = 1, x3 = 0").fvalue, 1e-9)
    assert ours.predict([[1, 2, 3]]).standard_error == close(theirs.get_prediction([1, 1, 2, 3]).se_mean, 1e-9)
    assert kind.upper() in " ".join(ours.notes)


@needs_shared
@pytest.mark.parametrize("name", ["Filip", "Longley"])
def test_leverage_against_exact_arithmetic(name):
    y, x = nist_columns(load_json(SHARED / f"nist/{name}.json"))
    assert xlregress.regress(y, x).leverage == close(ExactFit(y, x.T).leverage, 1e-13)


def imhof(y, design):
    residuals, space = sm.OLS(y, design).fit().resid, linalg.null_space(design.T)
    steps = np.diff(space, axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - sm.stats.durbin_watson(residuals)

    def height(u):
        return np.sin(np.arctan(weights * u).sum() / 2) / u * np.exp(-np.log1p((weights * u) ** 2).sum() / 4)

    return 0.5 - integrate.quad(height, 0, np.inf, epsabs=1e-11, limit=500)[0] / math.pi


@pytest.mark.parametrize(("rows", "constant"), [(6, True), (7, False), (12, True), (60, False), (300, True)])
@pytest.mark.parametrize("seed", range(3))
def test_durbin_watson_p_against_imhofs_integral(rows, constant, seed):
    y, x, _ = sample(rows, seed)
    expected = imhof(y, sm.add_constant(x) if constant else x)
    assert xlregress.regress(y, x, constant_zero=not constant).durbin_watson_p == close(expected, 0, 1e-8)


def test_a_tiny_chance_keeps_its_relative_precision():
    # Σ χ²(40) - 0.001 χ²(6) < 0 is an F ratio below 0.001 · 6/40.
    chance = durbin_watson._chance_below_zero(np.array([1.0] * 40 + [-0.001] * 6))
    assert chance == close(stats.f.cdf(0.001 * 6 / 40, 40, 6), 1e-9)


def test_the_approximation_for_many_rows_agrees_with_the_exact_value(monkeypatch):
    y, x, _ = sample(600)
    x[:, 2] = np.arange(600)
    exact = xlregress.regress(y, x).durbin_watson_p
    monkeypatch.setattr(durbin_watson, "MOST_EXACT_ROWS", 10)
    assert 0 < abs(xlregress.regress(y, x).durbin_watson_p - exact) < 3e-4


def test_lack_of_fit_is_the_test_against_a_mean_for_each_x():
    y, _, weights = sample(24)
    x = np.column_stack([np.arange(24) % 4, np.arange(24) % 3])
    line, means = (sm.WLS(y, each, weights).fit() for each in (sm.add_constant(x), np.eye(12)[np.arange(24) % 12]))
    ours = xlregress.regress(y, x, weights=weights)
    assert (ours.lack_of_fit, ours.lack_of_fit_p) == close(means.compare_f_test(line)[:2], 1e-9)


def test_sequential_sums_of_squares_follow_the_written_order():
    y, x, _ = sample()
    left = [sm.OLS(y, sm.add_constant(x)[:, : count + 1]).fit().ssr for count in range(4)]
    table = xlregress.regress(y, x, diagnostics=True).to_dict()["sequential"]
    assert column(table, "ss") == close(-np.diff(left), 1e-9)
    doubled = xlregress.regress(y, np.column_stack([x, 2 * x[:, 0]]), diagnostics=True).to_dict()["sequential"]
    assert (column(doubled, "ss"), column(doubled, "df")) == (close([*-np.diff(left), 0], 1e-9), [1, 1, 1, 0])
    assert table[2]["p_value"] == close(xlregress.regress(y, x).p_values[3], 1e-9)


AWKWARD = {
    "leverage 1": (
        [2, 4, 5, 4, 5, 9],
        [[1, 0], [2, 0], [3, 0], [4, 0], [5, 0], [6, 1]],
        "Leverage is 1 in row 6",
        "press",
    ),
    "exact": ([3, 5, 7, 9], [1, 2, 3, 4], "With no residuals", "durbin_watson"),
    "no df": ([3, 5], [1, 2], "With no residuals", "aic"),
    "one df": ([3, 5, 6], [1, 2, 3], "With 1 residual df", "durbin_watson_p"),
    "exact but for one row": ([1, 2, 3, 4, 9], [1, 2, 3, 4, 5], "Without row 5", "lack_of_fit"),
    "a Y of 0": ([0, 2, 3, 5], [1, 2, 3, 4], "because Y is 0", "mean_approximation_error"),
    "equal squares": ([1, 3, 2, 4], [0, 0, 1, 1], "Breusch-Pagan needs", "breusch_pagan"),
    "a constant X": ([1, 3, 2, 7], [1, 1, 1, 1], "does not vary", "f_critical"),
}


@pytest.mark.parametrize(("y", "x", "reason", "undefined"), AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize(
    "settings", [{}, {"robust_errors": "hc3", "what_if": True, "suggest_powers": True, "tests": "x1 = 0"}]
)
def test_what_is_undefined_has_a_reason_and_the_report_is_still_written(y, x, reason, undefined, settings):
    result = xlregress.regress(y, x, diagnostics=True, all=True, **settings)
    found = result.to_dict()
    assert found["model"][undefined] is None
    assert reason in notes(found)
    result.to_excel("out.xlsx")
    assert not audit("out.xlsx")
    assert "nan" not in str(result).lower().replace("significance", "")


def test_a_row_with_leverage_1_leaves_the_others_as_they_were():
    y, x, _, _ = AWKWARD["leverage 1"]
    ours, without = xlregress.regress(y, x), xlregress.regress(y[:5], [1, 2, 3, 4, 5])
    assert ours.deleted_studentized_residuals == close([*without.deleted_studentized_residuals, np.nan])


def test_the_equation_reproduces_the_predictions():
    y, x, _ = sample()
    result = xlregress.regress(y, {"a": 1e9 + x[:, 0]})
    intercept, sign, slope = re.fullmatch(r"Y = (\S+) ([-+]) (\S+) × a", result.equation).groups()
    assert float(intercept) + float(sign + slope) * (1e9 + x[:, 0]) == close(result.predicted, 1e-7)


def test_the_reading():
    y, x, _ = sample(60)
    y[7] += 9
    found = xlregress.regress(
        {"Price": y}, dict(zip(["Area", "Age", "Noise"], x.T)), diagnostics=True, confidence=99
    ).to_dict()
    text = " ".join(found["reading"])
    assert "Significant at the 1% level: Area and Age." in text
    assert "Not significant at the 1% level: Noise." in text and "cannot tell such an effect from 0" in text
    assert f"Price is on average {-found['terms'][2]['coefficient']:.3g} lower where Age is higher by 1" in text
    assert "Row 8 is an outlier" in text
    assert (found["unusual_rows"][0]["row"], found["unusual_rows"][0]["why"][:14]) == (8, "large residual")
    assert 'estimator="logit"' in " ".join(xlregress.regress(y > y.mean(), x).notes)


def test_exclude_shows_how_the_coefficients_moved():
    table = fit(save(BASE), *YX, "--exclude", 4)["exclusion"]
    assert [column(table, key) for key in ("with_all_rows", "coefficient", "change")] == [
        [2.2, 0.6],
        [1.95, 0.6],
        close([-0.25, 0]),
    ]


def test_every_statistic_reaches_the_json_the_sheet_and_python():
    found = fit(*REAL_ESTATE, "--diagnostics", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    result = xlregress.regress("Price", ["Area", "Rating"], data=REAL_ESTATE[0])
    in_sheet = set(cells(sheet).values())
    for name, declared in OlsFit.by_attribute().items():
        table, key = declared.of, declared.key
        if (declared.is_diagnostic or table == "model") and not key.startswith(("lack_of_fit", *ONLY_IF_ASKED)):
            value = found[table][key] if table == "model" else found[table][-1][key]
            assert value in in_sheet and value == np.ravel(getattr(result, name))[-1], key
            assert name in dir(result)
    assert list(map(chart_title, sheet._charts))[4:] == [
        "Autocorrelations of the Residuals",
        "Residuals against Fitted Values",
        "Residuals in Row Order",
        "Normal Q-Q Plot of Residuals",
        "Histogram of Residuals",
        "Residuals and Deleted Residuals",
        "Cook's Distance",
    ]


def test_the_toolpaks_block_stays_as_it_is():
    for name, more in (("plain.xlsx", []), ("more.xlsx", ["--diagnostics", "--what-if", "--test", "Area = 0"])):
        run("fit", *REAL_ESTATE, "--all", *more, "-o", name)
    plain, more = (cells(openpyxl.load_workbook(name).active) for name in ("plain.xlsx", "more.xlsx"))
    assert plain.items() <= more.items()


def test_the_charts_plot_what_they_say():
    result = xlregress.regress([2, 4, 5, 4, 5], [1, 2, 3, 4, 5], diagnostics=True)
    bands, _, _, fitted, _, qq, histogram, *_ = result.to_excel("out.xlsx").charts
    forecast = result.predict([1])
    assert [series.y.values[0] for series in bands.series[1:] if series.name or series.look == "line"] == close(
        [2.8, *forecast.mean_lower, *forecast.lower]
    )
    assert [series.y.values[0] for series in fitted.series[1:]] == close([2 * 0.8**0.5, 3 * 0.8**0.5])
    assert qq.series[0].x.values == close(stats.norm.ppf((np.arange(1, 6) - 0.375) / 5.25), 1e-12, 1e-15)
    assert qq.series[0].y.values == close(np.sort(result.studentized_residuals))
    assert histogram.series[0].y.values[1::3].tolist() == np.histogram(result.residuals, 4)[0].tolist()


def test_describe():
    y, x, _ = sample()
    x[:, 1] = x[:, 0] + x[:, 1] / 5
    save(
        [
            ["name", "y", "a", "b", "c"],
            *(["n", *row] for row in np.column_stack([y, x]).round(6).tolist()),
            ["m", 1, None, 1, 1],
        ]
    )
    data = np.column_stack([y, x]).round(6).T
    found = xlregress.describe(data="in.xlsx", y="y", confidence=90).to_dict()
    expected = {
        "count": [30] * 4,
        "mean": data.mean(1),
        "standard_deviation": data.std(1, ddof=1),
        "minimum": data.min(1),
        "lower_quartile": stats.scoreatpercentile(data, 25, axis=1),
        "median": np.median(data, 1),
        "maximum": data.max(1),
    }
    for key, values in expected.items():
        assert column(found["variables"], key) == close(values), key
    assert (np.array(found["correlation"]), np.array(found["covariance"])) == (
        close(np.corrcoef(data)),
        close(np.cov(data)),
    )
    theirs, pair = stats.pearsonr(data[1], data[2]), found["pairs"][3]
    assert [pair[key] for key in ("r", "p_value", "lower", "upper")] == close(
        [*theirs, *theirs.confidence_interval(0.9)], 1e-9
    )
    assert [(each["first"], each["second"]) for each in found["pairs"] if each["strong"]] == [("a", "b")]
    assert "row 32" in notes(found)
    run("describe", "in.xlsx", "-o", "out.xlsx")
    titles = list(map(chart_title, openpyxl.load_workbook("out.xlsx").active._charts))
    assert (len(titles), titles[:3]) == (14, ["Histogram of y", "a against y", "Histogram of a"])
    assert not audit("out.xlsx")


@pytest.mark.parametrize(
    "columns", [{"a": [1, 1, 1], "b": [1, 2, 3], "c": [2, 4, 6]}, {"a": [1, 2]}, {"a": 1e10 + np.arange(9)}]
)
def test_describe_awkward_columns(columns):
    result = xlregress.describe(columns)
    assert result.covariance.diagonal() == close([np.var(values, ddof=1) for values in columns.values()])
    assert result.to_bytes()
