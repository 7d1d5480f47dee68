"""Native scatter charts and the drawing that holds them.

The elements and their order are those that XlsxWriter writes for the same chart, which a test checks.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import orjson

from xlregress.sheet.address import Area
from xlregress.sheet.layout import Axis, Chart, Series, Source
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import DECLARATION, RELATIONSHIP, SCHEMAS, Markup, escape
from xlregress.xlsx.package import Package

# Excel reads the cells anyway. The cache is for previews, which have no use for more points.
MOST_CACHED_POINTS = 1000
LONGEST_TITLE = 255
SIDE_SHARE = 0.12  # of a chart beside a table, the room on either side for the outermost labels
_DRAWINGML = f"{SCHEMAS}/drawingml/2006"
_NAMESPACES = f'xmlns:c="{_DRAWINGML}/chart" xmlns:a="{_DRAWINGML}/main" xmlns:r="{RELATIONSHIP}"'
_TYPE = "application/vnd.openxmlformats-officedocument.{}+xml"
_UNSET = compiled(r'<c:(?:max|min|majorUnit) val="nan"/>')  # the spreadsheet chooses these

Resolve = Callable[[Source], Area]


def new_drawing(package: Package, sheet_part: str) -> tuple[str, str]:
    """An empty drawing for the sheet: its part, and the id of the sheet's link to it."""
    part = package.free_name("xl/drawings/drawing{}.xml")
    put_empty_drawing(package, part)
    return part, package.relate(sheet_part, "drawing", part)[0]


def put_empty_drawing(package: Package, part: str) -> None:
    root = f'{DECLARATION}<xdr:wsDr xmlns:xdr="{_DRAWINGML}/spreadsheetDrawing"></xdr:wsDr>'
    package.put(part, Markup(root.encode()), _TYPE.format("drawing"))


def add_charts(
    package: Package,
    drawing: str,
    charts: Sequence[tuple[Chart, str, Area]],
    resolve: Resolve,
    date_1904: bool,
) -> None:
    """Each chart comes with its name and the cells that it covers."""
    parts = []
    for chart, _, _ in charts:
        parts.append(package.free_name("xl/charts/chart{}.xml"))
        xml = _UNSET.sub("", chart_xml(chart, resolve, date_1904))
        package.put(parts[-1], [xml.encode()], _TYPE.format("drawingml.chart"))
    links = package.relate(drawing, "chart", *parts)
    markup = package.edit(drawing)
    last_id = max((int(each.attributes["id"]) for each in markup.root.descendants("cNvPr")), default=1)
    anchors = (
        _anchor(area, last_id + number, name, chart.title, link)
        for number, ((chart, name, area), link) in enumerate(zip(charts, links), 1)
    )
    markup.append(markup.root, "".join(anchors))


def chart_xml(chart: Chart, resolve: Resolve, date_1904: bool = False) -> str:
    series = "".join(_series(index, each, chart.marker_size, resolve) for index, each in enumerate(chart.series))
    size = 100 * chart.text_size
    title, layout = _title(chart.title, 1200, is_bold=True), "<c:layout/>"
    ground, frame = "", f"{_fill('FFFFFF')}<a:ln>{_fill('BFBFBF')}</a:ln>"
    if not chart.is_framed:
        frame = f"{_fill('FFFFFF')}<a:ln><a:noFill/></a:ln>"
    if chart.row_names:
        title, layout = '<c:autoTitleDeleted val="1"/>', _fixed_layout(chart.plot_share)
        ground, frame = "<c:spPr><a:noFill/></c:spPr>", "<a:noFill/><a:ln><a:noFill/></a:ln>"
    axes = "".join(
        _axis(each, at, size, not chart.row_names) for at, each in enumerate((chart.x_axis, chart.y_axis), 1)
    )
    return (
        f'{DECLARATION}<c:chartSpace {_NAMESPACES}><c:date1904 val="{date_1904:d}"/><c:roundedCorners val="0"/>'
        f"<c:chart>{title}<c:plotArea>{layout}"
        f'<c:scatterChart><c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>{series}'
        f'<c:axId val="1"/><c:axId val="2"/></c:scatterChart>{axes}{ground}</c:plotArea>{_legend(chart)}'
        # Hidden rows count in the fit, so they must show in its charts.
        '<c:plotVisOnly val="0"/><c:dispBlanksAs val="gap"/></c:chart>'
        f"<c:spPr>{frame}</c:spPr>{_text_size(size)}</c:chartSpace>"
    )


def _legend(chart: Chart) -> str:
    entries = (f'<c:legendEntry><c:idx val="{at}"/><c:delete val="1"/></c:legendEntry>' for at in chart.not_in_legend)
    return (
        f'<c:legend><c:legendPos val="b"/>{"".join(entries)}<c:overlay val="0"/></c:legend>' if chart.has_legend else ""
    )


def _fixed_layout(height: float) -> str:
    return (
        '<c:layout><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{SIDE_SHARE}"/><c:y val="0"/><c:w val="{1 - 2 * SIDE_SHARE}"/><c:h val="{height!r}"/>'
        "</c:manualLayout></c:layout>"
    )


def _text_size(size: int) -> str:
    """Nothing for 10 points, which is a chart's own."""
    paragraph = f'<a:p><a:pPr><a:defRPr sz="{size}"/></a:pPr><a:endParaRPr lang="en-US"/></a:p>'
    return "" if size == 1000 else f"<c:txPr><a:bodyPr/><a:lstStyle/>{paragraph}</c:txPr>"


def _name_at(point: int, position: str) -> str:
    def showing(name: bool) -> str:
        return (
            '<c:showLegendKey val="0"/><c:showVal val="0"/><c:showCatName val="0"/>'
            f'<c:showSerName val="{name:d}"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>'
        )

    one_line = '<c:txPr><a:bodyPr wrap="none"/><a:lstStyle/><a:p><a:pPr><a:defRPr/></a:pPr></a:p></c:txPr>'
    label = f'<c:dLbl><c:idx val="{point}"/>{one_line}<c:dLblPos val="{position}"/>{showing(True)}</c:dLbl>'
    return f"<c:dLbls>{label}{showing(False)}</c:dLbls>"


def _anchor(area: Area, number: int, name: str, description: str, link: str) -> str:
    start, end = (
        f"<xdr:{tag}><xdr:col>{column}</xdr:col><xdr:colOff>{offset}</xdr:colOff>"
        f"<xdr:row>{row}</xdr:row><xdr:rowOff>{offset}</xdr:rowOff></xdr:{tag}>"
        for tag, row, column, offset in (
            ("from", area.top, area.left, 57150),
            ("to", area.bottom + 1, area.right + 1, 0),
        )
    )
    return (
        f'<xdr:twoCellAnchor xmlns:xdr="{_DRAWINGML}/spreadsheetDrawing" {_NAMESPACES} editAs="oneCell">{start}{end}'
        f'<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr><xdr:cNvPr id="{number}" name="{escape(name)}" '
        f'descr="{escape(description)}"/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>'
        '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
        f'<a:graphic><a:graphicData uri="{_DRAWINGML}/chart"><c:chart r:id="{link}"/></a:graphicData></a:graphic>'
        "</xdr:graphicFrame><xdr:clientData/></xdr:twoCellAnchor>"
    )


def _text(text: str) -> str:
    return escape(text[:LONGEST_TITLE])


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def _title(text: str, size: int, upright: bool = False, is_bold: bool = False) -> str:
    body = '<a:bodyPr rot="-5400000" vert="horz"/>' if upright else "<a:bodyPr/>"
    font = f'sz="{size}" b="{is_bold:d}"'
    return (
        f"<c:title><c:tx><c:rich>{body}<a:lstStyle/><a:p><a:pPr><a:defRPr {font}/></a:pPr>"
        f'<a:r><a:rPr lang="en-US" {font}/><a:t>{_text(text)}</a:t></a:r></a:p></c:rich></c:tx>'
        '<c:overlay val="0"/></c:title>'
    )


def _axis(axis: Axis, number: int, size: int, has_title: bool) -> str:
    title = _title(axis.title, size, upright=number == 2) if has_title else ""
    ticks, line = ("none", "<a:noFill/>") if number == 2 and not has_title else ("out", _fill("7F7F7F"))
    return (
        f'<c:valAx><c:axId val="{number}"/><c:scaling><c:orientation val="minMax"/>'
        f'<c:max val="{axis.maximum!r}"/><c:min val="{axis.minimum!r}"/></c:scaling><c:delete val="0"/>'
        f'<c:axPos val="{"bl"[number - 1]}"/>{title}'
        f'<c:numFmt formatCode="{escape(axis.number_format)}" sourceLinked="0"/><c:majorTickMark val="{ticks}"/>'
        f'<c:minorTickMark val="none"/><c:tickLblPos val="low"/>'
        f'<c:spPr><a:ln w="9525">{line}</a:ln></c:spPr><c:crossAx val="{3 - number}"/>'
        f'<c:crosses val="{"autoZero" if number == 1 else "min"}"/><c:crossBetween val="midCat"/>'
        f'<c:majorUnit val="{axis.step!r}"/></c:valAx>'
    )


def _series(index: int, series: Series, marker_size: int, resolve: Resolve) -> str:
    width, dashes = (12700, '<a:prstDash val="dash"/>') if series.look == "dashes" else (19050, "")
    line = f'<c:spPr><a:ln w="{width}">{_fill(series.colour)}{dashes}</a:ln></c:spPr>'
    look = f'{line}<c:marker><c:symbol val="none"/></c:marker>'
    if series.look == "markers":
        look = (
            '<c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr>'
            f'<c:marker><c:symbol val="circle"/><c:size val="{marker_size}"/>'
            f"<c:spPr>{_fill(series.colour)}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>"
        )
    if series.named_at is not None:
        look += _name_at(series.named_at, "ctr" if series.is_only_a_name else "r")
    if series.trendline:
        look += (
            f'<c:trendline><c:name>{_text(series.trendline)}</c:name>{line}<c:trendlineType val="linear"/>'
            '<c:dispRSqr val="0"/><c:dispEq val="0"/></c:trendline>'
        )
    name = f"<c:tx><c:v>{_text(series.name)}</c:v></c:tx>" if series.name else ""
    return (
        f'<c:ser><c:idx val="{index}"/><c:order val="{index}"/>{name}{look}'
        f"<c:xVal>{_reference(series.x, resolve)}</c:xVal><c:yVal>{_reference(series.y, resolve)}</c:yVal>"
        '<c:smooth val="0"/></c:ser>'
    )


@lru_cache(maxsize=8)
def _points(values: bytes) -> str:
    """Kept for a while, since a report's charts share their columns."""
    texts = orjson.dumps(np.frombuffer(values), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().split(",")
    return "".join([f'<c:pt idx="{at}"><c:v>{text}</c:v></c:pt>' for at, text in enumerate(texts) if text != "null"])


def _reference(source: Source, resolve: Resolve) -> str:
    cache = ""
    if 0 < len(source.values) <= MOST_CACHED_POINTS:
        points = _points(source.values.astype(float).tobytes())
        count = f'<c:ptCount val="{len(source.values)}"/>'
        cache = f"<c:numCache><c:formatCode>General</c:formatCode>{count}{points}</c:numCache>"
    return f"<c:numRef><c:f>{escape(resolve(source).formula())}</c:f>{cache}</c:numRef>"
