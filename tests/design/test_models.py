"""Categories, transformations, weights, curves and powers."""

import datetime

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats

import xlregress
from tests.analyses.test_forecasts import table
from tests.support import (
    BASE,
    EXAMPLES,
    SHARED,
    YX,
    audit,
    close,
    coefficients,
    column,
    fit,
    load_json,
    needs_shared,
    notes,
    refusal,
    run_json,
    save,
    save_csv,
)
from tests.support.exact import correct_digits

GROUPS = {"y": [1, 2, 4, 5, 8, 9], "District": ["b", " B", "A", "a ", "None", "None"]}
REGIONS = (EXAMPLES / "seven-regions.xlsx", "-y", "Food share", "-x", "Wage")


def test_a_text_column_becomes_dummies():
    result = fit(save([list(GROUPS), *zip(*GROUPS.values())]), "-y", "y", "-x", "District")
    assert column(result["terms"], "name") == ["Intercept", "District[b]", "District[None]"]
    assert coefficients(result) == [4.5, -3, 4]
    assert "base level, A" in notes(result) and "differ only in case or spaces" in notes(result)
    assert coefficients(fit("in.xlsx", "-y", "y", "-x", "District", "--reference", "district=none")) == [8.5, -4, -7]
    assert coefficients(fit("in.xlsx", "-y", "y", "-x", "District", "--constant-zero")) == [4.5, 1.5, 8.5]


def test_numbers_as_categories_in_numeric_order():
    result = xlregress.regress(GROUPS["y"], {"size": [10, 10, 9, 9, 100, 100]}, categorical="size")
    assert (result.names, result.coefficients.tolist()) == (["Intercept", "size[10]", "size[100]"], [4.5, -3, 4])


def test_a_level_only_in_rows_left_out_gets_no_column():
    result = xlregress.regress([*GROUPS["y"], None], {"g": [*"bbccdd", "a"]})
    assert (result.names, result.dropped.any()) == (["Intercept", "g[c]", "g[d]"], False)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([1, 2, "3o", 4, 1, 2], 'A4 holds "3o"'),
        (["1 kg", "2 kg"] * 3, "--categorical"),
        (["Ann", "Bob", "Cy", "Di", "Ed", "Ann"], "identifiers"),
        (["a"] * 6, "in every row"),
    ],
)
def test_what_is_not_taken_for_categories(x, words):
    assert words in refusal("fit", save([["x", "y"], *zip(x, GROUPS["y"])]), *YX)


@pytest.mark.parametrize(
    ("ours", "theirs", "names"),
    [
        ("log10(y) ~ sqrt(a) + 1/b", "np.log10(y) ~ np.sqrt(a) + I(1/b)", ["sqrt(a)", "1/b"]),
        (
            "y^0.5 ~ b^(1/3) + a^-2 + ln(a)^2",
            "I(y**0.5) ~ I(b**(1/3)) + I(a**-2) + I(np.log(a)**2)",
            ["b^0.333333", "a^-2", "ln(a)^2"],
        ),
        ("Y ~ G * `a`", "y ~ g * a", ["g[B]", "g[C]", "a", "g[B]:a", "g[C]:a"]),
        ("y ~ a:g", "y ~ a:g", ["a:g[A]", "a:g[B]", "a:g[C]"]),
        ("y ~ a + a:b + b:a - 1", "y ~ a + a:b - 1", ["a", "a:b"]),
        (
            "diff(y) ~ lag(y, 2) + diff(ln(a)) + trend()",
            "y.diff() ~ y.shift(2) + np.log(a).diff() + np.arange(1, 31)",
            ["lag(y, 2)", "diff(ln(a))", "trend()"],
        ),
    ],
)
def test_models_against_statsmodels(ours, theirs, names):
    result, expected = xlregress.regress(data=table(), model=ours), smf.ols(theirs, table()).fit()
    assert result.names[-len(names) :] == names
    assert [*result.coefficients, *result.standard_errors] == close([*expected.params, *expected.bse], 1e-9)


def test_headings_that_differ_only_in_case_are_different_columns():
    data = table().rename(columns={"b": "A"})
    for source in (data, save_csv(dict(data))):
        assert xlregress.regress(data=source, model="y ~ a + A + lag(Y)").names == ["Intercept", "a", "A", "lag(y, 1)"]


def test_na_as_a_level_and_a_level_that_may_be_a_typo():
    data = {"y": range(8), "g": ["NA", "NA", "EU", "EU", "EU.", "AS", "AS", "Ass"]}
    result = xlregress.regress("y", "g", data=data)
    assert (result.observations, result.names[1:]) == (6, ["g[Ass]", "g[EU]"])
    assert "Check row 8 of g for a typo" in " ".join(result.notes)
    assert xlregress.regress("y", "g", data=data, categorical="g").observations == 8


def test_a_lag_does_not_jump_over_a_missing_or_excluded_row():
    result = xlregress.regress(
        data={"y": [9, 1, 2, 4, 8, 16, 5], "a": [1, 2, None, 8, 16, 3, 0]}, model="y ~ lag(a)", exclude=[7]
    )
    assert (result.rows.tolist(), result.coefficients.tolist()) == ([2, 3, 5, 6], [0, 1])


def test_month_and_quarter_dummies():
    days = [datetime.date(2020 + month // 12, month % 12 + 1, 28) for month in range(24)]
    y = np.arange(24) % 12 + np.repeat([0.5, -0.5], 12)
    result = fit(save([["y", "day"], *zip(y, days)]), "--model", "y ~ month(day)")
    assert (coefficients(result), result["terms"][-1]["name"]) == (list(range(12)), "month(day)[Dec]")
    assert coefficients(fit("in.xlsx", "--model", "y ~ quarter(day)", "--reference", "quarter(day)=Q4")) == [
        10,
        -9,
        -6,
        -3,
    ]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y ~ ln(diff(y))", "only inside lag"),
        ("y ~ ln(lag(diff(y)))", "cannot be computed"),
        ("y ~ 1/z", "Data!C4, which holds 0"),
        ("y ~ z^0.5", "Data!C2, which holds -2"),
        ("y ~ lg(x)", "none of the functions"),
        ("y ~ x +", "at its end"),
        ("y x", '"~"'),
        ("y = x + z", '"~" in place of "="'),
        ("y ~ trend + x", "write trend()"),
        ("y ~ (x", '")"'),
        ("y ~ x^x", "a number"),
        ("y ~ lag(x, 0)", "whole number"),
        ("y ~ month(x)", "needs dates"),
        ("y ~ xx", 'Did you mean "x"'),
        ("y ~ `x", "backquote"),
        ("y ~ open('f')", "none of the functions"),
        ("y ~ " + "(" * 99 + "x" + ")" * 99, "too deeply"),
    ],
)
def test_bad_models(model, words):
    assert words in refusal("fit", save([[*row, z] for row, z in zip(BASE, ["z", -2, -1, 0, 1, 2])]), "--model", model)


def test_degree():
    result = fit(save_csv({"x": range(1, 6), "y": [6, 11, 18, 27, 38]}), *YX, "--degree", 2)
    assert (coefficients(result), column(result["terms"], "name")) == ([3, 2, 1], ["Intercept", "x", "x^2"])


@needs_shared
def test_unrounded_powers_give_filip_13_digits():
    case = load_json(SHARED / "nist/Filip.json")
    result = fit(save_csv({"x": [row[0] for row in case["x"]], "y": case["y"]}), *YX, "--degree", 10)
    assert correct_digits(coefficients(result), case["certified"]["coefficients"]) >= 13
    assert correct_digits(column(result["terms"], "standard_error"), case["certified"]["standard_errors"]) >= 13


def test_weights():
    def weighted(*weights):
        return save([[*row, weight] for row, weight in zip(BASE, ["w", *weights])]), *YX, "--weights", "w"

    assert coefficients(fit(*weighted(1, 1, 2, 2, 4))) == close([2.519337, 0.508287], 1e-6)
    zero = fit(*weighted(1, 1, 0, 1, 1))
    assert (coefficients(zero), zero["model"]["df_residual"]) == ([1.95, 0.6], 2)
    assert "weight of 0: row 4" in notes(zero)
    assert "Data!C4 holds a negative weight" in refusal("fit", *weighted(1, 1, -1, 1, 1))


@pytest.mark.parametrize(
    ("curve", "a", "b", "index", "error", "f"),
    [
        ("linear", 76.87708, -0.345927, 0.353257, 8.1409, 0.71292),
        ("power", 190.0328, -0.298424, 0.373967, 8.0494, 0.81295),
        ("exponential", 77.24028, 0.994672, 0.353668, 8.0780, 0.71482),
        ("hyperbolic", 38.43534, 1054.670, 0.392246, 8.0636, 0.90917),
    ],
)
def test_the_seven_regions(curve, a, b, index, error, f):
    (row,) = (each for each in run_json("curves", *REGIONS)["curves"] if each["curve"] == curve)
    assert [row[key] for key in ("a", "b", "correlation_index")] == close([a, b, index], 2e-6)
    assert [row["mean_approximation_error"], row["f"], row["f_critical"]] == close([error, f, 6.6079], 1e-5)


def test_curves_against_polyfit():
    data = table()
    x, y = data.a.to_numpy(), data.y.to_numpy()
    result = xlregress.curves(y, x)
    rows = {row["curve"]: row for row in result.to_dict()["curves"]}
    assert [rows["quadratic"][key] for key in "cba"] == close(np.polyfit(x, y, 2), 1e-9)
    assert [rows["logarithmic"][key] for key in "ba"] == close(np.polyfit(np.log(x), y, 1), 1e-9)
    assert rows["power"]["r_square_fitted_scale"] == close(np.corrcoef(np.log(x), np.log(y))[0, 1] ** 2)
    for name, curve in result.curves.items():
        assert rows[name]["r_square"] == close(1 - ((y - curve(x)) ** 2).sum() / y.var() / len(y), 1e-9)
        assert rows[name]["elasticity"] == close(
            np.log(curve(x.mean() * 1.0001) / curve(x.mean() / 1.0001)) / np.log(1.0001**2), 1e-6
        )
    result.to_excel("out.xlsx")
    (chart,) = openpyxl.load_workbook("out.xlsx").active._charts
    assert [series.tx.v.removesuffix(" (best)") for series in chart.series[1:]] == list(rows)
    assert not audit("out.xlsx")


def test_nonlinear_curves_against_scipy():
    data = table()
    rows = {row["curve"]: row for row in xlregress.curves(data.y, data.a, nonlinear=True).to_dict()["curves"]}
    for name, curve in (("power", lambda x, a, b: a * x**b), ("exponential", lambda x, a, b: a * b**x)):
        expected = optimize.curve_fit(curve, data.a, data.y, xtol=1e-14, ftol=1e-14)[0]
        assert [rows[name]["a"], rows[name]["b"]] == close(expected, 1e-6)


def test_curves_that_the_data_do_not_allow_are_left_out_with_the_cell():
    result = run_json("curves", save([*BASE, [0, 1]]), *YX)
    assert column(result["curves"], "curve") == ["linear", "exponential", "quadratic"]
    assert "no power or logarithmic curve" in notes(result) and "Data!A7" in notes(result)


def test_box_cox_against_the_likelihood():
    data = table()
    design = sm.add_constant(data[["a", "b"]])

    def likelihood(power):
        return sm.OLS(stats.boxcox(data.y, power), design).fit().llf + (power - 1) * np.log(data.y).sum()

    found = xlregress.regress("y", ["a", "b"], data=data, suggest_powers=True).to_dict()["powers"][0]
    assert found["power"] == close(optimize.minimize_scalar(lambda power: -likelihood(power), (-1, 1)).x, 0, 1e-5)
    drops = [2 * (likelihood(found["power"]) - likelihood(found[end])) for end in ("lower", "upper")]
    assert (drops, found["suggestion"]) == (close([stats.chi2.ppf(0.95, 1)] * 2, 1e-7), "ln(y)")


def test_box_tidwell_against_nonlinear_least_squares():
    data = table()
    y = 3 * np.sqrt(data.a) + 8 / data.b + np.random.default_rng(1).normal(0, 0.02, 30)
    expected = optimize.curve_fit(lambda _, c, u, p, v, q: c + u * data.a**p + v * data.b**q, y, y, [0, 3, 0.5, 8, -1])[
        0
    ]
    found = xlregress.regress(y, data[["a", "b"]], suggest_powers=True).to_dict()["powers"][1:]
    added = sm.OLS(
        y, sm.add_constant(np.column_stack([data.a, data.b, data.a * np.log(data.a), data.b * np.log(data.b)]))
    ).fit()
    assert column(found, "power") == close(expected[[2, 4]], 1e-5)
    assert column(found, "p_value") == close(added.pvalues.to_numpy()[3:], 1e-7)
    assert found[1]["suggestion"] == "1/b"


@pytest.mark.parametrize("seed", [23, 96, 206])
def test_box_tidwell_passes_by_a_shallower_dip(seed):
    random = np.random.default_rng(seed)
    x = random.lognormal(size=(2, 15))
    y = np.log(x[0]) + 1 / x[1] + random.normal(size=15)

    def ss_residual(powers):
        return sm.OLS(y, sm.add_constant(((x.T / np.median(x)) ** powers - 1) / powers)).fit().ssr

    expected = optimize.brute(ss_residual, [(-5, 5)] * 2, Ns=26)
    found = xlregress.regress(y, x.T, suggest_powers=True).to_dict()["powers"][-2:]
    assert column(found, "power") == close(expected, 0, 1e-3)
