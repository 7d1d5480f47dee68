"""Opening the keys: those that `assign` wrote, or the instructor's own solved workbook."""

from dataclasses import replace
from pathlib import Path

import orjson

from xlregress.api.result import PathLike
from xlregress.data.cells.name_keys import shown
from xlregress.data.sources.book import Book
from xlregress.grading.assignment.keys import FILE_NAME, Assignment, Key, Keys, Task
from xlregress.grading.assignment.questions import Question
from xlregress.grading.assignment.spec import Marking, read_spec
from xlregress.grading.audit.find_inputs import Recovered, recover
from xlregress.grading.audit.find_reports import FoundReport, find_reports
from xlregress.grading.fits import y_of
from xlregress.support.errors import InputError

REPORT_POINTS = 10.0
MOST_OTHER_COLUMNS = 30


def open_keys(source: PathLike, points: float | None, spec: PathLike | None) -> Keys:
    """`points` is for each report of a solved workbook. A `spec` gives new rules for the same data."""
    path = Path(source)
    if path.suffix == ".toml":
        raise InputError(f"{path} is a spec. Give the folder that assign wrote, and any new rules with --spec.")
    if not path.is_dir() and path.suffix != ".jsonl":
        if spec:
            raise InputError("--spec is for the keys that assign wrote. With a solved workbook, use --points.")
        return _from_workbook(Book(path), REPORT_POINTS if points is None else points)
    if points is not None:
        raise InputError("--points is for a solved workbook. These keys have the points of their spec.")
    for file in filter(Path.is_file, (path, path / "instructor" / FILE_NAME, path / FILE_NAME)):
        keys = Keys.read(file)
        if spec:
            keys.assignment = _under_new_rules(keys, Path(spec))
        return keys
    raise InputError(f"{path} holds no keys. Give the folder that assign wrote, or a solved workbook.")


def _under_new_rules(keys: Keys, path: Path) -> Assignment:
    """The students have answered already, so only the marking may change, and not what was asked."""
    spec, old = read_spec(path), keys.assignment
    advice = "To mark again, change only [marking], and the points and tolerance of questions."
    if len(spec.questions) != len(old.questions):
        raise InputError(f"{path.name} does not have the {len(old.questions)} questions that were set. {advice}")
    models = [(each.x, orjson.loads(orjson.dumps(each.settings))) for each in spec.models]
    if models != [(task.x, task.options) for task in keys.of(0).tasks]:
        raise InputError(f"In {path.name}, regression is not what was set. {advice}")
    questions = []
    for number, (new, asked) in enumerate(zip(spec.questions, old.questions), 1):
        question = replace(asked, points=new.points, tolerance=new.tolerance, is_relative=new.is_relative)
        if replace(new, text=asked.text, models=list(new.models)) != replace(question, models=list(asked.models)):
            raise InputError(f"In {path.name}, question[{number}] is not what was asked. {advice}")
        questions.append(question)
    return Assignment(old.title, spec.marking, questions)


def _from_workbook(book: Book, points: float) -> Keys:
    with book.readable():
        reports = find_reports(book)
        tasks = [_task(book, report, recover(book, report, reports)) for report in reports]
    if not tasks:
        raise InputError(f"{book.name} holds no regression report to mark against. Add yours, and save it.")
    questions = [
        Question(f"Q{index + 1}", "report", points, f"The regression of {task.y} on {', '.join(task.x)}", fit=index)
        for index, task in enumerate(tasks)
    ]
    return Keys(Assignment(book.name.rpartition(".")[0], Marking(), questions), Key(None, tasks))


def _task(book: Book, report: FoundReport, found: Recovered | None) -> Task:
    if not found or found.comparison.misses:
        problem = "does not agree with its data" if found else "has no inputs in the workbook"
        raise InputError(f"The report at {report.anchor} {problem}, so it cannot be a key. See xlregress check.")
    fit = found.comparison.fit
    if fit.weights is not None or fit.robust_errors:
        raise InputError(f"The report at {report.anchor} has weights or robust errors, which cannot be marked.")
    columns = [(found.y_name, y_of(fit)), *zip(found.names, found.columns)]
    columns += [(shown(each.heading or each.area), each.values) for each in found.beside[:MOST_OTHER_COLUMNS]]
    data: dict[str, list[float]] = {}
    for name, values in columns:
        data[name if name not in data else f"{name} ({len(data)})"] = values.tolist()
    y, *x = list(data)[: len(fit.x) + 1]
    options = {
        "constant_zero": not fit.constant,
        "confidence": (report.levels or [95])[-1],
        "residuals": "residual" in report.rows,
    }
    return Task(data, y, x, options)
