"""Each interface names an option in its own way, and an option that would do nothing is refused."""

import pytest

import xlregress
from tests.estimators.table import TABLE
from xlregress.options.spelling import as_fields, as_keywords


@pytest.mark.parametrize(
    ("message", "on_a_sheet", "in_python"),
    [
        ("Try GARCH (--estimator garch).", "Try GARCH.", 'Try GARCH (estimator="garch").'),
        ('By it (--cluster "Firm (id)").', "By it.", 'By it (cluster="Firm (id)").'),
        ("A penalty (--penalty 1.4e+07) does.", "A penalty does.", "A penalty (penalty=1.4e+07) does."),
        ("Another seed (--seed) shows.", "Another seed shows.", "Another seed (seed) shows."),
        ("Say --exclude 7,9.", "Set “Exclude rows” to 7,9.", 'Say exclude="7,9".'),
        ("--visible-only leaves them.", "“Visible rows only” leaves them.", "visible_only=True leaves them."),
        ("Or say --time rows.", "Or set “Time is the order of the rows”.", 'Or say time="rows".'),
    ],
)
def test_spellings(message, on_a_sheet, in_python):
    assert (as_fields(message), as_keywords(message)) == (on_a_sheet, in_python)


def test_python_shows_no_flag():
    fit = xlregress.regress("y ~ a", data=TABLE.assign(y=1 * (TABLE.y > 10)), summary=True)
    for text in (" ".join(fit.notes), " ".join(fit.reading), str(fit)):
        assert 'estimator="logit"' in text and "--estimator" not in text


@pytest.mark.parametrize(
    "settings", [{}, {"estimator": "huber"}, {"estimator": "mars", "max_terms": 5, "interactions": 1}]
)
def test_a_seed_is_refused_where_nothing_is_random(settings):
    with pytest.raises(xlregress.InputError, match="draws nothing at random"):
        xlregress.regress("y ~ a + b", data=TABLE, seed=3, **settings)


def test_a_seed_decides_the_folds_of_compared_fits():
    fits = [xlregress.regress(model, data=TABLE) for model in ("y ~ a", "y ~ a + b")]
    errors = {xlregress.compare(*fits, seed=seed).to_dict()["models"][0]["model"]["cv_rmse"] for seed in (1, 2)}
    assert len(errors) == 2
