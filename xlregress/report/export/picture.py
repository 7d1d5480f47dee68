"""A `Chart` worked out into ticks, strokes and names, so that SVG and matplotlib have nothing left to decide."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlregress.data.cells.dates import epoch
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_text import on_lines, told_apart
from xlregress.report.export.document import general, one_line
from xlregress.sheet.layout import CHART_ROWS, Axis, Chart, SeriesLook
from xlregress.sheet.lettering import shortened, text_width
from xlregress.support.arrays import Floats

WIDTH, HEIGHT, ROW = 440, 320, 16  # pixels: of the usual picture, and of a line of text
LINE_WIDTHS = {"line": 1.5, "dashes": 1.0}  # points
TITLE_ROOM, X_ROOM, Y_ROOM, NAME_ROOM, LEGEND_ROOM = 44, 44, 32, 26, 52  # digits on a line
LONG_LEGEND = 6  # entries, from which a picture is twice as wide
AXIS_COLOUR, TEXT_COLOUR = "#7F7F7F", "#222222"


class Stroke(NamedTuple):
    x: Floats  # a line is broken where either is NaN
    y: Floats
    look: SeriesLook
    colour: str
    width: float  # in points, of its line or its markers
    legend: str = ""


class Name(NamedTuple):
    """Text on a point, or to its right."""

    x: float
    y: float
    text: str
    is_centred: bool


class Scale(NamedTuple):
    title: str
    minimum: float
    maximum: float
    ticks: dict[float, str]


class Picture(NamedTuple):
    """A title or the label of a tick may have line feeds."""

    title: str
    x: Scale
    y: Scale
    strokes: list[Stroke]
    names: list[Name]
    is_wide: bool

    @classmethod
    def of(cls, chart: Chart, date_1904: bool = False) -> "Picture":
        listed = [each.name for each in chart.series if each.name and each.named_at is None]
        is_wide = chart.is_wide or len(listed) >= LONG_LEGEND or sum(map(text_width, listed)) > 2 * X_ROOM
        times = 2 if is_wide else 1
        x, y = _scale(chart.x_axis, times * X_ROOM, date_1904), _scale(chart.y_axis, Y_ROOM, date_1904)
        if chart.row_names:
            x, y = _scales_of_rows(chart)
        names = [
            Name(
                each.x.values[at],
                each.y.values[at],
                "\n".join(map(one_line, each.name.splitlines())),
                each.is_only_a_name,
            )
            for each in chart.series
            if each.name and (at := each.named_at) is not None
        ]
        return cls(
            on_lines(one_line(chart.title), times * TITLE_ROOM, 3), x, y, list(_strokes(chart, y)), names, is_wide
        )

    @property
    def legend(self) -> list[Stroke]:
        return [each for each in self.strokes if each.legend]

    @property
    def size(self) -> tuple[int, int]:
        """In pixels. It grows taller for many terms or levels."""
        rows = max(len(self.names), len(self.y.ticks))
        return (2 * WIDTH, 3 * HEIGHT // 2) if self.is_wide else (WIDTH, max(HEIGHT, ROW * (rows + 5)))


def _scales_of_rows(chart: Chart) -> tuple[Scale, Scale]:
    """Away from its table, such a chart names its rows, and has room for more ticks. The lowest row is at 1."""
    across = fitted_axis(chart.x_axis.title, *(each.x.values for each in chart.series), room=42, most_steps=6)
    count = int(max(each.y.values.max() for each in chart.series if each.look == "markers"))  # not the intercept's
    names = [one_line(name) for name in chart.row_names[::-1][:count]]
    labels = told_apart(names, NAME_ROOM, most_lines=min(max(HEIGHT // ROW * 2 // (3 * count), 1), 4))
    return _scale(across, X_ROOM), Scale("", 0.5, count + 0.5, {float(at): each for at, each in enumerate(labels, 1)})


def _strokes(chart: Chart, y_scale: Scale) -> Iterator[Stroke]:
    if y_scale.minimum < 0 < y_scale.maximum and not chart.row_names:
        yield Stroke(np.array([chart.x_axis.minimum, chart.x_axis.maximum]), np.zeros(2), "line", AXIS_COLOUR, 0.6)
    marker_size = replace(chart, rows=CHART_ROWS).marker_size
    for at, series in enumerate(chart.series):
        x, y = (np.asarray(each.values, float) for each in (series.x, series.y))
        if any(series.x is each.x and series.y is each.y for each in chart.series[at + 1 :]):
            continue  # it is drawn again in front
        colour, width = f"#{series.colour}", LINE_WIDTHS.get(series.look, marker_size)
        legend = "" if at in chart.not_in_legend else shortened(one_line(series.name or ""), LEGEND_ROOM)
        yield Stroke(x, y, series.look, colour, width, legend)
        if series.trendline:
            ends = np.array([x.min(), x.max()])
            line = np.polynomial.Polynomial.fit(x, y, 1)
            yield Stroke(ends, line(ends), "line", colour, LINE_WIDTHS["line"], one_line(series.trendline))


def _scale(axis: Axis, room: int, date_1904: bool = False) -> Scale:
    count = int((axis.maximum - axis.minimum) / axis.step + 1e-6) + 1
    values = (float(f"{axis.minimum / axis.step + index:.15g}") * axis.step for index in range(count))
    ticks = {value: text for value in values if (text := tick_label(value, axis.number_format, date_1904))}
    return Scale(on_lines(one_line(axis.title), room), axis.minimum, axis.maximum, ticks)


def tick_label(value: float, code: str, date_1904: bool = False) -> str:
    """In those of Excel's number formats that our axes have."""
    if "yy" in code:
        moment = epoch(date_1904) + datetime.timedelta(seconds=round(min(value, 2.9e6) * 86400))
        return f"{moment:%Y-%m-%d %H:%M}"[: len(code)]
    number = re.match(r'(#,##)?0\.?(0*)(E\+00|%)?(,*)(?:"([^"]*)")?', code)
    if not number:
        return general(value) if code.strip(";") else ""
    grouped, decimals, kind, thousands, unit = number.groups("")
    value = value / 1000 ** len(thousands)
    return format(value, f"z{',' if grouped else ''}.{len(decimals)}{kind[:1] or 'f'}") + unit
