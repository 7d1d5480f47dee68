"""Our own solvers, and that reports on few rows do not wait for scipy's larger parts to load."""

import math
import subprocess
import sys

import numpy as np
import pytest

from tests.support import close
from xlregress.stats.small_solvers import least_misses, root_between


@pytest.mark.parametrize(
    ("function", "ends", "root"),
    [
        (lambda x: x * x - 2, (0, 100), math.sqrt(2)),
        (lambda x: math.exp(x) - 3, (300, -300), math.log(3)),
        (lambda x: math.copysign(1, x - 0.3), (0, 1), 0.3),
        (lambda x: (x - 1) ** 9, (0, 5), 1),
        (lambda x: x - 4, (4, 5), 4),
        (lambda x: x - 5, (4, 5), 5),
    ],
)
def test_a_root(function, ends, root):
    assert root_between(function, *ends) == close(root, 1e-11)


def rosenbrock(at):
    return np.array([10 * (at[1] - at[0] ** 2), 1 - at[0]]), np.array([[-20 * at[0], -1], [10, 0]])


@pytest.mark.parametrize(("limit", "expected"), [(math.inf, [1, 1]), (0.5, [0.5, 0.25])])
def test_the_least_misses_along_a_curved_valley(limit, expected):
    found, has_settled = least_misses(rosenbrock, np.array([-0.4, 0.4]), limit)
    assert has_settled and found == close(expected, 1e-8)


def test_the_usual_checks_load_no_more_of_scipy_than_its_functions():
    code = """
import sys, xlregress
y, x = [1, 9, 2, 30, 4, 11, 60, 14, 95, 40], [1, 2, 3, 4, 5, 6, 7, 8, 9, 11]
xlregress.regress(y, x, diagnostics=True, suggest_powers=True, time="rows").to_dict()
xlregress.regress(y, x, summary=True).report()
xlregress.regress(y, x, estimator="negative-binomial").report()
xlregress.curves(y, x, nonlinear=True).report()
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy.special" in loaded and not {"scipy.stats", "scipy.optimize"} & set(loaded)
