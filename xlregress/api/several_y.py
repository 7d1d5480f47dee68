"""The result of a regression of several Y."""

from dataclasses import replace
from typing import Any

from xlregress.analyses.several_y import SeveralY
from xlregress.api.data_arguments import Inputs
from xlregress.api.frames import as_frame
from xlregress.api.result import Result
from xlregress.options import Options
from xlregress.report.several_y import each_y_report
from xlregress.sheet.layout import Placement, Report
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote


class EachY(Result):
    """One fit for each Y. `names` are those of the Y."""

    tool = "each_y"

    def __init__(self, inputs: Inputs, options: Options) -> None:
        super().__init__(replace(inputs, picks=replace(inputs.picks, takes_several_y=True)), options)
        self.analysis: SeveralY = SeveralY(self.estimator, self.sample, options)
        self.names = [each.name for each in self.analysis.fits]

    def to_frame(self, table: str = "terms") -> Any:
        """A pandas DataFrame: "terms" has a row for each Y and term, and "model" one for each Y."""
        if table not in ("terms", "model"):
            raise InputError(f"With several Y there is no table {quote(table)}. There are terms and model.")
        fits = self.analysis.fits
        if table == "model":
            return as_frame([{"y": each.name, **each.model} for each in fits], "y")
        return as_frame([{"y": each.name, **term} for each in fits for term in each.terms], ["y", "name"])

    def report(self, placement: Placement | None = None) -> Report:
        return each_y_report(self.analysis, placement)
