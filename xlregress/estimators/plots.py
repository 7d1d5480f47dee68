"""The plots that suit any fit with one prediction for each row."""

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.section import Plot, Trace
from xlregress.stats.fit import Fit

CURVE_POINTS = 80


def agreement_plot(design: Design, fit: Fit) -> Plot:
    predicted = fit.value("rows", "predicted")
    ends = np.array([np.nanmin(predicted), np.nanmax(predicted)])
    traces = [Trace("", predicted, design.y_values), Trace("", ends, ends, "dashes")]
    return Plot("Actual against Predicted", "Predicted", design.y_name, traces)


def residuals_against_predicted(fit: Fit, key: str = "residual") -> Plot:
    rows = Trace("Rows", fit.value("rows", "predicted"), fit.value("rows", key))
    kind = key.replace("_", " ").title()
    return Plot(f"{kind}s against Predicted", "Predicted", kind, [rows])
