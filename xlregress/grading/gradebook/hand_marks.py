"""Putting what people typed into the students' outcomes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.grading.assignment.keys import Assignment
from xlregress.grading.course.roster import Student
from xlregress.grading.gradebook.format_1 import differences
from xlregress.grading.gradebook.layout import (
    MARKS,
    NOTES,
    SET_TOTAL,
    TO_MARK,
    TO_TYPE_IN,
    TOTAL,
    WAIVE_LATE,
    Place,
    row_key,
)
from xlregress.grading.gradebook.merging import Merged
from xlregress.grading.gradebook.reading import Entry
from xlregress.grading.marking.outcome import LEFT_TO_MARK, Mark, Outcome, held
from xlregress.grading.marking.verdicts import read_verdict
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

_UNSHOWN = "\0"  # starts a checksum that stands for a report, a chart or a file
_OUT_OF = "\1"  # parts the work from the points that it was out of
MOST_PROBLEMS = 10


class HandMarks:
    def __init__(self, typed: Merged, assignment: Assignment, students: Sequence[Student]) -> None:
        """Everything typed is checked here, before any file is marked or written."""
        self.typed, self.assignment = typed, assignment
        self.work: dict[Place, str] = {}  # what a mark at each place is for, as of this run
        self.changed: dict[Place, str] = {}  # warnings, where a typed mark was for other work
        self._numbers: dict[Place, list[float]] = {}  # two or more where markers disagree
        self._known = {name_key(each.id) for each in students}
        self._points = {each.id: each.points for each in assignment.questions}
        problems = []
        for place, entry in typed.entries.items():
            try:
                self._read(place, entry)
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError(" ".join(list(dict.fromkeys(problems))[:MOST_PROBLEMS]))

    def _read(self, place: Place, entry: Entry) -> None:
        if place.heading not in TO_TYPE_IN.get(place.sheet, ()):
            return
        student, _, question = place.row.partition("\t")
        labels, earlier = self.typed.labels[place.sheet, place.row], self.typed.earlier.cells.get(place.sheet, {})
        if student not in self._known and place.row not in earlier:
            raise InputError(f"{labels.get('ID', entry).where} is no student's ID. Correct it, or delete the row.")
        if place.sheet == TO_MARK and question.upper() not in self._points:
            raise InputError(f"{labels.get('Question', entry).where} must be {listed(self._points, 'or')}. Correct it.")
        if place.heading == WAIVE_LATE:
            self._numbers[place] = _waivers(entry)
        elif place.heading != "Comment":
            most = self._points.get(question.upper(), self.assignment.points)
            before = _parts(self.typed.marked_work.get(place, ""))[1]
            advice = f" It was out of {before}; a run without --spec has the first rules." if before else ""
            self._numbers[place] = _numbers(entry, most, advice if before != f"{most:g}" else "")

    def apply(self, outcome: Outcome) -> list[str]:
        """Returns what the instructor should look at."""
        key, questions = row_key(outcome.student.id), self.assignment.questions
        places = [Place(TO_MARK, row_key(outcome.student.id, each.id), "Mark") for each in questions]
        total, waiver = Place(MARKS, key, SET_TOTAL), Place(MARKS, key, WAIVE_LATE)
        was_read, unsure = bool(outcome.marks), list(self._take_unrecorded(outcome))
        if not was_read and any(place in self._numbers or self._comment(place) for place in places):
            outcome.marks = [held(each.id, "Not marked.") for each in questions]
        whole = _UNSHOWN + outcome.digest
        work = [mark.given or f"{_UNSHOWN}{mark.digest}" for mark in outcome.marks] if was_read else repeat(whole)
        self.work[total] = f"{whole}{_OUT_OF}{self.assignment.points:g}"
        self.work |= {at: f"{done}{_OUT_OF}{each.points:g}" for at, done, each in zip(places, work, questions)}
        outcome.marks = [self._mark(place, mark) for place, mark in zip(places, outcome.marks)]
        outcome.comment = self._comment(total)
        if self._numbers.get(waiver) == [1] and outcome.late_penalty is not None:
            outcome.late_penalty = 0
        if outcome.marks:
            outcome.status = "review" if outcome.is_draft or self._is_all_held(outcome, was_read) else "marked"
        elif outcome.status == "missing" and self._is_excused(outcome.student):
            outcome.status = "excused"
        if len(self._numbers.get(total, ())) == 1:
            outcome.set_total, outcome.status = self._numbers[total][0], "marked"
        elif self._is_disputed(total) or self._is_disputed(waiver):
            outcome.status = "review"
        names = [*(each.id for each in questions), SET_TOTAL, WAIVE_LATE]
        reasons = [f"{name}: {each}" for name, at in zip(names, [*places, total, waiver]) for each in self._doubts(at)]
        for name, at in zip([*(each.id for each in questions), "Comment"], [*places, total]):
            if (clash := self.typed.clashes.get(at._replace(heading="Comment"))) and not self._is_disputed(at):
                reasons.append(f"{name}: The markers' comments differ, and both were kept. {clash}")
        return reasons + unsure

    def _is_disputed(self, place: Place) -> bool:
        return len(self._numbers.get(place, ())) > 1

    def _comment(self, beside: Place) -> str:
        entry = self.typed.entries.get(beside._replace(heading="Comment"))
        return entry.text if entry else ""

    def _mark(self, place: Place, mark: Mark) -> Mark:
        numbers, mark = self._numbers.get(place, []), replace(mark, typed_comment=self._comment(place))
        if self._is_disputed(place):
            return replace(mark, points=None, mistake="", comment=LEFT_TO_MARK, needs_review=True)
        if numbers:
            comment = "Marked by your instructor."
            return replace(mark, points=numbers[0], mistake="", comment=comment, needs_review=False)
        return mark

    def _is_all_held(self, outcome: Outcome, was_read: bool) -> bool:
        """A held question leaves the student marked, unless the file or every answer in it is in doubt."""
        if not was_read:
            return any(mark.is_held for mark in outcome.marks)
        answers = [mark for mark, each in zip(outcome.marks, self.assignment.questions) if each.has_answer_cell]
        return all(mark.is_held for mark in answers or outcome.marks)

    def _doubts(self, place: Place) -> Iterator[str]:
        if self._is_disputed(place):
            both = self.typed.clashes.get(place, f"The cell has {quote(self.typed.entries[place].text)}.")
            yield f'The markers\' entries conflict. {both} Type the one that counts on the sheet "{place.sheet}".'
        if place not in self.typed.marked_work or place not in self.work:
            return
        (before, was_out_of), (now, out_of) = _parts(self.typed.marked_work[place]), _parts(self.work[place])
        is_answer = not before.startswith(_UNSHOWN)
        # A gradebook of format 1 shows a comment where there was no answer.
        is_unknown = is_answer and now.startswith(_UNSHOWN) and not self.typed.earlier.title
        if name_key(before) != name_key(now) and not is_unknown:
            self.changed[place] = f"Marked when it was: {before}" if is_answer else "Marked before the work changed."
            what = "The work has changed"
        elif was_out_of not in ("", out_of):
            self.changed[place] = f"Marked when it was out of {was_out_of}."
            what = f"The points have changed from {was_out_of} to {out_of}"
        else:
            return
        yield (
            f"{what} since it was marked by hand, and the mark still counts. "
            f'Type another, or clear the cell under Changed on the sheet "{place.sheet}".'
        )

    def _take_unrecorded(self, outcome: Outcome) -> Iterator[str]:
        """From gradebooks of format 1. What may not be a correction is reported, and kept under Notes."""
        key = row_key(outcome.student.id)
        places = {each: Place(TO_MARK, row_key(outcome.student.id, each), "Mark") for each in self._points}
        places[SET_TOTAL] = Place(MARKS, key, SET_TOTAL)
        for book in (each for each in self.typed.books if key in each.unrecorded_marks):
            row, by_hand = book.unrecorded_marks[key], [each for each, at in places.items() if at in self._numbers]
            typed, doubtful = differences(row, outcome, self._points, by_hand)
            for name, entry in typed.items():
                place, labels = places[name], {"ID": row["ID"], "Question": entry._replace(value=name)}
                self.typed.entries[place] = entry._replace(formula="")
                self.typed.labels.setdefault((place.sheet, place.row), labels)
                self._read(place, entry)
            if doubtful:
                had = (f"{TOTAL if name == SET_TOTAL else name} {each.text}" for name, each in doubtful.items())
                text = f"{book.path.name} had {listed(had)}."
                self.typed.add_note(MARKS, key, row["ID"], text)
                yield f"{text} If that was your correction, type it again."

    def _is_excused(self, student: Student) -> bool:
        """Whether someone has typed that over the student's status, or under Notes."""
        note = self.typed.entries.get(Place(MARKS, row_key(student.id), NOTES))
        return bool(note and re.search(r"(?im)^(?:status: )?(?:excused\b|ex$)", note.text))


def _parts(work: str) -> tuple[str, str]:
    """The work, and the points that it was out of if they are known."""
    text, _, points = work.partition(_OUT_OF)
    return text, points


def _numbers(entry: Entry, most: float, advice: str) -> list[float]:
    numbers = []
    for text in entry.text.split(" or "):
        numeral = read_numeral(text)
        number = min(numeral.readings.values()) if numeral and not numeral.unit else -1
        if not 0 <= number <= most:
            raise InputError(f"{entry.where} must be a number from 0 to {most:g}. Correct it.{advice}")
        numbers.append(number)
    return list(dict.fromkeys(numbers))


def _waivers(entry: Entry) -> list[float]:
    verdicts = [[1.0] if name_key(text) == "x" else read_verdict(text) for text in entry.text.split(" or ")]
    if not all(verdicts):
        raise InputError(f"{entry.where} must be yes or no. Correct it.")
    return list(dict.fromkeys(each[0] for each in verdicts))
