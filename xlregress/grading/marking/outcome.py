"""Each student's result, and the feedback that they get. It holds nothing about any other student."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from xlregress.grading.assignment.keys import Assignment
from xlregress.grading.course.roster import Student
from xlregress.support.phrases import listed, printable

LEFT_TO_MARK = "Your instructor will mark this."
USE_EVERY_ROW = " Use every row, unchanged."


@dataclass(frozen=True)
class Mark:
    question: str
    points: float | None  # None until the instructor has marked it
    mistake: str = ""
    comment: str = "Correct."
    given: str = ""
    right: str = ""
    needs_review: bool = False
    digest: int = 0  # of the report or the charts, to notice when they change
    typed_comment: str = ""

    @property
    def is_held(self) -> bool:
        return self.needs_review and self.points is None

    @property
    def comment_for_instructor(self) -> str:
        comment = re.sub(r"\byour (?=own fit|rows|data)", "the student's ", self.comment)
        return "It is yours to mark." if comment == LEFT_TO_MARK else comment.replace(USE_EVERY_ROW, "")


def held(question: str, reason: str, mistake: str = "") -> Mark:
    return Mark(question, None, mistake, reason, needs_review=True)


@dataclass
class Outcome:
    student: Student
    status: Literal["marked", "review", "missing", "excused"] = "missing"
    file: str = ""
    marks: list[Mark] = field(default_factory=list)
    late_penalty: float | None = None  # the share lost, if it was late
    problem: str = ""  # why the file could not be marked
    set_total: float | None = None  # by the instructor, in place of the sum
    comment: str = ""  # the instructor's
    is_draft: bool = False
    digest: str = ""  # of the file

    @property
    def total(self) -> float | None:
        """None unless it was marked. Written and held answers count once the instructor has marked them."""
        if self.set_total is not None or self.status != "marked":
            return self.set_total
        return round(sum(mark.points or 0 for mark in self.marks) * (1 - (self.late_penalty or 0)), 4)

    @property
    def waiting(self) -> list[Mark]:
        """Those that the total still lacks."""
        return [mark for mark in self.marks if mark.points is None and self.set_total is None]

    @property
    def can_be_uploaded(self) -> bool:
        return self.total is not None and not any(mark.is_held for mark in self.waiting)

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(mark.mistake for mark in self.marks if mark.mistake))


@dataclass(frozen=True)
class Review:
    """Something for the instructor to look at."""

    student: Student | None
    file: str
    reason: str


def feedback(outcome: Outcome, assignment: Assignment) -> str:
    lines = [assignment.title, f"Feedback for {outcome.student}", summary(outcome, assignment)]
    lines += [*outcome.comment.splitlines(), ""]
    for question, mark in zip(assignment.questions, outcome.marks):
        points = "not marked yet" if mark.points is None else f"{mark.points:g} of {question.points:g}"
        falls_short = bool(mark.mistake) or (mark.points is not None and mark.points < question.points)
        said = remarks(mark, with_right_answer=falls_short)
        lines += [f"{question.id} ({points}): {question.text}", *(f"    {line}" for line in said), ""]
    return "\n".join(map(printable, lines))


def summary(outcome: Outcome, assignment: Assignment) -> str:
    if outcome.total is None:
        if outcome.status in ("missing", "excused"):
            return "Nothing was handed in."
        return f"Your instructor will look at this submission. {outcome.problem}".strip()
    sentences = [f"Mark: {outcome.total:g} of {assignment.points:g}."]
    if outcome.set_total is not None:
        sentences.append("Your instructor set this total." if outcome.file else "No file was handed in.")
    elif outcome.late_penalty is not None:
        sentences.append(lateness(outcome))
    if outcome.waiting:
        sentences.append(f"Still to be marked: {listed(mark.question for mark in outcome.waiting)}.")
    return " ".join(sentences)


def lateness(outcome: Outcome) -> str:
    return f"It was late, which costs {100 * outcome.late_penalty:g}%." if outcome.late_penalty else "It was late."


def remarks(mark: Mark, with_right_answer: bool) -> Iterator[str]:
    if mark.given:
        yield f"Your answer: {mark.given}"
    yield mark.comment
    yield from mark.typed_comment.splitlines()
    if mark.right and with_right_answer:
        yield f"The right answer: {mark.right}"


def site_comment(outcome: Outcome) -> str:
    sentences = [outcome.comment]
    if outcome.late_penalty and outcome.set_total is None:
        sentences.append(lateness(outcome))
    for mark in outcome.marks:
        if said := " ".join(filter(None, [mark.comment if mark.mistake else "", mark.typed_comment])):
            sentences.append(f"{mark.question}: {said}")
    return " ".join(filter(None, sentences))
