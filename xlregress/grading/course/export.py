"""What the gradebook exports of Canvas and Moodle have in common."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.grading.course.roster import Register, Student, header_row, students_in
from xlregress.grading.marking.outcome import Outcome, Review
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote


class Export(ABC):
    encoding: ClassVar[str]

    def __init__(self, rows: list[list[str]], name: str, separator: str = ",") -> None:
        self.rows, self.name, self._separator = rows, name, separator
        self.headings = rows[header_row(rows, name)]
        for row in filter(None, rows):
            row += [""] * (len(self.headings) - len(row))
        self.people = students_in(rows, name)
        self.students: dict[int, int] = {}  # by row
        self.column = 0  # for the marks

    @abstractmethod
    def account(self, row: int, person: Student) -> str: ...

    @abstractmethod
    def upload(self, outcomes: Sequence[Outcome], points: float) -> tuple[bytes | None, list[str]]:
        """The CSV, if the site can take one, and notes on it."""

    def join(self, register: Register) -> list[Review]:
        """Teach the register the site's accounts. An empty one takes the site's students for the class."""
        people = [person for _, person in self.people]
        pairs = register.match(people) if register.students else dict(enumerate(map(register.add, people)))
        reviews = []
        for place, (row, person) in enumerate(self.people):
            if place in pairs:
                register.link(pairs[place], Student(self.account(row, person), person.name))
                self.students[row] = pairs[place]
            else:
                register.outsiders.add(self.account(row, person))
                reviews.append(Review(person, self.name, "This row matches no one student, and got no mark."))
        return reviews

    def place(self, *headings: str) -> int | None:
        """Of the one column with any of these headings. Canvas adds the assignment's number to its title."""
        wanted = set(map(name_key, headings))
        keys = [{name_key(text), name_key(re.sub(r"\(\d+\)\s*$", "", text))} for text in self.headings]
        places = [index for index, each in enumerate(keys) if each & wanted]
        return places[0] if len(places) == 1 else None

    def choose_column(self, heading: str) -> None:
        if (place := self.place(heading)) is None:
            choices = [text for text in self.headings if re.search(r"\(\d+\)\s*$", text)] or self.headings
            raise InputError(
                f"{self.name} has no one column {quote(heading)} for the marks. "
                f"Name it with --column: {listed(map(quote, choices), 'or')}."
            )
        self.column = place

    def marks(self, outcomes: Sequence[Outcome], points: float, maximum: str) -> tuple[Mapping[int, str], list[str]]:
        """By row, scaled to the site's maximum and written with its decimal mark; and notes on them."""
        numeral, notes = read_numeral(maximum), []
        most = next(iter(numeral.readings.values())) if numeral else points
        scale, point = most / points if most and points else 1, "," if re.search(r",\d\d?$", maximum) else "."
        if scale != 1:
            notes.append(f"The marks in {self.name} were scaled from {points:g} points to its {most:g}.")
        totals = {index: each.total or 0 for index, each in enumerate(outcomes) if each.can_be_uploaded}
        if absent := [outcomes[each].student for each in sorted(totals.keys() - self.students.values())]:
            notes.append(f"{self.name} does not list {listed(absent)}; enter their marks by hand.")
        marks = {
            row: f"{round(totals[student] * scale, 2):.10g}".replace(".", point)
            for row, student in self.students.items()
            if student in totals and self.rows[row][self.column].strip().upper() != "EX"
        }
        return marks, notes

    def as_csv(self, rows: Sequence[Sequence[str]], columns: Sequence[int]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerows([row[at] for at in columns] for row in rows if row)
        return text.getvalue().encode(self.encoding)
