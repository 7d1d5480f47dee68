"""The usual slips, as the regressions that they lead to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from xlregress.api.regression import Regression
from xlregress.grading.assignment.keys import Task
from xlregress.grading.fits import TOOLPAK_SETTINGS
from xlregress.support.errors import InputError

USUAL_LEVELS = (90, 95, 99)
Slip = tuple[str, str, Task, list[str]]  # as in Attempt, with the task that gives its fit


class Attempt(NamedTuple):
    """A fit that a student may have made. `names` says which of the task's X each of its X stands for."""

    mistake: str  # "" for the right one
    explanation: str
    fit: Regression
    names: list[str]
    data: Mapping[str, Sequence[float]]
    is_doubtful: bool = False  # more than a slip, so that the instructor must say what it is worth


class Attempts:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.right = Attempt("", "", task.fit(), task.x, task.data)

    @cached_property
    def slips(self) -> list[Attempt]:
        attempts = []
        for mistake, explanation, task, names in _slips(self.task):
            try:
                attempts.append(Attempt(mistake, explanation, task.fit(), names, task.data))
            except InputError:  # such as a swapped Y that does not vary
                continue
        return attempts

    @cached_property
    def other_levels(self) -> list[Attempt]:
        level = self.right.fit.options.confidence
        return [self.at_level(other) for other in USUAL_LEVELS if other != level]

    def at_level(self, level: float) -> Attempt:
        explanation = f"The confidence level is {level:g}%, and should be {self.right.fit.options.confidence:g}%."
        task = replace(self.task, options={**self.task.options, "confidence": level})
        return Attempt("wrong confidence level", explanation, task.fit(), task.x, task.data)


def _slips(task: Task) -> Iterator[Slip]:
    x = task.x
    if "estimator" in task.options:
        plain = replace(task, options={key: value for key, value in task.options.items() if key in TOOLPAK_SETTINGS})
        explanation = f"It was fitted by least squares, and should be by {task.options['estimator']}."
        yield "wrong estimator", explanation, plain, x
    if "model" in task.options:
        plain = replace(task, options={key: value for key, value in task.options.items() if key != "model"})
        yield "model not used", f"The columns were fitted as they are. The model is {task.options['model']}.", plain, x
    else:  # a formula names the columns, so they cannot be mixed up
        yield from _slips_in_the_dialog(task)


def _slips_in_the_dialog(task: Task) -> Iterator[Slip]:
    y, x, count = task.y, task.x, len(task.data[task.y])
    for name in x:
        swapped = replace(task, y=name, x=[y if each == name else each for each in x])
        yield "X and Y swapped", f"{name} was taken as Y and {y} as X. Y is the variable to explain: {y}.", swapped, x

    def rows(kept: slice) -> Task:
        return replace(task, data={name: values[kept] for name, values in task.data.items()})

    advice = "With Labels ticked, the ranges must start at the headings."
    yield "first row lost to Labels", f"The first row of data became labels. {advice}", rows(slice(1, None)), x
    yield "last row missed", "The ranges stop one row short of the end of the data.", rows(slice(-1)), x

    is_zero = bool(task.options.get("constant_zero"))
    explanation = f"Constant is Zero was {'not ticked, and should' if is_zero else 'ticked, and should not'} be."
    yield "Constant is Zero", explanation, replace(task, options={**task.options, "constant_zero": not is_zero}), x

    for kept in _fewer(x):
        left_out = ", ".join(name for name in x if name not in kept)
        yield "missing X", f"The X range leaves out {left_out}.", replace(task, x=kept), kept
    in_roles = {name for names in task.options.values() if isinstance(names, list) for name in names}
    others = [name for name in task.data if name != y and name not in x and name not in in_roles]
    extras = [[name] for name in others]
    for extra in [*extras, others] if len(others) > 1 else extras:
        in_sheet_order = [name for name in task.data if name in (*x, *extra)]
        for more in dict.fromkeys(map(tuple, (in_sheet_order, [*extra, *x]))):
            explanation = f"The X range includes {', '.join(extra)}, which the model does not have."
            yield "extra X", explanation, replace(task, x=list(more)), list(more)

    counted = replace(task, data={**task.data, x[0]: list(range(1, count + 1))}, x=x[:1])
    yield "X taken as 1, 2, 3", f"The row numbers 1, 2, 3… were used in place of {', '.join(x)}.", counted, x[:1]


def _fewer(x: Sequence[str]) -> list[list[str]]:
    """Without one X, or with only one."""
    choices = [tuple(name for name in x if name != gone) for gone in x] + [(name,) for name in x]
    return [list(choice) for choice in dict.fromkeys(choices) if 0 < len(choice) < len(x)]
