import numpy as np
import pytest

import xlregress
from tests.estimators.curves import BICYCLES, fitted, plots_of, rms
from tests.support import close
from xlregress import InputError

RANDOM = np.random.default_rng(7)
X, NOISE = RANDOM.uniform(-1, 1, (2500, 3)), RANDOM.normal(0, 0.2, 2500)
DIRECTION = np.array([2, -1, 2]) / 3


def pursued(truth, rows=300, x=X, **settings):
    return xlregress.regress((truth + NOISE)[:rows], x[:rows], estimator="projection-pursuit", **settings)


@pytest.mark.parametrize("rows", [300, 2500])
def test_it_finds_one_index_that_least_squares_cannot_see(rows):
    result = pursued(3 * (X @ DIRECTION) ** 2, rows)
    assert result.indices == 1 and abs(result.directions[0] @ DIRECTION) > np.cos(np.radians(2))


def test_it_finds_two_indices_and_its_limits_cover_the_truth():
    truth = (X[:, 0] + X[:, 1]) ** 2 + np.sin(2 * (X[:, 1] - X[:, 2]))
    result = pursued(truth)
    forecast = result.predict(X)
    assert result.indices == 2 and rms(forecast.predicted - truth) < 0.08
    assert 0.85 < np.mean((forecast.mean_lower < truth) & (truth < forecast.mean_upper)) < 1


def test_directions_and_plots_are_in_the_units_of_the_x():
    units = np.array([1, 1000, 0.01])
    result = pursued(np.sin(2 * X @ DIRECTION), x=X * units + 50, indices=1)
    (direction,), (rows, curve, *_) = result.directions, plots_of(result)[0].traces
    assert direction * units / direction[0] == close(DIRECTION / DIRECTION[0], 0.1)
    assert rows.x == close((X * units + 50)[:300] @ direction, 1e-9)
    assert np.interp(rows.x, curve.x, curve.y) == close(result.predicted, atol=0.002)


def test_a_seed_repeats_exactly():
    first, second = (pursued(X[:, 0] * X[:, 1], 100, seed=3, indices=2).to_dict() for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("Rentals ~ Wind + Humidity", {"indices": 3}, "which is 2"),
        ("Rentals ~ Day", {}, "too few different values"),
        ("Rentals ~ Wind + Humidity", {"data": BICYCLES[:9]}, "at least 10 rows"),
    ],
)
def test_what_cannot_be_fitted_is_refused(model, settings, message):
    with pytest.raises(InputError, match=message):
        fitted(model, "projection-pursuit", **settings)


def test_the_x_that_matters_is_the_one_that_is_charted():
    idle, strong, noise = np.random.default_rng(0).normal(size=(3, 150))
    fit = xlregress.regress(
        {"y": np.tanh(strong) + noise / 10}, {"idle": idle, "strong": strong}, estimator="projection-pursuit"
    )
    along = [plot.x_title for plot in fit.estimator.plots(fit.analysis.design, fit.analysis.fit)]
    assert along[1] == "strong" and "idle" not in along
