"""What the writers must know of a live report: it has two further sheets, and reads cells where data may be added."""

from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from xlregress.sheet.address import Area
from xlregress.sheet.layout import Report, Sheet
from xlregress.sheet.values import Formula

# These stand for the sheets until they have names. No real sheet has a bracket in its own.
WORKING, DATA = "[working]", "[data]"


@dataclass(eq=False)
class LiveReport(Report):
    """Its `copy` is the working sheet."""

    data: Sheet = field(default_factory=Sheet)  # the input, if the workbook does not hold it already
    data_sheet: str = DATA
    followed: dict[str, list[Area]] = field(default_factory=dict)  # the input by role, with its room to grow
    end: Area | None = None  # the cell under Y's data at which something else begins

    def name_sheets(self, working: str, data: str) -> None:
        names = {WORKING: working, DATA: data}

        def named(area: Area) -> Area:
            return area._replace(sheet=names[area.sheet]) if area.sheet in names else area

        @cache
        def all_named(areas: tuple[Area, ...]) -> tuple[Area, ...]:
            return tuple(map(named, areas))

        for table in (*self.tables, *self.copy.tables):
            for each in chain(table.header, *(column for column in table.columns if isinstance(column, list))):
                if isinstance(each, Formula):
                    each.areas = all_named(each.areas)
        self.followed = {role: list(map(named, areas)) for role, areas in self.followed.items()}
        self.data_sheet = data


def data_sheets(report: Report) -> list[tuple[str, Sheet]]:
    """The sheet that a live report brings for its data, if it does."""
    return [(report.data_sheet, report.data)] if isinstance(report, LiveReport) and report.data.tables else []
