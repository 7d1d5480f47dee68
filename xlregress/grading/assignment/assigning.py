"""`assign`: a workbook for each student and, apart from those, the instructor's keys."""

import hmac
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xlregress.api.regression import Regression
from xlregress.api.result import PathLike
from xlregress.data.cells.name_keys import name_key
from xlregress.grading.assignment.keys import FILE_NAME, Assignment, Key, Keys, Task
from xlregress.grading.assignment.questions import are_defined
from xlregress.grading.assignment.shared_workbook import MOST_CELLS, shared_workbook
from xlregress.grading.assignment.spec import Spec, read_spec
from xlregress.grading.assignment.student_workbook import class_template, student_workbook
from xlregress.grading.course.gradescope import write_autograder
from xlregress.grading.course.handouts import write_mail_merge, write_moodle_zip
from xlregress.grading.course.moodle import Worksheet
from xlregress.grading.course.roster import Register, Student, is_moodle, read_roster, roster_rows
from xlregress.grading.fits import coefficients_of, is_degenerate
from xlregress.sheet.layout import HEADER, Style
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed
from xlregress.support.safe_files import atomic_write, check_folder, make_folder, safe_file_name, write_bytes
from xlregress.xlsx.forms import Cell, Form, put_form
from xlregress.xlsx.workbook import Workbook

MOST_DRAWS = 300
Progress = Callable[[int, int], None]  # how many are done, of how many


@dataclass(frozen=True)
class Assigned:
    workbooks: dict[str, Path]  # by student ID
    keys: Path
    notes: list[str]
    handouts: list[Path]  # the workbook for everybody, the zip for Moodle and the list for a mail merge


def assign(
    spec: PathLike,
    roster: PathLike,
    output: PathLike,
    *,
    moodle: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Assigned:
    """Write `students/` and `everybody.xlsx` to hand out, and `instructor/` to keep, in the output folder."""
    read, students, folder = read_spec(Path(spec)), read_roster(Path(roster)), Path(output)
    participants = _participants(Path(moodle or roster), students, is_required=bool(moodle))
    check_folder(folder, force)
    first, _ = _draw(read, students[0])  # a spec that cannot be met fails before anything is written
    handed_out, reports = make_folder(folder / "students"), make_folder(folder / "instructor" / "reports")
    keys = folder / "instructor" / FILE_NAME
    earlier = _line_hashes(keys)
    workbooks: dict[str, Path] = {}
    rows, taken, template = [], set[str](), class_template(read)
    with atomic_write(keys) as file:
        file.write(line := Assignment(read.title, read.marking, read.questions).line())
        earlier.discard(hash(line))
        for done, student in enumerate(students, 1):
            key, fits = _draw(read, student)
            name = f"{safe_file_name(student.id, taken)}.xlsx"
            workbooks[student.id] = handed_out / name
            write_bytes(handed_out / name, student_workbook(template, read, student, key.tasks[0]))
            for model, fit in zip(read.models, fits):
                own = make_folder(reports / safe_file_name(model.name, set())) if fits[1:] else reports
                write_bytes(own / name, fit.to_bytes())
            file.write(line := key.line())
            earlier.discard(hash(line))
            rows.append([student.id, student.name, name, *_shown_answers(read, key)])
            if progress:
                progress(done, len(students))
        notes = [_keep_earlier(keys)] if earlier else []
    write_bytes(keys.with_name("answers.xlsx"), _answers_workbook(read, rows))
    stored = Keys.read(keys)
    write_autograder(stored, keys.with_name("autograder.zip"))
    assigned = Assigned(workbooks, keys, notes, [])
    notes += _ratios_near_one(read, first)
    _hand_out(assigned, read, stored, students, participants)
    return assigned


def _ratios_near_one(spec: Spec, key: Key) -> Iterator[str]:
    for each in spec.questions:
        is_by_digits = each.ask.endswith("_ratio") and each.term and each.tolerance is None
        if is_by_digits and abs(key.answers[each.id][0] - 1) < 10.0 ** (1 - spec.marking.digits):
            yield (
                f"The answer to {each.id} is so near 1 that wrong work will pass at {spec.marking.digits} digits. "
                f"Give it a tolerance, or {each.term} larger units."
            )


def _participants(path: Path, students: Sequence[Student], is_required: bool) -> dict[str, Student]:
    """By Moodle's number for them, if this is its grading worksheet."""
    rows = roster_rows(path)
    if not is_moodle(rows) or not (is_required or Worksheet(rows, path.name).is_recognised):
        if is_required:
            raise InputError(f"{path.name} is not Moodle's grading worksheet. Download that from the assignment.")
        return {}
    worksheet = Worksheet(rows, path.name)
    pairs = Register(students).match([person for _, person in worksheet.people])
    return {worksheet.number(worksheet.people[place][0]): students[student] for place, student in pairs.items()}


def _hand_out(
    assigned: Assigned, spec: Spec, keys: Keys, students: Sequence[Student], participants: Mapping[str, Student]
) -> None:
    """One that cannot be made is removed, since an earlier one may have other data."""
    instructor = assigned.keys.parent
    everybody, zipped, merge = (
        instructor.parent / "everybody.xlsx",
        instructor / "moodle.zip",
        instructor / "mail-merge.csv",
    )
    if len(students) * spec.rows * len(spec.source.names) <= MOST_CELLS:
        write_bytes(everybody, shared_workbook(spec, keys))
    else:
        everybody.unlink(missing_ok=True)
        assigned.notes.append(f"There is no {everybody.name}, since it would hold over {MOST_CELLS:,} numbers.")
    if participants:
        own = {number: (each, assigned.workbooks[each.id]) for number, each in participants.items()}
        write_moodle_zip(zipped, spec.title, own)
        if absent := [each for each in students if each not in participants.values()]:
            assigned.notes.append(f"{zipped.name} lacks {listed(absent)}, whom Moodle's worksheet does not list.")
    else:
        zipped.unlink(missing_ok=True)
    write_mail_merge(merge, students, assigned.workbooks)
    assigned.handouts.extend(filter(Path.exists, (everybody, zipped, merge)))


def _line_hashes(keys: Path) -> set[int]:
    """As today's format spells them, so that only a real change counts as one."""
    if not keys.exists():
        return set()
    try:
        return set(map(hash, Keys.read(keys).lines()))
    except InputError:
        return {hash(keys.read_bytes())}


def _keep_earlier(keys: Path) -> str:
    copy = keys.with_name(f"{safe_file_name('earlier-keys', {each.stem for each in keys.parent.iterdir()})}.jsonl")
    write_bytes(copy, keys.read_bytes())
    return f"The data, questions or students have changed. Workbooks handed out before need the keys kept as {copy}."


def _draw(spec: Spec, student: Student) -> tuple[Key, list[Regression]]:
    """The data depend only on the spec and the student's ID. RandomState's stream is frozen across numpy versions."""
    digest = hmac.digest(spec.seed.encode(), name_key(student.id).encode(), "sha256")
    random, y = np.random.RandomState(np.frombuffer(digest, "<u4")), spec.source.names[0]
    for _ in range(MOST_DRAWS):
        # Excel keeps 15 digits of what is typed or saved again.
        data = {
            name: [float(f"{v:.15g}") for v in values]
            for name, values in zip(spec.source.names, spec.source.draw(random, spec.rows).tolist())
        }
        trouble = "Y did not vary, or the fit was exact or had a redundant X; check the noise, ranges and decimals"
        if len(set(data[y])) == 1:
            continue
        tasks = [Task(data, y, model.x, model.settings) for model in spec.models]
        try:
            fits = [task.fit() for task in tasks]
        except InputError as error:  # such as an X that parts the two outcomes
            trouble = str(error).rstrip(".")
            continue
        if any(map(is_degenerate, fits)):
            continue
        answers = {
            q.id: q.best_of(fits) if q.ask == "best" else q.answers(fits[q.fit], tasks[q.fit].x) for q in spec.questions
        }
        undefined = [q for q in spec.questions if q.is_computed and not are_defined(answers[q.id])]
        if unfit := undefined or [q for q in spec.questions if q.is_borderline(fits[q.fit], tasks[q.fit].x)]:
            trouble = f"the answer to question[{unfit[0].id[1:]}] was {'undefined' if undefined else 'borderline'}"
            continue
        return Key(student, tasks, answers, coefficients_of(fits[0]).tolist()), fits
    raise InputError(f"No usable data came of {MOST_DRAWS} draws for {student}: {trouble}. Change the spec.")


def _shown_answers(spec: Spec, key: Key) -> list[float | str]:
    firsts = ((question, key.answers[question.id][0]) for question in spec.questions if key.answers[question.id])
    return [value if question.is_numeric else question.shown(value) for question, value in firsts]


def _answers_workbook(spec: Spec, rows: Sequence[Sequence[float | str]]) -> bytes:
    answered = [each.id for each in spec.questions if each.is_computed]
    questions: list[list[float | str]] = [[each.id, each.points, each.text] for each in spec.questions]
    workbook, centred = Workbook.blank(), Style(align="center", wraps=True)
    for name, headings, table, widths in (
        ("Answers", ["ID", "Name", "File", *answered], rows, [14, 26, 18, *[14] * len(answered)]),
        ("Questions", ["Question", "Points", "Text"], questions, [12, 10, 90]),
    ):
        styles = [Style(wraps=True) if each in ("ID", "Name", "File", "Text") else centred for each in headings]
        cells = [[Cell(each, HEADER) for each in headings], *(list(map(Cell, row, styles)) for row in table)]
        put_form(workbook, name, Form(cells, widths, frozen_columns=1))
    return workbook.package.to_bytes()
