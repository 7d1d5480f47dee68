"""The files that were handed in: a folder, or a zip as Canvas or Moodle gives it. Nothing is unpacked to disk."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from xlregress.data.sources.book import Book
from xlregress.grading.assignment.shared_workbook import LOOKUP, SETS
from xlregress.support.errors import InputError

MOST_BYTES, MOST_UNPACKED_BYTES, MOST_SHEET_CELLS, MOST_SHEETS = 20 << 20, 100 << 20, 2_000_000, 100
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_CANVAS = re.compile(
    r"(?P<head>(?:LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>[^\W_A-Z]+)_(?:LATE_)?(?P<id>\d+))"
    r"_(?:(?P<order>\d{1,18})_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?")


@dataclass(frozen=True)
class Submission:
    path: str
    size: int
    modified: tuple[int, ...]  # only to tell which of one folder's or one zip's files is later
    open: Callable[[], IO[bytes]]
    site: str = ""  # "canvas" or "moodle", which then gives the name and the ID
    name: str = ""
    site_id: str = ""
    order: int = 0
    is_late: bool = False

    @property
    def account(self) -> str:
        """With the site's name, since its numbers must not be mistaken for the roster's."""
        return f"{self.site}:{self.site_id}"

    @property
    def is_workbook(self) -> bool:
        return self.path.lower().endswith(WORKBOOK_SUFFIXES)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    def read(self) -> Book:
        """With every sheet loaded, or an InputError that says why it cannot be marked."""
        name = PurePosixPath(self.path).name
        if not self.is_workbook:
            raise InputError(f"{name} is not a workbook.")
        too_large = InputError(f"{name} is too large to be marked.")
        if self.size > MOST_BYTES:
            raise too_large
        try:
            with self.open() as file:
                data = file.read(MOST_BYTES)
            unpacked = zipfile.ZipFile(io.BytesIO(data)).infolist() if zipfile.is_zipfile(io.BytesIO(data)) else []
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{name} is damaged or encrypted, and cannot be opened.") from error
        if sum(each.file_size for each in unpacked) > MOST_UNPACKED_BYTES:
            raise too_large
        if not data.startswith((b"PK", b"\xd0\xcf")):
            raise InputError(f"{name} is not a workbook.")
        book = Book(data, name=name, most_cells=MOST_SHEET_CELLS)
        # The workbook for everybody hides the whole class's data, which are no part of this student's work.
        book.sheet_names = [each for each in book.sheet_names if each not in (SETS, LOOKUP)]
        cells = 0
        for sheet in map(book.sheet, book.sheet_names):
            if (cells := cells + sheet.numbers.size) > MOST_SHEET_CELLS or len(book.sheet_names) > MOST_SHEETS:
                raise too_large
            if sheet.traits.has_uncalculated:
                raise InputError(f"{name} has formulas with no stored values. Open it, recalculate, and save it.")
        return book


@contextmanager
def open_submissions(path: Path) -> Iterator[list[Submission]]:
    if path.is_dir():
        files = (each for each in sorted(path.rglob("*")) if each.is_file() and not each.is_symlink())
        yield _named([_from_file(each, each.relative_to(path).as_posix()) for each in files])
    elif path.suffix.lower() in WORKBOOK_SUFFIXES and path.is_file():
        yield _named([_from_file(path, path.name)])
    else:
        try:
            archive = zipfile.ZipFile(path)
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is neither a folder nor a zip file that can be read.") from error
        with archive:
            yield _named([_from_zip(archive, info) for info in archive.infolist() if not info.is_dir()])


def _from_file(file: Path, path: str) -> Submission:
    status = file.stat()
    return Submission(path, status.st_size, (status.st_mtime_ns,), lambda: file.open("rb"))


def _from_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Submission:
    return Submission(info.filename.replace("\\", "/"), info.file_size, info.date_time, partial(archive.open, info))


def _named(files: list[Submission]) -> list[Submission]:
    """Without the litter of file managers and Office, and with what the site's naming tells."""
    litter = re.compile(r"(?:^|/)(?:__MACOSX/|~\$|\.(?!\./)|Thumbs\.db$|desktop\.ini$)")
    files = [each for each in files if not litter.search(each.path)]
    # A name such as hw_1_2_final.xlsx looks like Canvas's, but a whole folder of them does not by chance.
    matches = list(filter(None, map(_canvas, files)))
    accounts = {(found["id"], found["name"]) for found in matches if found["id"]}
    is_canvas = 2 * len(matches) > len(files) and len(accounts) == len(dict(accounts))
    named = []
    for each in files:
        if found := _MOODLE.search(each.path):
            each = replace(each, site="moodle", name=found["name"], site_id=found["id"])
        elif is_canvas and (found := _canvas(each)):
            name, site_id = found["name"] or "", found["id"] or found["anonymous"]
            order, is_late = int(found["order"] or 0), "LATE_" in found["head"]
            each = replace(each, site="canvas", name=name, site_id=site_id, order=order, is_late=is_late)
        named.append(each)
    return named


def _canvas(file: Submission) -> re.Match[str] | None:
    return _CANVAS.match(PurePosixPath(file.path).name)
