"""Nonlinear least squares, against NIST's certified values and scipy."""

import numpy as np
import openpyxl
import pytest
from scipy import optimize, stats

import xlregress
from tests.support import close, coefficients, column, convert, fit, needs_libreoffice, refusal, save_csv
from xlregress.design.curve_function import CurveFunction
from xlregress.design.expression import ROW_FUNCTIONS

# From NIST's Statistical Reference Datasets: the function, X, Y, the far start, the estimates and their errors.
NIST = {
    "BoxBOD": (
        "b1*(1 - exp(-b2*x))",
        [1, 2, 3, 5, 7, 10],
        [109, 149, 149, 191, 213, 224],
        "b1=1,b2=1",
        [2.1380940889e02, 5.4723748542e-01],
        [1.2354515176e01, 1.0455993237e-01],
    ),
    "MGH09": (
        "b1*(x**2 + x*b2)/(x**2 + x*b3 + b4)",
        [4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625],
        [0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246],
        "b1=25,b2=39,b3=41.5,b4=39",
        [1.9280693458e-01, 1.9128232873e-01, 1.2305650693e-01, 1.3606233068e-01],
        [1.1435312227e-02, 1.9633220911e-01, 8.0842031232e-02, 9.0025542308e-02],
    ),
    "MGH10": (
        "y = b1*exp(b2/(x + b3))",
        range(50, 130, 5),
        [34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872],
        "b1=2, b2=400000, b3=25000",
        [5.6096364710e-03, 6.1813463463e03, 3.4522363462e02],
        [1.5687892471e-04, 2.3309021107e01, 7.8486103508e-01],
    ),
    "Rat43": (
        "b1/(1 + exp(b2 - b3*x))^(1/b4)",
        range(1, 16),
        [
            *(16.08, 33.83, 65.8, 97.2, 191.55, 326.2, 386.87, 520.53),
            *(590.03, 651.92, 724.93, 699.56, 689.96, 637.56, 717.41),
        ],
        "b1=100;b2=10;b3=1;b4=1",
        [6.9964151270e02, 5.2771253025e00, 7.5962938329e-01, 1.2792483859e00],
        [1.6302297817e01, 2.0828735829e00, 1.9566123451e-01, 6.8761936385e-01],
    ),
}
TIME = np.linspace(0, 10, 25)
DECAY = {"t": TIME, "y": 2 + 7 * np.exp(-0.4 * TIME) + np.random.default_rng(2).normal(0, 0.1, 25), "w": 1 + TIME % 3}
FUNCTION = "a + b*exp(-c*t)"


def nonlinear(function=FUNCTION, data=DECAY, **settings):
    return xlregress.regress("y", data=data, estimator="nonlinear", function=function, **settings)


def decay(t, a, b, c):
    return a + b * np.exp(-c * t)


@pytest.mark.parametrize("has_start", [True, False])
@pytest.mark.parametrize("name", NIST)
def test_nists_certified_values_from_the_far_start_and_from_none(name, has_start):
    function, x, y, start, estimates, errors = NIST[name]
    settings = ["--estimator", "nonlinear", "--function", function, *(["--start", start] if has_start else [])]
    result = fit(save_csv({"dose": list(x), "y": y}), "-y", "y", "-x", "dose", *settings)
    assert [*coefficients(result), *column(result["terms"], "standard_error")] == close([*estimates, *errors], 1e-8)


def test_weights_forecasts_and_tests_against_scipy():
    result = nonlinear(weights="w")
    (a, b, c), covariance = optimize.curve_fit(decay, TIME, DECAY["y"], sigma=DECAY["w"] ** -0.5, ftol=1e-14)
    assert result.covariance == close(covariance, 1e-5)
    slopes = np.array([1, np.exp(-c * 3), -3 * b * np.exp(-c * 3)])
    variance = (DECAY["w"] * (DECAY["y"] - decay(TIME, a, b, c)) ** 2).sum() / 22
    upper = decay(3, a, b, c) + stats.t.ppf(0.975, 22) * np.sqrt(slopes @ covariance @ slopes + variance)
    assert result.predict([3, None]).upper == close([upper, np.nan], 1e-6)
    assert result.test("c = 0.5").f == close((c - 0.5) ** 2 / covariance[2, 2], 1e-5)


@pytest.mark.parametrize("name", ROW_FUNCTIONS)
def test_each_functions_slopes_against_differences(name):
    curve = CurveFunction(f"{name}(a*x^b/(1 + a){', b' if name in ('min', 'max') else ''})", "y", ["x"])
    at, x = np.array([0.7, 0.6]), [np.array([0.3, 2.5])]
    differences = (curve.evaluate(at + 1e-6 * np.eye(2), x)[0] - curve.evaluate(at - 1e-6 * np.eye(2), x)[0]) / 2e-6
    assert curve.evaluate(at, x)[1] == close(differences, 1e-6)


@pytest.mark.parametrize(
    ("function", "x", "curve", "truth"),
    [
        ("logistic", np.arange(1950, 2020.0), lambda x, a, b, c: a / (1 + np.exp((b - x) / c)), [8e9, 1990, 12]),
        ("power", TIME, lambda x, a, b: a * x**b, [3e-7, 0.6]),
        (
            "dose-response",
            np.geomspace(1e-9, 1e-5, 300),
            lambda x, a, b, c, d: a + (b - a) / (1 + (x / c) ** d),
            [5, 95, 2e-7, 1.3],
        ),
        ("a + b*max(x - c, 0)", TIME, lambda x, a, b, c: a + b * np.maximum(x - c, 0), [1, 2, 6.1]),
    ],
)
def test_starting_values_are_found_at_any_scale(function, x, curve, truth):
    result = xlregress.regress(curve(x, *truth), x, estimator="nonlinear", function=function)
    assert result.coefficients == close(truth, 1e-8) and "every point" in " ".join(result.notes)


def test_a_heading_is_not_taken_for_the_parameter_of_its_letter():
    result = xlregress.regress(DECAY["y"], {"B": TIME}, estimator="nonlinear", function="a + b*exp(-c*x)")
    assert result.coefficients == close(optimize.curve_fit(decay, TIME, DECAY["y"])[0], 1e-5)


def test_a_local_minimum_is_pointed_out():
    wave = {"t": TIME, "y": np.sin(2 * TIME) + DECAY["y"] / 100}
    result = nonlinear("a*sin(b*t)", wave, start={"a": 1, "b": 0.5})
    assert "only the minimum near the starting values" in " ".join(result.notes)


def test_groups_share_one_curve_by_the_extra_sum_of_squares():
    def squares(rows):
        t, y = TIME[rows], DECAY["y"][rows]
        return ((y - decay(t, *optimize.curve_fit(decay, t, y)[0])) ** 2).sum()

    is_odd = np.arange(25) % 2 == 1
    apart = squares(is_odd) + squares(~is_odd)
    (test,) = nonlinear(data=DECAY | {"g": np.where(is_odd, "A", "B")}, by="g").to_dict()["group_tests"]
    assert test["f"] == close((squares(slice(None)) - apart) / 3 / (apart / 19), 1e-5)


@needs_libreoffice
def test_what_if_is_the_function():
    result = nonlinear(what_if=True)
    result.to_excel("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    top = next(cell.row for cell in book.active["A"] if cell.value == "Variable")
    book.active.cell(top + 1, 2).value = 3
    book.save("out.xlsx")
    sheet = openpyxl.load_workbook(convert("xlsx", "out.xlsx"), data_only=True).active
    top = next(cell.row for cell in sheet["A"] if cell.value == "Predicted y")
    assert sheet.cell(top + 1, 1).value == close(decay(3, *optimize.curve_fit(decay, TIME, DECAY["y"])[0]), 1e-6)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ([], "needs a --function"),
        (["--function", "a*b*t"], "cannot tell a and b apart"),
        (["--function", "a + b*time"], "does not use t"),
        (["--function", "a + b*t + y"], "has Y in it"),
        (["--function", "2*t"], "parameters"),
        (["--function", "a + 2t + t"], "To multiply"),
        (["--function", "a + b*ln(t)"], "cannot be computed in row 2"),
        (["--function", "a + b*(t > c)"], "does not change with c"),
        (["--function", "exec('a')*t"], "none of the functions"),
        (["--function", FUNCTION, "--start", "d=1"], "--start names d"),
        (["--function", FUNCTION, "--start", "1,2,3"], "each parameter once"),
        (["--function", FUNCTION, "--exclude", "5-26"], "at least 4 rows"),
    ],
)
def test_refusals(settings, words):
    assert words in refusal("fit", save_csv(DECAY), "-y", "y", "-x", "t", "--estimator", "nonlinear", *settings)


def test_a_curve_that_runs_away_gives_no_number():
    with pytest.raises(xlregress.InputError, match=r"does not converge|cannot tell"):
        nonlinear("a*t/(abs(b) + t)", {"t": TIME[1:], "y": TIME[1:] ** 1.2})


def test_no_two_signs_meet_in_the_equation():
    x = np.arange(1.0, 12)
    fit = xlregress.regress(
        {"y": 5 - 3 * np.exp(0.2 * (x - 4))}, {"x": x}, estimator="nonlinear", function="a + b*exp(-c*(x - 4))"
    )
    assert fit.equation == "y = 5 - 3*exp(0.2*(x - 4))"
