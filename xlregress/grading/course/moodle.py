"""Moodle's grading worksheet, and the upload made from it. Its headings are in the user's language."""

import html
import re
from collections.abc import Sequence

from xlregress.data.cells.name_keys import name_key
from xlregress.grading.course.export import Export
from xlregress.grading.course.roster import STATUS_HEADINGS, Register, Student
from xlregress.grading.marking.outcome import Outcome, Review, site_comment
from xlregress.support.phrases import listed

OUR_COMMENT = "Marking notes: "  # from here on a comment is ours, to be replaced by the next run
_LATE = re.compile(r"\b(?:late|später|verspätet|zu spät|en retard|tarde)\b", re.IGNORECASE)
_DRAFT = re.compile(r"\s*(?:draft|entwurf|brouillon|borrador|rascunho)\b", re.IGNORECASE)
_COMMENTS = re.compile(r"feedback|retroalimentación|отзыв", re.IGNORECASE)
_STALE = (
    "Moodle skips a row whose mark has changed on the site since the worksheet was downloaded. Before a second "
    'upload, download it again, or tick "Allow updating records that have been modified more recently in Moodle".'
)


class Worksheet(Export):
    encoding = "utf-8-sig"

    @property
    def is_recognised(self) -> bool:
        """A roster with IDs such as abc123 starts its rows as a worksheet does."""
        return self._grade() is not None

    @property
    def is_blind(self) -> bool:
        return not any(person.name or person.aliases for _, person in self.people)

    @property
    def tells_lateness(self) -> bool:
        return self.place("Grade", "Bewertung") is not None or bool(self._with_status(_LATE))

    def number(self, row: int) -> str:
        return re.sub(r"\D", "", self.rows[row][0])

    def account(self, row: int, person: Student) -> str:
        return f"moodle:{self.number(row)}"

    def find_column(self, heading: str | None) -> None:
        if heading is None and (place := self._grade()) is not None:
            self.column = place
        else:
            self.choose_column(heading or "Grade")

    def join(self, register: Register) -> list[Review]:
        register.blind_names.update(re.sub(r"\d+$", "", self.rows[row][0]) for row, _ in self.people)
        if self.is_blind and register.students and not register.match([each for _, each in self.people]):
            return []  # the files will tell whose each row is
        reviews = super().join(register)
        if (column := self.place("Group", "Gruppe", "Groupe", "Grupo", "Группа")) is not None:
            for row, student in self.students.items():
                register.add_to_group(self.rows[row][column], student)
        return reviews

    def join_blind(self, numbers: dict[str, int]) -> None:
        """`numbers` are those in the names of the students' files."""
        if not self.students and self.is_blind:
            self.students = {row: numbers[self.number(row)] for row, _ in self.people if self.number(row) in numbers}

    def late_students(self) -> set[int]:
        return self._with_status(_LATE)

    def drafts(self) -> set[int]:
        return self._with_status(_DRAFT)

    def _with_status(self, words: re.Pattern[str]) -> set[int]:
        """A status reads "Submitted for grading - 2 hours late"."""
        if (column := self.place(*STATUS_HEADINGS)) is None:
            return set()
        return {student for row, student in self.students.items() if words.search(self.rows[row][column])}

    def upload(self, outcomes: Sequence[Outcome], points: float) -> tuple[bytes | None, list[str]]:
        if self._scale() is not None:
            return None, [f"There is no upload.csv: {self.name} has a scale, and Moodle would skip every number."]
        marks, notes = self.marks(outcomes, points, next(iter(self.rows[1][self.column + 1 :]), ""))
        comments = next((at for at, text in enumerate(self.headings) if _COMMENTS.search(text)), None)
        for row, mark in marks.items():
            self.rows[row][self.column] = mark
            if comments is not None:
                self.rows[row][comments] = _with_comment(self.rows[row][comments], outcomes[self.students[row]])
        column = self.place("Grade can be changed", "Bewertung kann geändert werden")
        locked_rows = [row for row in marks if column is not None and self.rows[row][column] in ("No", "Nein")]
        if locked := [outcomes[self.students[row]].student for row in locked_rows]:
            notes.append(f"Moodle has locked the marks of {listed(locked)}, and will skip them.")
        # An apostrophe would count as a change, so what Moodle does not read and Excel would run is left out.
        runs = {at for row in self.rows for at, text in enumerate(row) if re.match(r"\s*(?:[=@]|[-+]\w+[(|])", text)}
        columns = [at for at in range(len(self.headings)) if at not in runs or at in (0, self.column, comments)]
        return self.as_csv(self.rows, columns), [*notes, _STALE]

    def _scale(self) -> int | None:
        return self.place("Scale", "Skala", "Barème", "Escala", "Шкала")

    def _grade(self) -> int | None:
        """In any language, it stands before the maximum, which is the same on every row."""
        if (place := self.place("Grade", "Bewertung")) is not None:
            return place
        if (scale := self._scale()) is not None:
            return scale - 1
        columns = ({self.rows[row][at] for row, _ in self.people} for at in range(len(self.headings)))
        maxima = [at for at, texts in enumerate(columns) if len(texts) == 1 and re.fullmatch(r"\d+[.,]\d+", min(texts))]
        return maxima[-1] - 1 if maxima else None


def _with_comment(cell: str, outcome: Outcome) -> str:
    """What the instructor wrote on the site stays. Moodle shows a comment as HTML."""
    theirs, ours = cell.partition(OUR_COMMENT)[0], html.escape(site_comment(outcome), quote=False)
    if not ours:
        return theirs.rstrip() if OUR_COMMENT in cell else cell
    return f"{theirs.rstrip()} {OUR_COMMENT}{ours}" if name_key(theirs) else OUR_COMMENT + ours
