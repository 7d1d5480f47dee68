"""Clean arrays are fitted before they are read as a table. Lists are read first, and nothing may tell the two apart."""

import copy
import pickle

import numpy as np
import pytest

import xlregress
from xlregress.stats.least_squares import LeastSquares

RANDOM = np.random.default_rng(3)
Y, X = RANDOM.normal(size=12), RANDOM.normal(size=(12, 3))
CASES = {
    "plain": (Y, X),
    "one X": (Y, X[:, 0]),
    "whole numbers": (np.arange(12) ** 2, (X * 10).astype(int)),
    "single precision": (Y.astype(np.float32), X.astype(np.float32)),
    "redundant": (Y, X[:, [0, 1, 0]]),
    "constant X": (Y, np.column_stack([X, np.ones(12)])),
    "X of zeros": (Y, X * [1, 0, 1]),
    "exact": (X @ [1, 2, 3], X),
    "missing": (np.where(Y > 1, np.nan, Y), X),
    "a code": (np.append(Y[1:], -9999), X),
    "a total": (np.append(abs(Y[1:]), abs(Y[1:]).sum()), X),
    "variables in rows": (Y, X.T),
    "as many X as rows": (Y[:3], X[:3]),
    "constant Y": (np.full(12, 0.1), X),
    "Y constant but for rounding": (1 + 2e-16 * np.arange(12), X),
    "infinite": (Y, np.where(X > 1, np.inf, X)),
    "huge": (Y * 1e120, X),
    "tiny": (Y, X * 1e-120),
    "lengths differ": (Y[1:], X),
}


def outcome(y, x):
    try:
        fit = xlregress.regress(y, x)
    except xlregress.InputError as error:
        return str(error)
    statistics = {name: (type(value := getattr(fit, name)), value) for name in LeastSquares.by_attribute()}
    return statistics, fit.vif, fit.names, fit.notes, fit.with_options(diagnostics=True).to_dict()


@pytest.mark.parametrize("case", CASES)
def test_arrays_give_what_lists_give(case):
    y, x = CASES[case]
    np.testing.assert_equal(outcome(y, x), outcome(y.tolist(), x.tolist()))


def test_later_changes_reach_neither_the_fit_nor_its_report():
    y, x = Y.copy(), X.copy()
    fit = xlregress.regress(y, x)
    y[:], x[:], fit.coefficients[:] = 1, 2, 3
    expected = xlregress.regress(Y.tolist(), X.tolist())
    np.testing.assert_array_equal(fit.coefficients, expected.coefficients)
    assert str(fit) == str(expected)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda fit: pickle.loads(pickle.dumps(fit))])
def test_it_can_be_copied(duplicate):
    assert repr(duplicate(xlregress.regress(Y, X))) == repr(xlregress.regress(Y.tolist(), X.tolist()))


@pytest.mark.parametrize("setting", ["sheet", "encoding"])
def test_a_setting_for_files_is_refused_without_one(setting):
    with pytest.raises(xlregress.InputError, match=f"{setting} needs data"):
        xlregress.regress(Y, X, **{setting: "utf-8"})
