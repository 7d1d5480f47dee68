import numpy as np
import pytest

import xlregress
from tests.estimators.curves import BICYCLES, fitted, rms, what_if_results
from tests.support import close, column
from xlregress import InputError


def test_it_recovers_a_broken_line_exactly():
    a, b = np.tile(np.arange(-10.0, 10), 10), np.repeat(np.arange(10.0), 20)
    result = fitted("y ~ a + b", "mars", {"a": a, "b": b, "y": 5 + 2 * np.maximum(a + 3, 0)})
    assert result.equation == "y = 5 + 2 × MAX(0, a + 3)" and result.selected == ["a"]


def test_its_gcv_is_near_that_of_earth():
    """earth(Rentals ~ Temperature + Wind + Humidity + Day, degree = 2, nk = 21)"""
    result = fitted("Rentals ~ Temperature + Wind + Humidity + Day", "mars", interactions=2, max_terms=21)
    terms = len(result.names)
    assert result.gcv == close(545.635, 0.1)
    assert result.gcv == close(np.mean(result.residuals**2) / (1 - (terms + 1.5 * (terms - 1)) / 240) ** 2, 1e-9)
    assert column(result.to_dict()["importance"], "name")[0] == "Temperature"


@pytest.mark.parametrize(("product", "interactions"), [(0, 1), (8, 2)])
def test_products_are_allowed_only_where_they_predict_better(product, interactions):
    random = np.random.default_rng(5)
    x = random.uniform(-1, 1, (300, 3))
    truth = 3 * abs(x[:, 0]) + x[:, 1] + product * np.maximum(x[:, 0], 0) * np.maximum(x[:, 1], 0)
    result = xlregress.regress(random.normal(truth, 0.3), x, estimator="mars")
    assert result.interactions == interactions and rms(result.predicted - truth) < 0.12


def test_rows_with_a_tiny_weight_hardly_count():
    x = np.arange(100.0)
    y, is_spoilt = abs(x - 40), x % 10 == 3
    result = xlregress.regress(y + 500 * is_spoilt, x, estimator="mars", weights=np.where(is_spoilt, 1e-9, 1))
    assert result.predicted == close(y, atol=0.01)


def test_among_many_useless_x_it_keeps_few():
    random = np.random.default_rng(9)
    x = random.normal(size=(300, 50))
    result = xlregress.regress(random.normal(3 * abs(x[:, 0]) + x[:, 1]), x, estimator="mars", folds=5)
    assert result.selected[:2] == ["X Variable 1", "X Variable 2"] and len(result.selected) <= 4


def test_one_wild_x_does_not_empty_the_model():
    x = np.append(np.linspace(0, 6, 200), 1e4)
    result = xlregress.regress(np.random.default_rng(3).normal(np.sin(x), 0.1), x, estimator="mars")
    assert rms(result.predicted - np.sin(x)) < 0.08


def test_it_takes_more_x_than_rows():
    x = np.random.default_rng(6).normal(size=(40, 60))
    assert xlregress.regress(3 * x[:, 7], x, estimator="mars", interactions=1).selected == ["X Variable 8"]


@pytest.mark.parametrize(("model", "rows", "message"), [("Rentals ~ 1", 50, "one X"), ("Rentals ~ Wind", 5, "6 rows")])
def test_too_little_is_refused(model, rows, message):
    with pytest.raises(InputError, match=message):
        fitted(model, "mars", BICYCLES[:rows])


@pytest.mark.parametrize("wild", [1e9, -1e12])
def test_bends_are_found_beside_a_huge_x(wild):
    random = np.random.default_rng(4)
    x = random.uniform(0, 6, (200, 2))
    x[7, 0] = wild
    truth = np.sin(x[:, 0]) + abs(x[:, 1] - 3)
    result = xlregress.regress(random.normal(truth, 0.1), x, estimator="mars", folds=3)
    assert rms(result.predicted - truth) < 0.08 and "other values in row 8" in " ".join(result.notes)


def test_bends_are_found_beside_a_row_whose_x_and_y_are_both_huge():
    random = np.random.default_rng(4)
    x = np.append(random.uniform(0, 6, 200), 1e15)
    truth = abs(x - 3)
    result = xlregress.regress(random.normal(truth, 0.1), x, estimator="mars", folds=3)
    assert rms((result.predicted - truth)[:-1]) < 0.04 and 0.08 < result.standard_error < 0.12
    assert result.predict([[1e15]])[0] == pytest.approx(1e15)


def test_the_formula_caps_a_wild_x_as_the_fit_does():
    x = np.append(np.arange(60.0), 1e9)
    results = [
        fitted("y ~ x", "mars", {"x": each, "y": np.append(abs(each[:60] - 30), 5)}, what_if=True)
        for each in (x, 60 - x)
    ]
    assert what_if_results(results, {"x": 50}) == close([20, 20], atol=0.5)


def test_the_limits_of_the_mean_mostly_hold_the_truth():
    random, new, covered = np.random.default_rng(2), np.linspace(0.02, 0.98, 50), []
    for x in random.uniform(size=(25, 150)):
        found = xlregress.regress(random.normal(np.sin(6 * x), 0.3), x, estimator="mars", folds=3).predict(new)
        covered.append((found.mean_lower < np.sin(6 * new)) & (np.sin(6 * new) < found.mean_upper))
    assert 0.91 < np.mean(covered) < 0.995


def test_a_y_that_varies_only_in_its_last_digits_is_fitted_as_well():
    x = np.arange(200.0)
    y = (np.maximum(x - 80, 0) + np.random.default_rng(0).normal(0, 2, 200)).round()
    near, far = (xlregress.regress(y + shift, x + shift, estimator="mars") for shift in (0, 9e14))
    assert far.standard_error == pytest.approx(near.standard_error, rel=1e-9)
    assert far.coefficients[1:] == pytest.approx(near.coefficients[1:], rel=1e-9)
