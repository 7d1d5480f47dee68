"""`assign`: a workbook for each student and, apart from those, the instructor's keys."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from xlregress.api.result import PathLike
from xlregress.grading.assignment.drawing import draw
from xlregress.grading.assignment.keys import FILE_NAME, Assignment, Key, Keys
from xlregress.grading.assignment.shared_workbook import MOST_CELLS, shared_workbook
from xlregress.grading.assignment.spec import Spec, read_spec
from xlregress.grading.assignment.student_workbook import class_template, student_workbook
from xlregress.grading.course.gradescope import write_autograder
from xlregress.grading.course.handouts import write_mail_merge, write_moodle_zip
from xlregress.grading.course.moodle import Worksheet
from xlregress.grading.course.roster import Register, Student, is_moodle, read_roster, roster_rows
from xlregress.grading.fits import report_files
from xlregress.sheet.layout import HEADER, Style
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed
from xlregress.support.safe_files import atomic_write, check_folder, make_folder, safe_file_name, write_bytes
from xlregress.xlsx.forms import Cell, Form, put_form
from xlregress.xlsx.workbook import Workbook

ROWS_IN_A_BATCH = 1500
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
    first, _ = draw(read, students[0])  # a spec that cannot be met fails before anything is written
    handed_out, reports = make_folder(folder / "students"), make_folder(folder / "instructor" / "reports")
    taken: set[str] = set()
    workbooks = {each.id: handed_out / f"{safe_file_name(each.id, taken)}.xlsx" for each in students}
    keys, rows = folder / "instructor" / FILE_NAME, []
    earlier = _line_hashes(keys)
    with atomic_write(keys) as file:
        file.write(line := Assignment(read.title, read.marking, read.questions).line())
        earlier.discard(hash(line))
        for student, key in _write_workbooks(read, students, workbooks, reports):
            file.write(line := key.line())
            earlier.discard(hash(line))
            rows.append([student.id, student.name, workbooks[student.id].name, *_shown_answers(read, key)])
            if progress:
                progress(len(rows), len(students))
        notes = [_keep_earlier(keys)] if earlier else []
    write_bytes(keys.with_name("answers.xlsx"), _answers_workbook(read, rows))
    stored = Keys.read(keys)
    write_autograder(stored, keys.with_name("autograder.zip"))
    assigned = Assigned(workbooks, keys, notes, [])
    notes += _ratios_near_one(read, first)
    _hand_out(assigned, read, stored, students, participants)
    return assigned


def _write_workbooks(
    spec: Spec, students: Sequence[Student], workbooks: Mapping[str, Path], reports: Path
) -> Iterator[tuple[Student, Key]]:
    """Each step is taken for a batch of students, which keeps its code in the processor's cache."""
    template, folders = class_template(spec), [reports]
    if len(spec.models) > 1:
        folders = [make_folder(reports / safe_file_name(model.name, set())) for model in spec.models]
    size = max(ROWS_IN_A_BATCH // spec.rows, 1)
    for batch in (students[start : start + size] for start in range(0, len(students), size)):
        keys, fits = zip(*(draw(spec, each) for each in batch))
        paths = [workbooks[each.id] for each in batch]
        own = [student_workbook(template, spec, each, key.tasks[0]) for each, key in zip(batch, keys)]
        files = dict(zip(paths, own))
        for folder, of_model in zip(folders, zip(*fits)):
            files.update(zip((folder / path.name for path in paths), report_files(of_model)))
        for path, content in files.items():
            write_bytes(path, content)
        yield from zip(batch, keys)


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
