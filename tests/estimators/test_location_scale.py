import numpy as np
import pytest

import xlregress
from tests.estimators.curves import BICYCLES, NEW_DAYS, fitted
from tests.support import close
from xlregress import InputError


def test_it_agrees_with_mgcv():
    """gam(list(Rentals ~ s(Temperature, bs = "cr") + Day, ~ the same), gaulss(b = 0), method = "REML")"""
    forecast = fitted("Rentals ~ s(Temperature) + Day", "location-scale").predict(NEW_DAYS[:2])
    assert forecast.predicted == close([210.882, 379.388], 0.003)
    assert forecast.predicted_sd == close([38.9363, 40.7544], 0.04)  # mgcv's are not corrected for leverage


def test_with_one_category_it_gives_each_levels_mean_and_deviation():
    result, groups = fitted("Rentals ~ Day", "location-scale"), BICYCLES.groupby("Day").Rentals
    assert result.predicted == close(groups.transform("mean").to_numpy(), 1e-9)
    assert result.predicted_sd == close(groups.transform("std").to_numpy(), 1e-6)


def test_the_limits_hold_both_where_the_spread_is_small_and_where_it_is_large():
    random = np.random.default_rng(4)
    x = random.uniform(0, 1, 6000)
    y = random.normal(np.sin(5 * x), np.exp(3 * x - 3))
    forecast = fitted("y ~ s(x)", "location-scale", {"x": x[:2000], "y": y[:2000]}).predict(x[:, None])
    is_inside = (forecast.lower < y) & (y < forecast.upper)
    assert [is_inside[x < 0.25].mean(), is_inside[x > 0.75].mean()] == close([0.95, 0.95], atol=0.025)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (BICYCLES[:10], "at least 12 rows"),
        (BICYCLES.assign(Rentals=3 * BICYCLES.Wind), "no spread to fit"),
        (BICYCLES.assign(Day=["Holiday", *BICYCLES.Day[1:]]), "decided by row 1 alone"),
        (BICYCLES.assign(Rentals=BICYCLES.Rentals * (BICYCLES.Day == "Weekday")), "does not scatter in rows"),
    ],
)
def test_a_spread_that_cannot_be_fitted_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        fitted("Rentals ~ Wind + Day", "location-scale", data)


def test_one_wild_y_is_blamed_and_no_other_row():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    is_wild = np.arange(200) == 5
    (sentence,) = xlregress.regress(x + noise + 1e3 * is_wild, x, estimator="location-scale").reading
    assert sentence.startswith("Row 6 is an outlier")
    with pytest.raises(xlregress.InputError, match="far from the rest in row 6 "):
        xlregress.regress(x + noise + 1e12 * is_wild, x, estimator="location-scale")
