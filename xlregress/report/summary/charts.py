"""Which charts the summary shows, and the rows that they stand in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from xlregress.analyses.effects import fitted_plots, residual_plot, toolpak_like_plots
from xlregress.analyses.run import Analysis
from xlregress.estimators.section import Plot
from xlregress.report.additions import plots_asked_for
from xlregress.report.page import Page
from xlregress.report.shapes import Size, plot_chart, rows_for_levels
from xlregress.report.summary.tables import doubted_assumptions
from xlregress.sheet.lettering import text_width

LEAST_ROWS, USUAL_ROWS, MOST_ROWS, MOST_WIDE_ROWS = 12, 19, 21, 26
MOST_LEVELS_ON_THE_PAGE, MOST_NAMES_IN_HALF, LONGEST_TITLE_IN_HALF = 13, 4, 40


class Charts:
    """The plots wait in order. The page takes one or two rows of them, and the rest go below it."""

    def __init__(self, page: Page, analysis: Analysis, widths: Sequence[float]) -> None:
        self._page, self._analysis, self._edges = page, analysis, [0, *accumulate(widths)]
        asked_for, own = plots_asked_for(analysis), analysis.estimator.plots(analysis.design, analysis.fit)
        # Those of least squares are diagnostics of a series, and wait unless they have something to show.
        is_serial = analysis.sample.timeline and "Independent errors" in doubted_assumptions(analysis)
        waiting = own if analysis.has_toolpak_layout and not is_serial else []
        # A long legend leaves little of half the page's width for the plot itself.
        others = sorted(
            _in_order(analysis, [] if waiting else own), key=lambda plot: _names_in(plot) > MOST_NAMES_IN_HALF
        )
        plots = [*asked_for, *others]
        # Forecasts and many groups need the page's width, and many levels more height than it can spare.
        many_groups = analysis.groups and len(analysis.groups.fits) > MOST_NAMES_IN_HALF
        self._wide = asked_for if many_groups else asked_for[: len(analysis.forecast_plots)]
        self._later = [*waiting, *(plot for plot in plots if len(plot.categories) > MOST_LEVELS_ON_THE_PAGE)]
        self._plots = [plot for plot in plots if not _is_among(plot, self._later)]
        self._always_drawn = asked_for if analysis.has_toolpak_layout else [*asked_for, *own]

    @property
    def least_rows(self) -> int:
        return self._rows_needed(self._next_row())

    def add_to_the_page(self, rows: int) -> None:
        first = len(self._next_row())
        needed = [self.least_rows, self._rows_needed(self._plots[first : first + 2])]
        if len(self._plots) < first + 2 or rows <= sum(needed):
            needed.pop()
        most = MOST_WIDE_ROWS if first == 1 and self._wide else MOST_ROWS
        for least in filter(None, needed):
            self._add_row(min(least + (rows - sum(needed)) // len(needed), max(least, most)))

    def add_the_rest(self) -> None:
        """All with the diagnostics, and otherwise those of an option or of the estimator."""
        options = self._analysis.options
        self._plots += self._later
        if not options.diagnostics and not options.line_fit_plots:
            self._plots = [plot for plot in self._plots if _is_among(plot, self._always_drawn)]
        self._plots += toolpak_like_plots(self._analysis.design, self._analysis.fit)
        while self._plots:
            self._add_row(max(USUAL_ROWS, self._rows_needed(self._plots[:2])))

    def _next_row(self) -> list[Plot]:
        return self._plots[: 1 if any(_is_among(plot, self._wide) for plot in self._plots[:1]) else 2]

    def _rows_needed(self, plots: Sequence[Plot]) -> int:
        """With room for a legend, and for a title of two lines."""

        def rows(plot: Plot) -> int:
            is_wide, names = _is_among(plot, self._wide), _names_in(plot)
            legend = names // 2 if names < 3 else 3 + (names + 3) // 4 if is_wide else (names + 3) // 2
            title = int(not is_wide and text_width(plot.title) > LONGEST_TITLE_IN_HALF)
            return max(min(LEAST_ROWS + legend + title, USUAL_ROWS), rows_for_levels(len(plot.categories)))

        return max(map(rows, plots), default=0)

    def _add_row(self, rows: int) -> None:
        """A wide chart, or two that are parted at the column nearest the middle."""
        page, edges, plots = self._page, self._edges, self._next_row()
        del self._plots[: len(plots)]
        end = len(edges) - 1
        middle = min(range(end), key=lambda at: abs(edges[at] - edges[-1] / 2))
        middle = end if _is_among(plots[0], self._wide) else middle
        for plot, (left, right) in zip(plots, ((0, middle), (middle, end))):
            room, y_room = int(0.8 * (edges[right] - edges[left])), int(min(2.4 * rows - 8, 1.8 * rows))
            chart = plot_chart(page, plot, Size(rows, right - left, room, y_room, 11))
            # LibreOffice would clip a frame at the edge of the printed area.
            page.report.charts.append(replace(chart, row=page.row, column=left, is_framed=False, is_wide=middle == end))
        page.row += rows


def _in_order(analysis: Analysis, own: list[Plot]) -> list[Plot]:
    """The estimator's own plots, then those that any fit has, with the residuals among the first."""
    plots = fitted_plots(analysis.design, analysis.fit)
    if residuals := residual_plot(analysis.design, analysis.fit):
        plots.insert(1, residuals)
    titles, along = {plot.title.replace("Observed", "Actual") for plot in own}, {plot.x_title for plot in own}
    # The estimator's own curve along an X takes the place of that X's effect.
    replaced = {plot.title for plot in plots if plot.x_title in along and plot.x_title in plot.title} | titles
    plots = [plot for plot in plots if plot.title not in replaced]
    turn = 2 if analysis.has_toolpak_layout else 0
    return [*plots[:turn], *own, *plots[turn:]]


def _names_in(plot: Plot) -> int:
    return len({each.name for each in plot.traces if each.named_at is None})


def _is_among(plot: Plot, plots: Sequence[Plot]) -> bool:
    return any(plot is each for each in plots)
