"""A picture as SVG, which needs no library. A browser sets its text, and so can show any script."""

from collections.abc import Iterator
from html import escape

import numpy as np

from xlregress.report.chart_text import widest_line
from xlregress.report.export.picture import AXIS_COLOUR, ROW, TEXT_COLOUR, Picture, Scale, Stroke
from xlregress.support.arrays import Floats

LETTER = 6.6  # the width of a digit, in pixels
MARGIN, TICK, KEY = 10, 4, 26
PIXELS = 4 / 3  # in a point
_CENTRED, _ENDING = ' text-anchor="middle"', ' text-anchor="end"'


def as_svg(picture: Picture) -> str:
    parts, (width, height) = "".join(_Canvas(picture).parts()), picture.size
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Calibri, Carlito, Arial, sans-serif" font-size="13" fill="{TEXT_COLOUR}">'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{parts}</svg>'
    )


class _Canvas:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.width, height = picture.size
        self.legend = self._legend_lines()
        overhang = max(map(_width, picture.x.ticks.values()), default=0) / 2
        labels = max(map(_width, picture.y.ticks.values()), default=0) + 2 * TICK
        self.left = MARGIN + max(labels + _height(picture.y.title), overhang)
        self.right = self.width - MARGIN - overhang
        self.top = 2 * MARGIN + _height(picture.title)
        self.legend_top = height - MARGIN - ROW * len(self.legend)
        self.bottom = self.legend_top - _height(picture.x.title) - ROW - TICK

    def parts(self) -> Iterator[str]:
        picture = self.picture
        yield _text(self.width / 2, TICK + ROW, picture.title, f'{_CENTRED} font-weight="bold" font-size="14"')
        yield from self._axes()
        frame = f'x="{self.left - TICK:.1f}" y="{self.top - TICK}" width="{self.right - self.left + 2 * TICK:.1f}"'
        yield f'<clipPath id="c"><rect {frame} height="{self.bottom - self.top + 2 * TICK}"/></clipPath>'
        yield '<g clip-path="url(#c)">'
        yield from (_stroke(each, self._across(each.x), self._down(each.y)) for each in picture.strokes)
        yield "</g>"
        for x, y, name, is_centred in picture.names:
            at, anchor = float(self._across(x)), _CENTRED
            if not is_centred:
                at, anchor = (at + 6, "") if at + _width(name) < self.width else (at - 6, _ENDING)
            yield _text(at, float(self._down(y)) + TICK - (_height(name) - ROW) / 2, name, f'{anchor} font-size="12"')
        yield from self._legend()

    def _axes(self) -> Iterator[str]:
        x_scale, y_scale, bottom = self.picture.x, self.picture.y, self.bottom
        path = f"M{self.left:.1f} {self.top}V{bottom}H{self.right:.1f}"
        for value, label in x_scale.ticks.items():
            x = float(self._across(value))
            path += f"M{x:.1f} {bottom}v{TICK}"
            yield _text(x, bottom + ROW + 1, label, _CENTRED)
        for value, label in y_scale.ticks.items():
            y = float(self._down(value))
            path += f"M{self.left:.1f} {y:.1f}h-{TICK}"
            yield _text(self.left - 2 * TICK, y + 13 / 3 - (_height(label) - ROW) / 2, label, _ENDING)
        yield f'<path d="{path}" fill="none" stroke="{AXIS_COLOUR}"/>'
        yield _text((self.left + self.right) / 2, bottom + 2 * ROW + 2, x_scale.title, _CENTRED)
        yield _text(-(self.top + bottom) / 2, MARGIN + ROW / 2, y_scale.title, f'{_CENTRED} transform="rotate(-90)"')

    def _legend_lines(self) -> list[list[Stroke]]:
        lines: list[list[Stroke]] = []
        for each in self.picture.legend:
            if not lines or _legend_width([*lines[-1], each]) > self.width - MARGIN:
                lines.append([])
            lines[-1].append(each)
        return lines

    def _legend(self) -> Iterator[str]:
        for row, line in enumerate(self.legend, 1):
            x, y = (self.width - _legend_width(line)) / 2, self.legend_top + ROW * row + 2
            for each in line:
                key = np.array([x + 14] if each.look == "markers" else [x + 2, x + KEY - TICK])
                yield _stroke(each, key, np.full(len(key), y - TICK)) + _text(x + KEY, y, each.legend)
                x += _legend_width([each])

    def _across(self, values: Floats | float) -> Floats:
        return self.left + _share(values, self.picture.x) * (self.right - self.left)

    def _down(self, values: Floats | float) -> Floats:
        return self.bottom - _share(values, self.picture.y) * (self.bottom - self.top)


def _share(values: Floats | float, scale: Scale) -> Floats:
    """A runaway line is cut off far outside the frame, before its numbers grow long."""
    return np.clip((values - scale.minimum) / (scale.maximum - scale.minimum), -1000, 1000)


def _width(text: str) -> float:
    return LETTER * widest_line(text)


def _height(text: str) -> int:
    return ROW * len(text.splitlines())


def _legend_width(entries: list[Stroke]) -> float:
    return sum(KEY + _width(each.legend) + MARGIN for each in entries)


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    """`y` is the foot of its first line."""
    lines = enumerate(text.splitlines())
    return "".join(f'<text x="{x:.1f}" y="{y + ROW * at:.1f}"{attributes}>{escape(each)}</text>' for at, each in lines)


def _stroke(stroke: Stroke, x: Floats, y: Floats) -> str:
    """A marker is a very short line with round ends, which takes a quarter of a circle's bytes."""
    known = np.isfinite(x + y)
    points = [f"{across:.1f} {down:.1f}" for across, down in zip(x[known].tolist(), y[known].tolist())]
    if stroke.look == "markers":
        path, look = "".join(f"M{point}h.1" for point in dict.fromkeys(points)), ' stroke-linecap="round"'
    else:
        follows = np.concatenate([[False], known[:-1]])[known]
        path = "".join(("L" if is_joined else "M") + point for is_joined, point in zip(follows, points))
        look = ' stroke-linejoin="round"' + (' stroke-dasharray="5 3"' if stroke.look == "dashes" else "")
    return f'<path d="{path}" fill="none" stroke="{stroke.colour}" stroke-width="{stroke.width * PIXELS:.1f}"{look}/>'
