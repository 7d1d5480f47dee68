"""The order and the labels of the rows that stand out, and which X a Y with levels is drawn along."""

import numpy as np

import xlregress

X, NOISE, IDLE = np.random.default_rng(7).normal(size=(3, 200))


def test_a_named_outlier_comes_before_rows_of_more_influence_and_has_its_quarter():
    x, y = X.copy(), X + NOISE / 2
    x[[3, 50]], y[[3, 50]] = (6, 0), (7, 4)  # the first has more leverage, and the second is the outlier
    data = {"year": 1950 + np.arange(200) // 4, "quarter": np.arange(200) % 4 + 1, "x": x, "y": y}
    fit = xlregress.regress("y ~ x", data=data, time=["year", "quarter"], diagnostics=True)
    first, second, *_ = fit.to_dict()["unusual_rows"]
    assert (first["label"], second["label"]) == ("1962 Q3", "1950 Q4")
    assert first["cooks_distance"] < second["cooks_distance"]


def test_levels_are_drawn_along_the_clearest_x_first():
    data = {"idle": IDLE, "x": X, "y": np.digitize(X + NOISE, [-1, 1])}
    analysis = xlregress.regress("y ~ idle + x", data=data, estimator="ordered-logit").analysis
    assert [each.x_title for each in analysis.estimator.plots(analysis.design, analysis.fit)] == ["x", "idle"]
