"""Inputs, made afresh from the run's seed."""

import csv
import datetime
import itertools

import numpy as np
import pandas as pd
import xlsxwriter

_file_numbers = itertools.count()


def arrays(seed, rows, columns, condition=1.0):
    random = np.random.default_rng([seed, rows, columns])
    x = random.normal(size=(rows, columns))
    if condition > 1:
        x = x * np.geomspace(1, 1 / condition, columns) @ np.linalg.qr(random.normal(size=(columns, columns)))[0]
    return x @ random.normal(size=columns) + random.normal(size=rows), x


def plain_workbook(seed, rows, columns):
    """Y, and then X that are mildly correlated and have their own scales and offsets, to four decimals."""
    random, path = np.random.default_rng([seed, rows, columns]), f"plain-{rows}x{columns}.xlsx"
    x = random.normal(size=(rows, columns)) + random.normal(0, 0.5, (rows, 1))
    x = x * random.uniform(1, 20, columns) + random.uniform(0, 100, columns)
    y = x @ random.normal(size=columns) + random.normal(10, 15, rows)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for column, values in enumerate([y, *x.T]):
            sheet.write_column(0, column, [f"X{column}" if column else "Y", *values.round(4).tolist()])
    return path


def untidy_table(seed, rows):
    """Names, dates, categories and numbers, with one cell in a hundred blank."""
    random = np.random.default_rng([seed, rows])
    start = datetime.datetime(2020, 1, 1)
    table = pd.DataFrame(
        {
            "Order": [f"order {number}" for number in random.permutation(rows)],
            "Day": [start + datetime.timedelta(int(days)) for days in np.sort(random.integers(0, 1500, rows))],
            "Region": random.choice(["North", "South", "East", "West", "Centre"], rows),
            **{name: random.lognormal(2, 0.4, rows).round(3) for name in "abcd"},
        }
    )
    table["Sales"] = (40 + 3 * table.a - table.b + 5 * (table.Region == "North") + random.normal(0, 4, rows)).round(2)
    table.loc[random.random(rows) < 0.01, "c"] = np.nan
    return table


def untidy_workbook(table, other_sheets=0):
    path = f"untidy-{len(table)}-{other_sheets}.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for number in range(other_sheets):
            book.add_worksheet().write_column(0, 0, [f"Other {number}", *range(2000)])
        sheet = book.add_worksheet("Sales")
        sheet.write(0, 0, "Sales, all regions")
        sheet.write_row(2, 0, table.columns)
        for index, name in enumerate(table.columns):
            sheet.write_column(3, index, [None if pd.isna(value) else value for value in table[name].tolist()])
    return path


def with_totals_in_names(table):
    """Of firms, and not of sums."""
    return table.assign(Order=table.Order.mask(table.index % 20 == 0, "Total " + table.Order))


def csv_file(table, european=False, quoted=False):
    path = f"table-{next(_file_numbers)}{'-european' if european else ''}.csv"
    marks = {"sep": ";", "decimal": ","} if european else {}
    table.to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL, **marks)
    return path
