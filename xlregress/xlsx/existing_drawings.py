"""The charts and shapes that a sheet has already: where they lie, and renaming or removing them."""

from collections.abc import Sequence

from xlregress.sheet.address import Area
from xlregress.sheet.records.replacing import Drawing
from xlregress.xlsx.markup import Element, escape
from xlregress.xlsx.package import Package

# Excel reads the cells anyway. The cache is for previews, which have no use for more points.
MOST_CACHED_POINTS = 1000
LONGEST_TITLE = 255
SIDE_SHARE = 0.12  # of a chart beside a table, the room on either side for the outermost labels


def drawings_in(package: Package, drawing: str, sheet: str) -> list[Drawing]:
    found = []
    for position, anchor in enumerate(package.markup(drawing).root.children):
        properties = next((each.attributes for each in anchor.descendants("cNvPr")), {})
        name, description = properties.get("name", ""), properties.get("descr", "")
        found.append(Drawing(position, int(properties.get("id", 0)), name, description, _cells_under(anchor, sheet)))
    return found


def rename_drawing(package: Package, drawing: str, which: Drawing, name: str) -> None:
    markup = package.edit(drawing)
    markup.set(next(markup.root.children[which.position].descendants("cNvPr")), "name", escape(name))


def remove_charts(package: Package, drawing: str, charts: Sequence[Drawing]) -> None:
    if not charts:
        return
    markup, parts = package.edit(drawing), package.related_by_id(drawing)
    anchors = [markup.root.children[each.position] for each in charts]
    links = {chart.relationship_id for anchor in anchors for chart in anchor.descendants("chart")}
    markup.remove(anchors)
    for link in sorted(links - {chart.relationship_id for chart in markup.root.descendants("chart")}):
        package.remove(parts[link], drawing)


def _cells_under(anchor: Element, sheet: str) -> Area | None:
    corners = [
        {each.tag: int(each.text) for each in corner.children}
        for tag in ("from", "to")
        for corner in list(anchor.descendants(tag))[:1]
        if corner.child("col")
    ]
    if len(corners) == 1 and (size := anchor.child("ext")):  # by the size of a standard cell
        rows, columns = int(size.attributes["cy"]) // 190_500, int(size.attributes["cx"]) // 609_600
        corners.append({"row": corners[0]["row"] + rows + 1, "col": corners[0]["col"] + columns + 1})
    if len(corners) != 2:
        return None
    return Area(sheet, corners[0]["row"], corners[0]["col"], corners[1]["row"], corners[1]["col"])
