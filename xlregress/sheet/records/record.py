"""What a report remembers of its run, so that the add-in can refresh it. docs/stored-formats.md has the format.

It is kept in hidden names of the report's sheet, because Excel moves their ranges along with the cells.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from xlregress.sheet.address import Area, joined_areas, parse_area
from xlregress.sheet.records.left_out import LeftOut
from xlregress.sheet.records.written import WrittenTable
from xlregress.support.patterns import compiled

FORMAT = 2
KNOWN_FORMATS = (1, 2)
LONGEST_LITERAL = 250  # a formula's text constants hold 255 characters
LONGEST_SETTINGS = 8000  # and the formula 8,192
_NAME = compiled(r"xlregress\.(\d+)\.([a-z]+)(\d*)")


class DefinedName(NamedTuple):
    name: str
    sheet: str | None  # the sheet that it belongs to, if not to the whole workbook
    formula: str


@dataclass(frozen=True)
class Record:
    number: int
    sheet: str
    areas: Mapping[str, Sequence[Area | None]]  # the inputs by role, "output", "copy" and "end"; None once deleted
    run: Mapping[str, Any]  # "tool" and "options"
    # Format 1 has none of these.
    tables: Sequence[WrittenTable] = ()
    left_out: Sequence[LeftOut] = ()
    chart_count: int | None = None

    @property
    def inputs(self) -> dict[str, Sequence[Area | None]]:
        """Those of a live report reach to its "end", and so take in the rows that were inserted just before that."""
        roles = sorted(self.areas.keys() - {"output", "copy", "end"}, key=lambda role: (role != "y", role != "x"))
        y, end = (next(iter(self.areas.get(role, ())), None) for role in ("y", "end"))
        if not y or not end:
            return {role: self.areas[role] for role in roles}
        across = y.height == 1
        added = max((end.left - y.right if across else end.top - y.bottom) - 1, 0)
        return {role: [area and lengthened(area, added, across) for area in self.areas[role]] for role in roles}

    @property
    def output(self) -> Area | None:
        return next(iter(self.areas.get("output", ())), None)

    @property
    def spare_copy(self) -> str | None:
        """The sheet with the charts' copy of the data, unless that copy is itself the input."""
        copy = next(iter(self.areas.get("copy", ())), None)
        inputs = {area.sheet for area in self.areas.get("x", ()) if area}
        return copy.sheet if copy and inputs and copy.sheet not in inputs else None

    @property
    def working_sheet(self) -> str | None:
        """A live report's."""
        options = self.run.get("options")
        return self.spare_copy if isinstance(options, dict) and options.get("live") else None

    def overlaps(self, area: Area) -> bool:
        return bool(self.output and self.output.overlaps(area))

    def starts_at(self, corner: Area) -> bool:
        own = self.output
        return bool(own and (own.sheet, own.top, own.left) == (corner.sheet, corner.top, corner.left))

    def tables_on(self, sheet: str) -> list[WrittenTable]:
        return [table for table in self.tables if table.area and table.area.sheet == sheet]

    def chart_name(self, index: int) -> str:
        return f"Regression {self.number} Chart {index + 1}"

    def has_chart(self, name: str) -> bool:
        match = re.fullmatch(rf"Regression {self.number} Chart ([1-9][0-9]*)", name)
        return bool(match and (self.chart_count is None or int(match[1]) <= self.chart_count))

    @property
    def name_prefix(self) -> str:
        return f"xlregress.{self.number}."

    def defined_names(self) -> list[DefinedName]:
        run = _encoded({"format": FORMAT, **self.run})
        if len(run) > LONGEST_SETTINGS:
            run = _encoded({"format": FORMAT})  # too much to store: Refresh will say so
        formulas = {"run": _literals(run)} | {
            f"{role}{index}": area.formula()
            for role, areas in self.areas.items()
            for index, area in enumerate(joined_areas([area for area in areas if area]), 1)
        }
        if self.tables:
            formulas |= self._written_formulas()
        return [DefinedName(self.name_prefix + key, self.sheet, formula) for key, formula in formulas.items()]

    def _written_formulas(self) -> dict[str, str]:
        written = _encoded(
            {
                "tables": [table.to_json() for table in self.tables],
                "left_out": [[rows.option, rows.across, rows.fingerprints, rows.alike] for rows in self.left_out],
                "charts": self.chart_count,
            }
        )
        parts: dict[str, Sequence[str | None]] = {
            "table": [table.area.formula() if table.area else None for table in self.tables],
            "leftout": [rows.area.formula() if rows.area else None for rows in self.left_out],
            "written": [_literals(piece) for piece in _cut(written, LONGEST_SETTINGS)],
        }
        return {f"{key}{at}": text for key, texts in parts.items() for at, text in enumerate(texts, 1) if text}

    def names_left_when_replaced(self) -> list[DefinedName]:
        """A replaced report's copy of the data stays, and must still be known for one."""
        prefixes = (f"{self.name_prefix}copy", f"{self.name_prefix}x") if self.spare_copy else ()
        return [each for each in self.defined_names() if each.name.startswith(prefixes)]


def lengthened(area: Area, added: int, across: bool) -> Area:
    return area._replace(right=area.right + added) if across else area._replace(bottom=area.bottom + added)


def read_records(names: Iterable[DefinedName]) -> list[Record]:
    parts: dict[tuple[int, str], dict[str, dict[int, str]]] = {}
    for name, sheet, formula in names:
        if sheet is not None and (match := _NAME.fullmatch(name)):
            parts.setdefault((int(match[1]), sheet), {}).setdefault(match[2], {})[int(match[3] or 0)] = formula
    return [_read_record(number, sheet, formulas) for (number, sheet), formulas in sorted(parts.items())]


def next_number(records: Iterable[Record]) -> int:
    return max((record.number for record in records), default=0) + 1


def _read_record(number: int, sheet: str, formulas: dict[str, dict[int, str]]) -> Record:
    """`formulas` are by the word in the name, and then by the number after it."""
    run, written = (_decoded(formulas.pop(key, {})) for key in ("run", "written"))
    table_areas, row_areas = (formulas.pop(key, {}) for key in ("table", "leftout"))
    areas = {role: [parse_area(texts[at]) for at in sorted(texts)] for role, texts in sorted(formulas.items())}
    try:
        tables = [
            WrittenTable.from_json(parse_area(table_areas.get(at, "")), stored)
            for at, stored in enumerate(written["tables"], 1)
        ]
        left_out = [
            LeftOut(parse_area(row_areas.get(at, "")), *stored) for at, stored in enumerate(written["left_out"], 1)
        ]
        return Record(number, sheet, areas, run, tables, left_out, int(written["charts"]))
    except (LookupError, TypeError, ValueError):  # format 1, or spoilt, which leaves as little to go by
        return Record(number, sheet, areas, run)


def _encoded(content: Mapping[str, Any]) -> str:
    return quote(json.dumps(content, separators=(",", ":")), safe="{}[]:,")


def _literals(text: str) -> str:
    return "&".join(f'"{piece}"' for piece in _cut(text, LONGEST_LITERAL))


def _cut(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(0, len(text), length)]


def _decoded(formulas: Mapping[int, str]) -> dict[str, Any]:
    pieces = (piece for at in sorted(formulas) for piece in re.findall(r'"([^"]*)"', formulas[at]))
    try:
        content = json.loads(unquote("".join(pieces)))
    except ValueError:
        return {}
    return content if isinstance(content, dict) else {}
