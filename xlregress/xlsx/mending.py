"""Some libraries list parts that they never wrote. Excel overlooks that, until a new part takes such a name."""

from xlregress.xlsx.chart_writer import put_empty_drawing
from xlregress.xlsx.package import CONTENT_TYPES, Package, listed_part


def mend(package: Package) -> None:
    """Drop the links and content types of absent parts. A sound package stays as it is."""
    for owner in ["", *package.parts()]:
        _mend_links(package, owner)
    seen: set[str] = set()
    spare = []
    for element in package.markup(CONTENT_TYPES).root.descendants("Override"):
        if (part := listed_part(element)) in seen or part not in package:
            spare.append(element)
        seen.add(part)
    if spare:
        package.edit(CONTENT_TYPES).remove(spare)


def _mend_links(package: Package, owner: str) -> None:
    dangling = [link for link in package.relationships(owner) if not link.is_external and link.part not in package]
    content = package.read(owner) if dangling and owner else b""
    for link in dangling:
        if not any(f"{mark}{link.id}{mark}".encode() in content for mark in "\"'"):
            package.unlink(owner, {link.id})
        elif link.kind == "drawing":
            put_empty_drawing(package, link.part)
        else:
            package.reserve(link.part)  # or the owner would take a new part of that name for its own
