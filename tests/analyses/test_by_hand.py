"""Results that would look plausible if they were wrong, each against a sum of its own."""

import numpy as np
import openpyxl
import statsmodels.api as sm

import xlregress
from tests.estimators.table import TABLE
from tests.support import close

X = sm.add_constant(TABLE[["a", "b"]])


def test_partial_and_semipartial_r_stand_under_their_own_labels():
    xlregress.regress("y", ["a", "b"], data=TABLE, diagnostics=True).to_excel("out.xlsx")
    own, of_y = (sm.OLS(TABLE[name], X[["const", "b"]]).fit().resid for name in ("a", "y"))
    sheet = openpyxl.load_workbook("out.xlsx").active
    places = {cell.value: cell for row in sheet.iter_rows() for cell in row}
    for label, y in (("Partial r", of_y), ("Semipartial r", TABLE.y)):
        heading = places[label]
        of_a = next(row for row in sheet.iter_rows(min_row=heading.row) if row[0].value == "a")
        assert of_a[heading.column - 1].value == close(np.corrcoef(own, y)[0, 1], 1e-10)


def test_a_slope_for_a_logarithm_is_read_as_exp_b_minus_1():
    x = np.arange(40) % 4
    y = np.exp(0.7 * x + 0.01 * (-1) ** (np.arange(40) // 4))  # 101% higher for each unit, and not 70%
    assert "101.38% higher" in " ".join(xlregress.regress(data={"y": y, "x": x}, model="ln(y) ~ x").reading)


def test_an_elasticity_is_the_same_in_any_base():
    natural = sm.OLS(np.log(TABLE.cost), sm.add_constant(np.log(TABLE.b))).fit().params.b
    for model in ("log10(cost) ~ ln(b)", "ln(cost) ~ log10(b)", "log10(cost) ~ log10(b)"):
        assert xlregress.regress(data=TABLE, model=model).elasticity[1] == close(natural, 1e-10)
    slope = sm.OLS(TABLE.cost, sm.add_constant(np.log(TABLE.b))).fit().params.b
    found = xlregress.regress(data=TABLE, model="cost ~ log10(b)")
    assert found.elasticity[1] == close(slope / TABLE.cost.mean(), 1e-10)


def test_held_out_rows_count_by_their_weights():
    found = xlregress.regress("y", ["a", "b"], data=TABLE, weights="w", holdout="121-160").to_dict()["holdout"]
    errors = TABLE.y[120:] - sm.WLS(TABLE.y[:120], X[:120], TABLE.w[:120]).fit().predict(X[120:])
    assert found["rmse"] == close(np.sqrt(np.average(errors**2, weights=TABLE.w[120:])), 1e-10)
    assert found["mae"] == close(np.average(abs(errors), weights=TABLE.w[120:]), 1e-10)


def test_cross_validation_fits_and_scores_with_the_weights():
    rows, x = TABLE[:30], X[:30]
    found = xlregress.compare("y ~ a", "y ~ a + b", data=rows, weights="w", folds=30).to_dict()["models"][1]["model"]
    fits = (sm.WLS(rows.y.drop(row), x.drop(row), rows.w.drop(row)).fit() for row in range(30))
    errors = np.array([rows.y[row] - each.params @ x.loc[row] for row, each in enumerate(fits)])
    assert found["cv_rmse"] == close(np.sqrt(np.average(errors**2, weights=rows.w)), 1e-10)


def test_rare_levels_share_a_line_of_the_report_but_not_of_the_json():
    result = xlregress.describe(["a", "kind"], data=TABLE.assign(kind=[f"k{row % 40}" for row in range(160)]))
    assert "(20 others)" in str(result) and len(result.to_dict()["levels"]) == 40
