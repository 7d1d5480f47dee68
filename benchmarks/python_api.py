"""The Python API on arrays, beside statsmodels reading the same statistics."""

import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

import xlregress
from benchmarks.inputs import arrays
from benchmarks.measure import best_times, heading, ratio, row, shown


def _our_summary(y, x):
    fit = xlregress.regress(y, x)
    return (
        fit.coefficients,
        fit.standard_errors,
        fit.p_values,
        fit.lower,
        fit.upper,
        fit.adjusted_r_square,
        fit.significance_f,
    )


def _their_summary(y, x):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    return fit.params, fit.bse, fit.pvalues, fit.conf_int(), fit.rsquared_adj, fit.f_pvalue


def _our_diagnostics(y, x):
    fit = xlregress.regress(y, x, robust_errors="hc3")
    rows = fit.leverage, fit.studentized_residuals, fit.deleted_residuals, fit.deleted_studentized_residuals
    return *rows, fit.cooks_distance, fit.dffits, fit.mahalanobis, fit.standard_errors


def _their_diagnostics(y, x):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    influence = fit.get_influence()
    return influence.hat_matrix_diag, influence.cooks_distance, fit.HC3_se


def _their_forward(y, x):
    chosen = []
    while candidates := [column for column in range(x.shape[1]) if column not in chosen]:
        p_values = [sm.OLS(y, sm.add_constant(x[:, [*chosen, column]])).fit().pvalues[-1] for column in candidates]
        if min(p_values) >= 0.05:
            break
        chosen.append(candidates[int(np.argmin(p_values))])
    return chosen


def _compare(name, ours, theirs, data, repeats):
    with warnings.catch_warnings(action="ignore"):  # statsmodels warns on the ill-conditioned designs
        our_time, their_time = best_times(lambda: ours(*data), lambda: theirs(*data), repeats=repeats)
    row(name, shown(our_time), shown(their_time), ratio(our_time, their_time))


def fits(seed):
    heading("`regress` on arrays", "Rows × X", "xlregress", "statsmodels", "Ratio")
    for rows, columns, condition, repeats in (
        (50, 3, 1, 2000),
        (10_000, 8, 1, 200),
        (100_000, 16, 1, 9),
        (1_000_000, 16, 1, 5),
        (1_000_000, 16, 1e10, 3),
        (2000, 200, 1, 15),
        (2000, 200, 1e6, 15),
        (2000, 200, 1e9, 2),
        (5000, 500, 1, 3),
    ):
        name = f"{rows:,} × {columns}" + (f", condition {condition:.0e}" if condition > 1 else "")
        name += ", one thread" if columns > 16 else ""
        with threadpool_limits(1 if columns > 16 else None):
            _compare(name, _our_summary, _their_summary, arrays(seed, rows, columns, condition), repeats)


def redundant_columns(seed):
    heading("A redundant column, one thread", "Design", "Without", "With", "Times as long")
    y, x = arrays(seed, 2000, 600)
    trapped = np.column_stack([x[:, :-1], x[:, 0] + x[:, 1]])
    sales, price = arrays(seed, 9000, 1)
    firm = np.arange(9000) % 900
    table = {"sales": sales, "price": price[:, 0], "firm": firm, "size": np.sqrt(firm)}
    pairs = {
        "2,000 × 600": [partial(xlregress.regress, y, each) for each in (x, trapped)],
        "900 levels in 9,000 rows, and an X that is the same within each": [
            partial(xlregress.regress, f"sales ~ price + C(firm){more}", table) for more in ("", " + size")
        ],
    }
    for name, fits in pairs.items():
        with threadpool_limits(1):
            without, with_it = best_times(*fits)
        row(name, shown(without), shown(with_it), f"{with_it / without:.1f}")


def beyond_the_summary(seed):
    heading("Diagnostics and selection on arrays", "Work", "xlregress", "statsmodels", "Ratio")
    for rows in (100_000, 1_000_000):
        _compare(
            f"Row diagnostics and HC3, {rows:,} × 16", _our_diagnostics, _their_diagnostics, arrays(seed, rows, 16), 3
        )
    noise, x = arrays(seed, 10_000, 100)
    y = x[:, :10].sum(axis=1) + np.random.default_rng(seed).permutation(noise) / 5
    _compare(
        "Forward selection, 10,000 × 100",
        lambda *data: xlregress.regress(*data, select="forward"),
        _their_forward,
        (y, x),
        1,
    )
    (seconds,) = best_times(lambda: xlregress.regress(y, x[:, :20], select="best"))
    row("Best subsets, 10,000 × 20", shown(seconds), "", "")


SECTIONS = [fits, redundant_columns, beyond_the_summary]
