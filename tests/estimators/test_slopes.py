"""The sizes in a reading are those that statsmodels gives, rounded as the table beside them is."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.estimators.table import TABLE
from xlregress.report.precision import estimate_format
from xlregress.support.phrases import within_error

DATA = TABLE.assign(
    event=1 * (TABLE.passed == "Yes"),
    steep=TABLE.y + TABLE.a * 2 * (TABLE.shop == "west"),
    crossed=TABLE.y + TABLE.a * TABLE.b,
    hump=TABLE.z - (TABLE.b - 5) ** 2,
)


def sentence(model, words, **settings):
    return next(each for each in xlregress.regress(model, data=DATA, **settings).reading if words in each)


def is_shown(text, values):
    """Whether each value is in the text, to the decimals that the text has."""
    numbers = re.findall(r"\d+\.(\d+)|\d+", text)
    return all(any(f"{abs(value):.{len(each)}f}" in text for each in numbers if each) for value in values)


def with_limits(fit, contrast):
    test = fit.t_test(np.array([[contrast.get(name, 0) for name in fit.params.index]]))
    return np.append(test.effect, test.conf_int())


def test_an_interaction_has_a_slope_for_each_level():
    fit, text = smf.ols("steep ~ a * shop", DATA).fit(), sentence("steep ~ a * shop", "depends on shop")
    for level, part in zip(("east", "north", "west"), text.split("),")):
        assert f"if shop is {level}" in part
        assert is_shown(part, with_limits(fit, {"a": 1, f"a:shop[T.{level}]": 1}))


def test_an_interaction_of_numbers_has_a_slope_at_a_low_and_a_high_value():
    fit, text = smf.ols("crossed ~ a * b", DATA).fit(), sentence("crossed ~ a * b", "depends on b")
    places = [float(each) for each in re.findall(r"if b is ([\d.]+)", text)]
    assert places[0] < 3 and places[1] > 7
    assert all(is_shown(text, with_limits(fit, {"a": 1, "a:b": b})) for b in places)


def test_an_interaction_that_is_not_seen_leaves_the_average_slope():
    fit, text = smf.ols("y ~ a * b", DATA).fit(), sentence("y ~ a * b", "where a is higher")
    assert "taking all rows together" in text and is_shown(text, with_limits(fit, {"a": 1, "a:b": DATA.b.mean()}))


def test_a_needless_higher_term_does_not_hide_a_bend_or_an_interaction():
    assert "lower if b is near" in sentence("hump ~ b + b^2 + b^3", "where b is higher")
    assert "if shop is west" in sentence("steep ~ a * shop * z", "depends on shop")


def test_a_percentage_has_limits():
    limits = with_limits(smf.ols("np.log(cost) ~ a", DATA).fit(), {"a": 1})
    assert is_shown(sentence("ln(cost) ~ a", "% higher"), 100 * np.expm1(limits))


def test_a_probit_is_read_in_percentage_points():
    effects = smf.probit("event ~ a + b", DATA).fit(disp=0).get_margeff()
    text = sentence("event ~ a + b", "percentage points higher where a", estimator="probit")
    assert is_shown(text, 100 * effects.margeff[:1])


@pytest.mark.parametrize(("value", "error"), [(0.5001, 0.118), (8890.7, 764), (3.2796, 0.0196), (2.8e-10, 1.9e-11)])
def test_a_sentence_rounds_as_the_table_does(value, error):
    assert within_error([value], error) == [estimate_format(value, error, value).text(value)]


@pytest.mark.parametrize(
    ("values", "error", "texts"),
    [
        ([2.429e6, 0.31e6], 1.05e6, ["2.4 million", "0.3 million"]),
        ([3e-4, 2e-5], 1.4e-4, ["0.00030", "0.00002"]),
        ([9e-5, 1.4e-4], 2.5e-5, ["9.0E-05", "1.40E-04"]),
    ],
)
def test_an_estimate_and_its_limits_share_a_notation(values, error, texts):
    assert within_error(values, error) == texts


def test_an_x_in_two_functions_is_compared_at_three_values():
    fit, text = smf.ols("hump ~ b + np.log(b) + a", DATA).fit(), sentence("hump ~ b + ln(b) + a", "where b is")
    steps = [tuple(map(float, each)) for each in re.findall(r"where b is ([\d.]+) than where it is ([\d.]+)", text)]
    assert len(steps) == 2
    for end, start in steps:
        assert is_shown(text, with_limits(fit, {"b": end - start, "np.log(b)": np.log(end / start)}))


def test_an_x_in_two_functions_is_tested_as_a_whole():
    fit = xlregress.regress("y ~ a + ln(a + 20)", data=DATA)
    assert (fit.p_values[1:] > 0.05).all()
    assert "Significant at the 5% level: a (all its terms together)." in fit.reading


def test_an_imputed_logit_has_the_odds_and_limits_of_its_table():
    data = DATA.assign(b=DATA.b.mask(DATA.index % 3 == 0))
    fit = xlregress.regress("event ~ a + b", data=data, estimator="logit", impute=5)
    text = next(each for each in fit.reading if "where a is higher" in each)
    percents = 100 * np.expm1([fit.coefficients[1], fit.lower[1], fit.upper[1]])
    assert text.startswith("The odds of event = 1") and re.findall(r"(\d+)%(?! limits)", text) == [
        f"{each:.0f}" for each in percents
    ]


def test_a_level_is_named_with_its_column_where_there_are_several_categories():
    assert "for west than for east" in sentence("steep ~ shop", "higher")
    assert "where shop is west than where it is east" in sentence("steep ~ shop + grade", "west")


def test_a_quarter_with_one_slope_beside_a_trend_is_noted():
    data = {"Sales": DATA.y[:24], "Quarter": np.arange(24) % 4 + 1}
    assert any("C(Quarter)" in note for note in xlregress.regress("Sales ~ trend() + Quarter", data=data).notes)


def test_both_numbers_of_an_interaction_have_slopes():
    assert "if a is" in sentence("crossed ~ a * b", "where b is higher")


def test_a_missed_interaction_is_named_and_not_a_square():
    assert "adding a:b to the model" in sentence("crossed ~ a + b + z", "model misses")


def test_a_few_large_residuals_do_not_set_the_typical_miss():
    data = DATA.assign(wild=DATA.y + 100 * (DATA.a - 4) * (DATA.index % 80 == 0) + 10 * DATA.a)
    median = smf.ols("wild ~ a", data).fit().resid.abs().median()
    assert f"misses by {median:.2g}, but in some rows" in xlregress.regress("wild ~ a", data=data).reading[0]


def test_a_curve_is_listed_among_the_significant_terms():
    assert "s(b)" in sentence("hump ~ s(b) + z", "Significant at")
