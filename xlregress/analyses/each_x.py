"""One simple regression for each X."""

from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted, coded, prepared
from xlregress.analyses.what_was_read import what_was_read
from xlregress.data.sample import Sample
from xlregress.design.building import model_of
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.section import from_records, to_records
from xlregress.options import Options
from xlregress.stats.fit import Coefficients
from xlregress.support.errors import InputError


class SimpleRegressions:
    """Each X has the rows that it and Y are both in, as if the ToolPak had been run once for it."""

    def __init__(self, estimator: AnyEstimator, sample: Sample, options: Options) -> None:
        model = model_of(sample, options)
        if not model.terms:
            raise InputError("--each-x needs at least one X.")
        self.sample, self.notes = coded(estimator, sample, model), list(sample.notes)
        records: list[dict[str, Any]] = []
        used = np.zeros(len(sample.rows), bool)
        for term in model.terms:
            fitted = Fitted(*prepared(estimator, sample, model._replace(terms=[term]), options))
            design, used = fitted.design, used | fitted.design.used
            records.append({"name": design.term_name(term), "observations": fitted.fit.observations, **_line(fitted)})
            self.notes += [*design.notes, *fitted.notes]
            if len(design.columns) > 1 and isinstance(fitted.fit, Coefficients):
                self.notes.append(f"{design.term_name(term)} has several coefficients, and so no one slope.")
        self.notes = list(dict.fromkeys(self.notes))
        if len(records) > 1:
            self.notes.append("Each line ignores the other X, and among many tests some are significant by chance.")
        self.table, self.fit = from_records(records), fitted.fit
        self.read = what_was_read(sample, design.y_name, [record["name"] for record in records], used)

    def to_dict(self) -> dict[str, Any]:
        return {"each_x": to_records(self.table), "notes": self.notes}


def _line(fitted: Fitted) -> dict[str, Any]:
    """A category has no one slope, but its overall test stands."""
    fit, columns = fitted.fit, fitted.estimator.term_columns(fitted.design, fitted.fit)
    summary = fitted.statistics(key for key in fit.headline[1:] if key not in ("adjusted_r_square", "standard_error"))
    if not isinstance(fit, Coefficients):
        return summary
    slopes, others = (columns >= 0).nonzero()[0], fit.coefficients[columns < 0].tolist() or [0.0]
    slope = {key: float(values[slopes[0]]) if len(slopes) == 1 else None for key, values in fit.table("terms").items()}
    return {"intercept": others[0] if len(others) == 1 else None, **slope, **summary}
