"""Betas for 500 stocks in one run, beside the time that it takes just to read their file."""

from functools import partial

import numpy as np
import pandas as pd

import xlregress
from benchmarks.measure import XLREGRESS, best_runs, best_times, heading, row, shown

STOCKS = 500


def several_y(seed):
    heading("Several Y", "500 stocks", "One stock, from the same file", "All of them", "Times as long")
    random = np.random.default_rng(seed)
    for days, kind in ((250, "csv"), (2500, "csv"), (1250, "xlsx")):
        path = f"stocks.{kind}"
        table = _returns(random, days)
        (table.to_csv if kind == "csv" else table.to_excel)(path)
        command = [*XLREGRESS, "fit", path, "-x", "B:B", "--json", "-y"]
        (one, _), (every, _) = best_runs([*command, "C:C"], [*command, "C:SH"])
        row(f"{days:,} days, .{kind}", shown(one), shown(every), f"{every / one:.1f}")
        one, every = best_times(partial(_betas, path, "C:C"), partial(_betas, path, "C:SH"))
        row("The same, within Python", shown(one), shown(every), f"{every / one:.1f}")


def _returns(random, days):
    """Returns have heavy tails. Half the stocks were listed late, and each has its own missing days."""
    market = 0.007 * random.standard_t(4, days)
    returns = np.outer(market, random.uniform(0.5, 1.5, STOCKS)) + 0.015 * random.standard_t(4, (days, STOCKS))
    returns[np.arange(days)[:, None] < random.integers(-days // 2, days // 2, STOCKS)] = np.nan
    returns[random.random(returns.shape) < 0.03] = np.nan
    table = pd.DataFrame(returns, pd.bdate_range("2015-01-01", periods=days, name="Date")).add_prefix("S")
    table.insert(0, "Market", market)
    return table.round(6)


def _betas(path, stocks):
    return xlregress.regress(stocks, "B:B", data=path).to_dict()


SECTIONS = [several_y]
