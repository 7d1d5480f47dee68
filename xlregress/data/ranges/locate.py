"""What each reference means in a file: a heading, a range, a defined name or a table's column."""

from collections.abc import Mapping, Sequence

from xlregress.data.block import Block, Line
from xlregress.data.ranges.defined_names import named_blocks
from xlregress.data.ranges.headings import find_columns, find_text, guess_headings, starts_with_numbers
from xlregress.data.ranges.references import Reference, References
from xlregress.data.sources.book import Book
from xlregress.sheet.address import Area, parse_area, split_references, split_sheet
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote


def locate(book: Book, references: Mapping[str, Sequence[str]], sheet: str | None = None) -> References:
    """`references` is by role. `sheet` says where headings and bare ranges are."""
    sheet = None if sheet is None else book.find_sheet(sheet)
    texts = list(dict.fromkeys(text for each in references.values() for text in each))
    found: dict[str, Sequence[Reference]] = {}
    notes: list[str] = []
    headings: dict[str | None, dict[str, str]] = {}
    for text in texts:
        named_sheet, rest = split_sheet(text)
        if _areas(book, text, sheet):
            if named_sheet or not find_text(book.sheet(sheet or book.sheet_names[0]), [text])[0]:
                continue
        elif blocks := _named_unless_heading(book, text, sheet):
            found[text] = blocks
            continue
        if named_sheet and book.has_sheet(named_sheet):
            headings.setdefault(book.find_sheet(named_sheet), {})[text] = rest
        else:
            headings.setdefault(sheet, {})[text] = text
    for where, wanted in headings.items():
        for text, line in zip(wanted, _find_headings(book, where, list(wanted.values()))):
            found[text] = [_within_table(book, line, notes)]
            sheet = sheet or (line.area and line.area.sheet)
    for text in texts:
        if text not in found:
            found[text] = [book.cut(area) for area in _areas(book, text, sheet)]
    roles = {role: [pick for text in each for pick in found[text]] for role, each in references.items()}
    return References(roles, book.loaded, list(dict.fromkeys(notes)))


def locate_blocks(book: Book, text: str, sheet: str | None) -> list[Block]:
    """The cells of a range, even of one cell, of a name, or of a whole sheet; nothing for other text."""
    if (area := parse_area(text, sheet or "")) and area.height == area.width == 1:
        return [book.cut(area._replace(sheet=book.find_sheet(area.sheet)))]
    blocks = [book.cut(area) for area in _areas(book, text, sheet)] or named_blocks(book, text, sheet)
    return blocks or ([book.sheet(book.find_sheet(text))] if book.has_sheet(text) else [])


def numeric_headings(book: Book, sheet: str | None) -> tuple[str, list[str]]:
    """The sheet and the headings over numbers of its first table."""
    for name in book.sheet_names if sheet is None else [book.find_sheet(sheet)]:
        if headings := guess_headings(book.sheet(name), numeric_only=True, ignored=book.own_reports()):
            return name, headings
    raise InputError(f"No table with headings was found in {book.name}. Give the columns with -x.")


def _areas(book: Book, text: str, sheet: str | None) -> list[Area]:
    """The ranges that the text lists. A lone cell, such as X1, is no use as data, so it is a heading."""
    areas: list[Area] = []
    for part in split_references(text):
        area = parse_area(part, areas[-1].sheet if areas else sheet or book.sheet_names[0])
        if area is None or ":" not in split_sheet(part)[1]:
            return []
        areas.append(area._replace(sheet=book.find_sheet(area.sheet)))
    return areas


def _named_unless_heading(book: Book, text: str, sheet: str | None) -> list[Block]:
    """The cells of a defined name or a table, unless a heading that is spelled the same says more."""
    try:
        blocks = named_blocks(book, text, sheet)
    except InputError:  # such as a name that has become #REF!
        if _heading(book, text, sheet):
            return []
        raise
    area = blocks[0].area if blocks else None
    if not area or blocks[0].headings or not (line := _heading(book, text, sheet)) or not line.area:
        return blocks
    if not line.area.overlaps(area):
        raise InputError(
            f"{quote(text)} is both the heading at {line.span(-1, 0)} and a defined name for {area}. Give the range "
            "of the one that you mean, or rename one of them."
        )
    # Excel names a column after its heading, which also gives the label.
    return [] if (area.top, area.left) == (line.area.top, line.area.left) else blocks


def _heading(book: Book, text: str, sheet: str | None) -> Line | None:
    try:
        (line,) = _find_headings(book, sheet, [text])
    except InputError:
        return None
    return line if starts_with_numbers(line) or not line.across else None


def _find_headings(book: Book, sheet: str | None, headings: Sequence[str]) -> list[Line]:
    sheets: dict[str, Block] = {}
    refusal = None
    for name in book.data_sheet_names() if sheet is None else [sheet]:
        try:
            sheets[name] = book.sheet(name)
        except InputError as error:  # a sheet that cannot be read matters only if the data are nowhere else
            refusal = error
    if refusal and not any(all(find_text(block, headings)) for block in sheets.values()):
        raise refusal
    return find_columns(sheets, headings, book.own_reports())


def _within_table(book: Book, line: Line, notes: list[str]) -> Line:
    """An Excel table states where it ends, so that need not be guessed."""
    for table in book.tables() if line.area and not line.across else ():
        data = table.data
        if line.area and data.overlaps(line.area) and data.top == line.first:
            after = table.area.bottom + 1 - line.first
            if after < len(line) and isinstance(line.value(after), float):
                notes.append(
                    f"The table {table.name} ends at row {table.area.bottom + 1}, so the numbers under it were not "
                    "used. To include them, extend the table or give the ranges."
                )
            return line.cut(0, data.height)
    return line
