"""A drawn report and a headless workbook in one form, so that they can be compared."""

import re

import openpyxl
from openpyxl.utils import get_column_letter

from tests.excel.stand_ins import covered_cells
from tests.support import chart_title, close
from xlregress.sheet.address import parse_area
from xlregress.sheet.records.record import DefinedName, read_records

XY_SCATTER, XY_LINES, CIRCLE, DASH, MSO_FALSE = -4169, 75, 8, 4, 0


def assert_same_workbook(excel, path, rtol=0):
    """`rtol` is for numbers from another system's libraries."""
    drawn, written = excel.saved(), openpyxl.load_workbook(path)
    assert sorted(drawn.sheetnames) == sorted(written.sheetnames)
    for sheet in written:
        assert cells(drawn[sheet.title]) == cells(sheet, rtol)
        assert widths(drawn[sheet.title]) == close(widths(sheet), atol=0.15)  # a pixel
        assert records(drawn[sheet.title]) == records(sheet)
        live = excel.sheet(sheet.title)
        assert [drawn_chart(live, each) for each in excel.charts(sheet.title)] == list(
            map(written_chart, sheet._charts)
        )


def cells(sheet, rtol=0):
    """Each value and look. The line between two cells is one line, whichever of them holds it."""
    found = {}
    for cell in (cell for row in sheet.iter_rows() for cell in row):
        looks = {
            (cell.coordinate, "value"): cell.value not in (None, "") and (_value(cell, rtol), cell.data_type),
            (cell.coordinate, "italic"): cell.font.i,
            (cell.coordinate, "bold"): cell.font.b,
            (cell.coordinate, "format"): cell.number_format != "General" and cell.number_format.replace("\\", ""),
            (cell.coordinate, "alignment"): cell.alignment.horizontal,
            (cell.coordinate, "line above"): cell.border.top and cell.border.top.style,
            (f"{cell.column_letter}{cell.row + 1}", "line above"): cell.border.bottom and cell.border.bottom.style,
        }
        found |= {key: look for key, look in looks.items() if look}
    return found


def _value(cell, rtol):
    """Excel keeps 15 digits of a number that is typed into a formula."""
    if cell.data_type != "f":
        return close(cell.value, rtol) if rtol and cell.data_type == "n" else cell.value
    return re.sub(r"\d+\.\d+(?:[eE][-+]\d+)?", lambda number: f"{float(number[0]):.11g}", cell.value)


def widths(sheet):
    return {
        get_column_letter(index): each.width
        for each in sheet.column_dimensions.values()
        if each.customWidth
        for index in range(each.min, each.max + 1)
    }


def records(sheet):
    assert all(each.hidden for each in sheet.defined_names.values())
    return read_records(DefinedName(name, sheet.title, each.value) for name, each in sheet.defined_names.items())


def drawn_chart(sheet, holder):
    chart = holder["chart"]
    first, last = (parse_area(cell.vba_get("Address")) for cell in covered_cells(sheet, holder))
    axes = [
        [chart[f"axes{number}.{member}"] for member in ("axistitle.text", "minimumscale", "maximumscale", "majorunit")]
        + [chart[f"axes{number}.ticklabels.numberformatlocal"]]
        for number in (1, 2)
    ]
    assert (chart["charttype"], chart["plotvisibleonly"]) == (XY_SCATTER, False)
    series = list(map(_drawn_series, chart["seriescollection"].items))
    place = (first.top, first.left, last.bottom + 1, last.right + 1)
    is_framed = not (chart["chartarea"] and chart["chartarea.format.line.visible"] == MSO_FALSE)
    if not chart["hastitle"]:
        return None, place, is_framed, chart["haslegend"], [[None, *axis[1:]] for axis in axes], series
    return chart["charttitle.text"], place, is_framed, chart["haslegend"], axes, series


def written_chart(chart):
    start, end = chart.anchor._from, chart.anchor.to
    axes = [
        [chart_title(axis), axis.scaling.min, axis.scaling.max, axis.majorUnit, axis.numFmt.formatCode]
        for axis in (chart.x_axis, chart.y_axis)
    ]
    place = (start.row, start.col, end.row, end.col)
    is_framed = chart.graphical_properties.ln.solidFill is not None
    return (
        chart_title(chart),
        place,
        is_framed,
        chart.legend is not None,
        axes,
        list(map(_written_series, chart.series)),
    )


def _drawn_series(series):
    assert series["values"], "a series that we did not make"
    x, y = (parse_area(series[axis].vba_get("Address"), series[axis].sheet.name) for axis in ("xvalues", "values"))
    name = series["name"] and series["name"].removeprefix('="').removesuffix('"').replace('""', '"')
    if series["charttype"] == XY_LINES:
        look = (_hex(series["format.line.forecolor.rgb"]), series["format.line.dashstyle"] == DASH)
    else:
        assert (series["charttype"], series["markerstyle"]) == (XY_SCATTER, CIRCLE)
        look = (_hex(series["markerbackgroundcolor"]), series["markersize"])
    return x, y, name, look, series["trendlines"] and series["trendlines"].items[0]["name"]


def _written_series(series):
    if series.marker.symbol == "circle":
        look = (series.marker.spPr.solidFill.srgbClr, series.marker.size)
    else:
        look = (series.spPr.ln.solidFill.srgbClr, series.spPr.ln.prstDash == "dash")
    x, y = (parse_area(each.numRef.f) for each in (series.xVal, series.yVal))
    return x, y, series.tx and series.tx.v, look, series.trendline and series.trendline.name


def _hex(colour):
    return int(colour).to_bytes(3, "little").hex().upper()
