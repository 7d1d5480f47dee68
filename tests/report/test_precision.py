"""How many digits a sheet shows."""

import numpy as np
import pytest

from xlregress.report.axes import fitted_axis
from xlregress.report.precision import estimate_format, table_formats, within
from xlregress.sheet.number_formats import NumberFormat


@pytest.mark.parametrize(
    ("estimate", "error", "shown"),
    [
        (1.23456, 0.0456, "1.235"),
        (12345.678, 234.5, "12,346"),
        (2_429_381.0, 312_000.0, "2.43 M"),
        (7.7e10, 2.1e9, "77.0 bn"),
        (1.23456e-9, 3.3e-11, "1.235E-09"),
        (1.00000123, 2e-7, "1.00000123"),
        (2.5, 0.0, "2.500"),
    ],
)
def test_an_estimate_ends_at_the_second_digit_of_its_error(estimate, error, shown):
    assert estimate_format(estimate, error, estimate).text(estimate) == shown


def test_columns_by_what_they_hold():
    columns = {"row": [1200, 1201], "p_value": [0.0004, 0.25], "predicted": [1e6 + 0.12, 1e6 + 0.34], "n": [3, 4000]}
    formats = table_formats(columns)
    assert [[formats[key].text(each) for each in values] for key, values in columns.items()] == [
        ["1200", "1201"],
        ["<0.001", "0.250"],
        ["1,000,000.12", "1,000,000.34"],
        ["3", "4,000"],
    ]


def test_a_number_never_outgrows_its_column():
    for value in -1.23456789 * 10.0 ** np.arange(-30, 30):
        text = within(estimate_format(value, abs(value) / 1e4, value), np.array([value]), 8).text(value)
        number = text.replace(",", "").replace(" M", "e6").replace(" bn", "e9")
        assert len(text) <= 8
        assert float(number) == pytest.approx(value, rel=0.05)


def test_an_axis_in_millions_and_one_in_years():
    assert fitted_axis("", np.array([1e8, 5e8])).number_format == NumberFormat("millions").code.removesuffix("_|")
    axis = fitted_axis("", np.array([37_000.0, 45_000.0]), dates=True)  # April 2001 to March 2023
    ticks = [NumberFormat("date").text(each)[:7] for each in np.arange(axis.minimum, axis.maximum + 1, axis.step)]
    assert (axis.number_format, ticks) == ("yyyy", [f"{year}-01" for year in range(2000, 2024, 5)])


def test_a_forecast_and_its_error_are_both_in_millions():
    columns = {"row": [1, 2], "predicted": [415_440_000.5, 416_620_000.5], "error": [32_010_740.5, 35_816_862.5]}
    formats = table_formats(columns)
    assert [formats[key].text(columns[key][0]) for key in ("predicted", "error")] == ["415.4 M", "32.01 M"]
