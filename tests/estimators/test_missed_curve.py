"""Lines that are not fitted by least squares say when the data bend, and keep quiet when they do not."""

import numpy as np
import pytest

import xlregress

DRAWS = {
    "logit": lambda index, random: 1 * (random.logistic(size=len(index)) < index),
    "probit": lambda index, random: 1 * (random.normal(size=len(index)) < index),
    "poisson": lambda index, random: random.poisson(np.exp(index)),
    "negative-binomial": lambda index, random: random.poisson(np.exp(index) * random.gamma(2, 0.5, len(index))),
    "gamma": lambda index, random: random.gamma(3, np.exp(index)),
    "huber": lambda index, random: index + random.standard_t(2, len(index)),
    "bisquare": lambda index, random: index + random.standard_t(2, len(index)),
    "quantile": lambda index, random: index + random.standard_t(2, len(index)),
}


def curves_found(model, data, **settings):
    return [each for each in xlregress.regress(model, data=data, **settings).reading if "model misses" in each]


@pytest.mark.parametrize("estimator", DRAWS)
def test_a_parabola_is_found_until_the_model_has_it(estimator):
    random = np.random.default_rng(0)
    a, b = random.uniform(-2, 2, (2, 400))
    data = {"y": DRAWS[estimator](1 + a / 2 - 0.6 * a**2 + b / 3, random), "a": a, "b": b}
    (sentence,) = curves_found("y ~ a + b", data, estimator=estimator)
    assert "adding a^2" in sentence
    assert not curves_found("y ~ a + a^2 + b", data, estimator=estimator)


def test_an_exposure_that_bends_with_x_is_no_curve():
    random = np.random.default_rng(1)
    a = random.uniform(-2, 2, 400)
    data = {"y": random.poisson((1 + a**2) * np.exp(1 + a / 2)), "a": a, "years": 1 + a**2}
    assert curves_found("y ~ a", data, estimator="poisson")
    assert not curves_found("y ~ a", data, estimator="poisson", exposure="years")


def test_a_long_table_is_tested_too():
    random = np.random.default_rng(0)
    a = np.linspace(-2, 2, 45_000)
    assert curves_found("y ~ a", {"y": DRAWS["logit"](1 - a**2, random), "a": a}, estimator="logit")
