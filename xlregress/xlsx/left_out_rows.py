"""Reading the rows that a run left out, so that its record can know them again after they have moved."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from xlregress.sheet.address import Area
from xlregress.sheet.records.fingerprints import Fingerprints
from xlregress.sheet.records.left_out import DataRows, data_areas, lies_across, numbers_left_out
from xlregress.xlsx.stored_cells import StoredCells
from xlregress.xlsx.workbook import Workbook

MOST_INPUT_CELLS_READ = 200_000  # to count the rows that look like one that is left out


def data_rows(workbook: Workbook, inputs: Mapping[str, Sequence[Area]], options: Mapping[str, Any]) -> DataRows | None:
    """None if no row is left out. Of a large input, only those rows are read."""
    if not (numbers := numbers_left_out(options)):
        return None
    areas, across, stored = data_areas(inputs), lies_across(inputs), StoredCells(workbook)
    reads_all = across or sum(area.height * area.width for area in areas) <= MOST_INPUT_CELLS_READ
    offsets = [number - 1 - areas[0].top for number in numbers]
    found: dict[Area, Fingerprints] = {}
    for sheet in {area.sheet for area in areas}:
        here = [area for area in areas if area.sheet == sheet]
        region = reduce(Area.enclosing, here)
        left_out = {area.top + offset for area in here for offset in offsets}
        cells = stored.values(region, range(region.top, region.bottom + 1) if reads_all else left_out)
        found |= {area: cells.fingerprints[cells.index(area)] for area in here}
    return DataRows.of(areas[0], across, [found[area] for area in areas])
