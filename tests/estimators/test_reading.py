"""The reading says what is so, finds the faults that are there, and advises only what suits the model."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import grunfeld

import xlregress
from tests.support import close
from xlregress.support.phrases import amount

X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = {
    "no clear fault": (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    "Try adding x^2": (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    "Row 3 is an outlier": (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    "rests on row 8": ([8] * 7 + [19] + [8] * 3, [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]),
}
ROWS = 120
NOISE, OTHER = np.random.default_rng(11).normal(size=(2, ROWS))
A = np.random.default_rng(12).uniform(1, 9, ROWS)
MONTHS = pd.date_range("2010-01-01", periods=ROWS, freq="MS")
STICKY = np.convolve(NOISE, 0.8 ** np.arange(30))[:ROWS]


def read(y, model="y ~ a", columns=None, **settings):
    data = pd.DataFrame({"y": y, "a": A, "b": OTHER} | (columns or {}))
    return " ".join(xlregress.regress(data=data, model=model, **settings).reading)


@pytest.mark.parametrize("diagnosis", ANSCOMBE)
def test_each_of_anscombes_sets_gets_its_own_diagnosis(diagnosis):
    x, y = ANSCOMBE[diagnosis]
    reading = xlregress.regress({"y": y}, {"x": x}).reading
    assert reading[1].startswith("y is on average 0.50 higher where x is higher by 1")
    assert len(reading) == 5 and diagnosis in reading[3]


def test_nothing_is_significant_where_the_overall_test_finds_nothing():
    fits = (xlregress.regress(y, np.transpose(x)) for y, *x in np.random.default_rng(0).normal(size=(20, 13, 40)))
    lucky = next(each for each in fits if each.significance_f > 0.3 and each.p_values[1:].min() < 0.05)
    text = " ".join(lucky.reading)
    assert text.startswith("These data do not show") and "can well be chance" in text
    assert "Significant" not in text and "on average" not in text


def test_only_significant_effects_are_stated():
    text = read(A + NOISE, "y ~ a + b")
    assert "where a is higher" in text and "where b" not in text and "Not significant at the 5% level: b." in text


def test_levels_go_by_name_and_amounts_in_words():
    area = np.tile(["R", "U"], ROWS // 2)
    y = 2.429e6 * (area == "U") + 4e6 * np.repeat(NOISE[::2], 2)
    assert "2.43 million higher for U than for R" in read(y, "y ~ area", {"area": area})
    assert "higher for U than for R" in read(
        np.round(9 + 3 * (area == "U") + NOISE), "y ~ area", {"area": area}, estimator="poisson"
    )


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0.0, "0"),
        (999.6, "1,000"),
        (-12345.0, "-12,300"),
        (999_999.0, "1 million"),
        (2.5e10, "25 billion"),
        (1.234e-5, "1.23E-05"),
        (4e-20, "4E-20"),
    ],
)
def test_amounts(value, words):
    assert amount(value) == words


def test_a_quadratic_is_read_as_a_whole():
    text = read(NOISE - (A - 5) ** 2, "y ~ a + a^2")
    assert "y is highest where a is about" in text
    assert not any(word in text for word in ("VIF", "Not significant", "adding"))


def test_the_advice_is_the_power_that_the_model_lacks():
    assert "adding a^3 to" in read(NOISE + (A - 5) ** 3, "y ~ a + a^2")
    assert "adding b^2 to" in read(A + NOISE + OTHER**2, "y ~ a + b")


def test_a_y_of_two_values_is_sent_to_logit_alone():
    text = read(1 * (A + NOISE > 5))
    assert 'estimator="logit"' in text and not any(word in text for word in ("ln(", "powers", "adjusted p"))


def test_the_remedy_for_unequal_spread_suits_the_model():
    y = A * (6 + NOISE)
    assert '(robust_errors="hc3"), or try ln(y)' in read(y)
    assert '(robust_errors="hc3").' in read(y - 30)
    text = read(y, robust_errors="hc3")
    assert "standard errors allow for that" in text and "robust_errors" not in text and "curve" not in text


def test_order_speaks_only_where_there_is_one():
    y, dated = A + STICKY, {"Month": MONTHS}
    assert "earlier ones" not in read(y)
    assert 'robust_errors="newey-west"' in read(y, columns=dated) and "newey-west" in read(y, time="rows")
    assert "standard errors allow for that" in read(y, columns=dated, robust_errors="newey-west")


def test_seasons_are_found_and_then_not_advised_again():
    y, dated = A + NOISE + 4 * (MONTHS.month == 12), {"Month": MONTHS}
    assert "adding month(Month)" in read(y, columns=dated)
    assert "no clear fault" in read(y, "y ~ a + month(Month)", dated)


def test_a_term_that_stands_in_for_a_dropped_one_is_no_finding():
    firm = np.arange(ROWS) // 20
    columns = {"firm": np.array(list("PQRSTU"))[firm], "size": 10.0 * firm**2}
    text = read(A + 3 * firm + NOISE, "y ~ a + firm + size", columns)
    assert "cannot tell firm and size apart" in text and "where size" not in text and "where a is" in text


def test_sound_models_seldom_raise_an_alarm():
    draws = np.random.default_rng(3).normal(size=(150, 4, 60))
    fits = (xlregress.regress(y + sum(x), np.transpose(x), time="rows") for y, *x in draws)
    assert np.mean(["no clear fault" in " ".join(each.reading) for each in fits]) > 0.85


def test_a_zero_constants_note_has_the_centred_r_square():
    result = xlregress.regress([2, 4, 5, 4, 5], [1, 2, 3, 4, 5], constant_zero=True)
    # The slope is 66/55, which leaves 6.8 of Y's 6 about its mean.
    assert float(result.notes[0].rstrip(".").split()[-1]) == close(1 - 6.8 / 6, 0, 1e-4)


def test_levels_that_each_have_a_coefficient_are_significant_only_if_they_differ():
    data = {"y": [100, 101, 102, 100.5, 101.5, 101.2], "g": list("aaabbb")}
    assert "Not significant at the 5% level: g." in " ".join(xlregress.regress("y ~ g - 1", data=data).reading)


def test_an_influential_row_is_named_beside_a_curve():
    x = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12.0])
    text = " ".join(xlregress.regress({"y": x**2 + NOISE[:11]}, {"x": x}).reading)
    assert "Row 11 has much influence" in text and "Without it the curve is still there" in text


def test_an_outlier_that_hides_a_finding_says_so():
    y = A + 0.4 * OTHER + NOISE
    y[OTHER.argmin()] += 20
    assert "b would be significant" in read(y, "y ~ a + b")


def test_a_panels_row_is_named_by_its_firm_and_year():
    fit = xlregress.regress("invest ~ value + capital", data=grunfeld.load_pandas().data, diagnostics=True)
    assert "Row 20 (General Motors 1954) is an outlier" in " ".join(fit.reading)
    assert "Add firm to the X" in " ".join(fit.reading)
    assert fit.to_dict()["unusual_rows"][0]["label"] == "General Motors 1954"


def test_a_slope_that_stands_in_for_the_constant_is_no_finding():
    text = read(50 - A + NOISE, "y ~ a - 1")
    assert "Let the model have a constant" in text and "higher" not in text and "^2" not in text


def test_a_lone_power_is_advised_its_own_x():
    assert "adding a to the model" in read(NOISE - (A - 5) ** 2, "y ~ a^2")


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        ("kernel", "may all be chance"),
        ("prais-winsten", "do not show that an error"),
        ("garch", "do not show that the size"),
    ],
)
def test_noise_gives_no_finding(estimator, words):
    assert words in read(OTHER, estimator=estimator)


def test_groups_whose_slopes_differ_are_named_with_them():
    data = {"y": np.repeat([1, 3], 60) * A + NOISE, "a": A, "g": np.repeat(["P", "Q"], 60)}
    slopes = [np.polyfit(A[rows], data["y"][rows], 1)[0] for rows in (slice(60), slice(60, None))]
    text = xlregress.regress("y ~ a", data=data, by="g").analysis.groups.contrast()
    assert "The coefficient of a is {:.3f} for P and {:.3f} for Q.".format(*slopes) in text
