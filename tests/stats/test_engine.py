import math
import threading
from fractions import Fraction

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import xlregress
from tests.support import close, load_json, shared_files
from tests.support.exact import ExactFit, correct_digits
from xlregress.stats import basis
from xlregress.stats.exact.cholesky_twice import cholesky_twice
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.exact.gram import exact_gram, near_gram, quick_gram
from xlregress.stats.exact.row_blocks import BLOCK_ROWS, over_blocks
from xlregress.stats.exact.sweep import sweep


def nist_columns(case):
    x = np.array(case["x"], float)
    return np.array(case["y"], float), np.hstack([x**power for power in range(1, case.get("degree", 1) + 1)])


def hard_design(seed, rows=40, most_columns=7):
    random = np.random.default_rng(seed)
    count = random.integers(1, most_columns + 1)
    x = random.normal(size=(rows, count))
    kind = seed % 4
    if kind == 0:
        x += random.choice([0, 1e5, 1e10], count)
    if kind in (1, 3):
        x[:, 1:] = x[:, :1] + x[:, 1:] * 10.0 ** random.uniform(-10, -3, count - 1)
    signal, noise = x @ random.normal(size=count), random.normal(size=rows)
    if seed % 3 == 0:  # R Square near 0
        basis = np.linalg.qr(np.column_stack([np.ones(rows), x - x.mean(axis=0)]))[0]
        y = noise - (1 - 1e-9) * basis @ (basis.T @ noise)
    else:
        y = signal + noise * np.abs(signal).max() * (1e-11 if seed % 3 == 1 else 0.1)
    return y, x * 10.0 ** random.uniform(-9, 9, count) if kind > 1 else x


def assert_all_digits(y, x, constant=True, weights=None):
    fit = xlregress.regress(y, x, constant_zero=not constant, weights=weights)
    exact = ExactFit(y, x.T, constant, weights)
    assert not fit.dropped.any()
    assert correct_digits(fit.coefficients, exact.coefficients) >= 14
    if fit.ss_residual:
        assert correct_digits(fit.standard_errors, exact.standard_errors) >= 14
        assert correct_digits([fit.ss_regression], [exact.ss_total - exact.ss_residual]) >= 13
        assert fit.residuals == close(exact.residuals, 0, 1e-11 * max(map(abs, exact.residuals)))


@pytest.mark.parametrize("path", shared_files("nist/*.json"))
def test_nist_against_exact_arithmetic(path):
    case = load_json(path)
    assert_all_digits(*nist_columns(case), case["intercept"])


@pytest.mark.parametrize("seed", range(48))
def test_hard_designs(seed):
    assert_all_digits(*hard_design(seed), constant=seed % 5 > 0)


@pytest.mark.parametrize("seed", range(8))
def test_hard_designs_with_weights(seed):
    assert_all_digits(*hard_design(seed), weights=10 ** np.random.default_rng(seed).uniform(-1, 1, 40))


@pytest.mark.parametrize("condition", [1, 1e3, 1e6, 1e9, 1e12])
def test_wide_designs_keep_their_digits_on_either_path(condition):
    random = np.random.default_rng(1)
    x = (
        random.normal(size=(40, 14))
        * np.geomspace(1, 1 / condition, 14)
        @ np.linalg.qr(random.normal(size=(14, 14)))[0]
    )
    assert_all_digits(x @ random.normal(size=14) + random.normal(size=40), x)


@pytest.mark.parametrize("seed", range(40))
def test_the_fast_path_agrees_with_the_sweep_or_declines(seed):
    random = np.random.default_rng(seed)
    count, condition = random.integers(13, 40), 10 ** random.uniform(0, 8)
    x = random.normal(size=(90, count)) * np.geomspace(1, 1 / condition, count)
    x = x @ np.linalg.qr(random.normal(size=(count, count)))[0] + 10 ** random.uniform(-3, 2)
    y = x @ random.normal(size=count) + random.normal(size=90) * 10 ** random.uniform(-6, 1)
    columns = [DoubleDouble(column) for column in (np.ones(90), *x.T, y)]
    fast, swept = cholesky_twice(near_gram(columns), 90), sweep(exact_gram(columns), True)
    assert fast or condition > 1e3 or swept.remaining[-1] < 1e-9 * swept.norms[-1] ** 2
    if fast:
        assert fast.directions.high[:, -1] == close(swept.directions.high[:, -1], 1e-14)
        assert fast.remaining[-1] == close(swept.remaining[-1], 1e-14)


def test_gram_is_exact_over_many_blocks_and_magnitudes():
    random = np.random.default_rng(0)
    columns = random.normal(size=(2, 5000)) * 10.0 ** random.uniform(-12, 0, (2, 5000))
    gram = exact_gram([DoubleDouble(column) for column in columns])
    exact = sum(Fraction(a) * Fraction(b) for a, b in columns.T) / Fraction(gram.scales.prod())
    assert Fraction(gram.fixed_point(400)[0][1], 2**400) == exact


def test_tiny_p_values_keep_their_relative_precision():
    # With 2 df, the two-sided tail of t is exactly 2 / (r (r + t)) where r² = t² + 2.
    fit = xlregress.regress([1, 2 + 1e-12, 3, 4], [1, 2, 3, 4])
    root = math.hypot(fit.t_stats[1], math.sqrt(2))
    assert 0 < fit.p_values[1] < 1e-24
    assert [fit.p_values[1], fit.significance_f] == close([2 / (root * (root + fit.t_stats[1]))] * 2)


def test_plastic_hardness():
    hardness = [199, 205, 196, 200, 218, 220, 215, 223, 237, 234, 235, 230, 250, 248, 253, 246]
    fit = xlregress.regress(hardness, np.repeat([16, 24, 32, 40], 4))
    assert fit.coefficients.tolist() == [168.6, 2.034375]
    assert [*fit.standard_errors, fit.r_square, fit.f] == close([2.657024, 0.090394, 0.973103, 506.506], 1e-5)


def test_zero_constant_from_microsofts_notes():
    fit = xlregress.regress([11, 12, 13], [1, 2, 3], constant_zero=True)
    assert [*fit.coefficients, *fit.standard_errors, fit.r_square] == close(
        [5.28571428571429, 1.23717914826348, 0.901250822909809], 1e-14
    )
    assert fit.adjusted_r_square == close(1 - (1 - fit.r_square) * 3 / 2)
    assert fit.significance_f == close(fit.p_values[0])
    assert "uncentred" in fit.notes[0]


def test_redundant_column_from_microsofts_notes():
    fit = xlregress.regress([1, 2, 3, 4, 5], {"x1": [1, 3, 4, 6, 7], "x2": [2, 4, 5, 7, 8]})
    assert fit.coefficients == close([0.236842105263158, 0.657894736842105, 0], 1e-14)
    assert (fit.dropped.tolist(), fit.df_regression, fit.df_residual) == ([False, False, True], 1, 3)
    assert fit.f == close(225)
    assert np.isnan([fit.standard_errors[2], fit.t_stats[2], fit.p_values[2], fit.lower[2]]).all()
    assert "x2 is determined by the constant and x1" in fit.notes[0]


def test_a_full_set_of_dummies_loses_the_last():
    fit = xlregress.regress([1, 2, 4, 5, 8, 9], np.repeat(np.eye(3), 2, axis=0))
    assert (fit.coefficients.tolist(), fit.df_regression, fit.df_residual) == ([8.5, -7, -4, 0], 2, 3)
    assert fit.f == close(49.33, 1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_a_total_rounded_to_15_digits_is_redundant(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(30, 3)) * 10.0 ** random.integers(-2, 4, 3) + random.choice([0, 1000], 3)
    total = [float(f"{value:.15g}") for value in x.sum(axis=1)]
    assert xlregress.regress(random.normal(size=30), np.column_stack([x, total])).dropped.sum() == 1


@pytest.mark.parametrize(
    "x",
    [1e10 + np.arange(10.0)[:, None], np.vander(np.arange(2000.0, 2010), 3)[:, :2], np.arange(10.0)[:, None] * 1e-7],
)
def test_offsets_years_and_small_numbers_are_not_redundant(x):
    assert_all_digits(np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3]), x)


def test_exact_fit():
    x = np.arange(30) / 10
    fit = xlregress.regress(0.3 - x, x)
    assert fit.coefficients == close([0.3, -1])
    assert not fit.residuals.any()
    assert not fit.standard_errors.any()
    assert fit.lower.tolist() == fit.upper.tolist() == fit.coefficients.tolist()
    assert np.isnan([*fit.t_stats, *fit.p_values, fit.f, fit.significance_f]).all()
    assert (fit.r_square, fit.adjusted_r_square) == (1, 1)
    assert "exact" in fit.notes[0]


def test_no_residual_df():
    fit = xlregress.regress([1, 3], [1, 2])
    assert fit.coefficients.tolist() == [-1, 2]
    assert np.isnan([fit.standard_error, fit.adjusted_r_square, fit.f, *fit.standard_errors, *fit.lower]).all()
    assert "no error can be estimated" in fit.notes[0]


@pytest.mark.parametrize(("x", "constant_zero", "reason"), [(7, False, "does not vary"), (0, True, "0 in every row")])
def test_nothing_left_to_fit(x, constant_zero, reason):
    fit = xlregress.regress([1, 2, 6], [x] * 3, constant_zero=constant_zero, all=True)
    assert (fit.df_regression, fit.r_square, fit.to_dict()["model"]["f"]) == (0, 0, None)
    assert reason in " ".join(fit.notes)
    assert fit.to_bytes()


def test_overlapping_fits_leave_blas_its_threads():
    def start():
        entered, released = threading.Event(), threading.Event()
        work = lambda _: (entered.set(), released.wait())  # noqa: E731
        thread = threading.Thread(target=over_blocks, args=(work, [DoubleDouble(np.ones(5000))]))
        thread.start()
        entered.wait()
        return thread, released

    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        for thread, released in [start(), start()]:
            released.set()
            thread.join()
        assert threadpool_info() == before


@pytest.mark.parametrize("kind", ["normal", "repeated", "heavy", "offset"])
def test_the_quick_way_for_long_tables_keeps_its_digits_or_declines(kind):
    random = np.random.default_rng(2)
    x = {
        "normal": random.normal(size=(5, 20_000)),
        "repeated": np.sort(random.choice([0.1, 0.7, 1 / 3], (5, 20_000)).reshape(5, 10, -1)).reshape(5, -1),
        "heavy": random.standard_cauchy((5, 20_000)),
        "offset": 300 + random.normal(size=(5, 20_000)).round(1),
    }[kind]
    columns = [DoubleDouble(each) for each in (np.ones(20_000), *x, 2 + x[:4].sum(axis=0) + random.normal(size=20_000))]
    fast, swept = cholesky_twice(quick_gram(columns), 20_000), sweep(exact_gram(columns), True)
    assert fast or kind in ("heavy", "offset")
    if fast:
        assert fast.directions.high[:, -1] == close(swept.directions.high[:, -1], 1e-14)
        assert fast.remaining[-1] == close(swept.remaining[-1], 1e-14)


@pytest.mark.parametrize("seed", [2, 5, 7, 8, 14])
def test_hard_designs_long_enough_for_the_quick_way(seed):
    assert_all_digits(*hard_design(seed, rows=4000, most_columns=2), constant=seed % 5 > 0)


@pytest.mark.parametrize(("offset", "is_weighted"), [(0, False), (1e9, False), (1e9, True)])
def test_leverage_without_keeping_the_vectors(monkeypatch, offset, is_weighted):
    monkeypatch.setattr(basis, "MOST_ROWS_KEPT", 100)
    random, rows = np.random.default_rng(3), BLOCK_ROWS + 50
    x, lone = offset + random.normal(size=rows), 1.0 * (np.arange(rows) == rows - 1)
    y, weights = random.normal(size=rows), random.integers(1, 5, rows) / 2 if is_weighted else None
    found = basis.Basis(DoubleDouble(y), list(map(DoubleDouble, (x, 2 * x, lone))), weights=weights)
    assert found.leverage == close(ExactFit(y, [x, lone], weights=weights).leverage, 1e-13)
    some = found.vectors_at(np.array([0, rows - 1]))
    assert found.leverage[-1] == 1 and "vectors" not in vars(found)
    assert some == close(found.vectors[:, [0, -1]], 1e-13, 1e-15)
