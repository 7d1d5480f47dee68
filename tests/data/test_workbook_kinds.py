"""Every kind of workbook gives the same cells: dates, stray blanks, merged cells and passwords."""

import datetime
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from tests.support import BASE, YX, close, coefficients, convert, fit, needs_libreoffice, refusal, rewrite, run, save
from tests.support.xlsb import Formatted, Shared, save_xlsb
from xlregress.data.sources import xls_book, xlsx_sheet
from xlregress.data.sources.book import Book
from xlregress.data.sources.date_formats import is_date_format

SHEET = "xl/worksheets/sheet1.xml"
DAY, STAMP, CLOCK, SPAN = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "[h]:mm:ss"
MOMENTS = [
    *((number, DAY) for number in (-700.0, -1.0, 0.0, 1.0, 59.0, 60.0, 61.0, 45_000.0, 45_001)),
    *((number, STAMP) for number in (-3.25, 45_000.75)),
    *((number, CLOCK) for number in (-0.25, 0.5, 1.25)),
    *((number, SPAN) for number in (-1.5, 10.625)),
    (13.4, "0.0"),
]
BASE_CELLS = {(row, column): value for row, values in enumerate(BASE) for column, value in enumerate(values)}


def data(path):
    return Book(path).sheet("Data")


def moments(date_1904=False):
    """In B3 downwards, over two merged cells."""
    with xlsxwriter.Workbook("in.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet("Data")
        for row, (number, code) in enumerate(MOMENTS, 2):
            sheet.write_number(row, 1, number, book.add_format({"num_format": code}))
        sheet.merge_range("B30:C31", "merged")
    return "in.xlsx"


def check_moments(path, date_1904=False):
    block = data(path)
    rows = slice(2, 2 + len(MOMENTS))
    assert block.numbers[0, rows].tolist() == close([number for number, _ in MOMENTS], 1e-15)
    assert block.dates[0, rows].tolist() == [code in (DAY, STAMP) for _, code in MOMENTS]
    assert (block.dates.sum(), list(map(str, block.traits.merged))) == (11, ["B30:C31"])
    assert block.traits.date_1904 == date_1904


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("kind", [None, *(pytest.param(kind, marks=needs_libreoffice) for kind in ("xls", "ods"))])
def test_dates_times_and_merged_cells(kind, date_1904):
    path = moments(date_1904)
    check_moments(convert(kind, path) if kind else path, date_1904)


def test_dates_times_and_merged_cells_of_xlsb():
    cells = {(row, 1): Formatted(*moment) for row, moment in enumerate(MOMENTS, 2)}
    check_moments(save_xlsb(cells | {(29, 1): "merged"}, merged=[(29, 30, 1, 2)]))


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb'( r="\w+")( s="\d+")', rb"\2\1", xml),
        lambda xml: re.sub(rb'( s="\d+")', rb' cm="0"\1', xml),
        lambda xml: xml.replace(b'"', b"'"),
    ],
)
def test_dates_whose_tags_are_unusual(change):
    check_moments(rewrite(moments(), SHEET, change))


def test_dates_among_numbers_are_known_by_cell_in_a_large_sheet(monkeypatch):
    monkeypatch.setattr(xlsx_sheet, "PIECE_BYTES", 1)
    monkeypatch.setattr("xlregress.xlsx.package.CHUNK_BYTES", 8000)
    day = datetime.date(2024, 3, 1)
    block = data(save([[day if row == 2900 else 1.5, 2.5 if row == 2000 else day] for row in range(3000)], at=(0, 25)))
    assert (block.dates[0].nonzero()[0].tolist(), (~block.dates[1]).nonzero()[0].tolist()) == ([2900], [2000])


@pytest.mark.parametrize("code", ["d-mmm", "mmm", "[$-409]mmmm\\ yy;@", 'm"月"', "DD.MM.YYYY hh:mm", "[Red]yyyy"])
def test_formats_of_dates(code):
    assert is_date_format(164, code)


@pytest.mark.parametrize("code", ["GENERAL", '0.0 "days"', "[Red]0", "0\\d", "[mm]", "mm:ss", "h:mm AM/PM", "0.0E+0"])
def test_other_formats(code):
    assert not is_date_format(164, code)


@needs_libreoffice
def test_an_xls_file_that_xlrd_rejects_is_read_but_for_its_doubtful_cells(monkeypatch):
    def reject(**_):
        raise AssertionError

    times = ["t", *(datetime.time(hour) for hour in range(5))]
    path = convert("xls", save([[*row, time] for row, time in zip(BASE, times)]))
    monkeypatch.setattr(xls_book.xlrd, "open_workbook", reject)
    assert coefficients(fit(path, *YX)) == [2.2, 0.6]
    assert "C2" in refusal("fit", path, "-y", "y", "-x", "t")


@needs_libreoffice
@pytest.mark.parametrize("kind", ["ods", "xls"])
def test_text_truth_and_errors(kind):
    cells = data(convert(kind, save([["=1<2", "a  b\nc", "=1/0", '="x"&1', "=NA()"]]))).others[:, 0].to_list()
    assert list(map(str, cells)) == ["True", "a  b\nc", "#DIV/0!", "x1", "#N/A"]


@pytest.mark.parametrize("address", ["Z1048576", "XFD1048576", "XFD7"])
@pytest.mark.parametrize(
    "content",
    [
        't="inlineStr"><is><t xml:space="preserve"> </t></is>',
        't="inlineStr"><is><t/></is>',
        't="inlineStr"><is><r><rPr><b/></rPr><t>&#160;</t></r></is>',
        't="str"><f>IF(A2&gt;0,"","x")</f><v></v>',
        't="str"><f t="shared" si="0"/><v/>',
        's="0" t="str"><f>CHAR(160)</f><v>\xa0</v>',
        't="s"><v>2</v>',
        't="s"><v>3</v>',
    ],
)
def test_a_stray_blank_takes_no_room(address, content):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet("Data")
        for index, row in enumerate(BASE):
            sheet.write_row(index, 0, row)
    items = "<si><t>_x000D_\xa0 </t></si><si/></sst>".encode()
    rewrite("in.xlsx", "xl/sharedStrings.xml", lambda xml: xml.replace(b"</sst>", items))
    row = f'<row r="{address.lstrip("XFDZ")}"><c r="{address}" {content}</c></row></sheetData>'
    rewrite("in.xlsx", SHEET, lambda xml: xml.replace(b"</sheetData>", row.encode()))
    assert data("in.xlsx").numbers.shape == (2, 6)
    run("fit", "in.xlsx", *YX, "--all", "--output-range", "D1", "--in-place")


def test_text_among_spaces_is_no_blank():
    texts = [" a ", " ", "<", "b"]
    assert data(save([texts])).others[:, 0].to_list() == [" a ", None, "<", "b"]


@pytest.mark.parametrize("blank", [" ", "", Shared("\xa0")])
def test_a_stray_blank_in_xlsb(blank):
    assert data(save_xlsb(BASE_CELLS | {(1_048_575, 16_383): blank})).numbers.shape == (2, 6)


@needs_libreoffice
@pytest.mark.parametrize(("kind", "corner"), [("ods", "AMJ1048576"), ("xls", "IV65536")])
def test_a_stray_blank_in_ods_and_xls(kind, corner):
    def edit(sheet):
        sheet[corner], sheet["Z9000"], sheet["Y9000"] = " ", '=""', "\xa0"

    assert data(convert(kind, save(BASE, edit=edit))).numbers.shape == (2, 6)


def test_an_ods_cell_that_is_repeated_without_end_is_refused():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    with zipfile.ZipFile("in.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f'<table:table {spaces} table:name="a"><table:table-row table:number-rows-repeated="999999">'
            '<table:table-cell table:number-columns-repeated="9999" office:value-type="float" office:value="1"/>'
            "</table:table-row></table:table>",
        )
    assert "the limit is" in refusal("fit", "in.ods", *YX)


@pytest.mark.parametrize("part", ["content.xml", "encrypted-package"])
def test_an_ods_file_with_a_password(part):
    with zipfile.ZipFile("in.ods", "w") as archive:
        archive.writestr(part, bytes(range(256)))
        archive.writestr("META-INF/manifest.xml", "<manifest:file-entry><manifest:encryption-data/>")
    assert "password" in refusal("fit", "in.ods", *YX)


@pytest.mark.parametrize("name", ["in.xlsx", "in.xlsb"])
def test_a_package_with_a_password(name):
    Path(name).write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    assert "password" in refusal("fit", name, *YX)


@needs_libreoffice
def test_an_xls_file_with_a_password():
    """Its InterfaceHdr record becomes a FilePass record."""
    path = convert("xls", save(BASE))
    path.write_bytes(path.read_bytes().replace(struct.pack("<3H", 0xE1, 2, 1200), struct.pack("<3H", 0x2F, 2, 0), 1))
    assert "password" in refusal("fit", path, *YX)


@pytest.mark.parametrize("where", [("--new-sheet", "R"), ("--output-range", "F1")])
def test_our_formulas_do_not_vouch_for_a_librarys_zeros(where):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet("Data")
        for index, row in enumerate(BASE):
            sheet.write_row(index, 0, row)
        sheet.write_column("C1", ["z", 3, 1, "=A4*2", 1, "=A6*2"])
    run("fit", "in.xlsx", *YX, "--what-if", *where, "--in-place")
    assert "recalculated" in refusal("fit", "in.xlsx", "-y", "C1:C6", "-x", "A1:A6", "--sheet", "Data")


def test_a_formula_that_gave_empty_text_does_vouch_for_zeros():
    cells = b'<c r="A7"><f>0</f><v>0</v></c><c r="B7" t="str"><f>""</f><v></v></c>'
    rewrite(save(BASE), SHEET, lambda xml: xml.replace(b"</sheetData>", b'<row r="7">%b</row></sheetData>' % cells))
    assert np.array_equal(data("in.xlsx").numbers[0, 1:], [1, 2, 3, 4, 5, 0])
