"""The class: a plain list, or a gradebook as Canvas or Moodle exports it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.sources.book import Book
from xlregress.data.sources.text_file import read_text_rows
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote

# In order of preference. Moodle's Identifier changes with each assignment, so it comes last.
ID_HEADINGS = (
    *("id", "student id", "studentid", "student number", "sid", "id number", "sis user id", "sis login id"),
    *("username", "login", "email", "e-mail", "email address", "identifier"),
)
NAME_HEADINGS = ("name", "full name", "student", "student name")
NAME_PARTS = (("first name", "firstname"), ("last name", "lastname", "surname"))
STATUS_HEADINGS = ("status", "statut", "estado", "stato", "статус", "durum")  # of Moodle's worksheet
MOST_STUDENTS = 20_000


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    aliases: Sequence[str] = ()  # other IDs, logins and addresses

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


def read_roster(path: Path) -> list[Student]:
    found: dict[str, tuple[int, Student]] = {}
    for row, student in students_in(roster_rows(path), path.name):
        if name_key(student.id) in found:
            raise InputError(
                f"Rows {found[name_key(student.id)][0] + 1} and {row + 1} of {path.name} both have the ID "
                f"{quote(student.id)}. Give each student their own."
            )
        found[name_key(student.id)] = row, student
    if not 0 < len(found) <= MOST_STUDENTS:
        raise InputError(f"{path.name} lists {len(found):,} students, and a roster needs 1 to {MOST_STUDENTS:,}.")
    return [student for _, student in found.values()]


def students_in(rows: Sequence[Sequence[str]], file: str) -> list[tuple[int, Student]]:
    """Each with the index of their row."""
    top = header_row(rows, file)
    headings = list(map(name_key, rows[top]))
    ids = [headings.index(heading) for heading in ID_HEADINGS if heading in headings]
    names = [headings.index(heading) for heading in NAME_HEADINGS if heading in headings][:1]
    names = names or [headings.index(each) for part in NAME_PARTS for each in part if each in headings]
    if is_moodle(rows) and not names:  # in another language, or for blind marking, which shows no names
        emails = [index for index, text in enumerate(rows[top + 1]) if "@" in text][:1]
        ids = list(dict.fromkeys([*ids, *emails, 0]))
        names = [] if headings[1] in STATUS_HEADINGS else [1]
    students = []
    for index, row in enumerate(rows[top + 1 :], top + 1):
        texts = [*map(str.strip, row), *[""] * len(headings)]
        known, name = [texts[at] for at in ids if texts[at]], " ".join(texts[at] for at in names).strip()
        if known or (name and not ids):
            students.append((index, Student((known or [name])[0], name, known[1:])))
        elif name and "points possible" not in name_key(name):
            raise InputError(f"Row {index + 1} of {file} has no ID for {quote(name)}. Add one, or delete the row.")
    return students


def header_row(rows: Sequence[Sequence[str]], file: str) -> int:
    for index, row in enumerate(rows[:20]):
        if {*ID_HEADINGS, *NAME_HEADINGS} & set(map(name_key, row)) or is_moodle(rows):
            return index
    raise InputError(f'{file} has no column of students. Head one "id", and another "name".')


def is_moodle(rows: Sequence[Sequence[str]]) -> bool:
    """Its grading worksheet starts each row with a word and the participant's number."""
    return len(rows) > 1 and len(rows[0]) > 5 and all(re.fullmatch(r"\D{3,}\d+", row[0]) for row in rows[1:] if row)


class Register:
    """Finds the one student that an ID or a name stands for."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students: list[Student] = []
        self.outsiders: set[str] = set()  # accounts on the site that belong to none of them
        self.blind_names = {"Participant"}  # what Moodle calls everybody when marking is blind
        self._groups: dict[str, set[int]] = {}
        self._by_id: dict[str, set[int]] = {}
        self._by_name: dict[str, set[int]] = {}
        for student in students:
            self.add(student)

    def add(self, student: Student) -> int:
        self.students.append(student)
        self.link(len(self.students) - 1, student)
        return len(self.students) - 1

    def link(self, index: int, known_as: Student) -> None:
        for text in (known_as.id, *known_as.aliases):
            self._by_id.setdefault(name_key(text), set()).add(index)
        # Canvas writes "Doe, Jane" as doejane, so any rotation of the words is the same name.
        words = _words(known_as.name)
        for start in range(len(words)):
            self._by_name.setdefault("".join(words[start:] + words[:start]), set()).add(index)

    def add_to_group(self, group: str, index: int) -> None:
        if key := _group_key(group):
            self._groups.setdefault(key, set()).add(index)

    def members(self, group: str) -> set[int]:
        return self._groups.get(_group_key(group), set())

    def is_blind(self, name: str) -> bool:
        """In German the worksheet has Teilnehmer/in, and the files Teilnehmerinnen."""
        return not self.named(name) and any(_group_key(name).startswith(_group_key(each)) for each in self.blind_names)

    def is_called(self, index: int, name: str) -> bool:
        """Some sites put a username before the name."""
        words = name.split()
        return any(index in self.named(" ".join(words[start:])) for start in (0, 1))

    def with_id(self, text: str) -> set[int]:
        return self._by_id.get(name_key(text), set())

    def named(self, name: str) -> set[int]:
        return self._by_name.get("".join(_words(name)), set())

    def may_be_called(self, index: int, name: str) -> bool:
        """False if the student has a name and this is plainly another."""
        words = [word for word in _words(self.students[index].name) if len(word) > 1]
        return not words or not name or any(word in "".join(_words(name)) for word in words)

    def _with_ids_of(self, person: Student) -> set[int]:
        """A bare number may be another system's, so the name must not speak against it."""
        found = ((text, index) for text in (person.id, *person.aliases) for index in self.with_id(text))
        return {index for text, index in found if not text.isdecimal() or self.may_be_called(index, person.name)}

    def match(self, people: Sequence[Student]) -> dict[int, int]:
        """Pairs people, by their places, one to one with students: by ID and name, then by ID, then by name."""
        by_id = list(map(self._with_ids_of, people))
        by_name = [self.named(each.name) for each in people]
        pairs: dict[int, int] = {}
        for candidates in (list(map(set.intersection, by_id, by_name)), by_id, by_name):
            taken = set(pairs.values())
            free = {person: found - taken for person, found in enumerate(candidates) if person not in pairs}
            claims = Counter(student for found in free.values() for student in found)
            pairs |= {
                person: min(found) for person, found in free.items() if len(found) == 1 and claims[min(found)] == 1
            }
        return pairs


def _group_key(name: str) -> str:
    """A file's name loses the punctuation."""
    return "".join(_words(name)).replace("_", "")


def _words(name: str) -> list[str]:
    """Without accents, which file names and exports often lose."""
    return re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name_key(name))))


def roster_rows(path: Path) -> list[list[str]]:
    book = Book(path)
    if book.sheet_names == [""]:
        return read_text_rows(path.read_bytes(), path.name)[0]
    lines = book.sheet(book.sheet_names[0]).lines(across=True)
    return [["" if (value := line.value(at)) is None else shown(value) for at in range(len(line))] for line in lines]
