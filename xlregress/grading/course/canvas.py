"""Canvas's gradebook export, and the upload made from it."""

from collections.abc import Sequence

from xlregress.data.cells.name_keys import name_key
from xlregress.grading.course.export import Export
from xlregress.grading.course.roster import ID_HEADINGS, NAME_HEADINGS, NAME_PARTS, Student
from xlregress.grading.marking.outcome import Outcome

_IDENTIFYING = {*ID_HEADINGS, *NAME_HEADINGS, *NAME_PARTS[0], *NAME_PARTS[1], "integration id", "root account"}


class CanvasExport(Export):
    encoding = "utf-8"

    def account(self, row: int, person: Student) -> str:
        return f"canvas:{person.id}"

    def upload(self, outcomes: Sequence[Outcome], points: float) -> tuple[bytes, list[str]]:
        """Canvas takes every cell that differs from its own for a change, even a blank one.

        So there is no other assignment's column, and no row without a new mark.
        """
        maxima = [row for row in self.rows if row and "points possible" in name_key(row[0])][:1]
        marks, notes = self.marks(outcomes, points, maxima[0][self.column] if maxima else "")
        for row, mark in marks.items():
            self.rows[row][self.column] = mark
        keys = list(map(name_key, self.headings))
        if "section" in keys:  # the importer goes by position up to here
            columns = set(range(keys.index("section") + 1))
        else:
            columns = {at for at, key in enumerate(keys) if key in _IDENTIFYING}
        rows = [self.headings, *maxima, *(self.rows[row] for row in marks)]
        return self.as_csv(rows, sorted(columns | {self.column})), notes
