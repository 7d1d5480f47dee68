"""Our Shapiro-Wilk, on each side of every size at which Royston's formulas change."""

import numpy as np
import pytest
from scipy import stats

from tests.support import close
from xlregress.stats.shapiro_wilk import shapiro_wilk


@pytest.mark.parametrize(
    ("rows", "w", "p_value"),
    [
        (3, 0.928735622047563, 0.483897150387138),
        (4, 0.902493618564173, 0.443550658522321),
        (5, 0.89438518037037, 0.379634746101477),
        (6, 0.943550374244239, 0.687916273329322),
        (11, 0.982641844307044, 0.979054498712264),
        (12, 0.978428858453158, 0.976616425796918),
        (50, 0.97241964135622, 0.289535430200679),
        (5000, 0.990874868364668, 1.93365513160752e-17),
    ],
)
def test_against_r(rows, w, p_value):
    """From R 4.2.2: i <- 1:rows; shapiro.test(sin(i) + cos(i^2) + sin(2 * i^2)^3 + cos(3 * i^2))"""
    i = np.arange(1.0, rows + 1)
    assert shapiro_wilk(np.sin(i) + np.cos(i**2) + np.sin(2 * i**2) ** 3 + np.cos(3 * i**2)) == close(
        (w, p_value), 1e-9
    )


@pytest.mark.parametrize("rows", [*range(3, 14), 200])
def test_skewed_tied_and_even_values_against_scipy(rows):
    skewed = np.random.default_rng(rows).exponential(size=rows)
    for values in (skewed, 1e6 + skewed, np.append(np.zeros(rows - 1), 1), np.arange(1.0 * rows)):
        assert shapiro_wilk(values) == close(tuple(stats.shapiro(values)), 1e-5, 1e-12)
