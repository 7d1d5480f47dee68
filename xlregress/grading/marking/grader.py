"""`grade`: marking a class, and all that is written about it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from xlregress.api.result import PathLike
from xlregress.data.sources.text_file import read_text_rows
from xlregress.grading.assignment.assigning import Progress
from xlregress.grading.assignment.keys import Keys
from xlregress.grading.assignment.solved import open_keys
from xlregress.grading.course import gradescope as gradescope_files
from xlregress.grading.course.canvas import CanvasExport
from xlregress.grading.course.export import Export
from xlregress.grading.course.handouts import moodle_stem
from xlregress.grading.course.moodle import Worksheet
from xlregress.grading.course.owners import sort_by_owner
from xlregress.grading.course.roster import Register, Student, is_moodle, read_roster
from xlregress.grading.course.submissions import Submission, open_submissions
from xlregress.grading.gradebook.hand_marks import HandMarks
from xlregress.grading.gradebook.merging import Merged
from xlregress.grading.gradebook.tables import tables
from xlregress.grading.gradebook.writing import gradebook_bytes, rules_checksum
from xlregress.grading.marking.likeness import alike
from xlregress.grading.marking.outcome import LEFT_TO_MARK, Outcome, Review, feedback
from xlregress.grading.marking.output_folder import FEEDBACK, GRADEBOOK, UPLOAD, OutputFolder
from xlregress.grading.marking.student import Marked, StudentMarker
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, printable
from xlregress.support.safe_files import check_folder, check_target, safe_file_name

_DRAFT = "Moodle says that this is a draft, which was not submitted. To count it, type its total under Set Total."


@dataclass
class Graded:
    outcomes: list[Outcome]  # one for each student
    reviews: list[Review]
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts, items = Counter(each.status for each in self.outcomes), counted(len(self.reviews), "item")
        absent = f"{counts['missing']} missing" + (f", {counts['excused']} excused" if counts["excused"] else "")
        text = f"{counts['marked']} marked, {counts['review']} held for review, {absent}; {items} to review."
        in_part = sum(each.status == "marked" and not each.can_be_uploaded for each in self.outcomes)
        return f"{text} A question is held for {in_part} of those marked." if in_part else text


def grade(
    keys: PathLike,
    submissions: PathLike,
    output: PathLike,
    *,
    roster: PathLike | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    marks: PathLike | Sequence[PathLike] | None = None,
    spec: PathLike | None = None,
    points: float | None = None,
    late_penalty: float | None = None,
    missing_zero: bool = False,
    gradescope: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Graded:
    """Mark a folder or zip of submissions against what `assign` wrote, or against a solved workbook.

    What was typed into the gradebook in the output folder is kept. `marks` are other markers' copies of it.
    """
    if column and not gradebook:
        raise InputError("--column names a column of the site's export. Give that with --gradebook.")
    opened, folder, source = open_keys(keys, points, spec), Path(output), Path(submissions)
    _check_output(folder, source, force)
    run = _Run(opened, read_roster(Path(roster)) if roster else [], late_penalty, OutputFolder(folder))
    if gradebook:
        run.join(_open_export(Path(gradebook), opened.assignment.title, column))
    uploader = gradescope_files.read_uploader(Path(gradescope)) if gradescope else None
    copies = [marks] if isinstance(marks, str | os.PathLike) else marks or ()
    typed = Merged(folder / GRADEBOOK, [Path(each) for each in copies], opened.assignment.title)
    with open_submissions(source) as files:
        if not files and not uploader:
            raise InputError(f"{submissions} holds no files. Give the folder or zip of submissions.")
        owned = run.upload_of(files, uploader) if uploader else run.sort(files)
        by_hand = HandMarks(typed, opened.assignment, run.register.students)
        run.links = {each.path: _link(source / each.path if source.is_dir() else source, folder) for each in files}
        outcomes = run.mark_class(owned, by_hand, source.suffix.lower() == ".zip", progress)
    if missing_zero:
        run.give_zeros(outcomes)
    graded = Graded([outcomes[each] for each in owned] if uploader else outcomes, run.reviews, run.notes)
    run.write(outcomes, graded, by_hand)
    if uploader:
        run.write_results(graded, uploader.student)
    run.output.close()
    graded.notes += run.output.notes
    return graded


def autograder(
    keys: PathLike, output: PathLike, *, spec: PathLike | None = None, points: float | None = None, force: bool = False
) -> None:
    """Write the zip that Gradescope takes as an autograder."""
    check_target(Path(output), force)
    gradescope_files.write_autograder(open_keys(keys, points, spec), Path(output))


def _check_output(folder: Path, submissions: Path, force: bool) -> None:
    if (folder / GRADEBOOK).exists() and not force:
        raise InputError(f"{folder} holds marks already. Add --force to mark again; what you typed there is kept.")
    check_folder(folder, force)
    if submissions.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise InputError(f"{folder} lies among the submissions. Choose a folder outside them.")
    if folder.exists():
        check_target(folder / GRADEBOOK, force)


def _open_export(path: Path, title: str, column: str | None) -> Export:
    try:
        rows, separator = read_text_rows(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if is_moodle(rows):
        worksheet = Worksheet(rows, path.name, separator)
        worksheet.find_column(column)
        return worksheet
    export = CanvasExport(rows, path.name, separator)
    export.choose_column(column or title)
    return export


def _link(path: Path, folder: Path) -> str:
    """Relative, so that the folders can be moved together, unless they are on different drives."""
    path, folder = path.resolve(), folder.resolve()
    return quote(Path(os.path.relpath(path, folder)).as_posix()) if path.anchor == folder.anchor else path.as_uri()


def _unsettled(outcome: Outcome, reasons: Sequence[str]) -> list[str]:
    """A total that the instructor has set answers all that kept the program from giving one."""
    if outcome.set_total is not None:
        return [each for each in reasons if each != outcome.problem]
    in_doubt = [mark for mark in outcome.marks if mark.needs_review and mark.comment != LEFT_TO_MARK]
    doubts = [f"{mark.question}: {mark.comment_for_instructor}" for mark in in_doubt]
    reasons = [
        f"It was not marked. The student is told: {each}" if each == outcome.problem else each for each in reasons
    ]
    return [*doubts, *reasons, _DRAFT] if outcome.is_draft else [*doubts, *reasons]


class _Run:
    def __init__(self, keys: Keys, roster: Sequence[Student], late_penalty: float | None, output: OutputFolder) -> None:
        if roster and not keys.shared:
            raise InputError("These keys list their students already. Leave out --roster.")
        if late_penalty is not None and not 0 <= late_penalty <= 1:
            raise InputError("--late-penalty is a share of the mark, from 0 to 1.")
        self.keys, self.output = keys, output
        self.late_penalty = keys.assignment.marking.late_penalty if late_penalty is None else late_penalty
        self.register = Register(roster or (key.student for key in keys if key.student))
        self.export: Export | None = None
        self.late: set[int] = set()
        self.drafts: set[int] = set()
        self.links: dict[str, str] = {}
        self.feedback_names: dict[int, str] = {}  # by which a site knows the student
        self.reviews: list[Review] = []
        self.notes: list[str] = []

    def join(self, export: Export) -> None:
        self.export = export
        self.reviews += export.join(self.register)

    def sort(self, files: Sequence[Submission]) -> dict[int, list[Submission]]:
        owned = sort_by_owner(files, self.register, self.reviews)
        if isinstance(sheet := self.export, Worksheet):
            sheet.join_blind({own[0].site_id: student for student, own in owned.items() if own[0].site == "moodle"})
            self.late, self.drafts = sheet.late_students(), sheet.drafts()
            for row, student in sheet.students.items():
                name = "" if sheet.is_blind else self.register.students[student].name
                self.feedback_names[student] = moodle_stem(name, sheet.number(row), "feedback")
            if self.late_penalty and not sheet.tells_lateness:
                self.notes.append(f"No late work was found in {sheet.name}. To be sure, download it in English.")
        elif self.late_penalty and any(file.site == "moodle" for file in files):
            self.notes.append("Moodle tells who was late only in its grading worksheet. Give that with --gradebook.")
        return owned

    def upload_of(
        self, files: Sequence[Submission], uploader: gradescope_files.Uploader
    ) -> dict[int, list[Submission]]:
        who, register = uploader.student, self.register
        student = register.match([who]).get(0) if register.students else register.add(who)
        if student is None:
            self.reviews.append(Review(who, "", "The account matches no student on the roster."))
            return {}
        if not any(register.with_id(each) for each in (who.id, *who.aliases)):
            self.reviews.append(
                Review(who, "", f"The account was matched to {register.students[student]} by name alone.")
            )
        self.late = {student} if uploader.is_late else set()
        return {student: list(files)} if files else {}

    def mark_class(
        self, owned: Mapping[int, list[Submission]], by_hand: HandMarks, is_zip: bool, progress: Progress | None
    ) -> list[Outcome]:
        """One outcome for each student of the register."""
        marker, outcomes, taken, done = StudentMarker(self.keys, self.register), [], set[str](), 0
        self.output.adopt_feedback(f"{printable(self.keys.assignment.title)}\nFeedback for ")
        for index, student in enumerate(self.register.students):
            outcome, reasons = Outcome(student), list[str]()
            if index in owned:
                marked = marker.mark(index, owned[index])
                outcome, reasons = marked.outcome, marked.reasons
                self._note_circumstances(index, marked)
                if is_zip and marked.content:  # no link can point into a zip
                    name = f"files/{safe_file_name(student.id, taken)}{PurePosixPath(marked.file.path).suffix.lower()}"
                    self.output.write(name, marked.content)
                    self.links[marked.file.path] = quote(name)
                if progress:
                    progress(done := done + 1, len(owned))
            typed_reasons = by_hand.apply(outcome)
            reasons = _unsettled(outcome, reasons)
            self.reviews += [Review(student, outcome.file, reason) for reason in (*typed_reasons, *reasons)]
            outcomes.append(outcome)
        self.reviews += alike(outcomes, self.keys.assignment)
        return outcomes

    def _note_circumstances(self, index: int, marked: Marked) -> None:
        outcome, file = marked.outcome, marked.file
        outcome.late_penalty = self.late_penalty if file.is_late or index in self.late else None
        outcome.is_draft = index in self.drafts
        if file.site == "canvas":
            self.feedback_names[index] = file.stem
        elif file.site == "moodle":
            self.feedback_names.setdefault(index, moodle_stem(file.name, file.site_id, "feedback"))

    def give_zeros(self, outcomes: Sequence[Outcome]) -> None:
        """Not to a student who may own a file that was not marked."""
        in_doubt = {each.student.id for each in self.reviews if each.student}
        missing = [each for each in outcomes if each.status == "missing" and each.student.id not in in_doubt]
        if missing and any(not each.student for each in self.reviews):
            self.notes.append("No zeros were given, since some files match no student. Rename or remove those first.")
            return
        for each in missing:
            each.set_total = 0

    def write_results(self, graded: Graded, uploader: Student) -> None:
        """For Gradescope, which needs them even if nothing could be marked."""
        problem = " ".join(each.reason for each in self.reviews) or "It has no file."
        outcome = next(iter(graded.outcomes), Outcome(uploader, "review", problem=problem))
        self.output.replace("results.json", gradescope_files.results(outcome, self.keys.assignment, graded.reviews))

    def write(self, outcomes: Sequence[Outcome], graded: Graded, by_hand: HandMarks) -> None:
        assignment, taken = self.keys.assignment, set[str]()
        rules = rules_checksum(assignment, self.late_penalty)
        if by_hand.typed.earlier.rules not in (0, rules):
            self.notes.append(
                "The rules differ from those of the last run, so marks may have changed. "
                "Options such as --spec hold for one run."
            )
        upload, notes = self.export.upload(outcomes, assignment.points) if self.export else (None, [])
        self.output.replace(UPLOAD, upload)
        sheets = tables(graded.outcomes, graded.reviews, by_hand)
        self.output.replace(GRADEBOOK, gradebook_bytes(sheets, by_hand, self.links, rules))
        for index, each in enumerate(outcomes):
            if each.file or each.total is not None or each.comment:
                name = safe_file_name(self.feedback_names.get(index, each.student.id), taken)
                self.output.write(f"{FEEDBACK}/{name}.txt", feedback(each, assignment).encode())
        if any(each.waiting for each in outcomes):
            self.notes.append(
                'The totals lack answers that need your marks: type them on "To mark", and run again with --force.'
            )
        if upload and (left_out := [each.student for each in outcomes if each.file and not each.can_be_uploaded]):
            self.notes.append(f"{UPLOAD} has no mark for {listed(left_out)} until you settle what is held.")
        self.notes += notes
