"""The stored keys: one line of JSON for the assignment, then one for each student. See docs/stored-formats.md."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson

from xlregress.api.regression import Regression
from xlregress.grading.assignment.questions import Question
from xlregress.grading.assignment.spec import Marking
from xlregress.grading.course.roster import Student
from xlregress.grading.fits import fit_table, is_toolpaks
from xlregress.support.errors import InputError

FORMAT = 2
FILE_NAME = "keys.jsonl"


@dataclass(frozen=True)
class Task:
    """One regression that was set. `data` may have columns that it does not use."""

    data: Mapping[str, Sequence[float]]
    y: str
    x: list[str]
    options: Mapping[str, Any]

    @property
    def is_toolpaks(self) -> bool:
        return is_toolpaks(self.options)

    def fit(self) -> Regression:
        return fit_table(self.data, self.y, self.x, self.options)


@dataclass(frozen=True)
class Key:
    student: Student | None  # None if the whole class shares it
    tasks: Sequence[Task]
    answers: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by question: each that counts as right
    coefficients: Sequence[float] = ()  # to recognise these numbers in another student's work

    def line(self) -> bytes:
        return orjson.dumps(self, option=orjson.OPT_APPEND_NEWLINE)


@dataclass(frozen=True)
class Assignment:
    title: str
    marking: Marking
    questions: Sequence[Question]

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    def line(self) -> bytes:
        return orjson.dumps({"xlregress_keys": FORMAT, **asdict(self)}, option=orjson.OPT_APPEND_NEWLINE)


class Keys:
    """Only one student's data are in memory at a time."""

    def __init__(self, assignment: Assignment, shared: Key | None = None, path: Path | None = None) -> None:
        self.assignment, self.shared, self._path = assignment, shared, path
        self._offsets: list[int] = []

    @classmethod
    def read(cls, path: Path) -> "Keys":
        with path.open("rb") as file:
            try:
                head = orjson.loads(file.readline())
                if head["xlregress_keys"] > FORMAT:
                    raise InputError(f"{path} was written by a newer xlregress. Upgrade to read it.")
                questions = [Question(**each) for each in head["questions"]]
                keys = cls(Assignment(head["title"], Marking(**head["marking"]), questions), path=path)
                offset = file.tell()
                for line in file:
                    if (key := _key(line)).student:
                        keys._offsets.append(offset)
                    else:
                        keys.shared = key
                    offset += len(line)
            except (orjson.JSONDecodeError, KeyError, TypeError) as error:
                raise InputError(f"{path} is damaged, or is not the keys that assign wrote.") from error
        return keys

    def __iter__(self) -> Iterator[Key]:
        """The students' own keys."""
        return map(self.of, range(len(self._offsets)))

    def of(self, student: int) -> Key:
        if self.shared:
            return self.shared
        assert self._path
        with self._path.open("rb") as file:
            file.seek(self._offsets[student])
            return _key(file.readline())

    def lines(self) -> Iterator[bytes]:
        yield self.assignment.line()
        yield from (key.line() for key in ([self.shared] if self.shared else self))


def _key(line: bytes) -> Key:
    stored = orjson.loads(line)
    student = stored["student"] and Student(**stored["student"])
    return Key(student, [Task(**each) for each in stored["tasks"]], stored["answers"], stored["coefficients"])
