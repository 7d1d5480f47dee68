"""Tables are never cut short: what passes the sheet's last row continues right of all else."""

from dataclasses import replace

from xlregress.sheet.address import SHEET_ROWS
from xlregress.sheet.layout import Table

SHORTEST_PIECE = 100_000  # rows; with less room than this, a long table is refused and not cut into strips


def folded(tables: list[Table], top: int) -> list[Table]:
    """`top` is the sheet's row from which they count."""
    last = SHEET_ROWS - top
    too_long = [table for table in tables if table.end_row > last and last - table.row > SHORTEST_PIECE]
    if not too_long:
        return tables
    left = max(table.end_column for table in tables) + 1
    result = [table for table in tables if not any(table is each for each in too_long)]
    for table in too_long:
        rows = last - table.row - 1
        result.append(table.part(slice(rows)))
        for start in range(rows, len(table.columns[0]), rows):
            result.append(replace(table.part(slice(start, start + rows)), column=left))
            left += len(table.columns) + 1
    return result
