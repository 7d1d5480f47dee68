"""Marks for one workbook against one key. What is not certain is held for the instructor."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlregress.data.cells.name_keys import shown
from xlregress.data.sources.book import Book
from xlregress.grading.assignment.keys import Assignment, Key
from xlregress.grading.assignment.questions import Question
from xlregress.grading.assignment.student_workbook import ANSWERS, DATA, INSTRUCTIONS
from xlregress.grading.audit.find_reports import FoundReport, find_reports
from xlregress.grading.fits import label
from xlregress.grading.marking.answer_sheet import read_answers
from xlregress.grading.marking.answers import is_among_words
from xlregress.grading.marking.match_reports import RIGHT, Reading, read_reports
from xlregress.grading.marking.outcome import LEFT_TO_MARK, Mark, held
from xlregress.grading.marking.plots import PlottedNumbers, has_chart, has_residuals, plotted_series
from xlregress.grading.marking.responses import Response
from xlregress.grading.marking.shown_numbers import numbers_by_sheet, shown_attempt
from xlregress.grading.marking.slips import Attempt, Attempts
from xlregress.support.arrays import Floats
from xlregress.support.phrases import listed
from xlregress.xlsx.annotations import has_floating_text

MOST_REPORTS = 40
ROUNDS_TO_ZERO = 0.005  # at two decimals
_X_SLIPS = ("missing X", "extra X")
# What is often given in place of a statistic.
_CONFUSIONS = {
    "r_square": {"multiple_r": "R for R Square", "adjusted_r_square": "Adjusted R Square for R Square"},
    "multiple_r": {"r_square": "R Square for R"},
    "adjusted_r_square": {"r_square": "R Square for Adjusted R Square"},
}


def _no_report(question: Question) -> Mark:
    return Mark(question.id, 0, "no report", "No regression report was found for it.", needs_review=True)


class Marker:
    def __init__(self, book: Book, assignment: Assignment, key: Key, attempts: Sequence[Attempts]) -> None:
        self.book, self.assignment, self.key, self.attempts = book, assignment, key, attempts
        self.reports = find_reports(book)[:MOST_REPORTS]
        self.boxes = read_answers(book, assignment.questions, [each.area for each in self.reports])
        toolpaks = iter(read_reports(book, self.reports, [each for each in attempts if each.task.is_toolpaks]))
        self._readings = [next(toolpaks) if each.task.is_toolpaks else [] for each in attempts]
        self._responses = {
            each.id: Response(each, box.answer, key.tasks[each.fit], assignment.marking.digits)
            for each in assignment.questions
            if (box := self.boxes.get(each.id)) and not box.doubt
        }
        self._wrong_fits = [self._wrong_fit(task) for task in range(len(attempts))]

    def marks(self) -> list[Mark]:
        markers = {"report": self._report, "chart": self._chart}
        return [markers.get(each.ask, self._answer)(each) for each in self.assignment.questions]

    def wrong_numbers(self) -> Iterator[tuple[Question, float]]:
        for task in range(len(self.attempts)):
            yield from ((each.question, each.values[0]) for each in self._wrong_responses(task) if each.values)

    def unexplained_reports(self) -> list[FoundReport]:
        explained = [each.report for readings in self._readings for each in readings if each.attempt]
        return [report for report in self.reports if not any(report is each for each in explained)]

    def _numbers(self, task: int) -> list[Response]:
        responses = self._responses.values()
        return [
            each for each in responses if each.question.fit == task and each.question.is_numeric and each.is_readable
        ]

    def _wrong_responses(self, task: int) -> list[Response]:
        return [each for each in self._numbers(task) if not self._is_right(each)]

    def _is_right(self, response: Response) -> bool | None:
        question = response.question
        if response.is_among(self.key.answers[question.id]):
            return True
        return response.follows(self.attempts[question.fit].right) if question.ask == "forecast" else False

    def _wrong_fit(self, task: int) -> Attempt | None:
        """Of the student's wrong fits, the one that their answers follow.

        With no report, it is a slip that explains two or more wrong answers.
        """
        readings = self._readings[task]
        if not self.attempts[task].task.is_toolpaks and (shown_fit := self._shown_fit(task)) and shown_fit.mistake:
            return shown_fit
        if readings:
            fits = [each.attempt for each in readings if each.attempt and each.attempt.mistake]
            # Beside a right report, a wrong one is a discarded try unless an answer comes from it.
            least = 1 if readings[0].attempt and not readings[0].attempt.mistake else 0
        else:
            slips = self.attempts[task].slips if self._wrong_responses(task)[1:] else []
            # Answers that were copied from another model's fit are not an attempt at this one.
            other_x = [set(each.task.x) for each in self.attempts if each is not self.attempts[task]]
            fits, least = [each for each in slips if each.mistake not in _X_SLIPS or set(each.names) not in other_x], 2
        wrong = self._wrong_responses(task) if fits else []
        counts = [sum(bool(each.follows(fit)) for each in wrong) for fit in fits]
        return fits[counts.index(max(counts))] if counts and max(counts) >= least else None

    def _reading(self, task: int) -> Reading | None:
        """A right report if there is one, and otherwise the one that the answers follow."""
        readings, own = self._readings[task], self._wrong_fits[task]
        if not readings or readings[0].kind == RIGHT:
            return next(iter(readings), None)
        return next((each for each in readings if own and each.attempt is own), readings[0])

    def _has_unknown_fit(self, task: int) -> bool:
        """Whether the student may have fitted their own data in a way that we cannot repeat."""
        asked = self.attempts[task].task
        if not asked.is_toolpaks:
            return not self._shown_fit(task) and self._holds_work
        if not (reading := self._reading(task)) or reading.attempt or (old_y := reading.report.old_y) is None:
            return False
        given = np.round(asked.data[asked.y], 6)
        return len(old_y) < len(given) and bool(np.isin(old_y.round(6), given).all())

    def _shown_fit(self, task: int) -> Attempt | None:
        return shown_attempt(self._worked_numbers, self.attempts[task])

    @cached_property
    def _worked_numbers(self) -> list[Floats]:
        return numbers_by_sheet(self.book)

    def _other_report(self, question: Question) -> Mark:
        """Such a report has no fixed layout, so it is known by its numbers."""
        if not (attempt := self._shown_fit(question.fit)):
            if self._holds_work:
                return held(question.id, "No report has the right coefficients, but the workbook holds other work.")
            return _no_report(question)
        if attempt.mistake:
            part = question.points * self.assignment.marking.slip_credit
            return Mark(question.id, part, attempt.mistake, f"The report has a mistake. {attempt.explanation}")
        return Mark(question.id, question.points)

    def _report(self, question: Question) -> Mark:
        if not self.attempts[question.fit].task.is_toolpaks:
            return self._other_report(question)
        if not (reading := self._reading(question.fit)):
            if self._shown_fit(question.fit) is self.attempts[question.fit].right:
                return held(question.id, "A sheet has the right coefficients and errors, but not the ToolPak's report.")
            return _no_report(question)
        numbers = [f"{each.value:.6g}" for each in reading.report.entries if isinstance(each.value, float)]
        return replace(self._judged_report(question, reading), digest=zlib.crc32(" ".join(numbers).encode()))

    def _judged_report(self, question: Question, reading: Reading) -> Mark:
        where, attempt = f"The report at {reading.report.anchor}", reading.attempt
        part = question.points * self.assignment.marking.slip_credit
        if self._has_unknown_fit(question.fit):
            return held(question.id, f"{where} has only some of your rows, and its inputs were not found.")
        if not attempt:
            return Mark(question.id, 0, "wrong report", f"{where} does not follow from your data.", needs_review=True)
        if attempt.is_doubtful:
            return held(question.id, f"{where} has a mistake. {attempt.explanation}", attempt.mistake)
        if not reading.report.is_complete:
            return held(question.id, f"{where} has only some of a report's tables.")
        if attempt.mistake:
            return Mark(question.id, part, attempt.mistake, f"{where} has a mistake. {attempt.explanation}")
        if reading.comparison and reading.comparison.has_other_errors:
            return held(question.id, f"{where} is right but for its standard errors, which may be robust ones.")
        if reading.comparison and reading.comparison.misses:
            cells = listed(miss.cell.cells() for miss in reading.comparison.misses)
            comment = f"{where} is of the right data, but differs in {cells}."
            return Mark(question.id, part, "edited report", comment, needs_review=True)
        needs_residuals = attempt.fit.options.has_residual_table and "residual" not in reading.report.rows
        if needs_residuals and not has_residuals(self.book, attempt.fit):
            return Mark(question.id, part, "no residuals", f"{where} is right, but has no table of residuals.")
        return Mark(question.id, question.points)

    @cached_property
    def _series(self) -> list[PlottedNumbers]:
        return plotted_series(self.book)

    def _chart(self, question: Question) -> Mark:
        if not self.book.workbook:
            return held(question.id, "Charts can be seen only in .xlsx and .xlsm files.")
        attempts = self.attempts[question.fit]
        own = [attempts.right, self._wrong_fits[question.fit], *(each.attempt for each in self._readings[question.fit])]
        others = [each.right.fit for each in self.attempts if each is not attempts]
        found = has_chart(self._series, question.kind, attempts.task, [each.fit for each in own if each], others)
        if found:
            mark = Mark(question.id, question.points)
        elif found is None:
            mark = held(question.id, "A chart plots something that could not be recognised.")
        elif self._has_pictures():
            mark = held(question.id, "No such chart was found, but the workbook has a picture.")
        else:
            mark = Mark(question.id, 0, "no chart", "No chart plots what was asked for.")
        return replace(mark, digest=zlib.crc32(" ".join(f"{each.y[:1].sum():.6g}" for each in self._series).encode()))

    def _has_pictures(self) -> bool:
        assert self.book.workbook
        return any("/media/" in part for part in self.book.workbook.package.parts())

    @cached_property
    def _answered_elsewhere(self) -> bool:
        """Whether every box for a short answer is empty although the workbook has been worked in."""
        short = [
            self.boxes[each.id] for each in self.assignment.questions if each.id in self.boxes and each.ask != "written"
        ]
        is_answered = any(box.answer is not None and not box.doubt for box in short or self.boxes.values())
        return not is_answered and self._holds_work

    @cached_property
    def _holds_work(self) -> bool:
        data = self.key.tasks[0].data
        given = sum(map(len, data.values()))
        sheets = (self.book.sheet(name) for name in self.book.sheet_names if name not in (INSTRUCTIONS, ANSWERS))
        has_more_sheets = bool(set(self.book.sheet_names) - {INSTRUCTIONS, DATA, ANSWERS})
        return has_more_sheets or sum(np.isfinite(each.numbers).sum() for each in sheets) > given

    def _answer(self, question: Question) -> Mark:
        accepted = self.key.answers.get(question.id)
        right = question.shown(accepted[0]) if accepted else ""
        box = self.boxes.get(question.id)
        given = "" if not box or box.answer is None else shown(box.answer)
        return replace(self._judged_box(question), given=given, right=right)

    def _judged_box(self, question: Question) -> Mark:
        if not (box := self.boxes.get(question.id)):
            return held(question.id, "Its place on the Answers sheet was not found.")
        if box.doubt:
            return held(question.id, box.doubt)
        if box.answer is None and self._answered_elsewhere:
            return held(question.id, "The answer boxes are empty, but the workbook holds other work.")
        if box.answer is None and self.book.workbook and has_floating_text(self.book.workbook):
            return held(question.id, "The answer box is empty, but the workbook has a text box or a note.")
        if box.answer is None:
            return Mark(question.id, 0, "no answer", "No answer was given.")
        if question.ask == "written":
            return Mark(question.id, None, "", LEFT_TO_MARK)
        if not (response := self._responses[question.id]).is_readable:
            wanted = "one number" if question.is_numeric else listed(reversed(question.choices), "or")
            return held(question.id, f"The answer could not be read as {wanted}.")
        mark = self._judged_choice(response) if question.ask == "best" else self._judged(response)
        if mark.mistake == "wrong value" and not response.bound and is_among_words(box.answer):
            return held(question.id, "The number is not the right one, but the words with it may change its meaning.")
        return mark

    def _judged_choice(self, response: Response) -> Mark:
        question = response.question
        if self._is_right(response):
            return Mark(question.id, question.points)
        fits = [own or each.right for own, each in zip(self._wrong_fits, self.attempts)]
        own = next(filter(None, self._wrong_fits), None)
        if own and response.is_among(question.best_of([each.fit for each in fits])):
            return self._followed_through(question, own, self._wrong_fits.index(own))
        return Mark(question.id, 0, "wrong conclusion", "Compare the statistic across the models.")

    def _judged(self, response: Response) -> Mark:
        question = response.question
        attempts, own = self.attempts[question.fit], self._wrong_fits[question.fit]
        is_right = self._is_right(response)
        # Adjusted R Square can agree with R Square to three digits. Further digits then tell which was meant.
        if is_right and (question.tolerance or response.spells(self.key.answers[question.id])):
            return Mark(question.id, question.points)
        follows = response.follows(own) if own else False
        is_explained = follows or (not is_right and self._has_too_few_digits(response))
        if not is_explained and (confusion := self._confusion(response, [attempts.right, own])):
            return confusion
        if is_right:
            return Mark(question.id, question.points)
        if own and follows:
            return self._followed_through(question, own, question.fit)
        if other := self._other_own_fit(response):
            return self._followed_through(question, other, question.fit)
        if self._has_unknown_fit(question.fit):
            return held(question.id, "This is not the right answer, but may follow from the work that is held.")
        if is_right is None:
            return held(
                question.id, "This is near the right forecast, and may come from coarsely rounded coefficients."
            )
        if own and follows is None:
            return held(question.id, f"This may follow from your own fit, which has a mistake. {own.explanation}")
        if question.is_numeric:
            return self._wrong_number(response)
        return Mark(question.id, 0, "wrong conclusion", "Compare the p-value with the significance level.")

    def _other_own_fit(self, response: Response) -> Attempt | None:
        """With no right report, the answers may come from several, as when each X was fitted alone."""
        readings = self._readings[response.question.fit]
        if not readings or readings[0].kind == RIGHT:
            return None
        return next((each.attempt for each in readings if each.attempt and response.follows(each.attempt)), None)

    def _confusion(self, response: Response, fits: Sequence[Attempt | None]) -> Mark | None:
        for key, mistake in _CONFUSIONS.get(response.question.ask, {}).items():
            other = replace(response.question, ask=key)
            if any(response.spells(other.answers(each.fit, each.names)) for each in fits if each):
                comment = f"You gave {label(key)}, and the question asks for {label(response.question.ask)}."
                return Mark(other.id, 0, mistake, comment)
        return None

    def _followed_through(self, question: Question, own: Attempt, task: int) -> Mark:
        comment = f"This follows correctly from your own fit, which has a mistake. {own.explanation}"
        if own.is_doubtful:
            return held(question.id, comment, own.mistake)
        # A slip costs once: in the report's points if there are any, and otherwise here.
        marking, reading = self.assignment.marking, self._reading(task)
        is_asked = any(each.ask == "report" and each.fit == task for each in self.assignment.questions)
        share = marking.follow_through if is_asked else marking.slip_credit
        costs_nothing = is_asked and reading is not None and reading.kind == RIGHT
        return Mark(question.id, question.points * share, own.mistake, comment, needs_review=costs_nothing)

    def _has_too_few_digits(self, response: Response) -> bool:
        accepted = self.key.answers[response.question.id]
        is_rounded_away = response.question.is_p_value and response.values == [0] and accepted[0] < ROUNDS_TO_ZERO
        return is_rounded_away or response.spells(accepted, min(response.digits, 2))

    def _wrong_number(self, response: Response) -> Mark:
        question, digits = response.question, self.assignment.marking.digits
        attempts = self.attempts[question.fit]
        if self._has_too_few_digits(response):
            return Mark(question.id, 0, "too few digits", f"Give it {question.precision(digits)}.")
        for slip in (*attempts.other_levels, *attempts.slips):
            if response.spells(question.answers(slip.fit, slip.names)):
                return Mark(question.id, 0, slip.mistake, f"This value comes from a mistake. {slip.explanation}")
        return Mark(question.id, 0, "wrong value", "This is not the right value.")
