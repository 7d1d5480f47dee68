"""The workbook part: its sheets, names and tables, and the edits that list something new."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from xlregress.sheet.address import Area, cell, parse_area
from xlregress.sheet.layout import Report
from xlregress.sheet.live import LiveReport
from xlregress.sheet.records.record import DefinedName
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote
from xlregress.xlsx.markup import (
    DECLARATION,
    MAIN,
    RELATIONSHIP,
    SCHEMAS,
    Markup,
    escape,
    escape_cell_text,
    is_on,
    unescape_cell_text,
)
from xlregress.xlsx.package import CONTENT_TYPES, Package
from xlregress.xlsx.theme import THEME

PART = "xl/workbook.xml"
SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
LONGEST_SHEET_NAME = 31
_AFTER_CALCULATION = (
    *("oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing"),
    *("fileRecoveryPr", "webPublishObjects", "extLst"),
)


class ExcelTable(NamedTuple):
    name: str
    area: Area
    data: Area  # without the header and totals rows
    columns: list[str]


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package, self.part = package, main_part(package)
        root = package.markup(self.part).root
        links = {link.id: link for link in package.relationships(self.part)}
        sheets = {unescape_cell_text(e.attributes["name"]): e.relationship_id for e in root.items("sheets")}
        self.sheet_names = list(sheets)  # chart sheets too
        linked = {name: links[id_] for name, id_ in sheets.items() if id_ in links}
        self.sheet_parts = {name: link.part for name, link in linked.items()}
        self.worksheets = {name: link.part for name, link in linked.items() if link.kind == "worksheet"}
        self.date_1904 = self._is_on("workbookPr", "date1904")
        self.recalculates_on_load = self._is_on("calcPr", "fullCalcOnLoad")

    @classmethod
    def blank(cls, date_1904: bool = False) -> "Workbook":
        """One with no sheets yet."""
        package = Package()
        types = (
            f'{DECLARATION}<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/></Types>'
        )
        package.put(CONTENT_TYPES, Markup(types.encode()))
        package.relate("", "officeDocument", PART)
        settings = '<workbookPr date1904="1"/>' if date_1904 else "<workbookPr/>"
        workbook = (
            f'{DECLARATION}<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIP}">{settings}<bookViews>'
            '<workbookView xWindow="240" yWindow="120" windowWidth="24000" windowHeight="14000"/>'
            "</bookViews><sheets/></workbook>"
        )
        package.put(PART, Markup(workbook.encode()), SPREADSHEET_TYPE.format("sheet.main"))
        package.put("xl/theme/theme1.xml", [THEME], "application/vnd.openxmlformats-officedocument.theme+xml")
        package.relate(PART, "theme", "xl/theme/theme1.xml")
        return cls(package)

    @property
    def defined_names(self) -> list[DefinedName]:
        scopes = dict(enumerate(self.sheet_names))
        return [
            DefinedName(each.attributes["name"], scopes.get(int(each.attributes.get("localSheetId", -1))), each.text)
            for each in self.package.markup(self.part).root.items("definedNames")
        ]

    @property
    def suffix(self) -> str:
        """Excel refuses a file whose extension does not fit its content type."""
        types = self.package.markup(CONTENT_TYPES).xml
        return (".xlt" if b"template." in types else ".xls") + ("m" if b"macroEnabled.main" in types else "x")

    @cached_property
    def tables(self) -> list[ExcelTable]:
        tables = []
        for sheet, sheet_part in self.worksheets.items():
            for root in (self.package.markup(part).root for part in self.package.related(sheet_part, "table")):
                if area := parse_area(root.attributes["ref"], sheet):
                    top = area.top + int(root.attributes.get("headerRowCount", 1))
                    data = area._replace(top=top, bottom=area.bottom - int(root.attributes.get("totalsRowCount", 0)))
                    columns = [unescape_cell_text(each.attributes["name"]) for each in root.items("tableColumns")]
                    tables.append(ExcelTable(root.attributes["displayName"], area, data, columns))
        return tables

    def check_editable(self) -> None:
        if MAIN.encode() not in self.package.markup(self.part).xml:
            raise InputError(f"{self.package.name} is in Strict Open XML. Save it as an Excel Workbook first.")
        if self.package.related("", "origin"):
            raise InputError(f"{self.package.name} is signed, and a change would void that. Use -o alone.")

    def add_sheet(self, name: str) -> str:
        """List a new sheet last, where no other sheet's index changes, and return the name of its part."""
        corner = cell(name, 0, 0)
        check_sheet_name(
            name, self.sheet_names, f' To write over a report there, say --output-range "{corner}" --force.'
        )
        if self._is_on("workbookProtection", "lockStructure"):
            raise InputError(f"The structure of {self.package.name} is protected. Unprotect it to add a sheet.")
        part = self.package.free_name("xl/worksheets/sheet{}.xml")
        self.package.put(part, [], SPREADSHEET_TYPE.format("worksheet"))
        (link,) = self.package.relate(self.part, "worksheet", part)
        markup = self.package.edit(self.part)
        sheets = markup.ensure("sheets", ())
        number = max((int(each.attributes["sheetId"]) for each in sheets.children), default=0) + 1
        declared = "" if markup.root.attributes.get("xmlns:r") == RELATIONSHIP else f' xmlns:r="{RELATIONSHIP}"'
        markup.append(sheets, f'<sheet{declared} name="{escape_cell_text(name)}" sheetId="{number}" r:id="{link}"/>')
        self.sheet_names.append(name)
        self.worksheets[name] = part
        return part

    def add_names(self, names: Iterable[DefinedName], hidden: bool = True) -> None:
        markup = self.package.edit(self.part)
        fragments = []
        for name, sheet, formula in names:
            scope = "" if sheet is None else f' localSheetId="{self.sheet_names.index(sheet)}"'
            flag = ' hidden="1"' if hidden else ""
            fragments.append(f'<definedName name="{escape(name)}"{scope}{flag}>{escape(formula)}</definedName>')
        markup.append(markup.ensure("definedNames", ("calcPr", *_AFTER_CALCULATION)), "".join(fragments))

    def remove_names(self, prefix: str, sheet: str) -> None:
        markup = self.package.edit(self.part)
        pairs = zip(self.defined_names, markup.root.items("definedNames"))
        markup.remove([element for name, element in pairs if name.sheet == sheet and name.name.startswith(prefix)])

    def request_recalculation(self, formulas_removed: bool) -> None:
        """Excel calls a file damaged if its calculation chain lists a cell with no formula, and rebuilds a lost one."""
        markup = self.package.edit(self.part)
        markup.set(markup.ensure("calcPr", _AFTER_CALCULATION), "fullCalcOnLoad", 1)
        for part in self.package.related(self.part, "calcChain") if formulas_removed else ():
            self.package.remove(part, self.part)

    def _is_on(self, tag: str, name: str) -> bool:
        element = self.package.markup(self.part).root.child(tag)
        return bool(element and is_on(element.attributes.get(name)))


def main_part(package: Package) -> str:
    """The part that the package's own relationships name, which is not always in the usual place."""
    return next(iter(package.related("", "officeDocument")), PART)


def check_sheet_name(name: str, taken: Iterable[str], if_taken: str = "") -> None:
    too_long = len(name.encode("utf-16-le", "replace")) > 2 * LONGEST_SHEET_NAME
    if not name.strip() or too_long or re.search(r"[\\/?*\[\]:\x00-\x1f]|^'|'$", name) or name.lower() == "history":
        raise InputError(
            f"Excel does not allow the sheet name {quote(name)}. Use 1 to {LONGEST_SHEET_NAME} characters, "
            'none of \\ / ? * [ ] : and no \' at either end; "History" is reserved.'
        )
    if name.casefold() in map(str.casefold, taken):
        raise InputError(f"The workbook has a sheet {quote(name)} already. Choose another name.{if_taken}")


def name_further_sheets(report: Report, sheet: str, taken: Iterable[str], copy_sheet: str | None = None) -> str:
    """Returns the name for the report's copy, which is `copy_sheet` if it has one already."""
    taken = [*taken, sheet]
    data = free_sheet_name(sheet, " data", taken)
    if not isinstance(report, LiveReport):
        return copy_sheet or data
    working = copy_sheet or free_sheet_name(sheet, " working", taken)
    report.name_sheets(working, data)
    return working


def free_sheet_name(stem: str, ending: str, taken: Iterable[str]) -> str:
    used = set(map(str.casefold, taken))
    endings = (ending + (f" {number}" if number > 1 else "") for number in range(1, len(used) + 2))
    names = (stem[: LONGEST_SHEET_NAME - len(each)] + each for each in endings)
    return next(name for name in names if name.casefold() not in used)
