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
