"""How Python talks to addin/Conversation.bas: it replies with steps, some of which ask for a fact.

Python keeps nothing between calls, as on a Mac each is a new process. When an action needs a fact that it lacks,
it stops and asks. Excel then calls again with all the facts so far, and the action runs again from its start.
"""

from collections.abc import Iterable, Sequence
from math import isfinite
from typing import Any

import numpy as np

from xlregress.excel.error_values import ERROR_NUMBERS
from xlregress.excel.live_workbook import LiveWorkbook
from xlregress.sheet.address import Area
from xlregress.sheet.layout import Column
from xlregress.sheet.values import CellError, Formula, Value, as_stored

Scalar = float | str | bool | None
Step = Sequence[Scalar]  # a name from the Select Case of Conversation.bas or Renderer.bas, then its values

NO_UNDO = "Excel cannot undo this."


class Unanswered(Exception):
    def __init__(self, questions: Sequence[Step]) -> None:
        self.questions = questions


class Excel:
    def __init__(self, facts: Sequence[Any]) -> None:
        self.workbook = LiveWorkbook.of(facts[0])
        self._facts = list(facts[1:])

    def ask(self, *questions: Step) -> list[Any]:
        if len(self._facts) < len(questions):
            raise Unanswered(questions)
        answers, self._facts = self._facts[: len(questions)], self._facts[len(questions) :]
        return answers

    def agrees(self, question: str) -> bool:
        """The user's Yes or No. Cancel ends the action."""
        return bool(self.ask(("ask", question))[0])


def as_one_change(steps: Iterable[Step]) -> list[Step]:
    """The confirmations come before anything is changed, and a failure undoes what was made."""
    steps = list(steps)
    confirmations = [step for step in steps if step[0] == "confirm"]
    return [*confirmations, ("begin",), *(step for step in steps if step[0] != "confirm"), ("end",)]


def flattened(steps: Iterable[Step]) -> list[Scalar]:
    """Each step's name, a count and its values. COM would make a matrix of nested lists that happen to be even."""
    reply: list[Scalar] = []
    for step in steps:
        reply += [step[0], len(step) - 1]
        reply += step[1:]
    return reply


def grid(columns: Sequence[Column], corner: Area | None = None) -> list[Scalar]:
    """Cells as ToGrid in addin/Bridge.bas reads them. With a `corner`, our formulas stay formulas."""
    cells: list[Scalar] = [len(columns[0]), len(columns)]
    for column in columns:
        if isinstance(column, np.ndarray) and np.isfinite(column).all():
            cells += column.astype(float, copy=False).tolist()
        else:
            # A call for each number and blank would take longer than the fit.
            cells += [
                "" if value is None else value if type(value) is float and isfinite(value) else _marked(value, corner)
                for value in as_list(column)
            ]
    return cells


def as_list(column: Column) -> Sequence[Value]:
    """Python's own floats are several times as quick to go through as numpy's."""
    return column.tolist() if isinstance(column, np.ndarray) else column


def _marked(value: Value, corner: Area | None) -> Scalar:
    if isinstance(value, Formula) and corner:
        return "=" + value.at(corner)
    stored = as_stored(value)
    if isinstance(stored, CellError):
        return f"#{ERROR_NUMBERS[stored.text]}"
    return "" if stored is None or stored == "" else f"'{stored}" if isinstance(stored, str) else stored
