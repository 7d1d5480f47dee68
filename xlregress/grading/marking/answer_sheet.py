"""Reading a student's ID and answers back from their workbook, by its labels."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind, kind_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.ranges.headings import find_text
from xlregress.data.sources.book import Book
from xlregress.grading.assignment.questions import Question
from xlregress.grading.assignment.student_workbook import ANSWER_LABEL, ANSWERS, ID_LABEL, QUESTION_LABEL
from xlregress.sheet.address import Area
from xlregress.sheet.values import CellError

MOST_ROWS, COLUMNS_BESIDE = 5000, 4
Answer = float | str | bool | CellError | None


class AnswerBox(NamedTuple):
    answer: Answer
    doubt: str = ""  # why this may not be the student's answer


def stated_id(book: Book) -> str | None:
    for sheet in map(book.sheet, book.sheet_names):
        for column, row in find_text(sheet, [ID_LABEL])[0]:
            if column + 1 < len(sheet.numbers) and (value := sheet.line(column + 1).value(row)) is not None:
                return shown(value)
    return None


def read_answers(book: Book, questions: Sequence[Question], reports: Sequence[Area] = ()) -> dict[str, AnswerBox]:
    """By question, for those whose place was found. Rows and columns may have been inserted."""
    texts = {each.id: name_key(each.text) for each in questions if each.has_answer_cell}
    boxes: dict[str, AnswerBox] = {}
    for name, table in _tables(book, texts, reports) if texts else ():
        for question, box in table.items():
            first = boxes.setdefault(question, box)
            if box.answer is None or name_key(box.answer) == name_key(first.answer):
                continue
            if first.answer is None:
                boxes[question] = AnswerBox(
                    box.answer, f'The answer box is empty, but not its copy on the sheet "{name}".'
                )
            else:
                both = f"{shown(first.answer)}\n{name}: {shown(box.answer)}"
                boxes[question] = AnswerBox(both, f'A copy on the sheet "{name}" has another answer.')
    return boxes


def _tables(book: Book, texts: dict[str, str], reports: Sequence[Area]) -> Iterator[tuple[str, dict[str, AnswerBox]]]:
    for name in sorted(book.sheet_names, key=lambda name: name != ANSWERS):
        sheet = book.sheet(name)
        labels, answers = find_text(sheet, [QUESTION_LABEL, ANSWER_LABEL])
        for column, row in labels:
            if beside := [at for at, answer_row in answers if answer_row == row and at > column]:
                end = min([top for at, top in labels if at == column and top > row] + [row + MOST_ROWS])
                rows = range(row + 1, min(end, sheet.numbers.shape[1]))
                # A report under the last question is no part of its answer.
                last = max((at for at in rows if _question_in(sheet.line(column), at)), default=row)
                tops = [each.top for each in reports if each.sheet == name and each.top > last]
                rows = range(rows.start, min([rows.stop, *tops]))
                yield name, _boxes(sheet, column, min(beside), rows, texts)


def _boxes(
    sheet: Block, label_column: int, answer_column: int, rows: range, texts: dict[str, str]
) -> dict[str, AnswerBox]:
    """An answer may stand on any of its question's rows, and a written one may take several."""
    lines = sheet.lines()
    around = lines[label_column:answer_column] + lines[answer_column + 1 : answer_column + 1 + COLUMNS_BESIDE]
    rows_of: dict[str, list[int]] = {}
    current: list[int] = []
    for row in rows:
        if question := _question_in(lines[label_column], row):
            current = rows_of.setdefault(question, [])
        current.append(row)
    boxes = {}
    for question in texts.keys() & rows_of.keys():
        if inside := _filled([lines[answer_column]], rows_of[question]):
            boxes[question] = AnswerBox(_joined(inside))
        elif stray := [v for v in _filled(around, rows_of[question]) if not _is_ours(v, question, texts[question])]:
            boxes[question] = AnswerBox(_joined(stray), "The answer box is empty, but something stands beside it.")
        else:
            boxes[question] = AnswerBox(None)
    return boxes


def _question_in(line: Line, row: int) -> str:
    return label.upper() if re.fullmatch(r"q\d+", label := name_key(line.value(row))) else ""


def _filled(lines: Sequence[Line], rows: Sequence[int]) -> list[Answer]:
    return [_value(line, row) for row in rows for line in lines if kind_of(line.value(row)) is not Kind.BLANK]


def _value(line: Line, row: int) -> Answer:
    """In many regions Excel turns 1.9 into the first of September."""
    return CellError("a date") if line.dates is not None and line.dates[row] else line.value(row)


def _is_ours(value: Answer, question: str, text: str) -> bool:
    """The question's label, its points, or a line of its text."""
    if not isinstance(value, str):
        return False
    key = name_key(value)
    is_line = text.startswith(key) or (key in text and key[-1] == text[-1]) or (key in text and len(key) > 30)
    return is_line or key == question.lower() or bool(re.fullmatch(r"\([\d.]+\)", key))


def _joined(values: Sequence[Answer]) -> Answer:
    return "\n".join(map(shown, values)) if values[1:] else values[0]
