"""The formulas' last argument, and REGRESS_TABLE."""

import ast
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.api import GLM, OLS, WLS, Logit, MNLogit, Poisson, add_constant, families
from statsmodels.sandbox.regression.gmm import IV2SLS
from statsmodels.tsa.ar_model import AutoReg

from tests.excel.simulator import BAD_VALUE, NA, Simulator
from tests.support import EXAMPLES, ROOT, close, save

RANDOM = np.random.default_rng(3)
A, B, NOISE = RANDOM.normal(size=(3, 30)).round(2)
WON, COUNT, SIZE = A + NOISE > 0, RANDOM.poisson(3, 30), RANDOM.integers(1, 6, 30)
GRADE = np.digitize(A + NOISE, [-0.5, 0.5])
DESIGN = add_constant(np.c_[A, B])
ROWS = [
    ["won", "grade", "n", "a", "b", "size"],
    *(
        [["no", "yes"][won], "pqr"[grade], *rest]
        for won, grade, *rest in zip(*(each.tolist() for each in (WON, GRADE, COUNT, A, B, SIZE)))
    ),
]
Y_WON, Y_GRADE, Y, X, X_AND_SIZE = "=A1:A31", "=B1:B31", "=C1:C31", "=D1:E31", "=D1:F31"


@pytest.fixture
def excel():
    return Simulator(save(ROWS))


def agrees(rows, expected):
    return np.array(rows, float).ravel().tolist() == close(np.ravel(expected).tolist(), 1e-7)


def notes(excel, y, x, options, key=...):
    return " ".join(np.ravel(excel.formula("REGRESS_NOTES", y, x, ..., ..., key, ..., ..., options)))


def test_a_logit_of_a_text_y(excel):
    model = Logit(WON * 1.0, DESIGN).fit(disp=False)

    def result(name, *between):
        return excel.formula(name, Y_WON, X, *between, "estimator=logit")

    assert agrees(result("REGRESS_COEF", ...), model.params)
    assert agrees(result("REGRESS_CI", ..., 90), model.conf_int(0.1))
    assert agrees(result("REGRESS_STAT", "AIC", ..., ...), model.aic)
    assert agrees(result("REGRESS_FITTED", ...)[1:], model.predict())
    assert agrees(result("REGRESS_TABLE", "odds_ratio"), np.exp(model.params))
    (forecast,) = result("REGRESS_PREDICT", [[0.5, 1]], ..., ...)
    assert (agrees(forecast[0], model.predict([1, 0.5, 1])), forecast[3:]) == (True, [NA, NA, "no"])
    slopes = [row[1:3] for row in result("REGRESS_SUMMARY", ..., ...) if row[0] == "a"]
    assert close([model.params[1], model.bse[1]], 1e-7) in slopes
    assert agrees(excel.formula("REGRESS_COEF", Y_WON, X, ..., "Estimator = Logit; event=no"), -model.params)


def test_the_summarys_notes_name_options_by_their_keys(excel):
    excel.put("C2:C31", (WON * 1.0).tolist())
    assert "estimator=logit" in str(excel.formula("REGRESS_SUMMARY", Y, X))


def test_a_y_with_three_levels(excel):
    expected = MNLogit(GRADE, DESIGN).fit(disp=False).predict([[1, 2, 0]])
    (row,) = excel.formula("REGRESS_PREDICT", Y_GRADE, X, [[2, 0]], ..., ..., "estimator=multinomial-logit")
    assert (row[0], agrees(row[1:], expected)) == ("pqr"[expected.argmax()], True)


@pytest.mark.parametrize(
    ("x", "options", "model"),
    [
        (X, "model=n ~ a + a^2", OLS(COUNT, add_constant(np.c_[A, A**2])).fit()),
        (X, "constant_zero; robust-errors=HC3;", OLS(COUNT, DESIGN[:, 1:]).fit(cov_type="HC3")),
        (X, "exclude=2; exclude=3-4", OLS(COUNT[3:], DESIGN[3:]).fit()),
        (X_AND_SIZE, "weights=size", WLS(COUNT, DESIGN, SIZE).fit()),
        (X_AND_SIZE, "estimator=poisson; exposure=Size", Poisson(COUNT, DESIGN, exposure=SIZE).fit(disp=False)),
    ],
    ids=["model", "switch", "list", "role", "an estimator's role"],
)
def test_options_from_a_cell(excel, x, options, model):
    excel.put("H1", options)
    table = excel.formula("REGRESS_TABLE", Y, x, "terms", "=H1")
    assert table[0][1:3] == ["Coefficients", "Standard Error"]
    assert agrees([row[1:3] for row in table[-len(model.params) :]], np.c_[model.params, model.bse])


def test_a_column_is_an_x_and_the_clusters_if_the_model_names_it(excel):
    effects = np.c_[DESIGN[:, :2], SIZE[:, None] == np.unique(SIZE)[1:]]
    expected = OLS(COUNT, effects).fit(cov_type="cluster", cov_kwds={"groups": SIZE})
    options = "cluster=size; model=n ~ a + C(size)"
    assert agrees(excel.formula("REGRESS_SE", Y, X_AND_SIZE, ..., options)[1:2], expected.bse[1:2])
    assert "no column of x" in notes(excel, Y, "=F1:F31", "cluster=size")


def test_instruments_and_trials(excel):
    two_stage = "estimator=two-stage; endogenous=a; instruments=b; instruments=size"
    expected = IV2SLS(COUNT, DESIGN[:, :2], add_constant(np.c_[B, SIZE])).fit()
    assert agrees(excel.formula("REGRESS_SE", Y, X_AND_SIZE, ..., two_stage), expected.bse)
    excel.put("F2:F31", (SIZE + COUNT).tolist())
    expected = GLM(np.c_[COUNT, SIZE], DESIGN, families.Binomial()).fit()
    assert agrees(excel.formula("REGRESS_COEF", Y, X_AND_SIZE, ..., "estimator=logit; trials=size"), expected.params)


def test_periods_ahead_with_and_without_future_x(excel):
    def ahead(new_x, model):
        rows = excel.formula("REGRESS_PREDICT", Y, X, new_x, ..., ..., f"ahead=2; time=rows; model=n ~ {model}")
        return [row[0] for row in rows]

    assert agrees(ahead(..., "lag(n, 1)"), AutoReg(COUNT, 1).fit().forecast(2))
    for future in ([0.5, 1.5], [-1, 2]):
        expected = AutoReg(COUNT, 1, exog=A).fit().forecast(2, exog=np.c_[future])
        assert agrees(ahead([["a"], *([each] for each in future)], "lag(n, 1) + a"), expected)


def test_limits_for_the_mean_of_several_values_follow_the_usual_columns(excel):
    model = OLS(COUNT, DESIGN).fit()
    mean = model.get_prediction([1, 0.5, 1])
    reach = stats.t.ppf(0.975, 27) * np.sqrt(mean.var_pred_mean + model.scale / 4)
    (row,) = excel.formula("REGRESS_PREDICT", Y, X, [[0.5, 1]], ..., ..., "repeats=4")
    assert agrees(row[6:], mean.predicted_mean + np.r_[-reach, reach])


def test_each_groups_terms_are_one_table(excel):
    excel.put("F2:F31", ["p", "q"] * 15)
    _, *rows = excel.formula("REGRESS_TABLE", Y, X_AND_SIZE, "groups.terms", "by=size")
    assert [row[0] for row in rows] == list("pppqqq")
    assert agrees([row[2] for row in rows], [OLS(COUNT[at::2], DESIGN[at::2]).fit().params for at in (0, 1)])


def test_the_guides_examples_give_results():
    page = (ROOT / "docs/formulas.md").read_text(encoding="utf-8")
    excel, examples = Simulator(EXAMPLES / "real-estate.xlsx"), re.findall(r"=(REGRESS\w*)\(A1:A24, B1:C24(.*)\)", page)
    assert len(examples) > 8
    for name, rest in examples:
        given = [ast.literal_eval(each) if each else ... for each in re.findall(r', ("[^"]*"|)', rest)]
        given = [[[100, 7]]] if "{100,7}" in rest else given
        assert "#VALUE!" not in str(excel.formula(name, "=A1:A24", "=B1:C24", *given)), name


def test_a_table_a_column_or_a_value_by_its_key(excel):
    model = OLS(COUNT, DESIGN).fit()

    def table(key, options=...):
        return excel.formula("REGRESS_TABLE", Y, X, key, options)

    assert agrees(dict(table("model"))["R Square"], model.rsquared)
    assert agrees(table("Adjusted R Square"), model.rsquared_adj)
    assert agrees(table("terms.standard_error"), model.bse)
    assert agrees(table("rows.leverage")[1:], model.get_influence().hat_matrix_diag)
    assert agrees([row[0] for row in table("rows")[1:]], model.fittedvalues)
    both = "test=a = 0; test=a = b"
    assert agrees(table("tests.p_value", both), [model.f_test(each).pvalue for each in ("x1 = 0", "x1 = x2")])
    assert [row[0] for row in table("tests", both)[1:]] == ["a = 0", "a = b"]


@pytest.mark.parametrize(
    ("y", "key", "options", "reason"),
    [
        (Y_WON, "terms", ..., "set estimator=logit"),
        (Y, "terms", "estimator=logistic", 'estimator must be "ols"'),
        (Y, "terms", "estimater=logit", 'Did you mean "estimator"'),
        (Y, "terms", "estimator=poisson; estimator=gamma", "more than once"),
        (Y, "terms", "event=yes", "event is for estimator=logit"),
        (Y, "terms", "degree=half", "degree must be a whole number"),
        (Y, "terms", "weights=w", 'no column of X called "w"'),
        (Y, "terms", "ahead=2; time=rows", "with new_x"),
        (Y, "terms", "weights", "needs a value"),
        (Y, "terms", "visible_only", "FILTER"),
        (Y, "terms", "predict=H1", "REGRESS_PREDICT"),
        (Y, "terms", "estimator=loess", "has no terms"),
        (Y, "term", ..., 'Did you mean "terms"'),
        (Y, "terms.nothing", ..., "has no column"),
    ],
)
def test_bad_options_and_keys_are_explained_without_flags(excel, y, key, options, reason):
    assert excel.formula("REGRESS_TABLE", y, X, key, options) == BAD_VALUE
    said = notes(excel, y, X, options, key)
    assert (reason in said, "--" in said) == (True, False), said
