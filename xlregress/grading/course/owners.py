"""Whose each file is. A file that could be two students' is nobody's, and goes to review."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from xlregress.grading.course.roster import Register, Student
from xlregress.grading.course.submissions import Submission
from xlregress.grading.marking.answer_sheet import stated_id
from xlregress.grading.marking.outcome import Review
from xlregress.support.errors import InputError

SHORTEST_ID = 4  # in a name such as hw_3, a shorter word is not an ID
# How a file was matched, from the surest way down.
BY_SITE_ID, BY_NAME, BY_CONTENTS = range(3)
_UNMATCHED = "It matches no one student. Put the student's ID in its name."
_NOT_ON_MOODLE = (
    "It matches no one student. If it is a group's, give a worksheet that has the column Group. "
    "Otherwise, move it out of its folder and name it by the student's ID."
)


def sort_by_owner(
    files: Sequence[Submission], register: Register, reviews: list[Review]
) -> dict[int, list[Submission]]:
    """With an empty register, whoever hands something in is in the class."""
    if not register.students:
        _enrol(files, register)
    claims: dict[int, list[tuple[int, Submission]]] = {}
    for file in files:
        if members := _group(file, register):
            for member in sorted(members):
                claims.setdefault(member, []).append((BY_SITE_ID, file))
        elif found := _owner(file, register):
            claims.setdefault(found[0], []).append((found[1], file))
        else:
            reviews.append(Review(None, file.path, _NOT_ON_MOODLE if file.site == "moodle" else _UNMATCHED))
    owned = {}
    for student, claimed in claims.items():
        surest = min(way for way, _ in claimed)
        own = [file for way, file in claimed if way == surest]
        # Two accounts, or two files that only their contents tie to a student, may be two people's.
        if len({file.site_id for file in own}) > 1 or (surest == BY_CONTENTS and len(own) > 1 and not own[0].site):
            own = []
        reason = "Other files also match this student, so this one was not marked. Put its owner's ID in its name."
        reviews += [Review(register.students[student], file.path, reason) for _, file in claimed if file not in own]
        if own:
            owned[student] = own
    return owned


def _enrol(files: Sequence[Submission], register: Register) -> None:
    for file in files:
        if file.site and not register.with_id(file.account):
            register.add(Student(file.site_id, file.name, [file.account]))
        elif not file.site and file.is_workbook and not register.with_id(_without_suffix(file)):
            register.add(Student(_without_suffix(file)))


def _without_suffix(file: Submission) -> str:
    return file.path.rpartition(".")[0] or file.path


def _owner(file: Submission, register: Register) -> tuple[int, int] | None:
    return next(((found.pop(), way) for way, found in _candidates(file, register) if len(found) == 1), None)


def _group(file: Submission, register: Register) -> set[int]:
    return register.members(file.name) if file.site == "moodle" else set()


def _on_moodle(file: Submission, register: Register) -> Iterator[tuple[int, set[int]]]:
    """The number may be a group's, so it counts only with the participant's name, or with no name at all."""
    numbered = register.with_id(file.account)
    if register.is_blind(file.name):
        stated = _stated(file, register)
        if numbered:
            yield BY_SITE_ID, numbered & stated if stated else set(numbered)
        elif file.account not in register.outsiders:
            yield BY_CONTENTS, stated
        return
    yield BY_SITE_ID, {each for each in numbered if register.is_called(each, file.name)}
    if file.account not in register.outsiders:
        yield from _by_name(file, register)


def _on_canvas(file: Submission, register: Register) -> Iterator[tuple[int, set[int]]]:
    yield BY_SITE_ID, set(register.with_id(file.account))
    if file.account in register.outsiders:
        return
    yield BY_SITE_ID, {each for each in register.with_id(file.site_id) if register.may_be_called(each, file.name)}
    if file.name:
        yield from _by_name(file, register)
    else:  # anonymous marking
        yield BY_CONTENTS, _stated(file, register)


def _by_name(file: Submission, register: Register) -> Iterator[tuple[int, set[int]]]:
    """The contents tell namesakes apart. A name that fits nobody gets no one else's marks."""
    yield BY_NAME, set(named := register.named(file.name))
    if named:
        yield BY_CONTENTS, _stated(file, register) & named


def _candidates(file: Submission, register: Register) -> Iterator[tuple[int, set[int]]]:
    if file.site:
        yield from (_on_moodle if file.site == "moodle" else _on_canvas)(file, register)
        return
    yield BY_NAME, register.with_id(_without_suffix(file)) | register.with_id(file.stem)
    mentioned: set[int] = set()
    for part in (file.stem, *PurePosixPath(file.path).parent.parts[::-1]):
        if mentioned := _mentioned(part, register):
            yield BY_NAME, set(mentioned)
            break
    yield BY_CONTENTS, _stated(file, register) & mentioned if mentioned else _stated(file, register)


def _mentioned(text: str, register: Register) -> set[int]:
    words = re.findall(r"[^\W_]+", text)
    ids = {text, *words, *re.split(r"[\s_()\[\],]+", text)}
    by_id = set().union(*(register.with_id(each) for each in ids if len(each) >= SHORTEST_ID))
    runs = (" ".join(words[start : start + size]) for size in range(1, 5) for start in range(len(words)))
    by_name = set().union(*map(register.named, runs))
    return by_id & by_name or by_id | by_name


def _stated(file: Submission, register: Register) -> set[int]:
    try:
        return set(register.with_id(stated_id(file.read()) or ""))
    except InputError:
        return set()
