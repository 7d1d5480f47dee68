"""What every tool's result can do: print, become JSON, and go into a workbook."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from xlregress.analyses.order import needs_order
from xlregress.analyses.run import Analysis
from xlregress.analyses.support import check_supported
from xlregress.analyses.what_was_read import WhatWasRead
from xlregress.api import saving
from xlregress.api.data_arguments import Inputs
from xlregress.api.frames import as_frame
from xlregress.api.settings import options_of
from xlregress.data.ranges.references import not_one_column
from xlregress.data.sample import read_sample
from xlregress.design.formula import compares_y_with_text, with_categories
from xlregress.estimators import configured_each
from xlregress.options import Options
from xlregress.options.spelling import as_keywords
from xlregress.report.screen import as_text
from xlregress.sheet.address import Area
from xlregress.sheet.layout import Placement, Report
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from xlregress.report.live.data_cells import ReadAreas

PathLike = str | os.PathLike[str]


class Computed(Protocol):
    @property
    def notes(self) -> list[str]: ...

    @property
    def read(self) -> WhatWasRead: ...

    def to_dict(self) -> dict[str, Any]: ...


class Result(ABC):
    tool: ClassVar[str]
    own_frames: ClassVar[Sequence[str]] = ()  # those that a subclass adds to `to_frame`
    analysis: Computed

    def __init__(self, inputs: Inputs, options: Options) -> None:
        self._inputs, self.book, self.options = inputs, inputs.book, options
        is_timed = needs_order(options)
        options.check_for(self.tool, inputs.picks.roles, is_timed)
        if options.live:
            from xlregress.report.live.support import check_options

            check_options(options, inputs.picks.roles)
        self.estimator = estimator = configured_each(options)[0]
        check_supported(estimator, options, inputs.picks.roles)
        y_holds = "either" if compares_y_with_text(options) else estimator.y_holds
        self.sample = read_sample(inputs.picks, with_categories(options), is_timed, y_holds, estimator.absorbs)
        if inputs.index is not None:
            self.sample = replace(self.sample, index=inputs.index)
        for role in estimator.roles:
            if not role.takes_several and len(given := self.sample.variables.get(role.name, ())) > 1:
                raise not_one_column(role.name, (each.line.origin for each in given))

    def with_options(self, **settings: Any) -> Self:
        """The same data with these options changed."""
        options = options_of(self.options.settings() | settings)
        return self if options == self.options else type(self)(self._inputs, options)

    @property
    def notes(self) -> list[str]:
        """Sentences on what was done with the data, and on what is unusual."""
        return list(map(as_keywords, self.analysis.notes))

    @property
    def read(self) -> WhatWasRead:
        """Which variables, cells and rows went into the result."""
        return self.analysis.read

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"read": self.read.to_dict(), **self.analysis.to_dict()}

    def to_frame(self, table: str = "") -> Any:
        """A table of the JSON as a pandas DataFrame; by default, the first."""
        tables = {key: each for key, each in self.analysis.to_dict().items() if isinstance(each, list) and each}
        tables = {key: records for key, records in tables.items() if isinstance(records[0], dict)}
        if (table := table or next(iter(tables))) not in tables:
            raise InputError(
                f"There is no table {quote(table)}. There are {listed(dict.fromkeys([*self.own_frames, *tables]))}."
            )
        return as_frame(tables[table])

    @abstractmethod
    def report(self, placement: Placement | None = None) -> Report:
        """The tables and charts; with no placement, the tables alone."""

    def placed_report(self, placement: Placement, read: "ReadAreas | None" = None) -> Report:
        """The report for a workbook. A live one must `read` that workbook, to see what lies below the data."""
        if not self.options.live:
            return self.report(placement)
        from xlregress.report.live.sheet import live_report

        if not isinstance(self.analysis, Analysis):
            raise InputError("--live takes one Y. Make a report for each.")
        return live_report(self.analysis, placement, read)

    def inputs(self) -> dict[str, list[Area]]:
        """The input cells by role."""
        new_rows = self._inputs.picks.roles.get("predict", ())
        in_workbook = [pick.area for pick in new_rows if pick.area and pick.area.sheet]
        return self.sample.areas() | ({"predict": in_workbook} if in_workbook else {})

    def run(self) -> dict[str, Any]:
        """What it takes to do this again on `inputs()`."""
        settings = self.options.settings() | {"labels": self.sample.is_labelled}
        sample = self.sample
        # Blank rows need listing only where the rows' order is the time, and they would take a place in it.
        inside = sample.gap_rows if sample.timeline and not sample.timeline.time else sample.skipped_rows
        if skip := [row for row in inside if row < sample.rows[-1]]:
            settings["skip"] = skip
        if settings.pop("exclude", None) and sample.excluded is not None:
            settings["exclude"] = sample.rows[sample.excluded].tolist()
        run: dict[str, Any] = {"tool": self.tool, "options": settings}
        if "predict" in self._inputs.picks.roles and "predict" not in self.inputs():
            run["outside_rows"] = True
        if sample.source and sample.source.is_matched:
            run["matched_rows"] = True
        return run

    def as_text(self) -> str:
        """What was read, and the tables."""
        return f"{self.read}\n\n{as_text(self.report())}"

    def __str__(self) -> str:
        return "\n\n".join([as_keywords(self.as_text()), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        from xlregress.api.exporting import for_notebook

        return for_notebook(self)

    def plot(self, **settings: Any) -> "Figure":
        """The report's charts as one matplotlib figure. Settings such as `diagnostics=True` choose among them."""
        from xlregress.api.exporting import plot

        return plot(self.with_options(**settings))

    def to_html(self, path: PathLike | None = None, *, force: bool = False, **settings: Any) -> str:
        """The report as a page with its charts. With a `path` it is also saved; `force` allows replacing a file."""
        return self.with_options(**settings).export("html", path, force)[0]

    def to_markdown(self, path: PathLike | None = None, *, force: bool = False, **settings: Any) -> str:
        """The report's tables in Markdown. With a `path` they are also saved; `force` allows replacing a file."""
        return self.with_options(**settings).export("markdown", path, force)[0]

    def to_latex(self, path: PathLike | None = None, *, force: bool = False, **settings: Any) -> str:
        """The report's tables in LaTeX. With a `path` they are also saved; `force` allows replacing a file."""
        return self.with_options(**settings).export("latex", path, force)[0]

    def export(self, kind: str, path: PathLike | None, force: bool) -> tuple[str, list[str]]:
        """The report in "html", "markdown" or "latex", and the notes on it."""
        from xlregress.api.exporting import export

        return export(self, self._inputs, kind, Path(path) if path else None, force)

    def to_excel(
        self,
        path: PathLike | None = None,
        *,
        new_sheet: str | None = None,
        output_range: str | None = None,
        workbook: PathLike | None = None,
        in_place: bool = False,
        force: bool = False,
        **settings: Any,
    ) -> Report:
        """Write the report to a new workbook at `path`.

        With `new_sheet` or `output_range` it goes into `workbook`, by default the one that held the data,
        which is saved as `path`, or over itself with `in_place`. `force` allows replacing a file or cells.
        The settings, such as `residuals=True`, hold for this report.
        """
        destination = saving.Destination(path, new_sheet, output_range, workbook, in_place, force)
        return saving.save(self.with_options(**settings), self._inputs, destination)

    def to_bytes(self) -> bytes:
        """A new workbook that holds the report."""
        return saving.new_workbook(self)[0].package.to_bytes()
