"""Pictures as matplotlib's figures. Only this module imports that optional package."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from xlregress.report.export.picture import AXIS_COLOUR, WIDTH, Picture

INCH = 100  # of a picture's pixels
DOTS_PER_INCH = 150
# With these two off, a $ or a backslash in a user's heading stays text.
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 8.5, "axes.edgecolor": AXIS_COLOUR}
_LOOKS = {"markers": "o", "line": "-", "dashes": "--"}


def figure_of(pictures: Sequence[Picture]) -> Figure:
    """It belongs to pyplot, so that `show` and notebooks display it."""
    from matplotlib import pyplot

    rows = _in_rows(pictures)
    heights = [max(each.size[1] for each in row) / INCH for row in rows]
    width = max(sum(each.size[0] for each in row) for row in rows)
    with mpl.rc_context(_STYLE):
        figure = pyplot.figure(figsize=(width / INCH, sum(heights)), layout="constrained")
        # Each has a part of its own, or one's long names would narrow all those above and below it.
        grid = figure.add_gridspec(len(rows), width // WIDTH, height_ratios=heights)
        for down, row in enumerate(rows):
            for across, picture in enumerate(row):
                part = figure.add_subfigure(grid[down, :] if picture.is_wide else grid[down, across])
                _draw(picture, part.add_subplot())
    return figure


def _in_rows(pictures: Sequence[Picture]) -> list[list[Picture]]:
    """Two abreast, or one that is wide."""
    rows: list[list[Picture]] = []
    for each in pictures:
        if not rows or len(rows[-1]) == 2 or each.is_wide or rows[-1][0].is_wide:
            rows.append([])
        rows[-1].append(each)
    return rows


def as_png(picture: Picture) -> bytes:
    file = io.BytesIO()
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # a browser shows the SVG
        figure = Figure(figsize=(picture.size[0] / INCH, picture.size[1] / INCH), layout="constrained")
        _draw(picture, figure.add_subplot())
        figure.savefig(file, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return file.getvalue()


def _draw(picture: Picture, axes: Axes) -> None:
    keys = []
    for x, y, look, colour, width, legend in picture.strokes:
        lines = axes.plot(x, y, _LOOKS[look], color=colour, linewidth=width, markersize=width, markeredgewidth=0)
        keys += lines if legend else []
    for x_at, y_at, name, is_centred in picture.names:
        shift, side = (0, "center") if is_centred else (4, "left")
        axes.annotate(name, (x_at, y_at), (shift, 0), textcoords="offset points", ha=side, va="center", fontsize=8)
    for axis, scale in ((axes.xaxis, picture.x), (axes.yaxis, picture.y)):
        axis.set_ticks(list(scale.ticks), list(scale.ticks.values()))
        axis.set_label_text(scale.title)
    axes.set(xlim=(picture.x.minimum, picture.x.maximum), ylim=(picture.y.minimum, picture.y.maximum))
    axes.set_title(picture.title, fontsize=8.5, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    if keys:
        names = [each.legend for each in picture.legend]
        across = max(picture.size[0] // 7 // (max(map(len, names)) + 6), 1)
        # In points below the X axis's title, whatever the size of the axes.
        drop = 20 + 11 * len(picture.x.title.splitlines())
        below = axes.transAxes + ScaledTranslation(0, -drop / 72, axes.figure.dpi_scale_trans)
        place: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        axes.legend(keys, names, ncols=across, frameon=False, borderpad=0, **place)
