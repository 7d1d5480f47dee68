"""A file of any kind that can be read, as named sheets of cells."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, Protocol

from python_calamine import CalamineError

from xlregress.data.block import Block
from xlregress.data.cells.name_keys import name_key
from xlregress.data.sources.sparse import CheckExtent
from xlregress.data.sources.xlsx_sheet import XlsxBook
from xlregress.sheet.address import SHEET_ROWS, Area
from xlregress.sheet.records.record import Record, read_records
from xlregress.support.errors import InputError
from xlregress.support.limits import MOST_FILE_BYTES, check_cells
from xlregress.support.phrases import listed, quote, suggestion
from xlregress.support.safe_files import Origin
from xlregress.xlsx.package import DAMAGE, Package, encrypted
from xlregress.xlsx.workbook import ExcelTable, Workbook, main_part

FileSource = str | os.PathLike[str] | bytes | BinaryIO

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _Reader(Protocol):
    """Of one kind of workbook. It calls `check_extent` before it takes room for a sheet."""

    sheet_names: list[str]

    def read(self, name: str, check_extent: CheckExtent) -> Block: ...


class Book:
    """The kind of file is told from its contents. Sheets are read when first asked for."""

    def __init__(
        self,
        source: FileSource,
        encoding: str | None = None,
        decimal: str | None = None,
        name: str = "The input",
        most_cells: int | None = None,
    ) -> None:
        self._most_cells = most_cells
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        self.name = self.path.name if self.path else name
        self.origin = Origin.of(source)
        self.data = self._read(source)
        self.loaded: dict[str, Block] = {}
        self.workbook: Workbook | None = None  # for .xlsx and .xlsm
        if self.data.startswith((_ZIP, _COMPOUND_FILE)):
            with self.readable():
                self._reader = self._open_workbook()
            self.sheet_names = self._reader.sheet_names
        elif self.name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".ods")) or self.data.startswith((b"%PDF", b"<")):
            raise self._wrong_kind()
        else:
            from xlregress.data.sources.text_file import read_text_file

            self.loaded[""] = read_text_file(self.data, self.name, encoding, decimal)
            self.sheet_names, self.data = [""], b""

    def came_from(self, path: Path) -> bool:
        """A workbook that came through a pipe, or as bytes, is known by its contents."""
        if self.origin != Origin():
            return self.origin.is_at(path)
        try:
            return bool(self.data) and path.stat().st_size == len(self.data) and path.read_bytes() == self.data
        except OSError:
            return False

    def has_sheet(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.sheet_names)

    def cut(self, area: Area) -> Block:
        sheet = self.sheet(area.sheet)
        assert sheet.area
        if area.bottom >= max(SHEET_ROWS, sheet.area.bottom + 1):
            raise InputError(f"{area} runs past the last row of a sheet. Check the range.")
        if not area.is_whole_rows:
            check_cells(area.width * min(area.height, sheet.area.bottom + 1), str(area), "Choose fewer columns.")
        return sheet.cut(area)

    def find_sheet(self, name: str) -> str:
        if name in self.sheet_names or self.sheet_names == [""]:
            return name if name in self.sheet_names else ""
        for each in self.sheet_names:
            if name_key(each) == name_key(name):
                return each
        hint = suggestion(name, self.sheet_names) or f" It has {listed(map(quote, self.sheet_names))}."
        raise InputError(f"{self.name} has no sheet {quote(name)}.{hint}")

    @cached_property
    def records(self) -> list[Record]:
        with self.readable():
            return read_records(self.workbook.defined_names) if self.workbook else []

    def own_reports(self) -> list[Area]:
        return [record.output for record in self.records if record.output]

    def data_sheet_names(self) -> list[str]:
        """All but the copies that our charts point at, where the originals are in the same workbook."""
        copies = {record.spare_copy for record in self.records}
        return [name for name in self.sheet_names if name not in copies]

    def tables(self) -> list[ExcelTable]:
        with self.readable():
            return self.workbook.tables if self.workbook else []

    def sheet(self, name: str) -> Block:
        if name not in self.loaded:
            with self.readable():
                self.loaded[name] = self._reader.read(name, partial(self._check_extent, f"sheet {quote(name)}"))
        return self.loaded[name]

    def _read(self, source: FileSource) -> bytes:
        try:
            if isinstance(source, str | os.PathLike):
                with Path(source).open("rb") as file:
                    size = os.fstat(file.fileno()).st_size
                    data = b"" if size > MOST_FILE_BYTES else file.read()
            else:
                data = source if isinstance(source, bytes) else source.read(MOST_FILE_BYTES + 1)
                size = len(data)
        except OSError as error:
            raise InputError(f"{source!s} cannot be read: {error.strerror}.") from error
        if size > MOST_FILE_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {MOST_FILE_BYTES >> 20} MB. Split it.")
        if not data or data.isspace():
            raise InputError(f"{self.name} is empty.")
        return data

    def _open_workbook(self) -> _Reader:
        """The readers of the rarer kinds are imported when needed."""
        if self.data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in self.data:
                raise encrypted(self.name)
            from xlregress.data.sources.xls_book import open_xls

            return open_xls(self.data, self.name)
        package = Package(self.data, self.name)
        if "xl/workbook.bin" in package:
            from xlregress.data.sources.xlsb_book import XlsbBook

            return XlsbBook(self.data, self.name)
        if main_part(package) in package and package.markup(main_part(package)).root.tag == "workbook":
            self.workbook = Workbook(package)
            return XlsxBook(self.workbook, self.data)
        from xlregress.data.sources.ods_book import OdsBook, is_ods

        if not is_ods(package):
            raise self._wrong_kind()
        return OdsBook(package)

    def _check_extent(self, what: str, extent: Area | None) -> None:
        if extent:
            check_cells(
                (extent.bottom + 1) * extent.width,
                f"In {self.name}, {what} ({extent.cells()})",
                "Delete stray cells far from the data, or copy the data to a new workbook.",
                self._most_cells,
            )

    @contextmanager
    def readable(self) -> Iterator[None]:
        """Turns what a broken file makes the readers raise into one plain sentence."""
        try:
            yield
        except InputError:
            raise
        except BaseException as error:
            # A panic in calamine arrives as a BaseException whose class cannot be imported.
            if not isinstance(error, (CalamineError, *DAMAGE)) and type(error).__name__ != "PanicException":
                raise
            raise InputError(f"{self.name} is damaged or is not a workbook: open it and save it again.") from error

    def _wrong_kind(self) -> InputError:
        return InputError(f"{self.name} is not a workbook: save the data as .xlsx or CSV and use that.")
