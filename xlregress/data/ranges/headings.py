"""Finding columns by their headings, wherever the table lies and whatever else is on its sheet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind, kind_of, kinds_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.rows.keys import YEARS
from xlregress.data.rows.summary_labels import is_bare
from xlregress.data.rows.table import position
from xlregress.data.vocabulary import Others
from xlregress.sheet.address import Area
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, suggestion

LOOK_AHEAD = 50
MOST_SUBHEADINGS = 8
_COEFFICIENT_HEADINGS = {
    labels[key] for labels in LABELS.values() for key in ("Coefficients", "df", "Observation", "Percentile")
}
Place = tuple[int, int]  # column and row in a sheet's block
Candidate = tuple[Block, Sequence[Sequence[Place]]]  # a sheet, and the places of each heading in one of its rows


def find_columns(sheets: Mapping[str, Block], headings: Sequence[str], reports: Sequence[Area] = ()) -> list[Line]:
    """The cells under (or, with variables in rows, right of) each heading.

    Headings that stand together in one row mark the table, which keeps the labels of an earlier
    report, and words among the data, from being taken for them.
    """
    places = {name: find_text(sheet, headings) for name, sheet in sheets.items()}
    outside = {
        name: [[p for p in each if not _is_in(sheets[name], p, reports)] for each in found]
        for name, found in places.items()
    }
    places = outside if all(map(any, zip(*outside.values()))) else places
    for across in (False, True):
        tables = [
            (sheets[name], together)
            for name, found in places.items()
            for together in _together(found, across)
            if any(starts_with_numbers(_line(sheets[name], place, across)) for each in together for place in each)
        ]
        tables = [each for each in tables if len(tables) == 1 or not _is_derived(*each, across)] or tables
        tables = [each for each in tables if len(tables) == 1 or not _is_over_another(each, tables, across)]
        if len(tables) == 1:
            sheet, together = tables[0]
            return [_line(sheet, _only(sheet, text, each), across) for text, each in zip(headings, together)]
        if len({id(sheet) for sheet, _ in tables}) > 1:
            names = dict.fromkeys(quote(sheet.area and sheet.area.sheet) for sheet, _ in tables)
            raise InputError(f"The sheets {listed(names)} all have these headings. Say which with --sheet.")
        if tables:
            cells = [sheet.address(*together[0][0]) for sheet, together in tables]
            raise InputError(f"The heading {quote(headings[0])} starts a table at {listed(cells)}. Give the ranges.")
    for text, by_sheet in zip(headings, zip(*places.values())):
        if not any(by_sheet):
            raise _not_found(sheets, text)
    for name, found in places.items():
        if rows := _together(found, False):  # with no numbers under them
            return [_line(sheets[name], each[0], False) for each in rows[0]]
    lines = _found_apart(sheets, headings, reports)
    # Apart from the others, a word must plainly be a heading, and not a value or a report's label.
    known = {name_key(text) for sheet in sheets.values() for text in guess_headings(sheet)}
    for text, line in zip(headings, lines):
        if name_key(text) not in known and (line.across or not starts_with_numbers(line)):
            raise _not_found(sheets, text)
    return lines


def _found_apart(sheets: Mapping[str, Block], headings: Sequence[str], reports: Sequence[Area]) -> list[Line]:
    """A heading that several sheets have, such as Date, is that of the first heading's sheet."""
    lines = find_columns(sheets, headings[:1], reports)
    home = {name: sheet for name, sheet in sheets.items() if lines[0].area and name == lines[0].area.sheet}
    at_home = {name_key(text) for sheet in home.values() for text in guess_headings(sheet)}
    for text in headings[1:]:
        lines += find_columns(home if name_key(text) in at_home else sheets, [text], reports)
    return lines


def find_text(sheet: Block, texts: Sequence[str]) -> list[list[Place]]:
    """For each text, the cells that hold it but for case and spaces."""
    places: dict[str, list[Place]] = {name_key(text): [] for text in texts}
    if sheet.others is not None:
        for key in places.keys() - {""}:
            places[key] += _cells_with(sheet.others, key)
    for key, found in places.items():
        # A year can be a heading: at the very top, beside a text heading, or in a row of years under no number.
        if key.isdecimal() and not found:
            rows_with_text = {0} | {row for each in places.values() for _, row in each}
            cells = np.argwhere(sheet.numbers == float(key))[: 20 * LOOK_AHEAD].tolist()
            found += [(c, r) for c, r in cells if r in rows_with_text or _is_among_years(sheet, c, r)]
    return [sorted(places[name_key(text)]) for text in texts]


def _cells_with(others: Others, key: str) -> Iterator[Place]:
    """In a column, the first few are enough to tell a heading from a value that recurs."""
    codes = others.vocabulary.keys.codes_of(key)
    for column, line in enumerate(others.codes if codes else ()):
        is_wanted = line == codes[0] if len(codes) == 1 else np.isin(line, codes)
        yield from ((column, row) for row in is_wanted.nonzero()[0][:LOOK_AHEAD].tolist())


def guess_headings(sheet: Block, numeric_only: bool = False, ignored: Sequence[Area] = ()) -> list[str]:
    """Those of the sheet's first table: the topmost texts, side by side, that stand over numbers."""
    if sheet.others is None:
        return []
    fallback: list[str] = []
    for row in range(min(sheet.numbers.shape[1], LOOK_AHEAD)):
        values = sheet.others[:, row].to_list()
        columns = [
            at
            for at, value in enumerate(values)
            if kind_of(value) is Kind.TEXT and not _is_in(sheet, (at, row), ignored)
        ]
        for run in np.split(columns, (np.diff(columns) > 1).nonzero()[0] + 1):
            texts = [values[column] for column in run]
            numeric = [values[column] for column in run if starts_with_numbers(_line(sheet, (column, row), False))]
            if numeric and not _COEFFICIENT_HEADINGS & set(texts) and not _has_headings_below(sheet, run, row):
                if len(texts) > 1:
                    return numeric if numeric_only else texts
                fallback = fallback or numeric
    return fallback


def _is_among_years(sheet: Block, column: int, row: int) -> bool:
    beside = sheet.numbers[max(column - 1, 0) : column + 2, row]
    return bool(np.isnan(sheet.numbers[column, row - 1]) and np.isin(beside, YEARS).sum() > 1)


def _is_over_another(table: Candidate, tables: Sequence[Candidate], across: bool) -> bool:
    """A title may repeat a heading, with no numbers between the two."""
    sheet, together = table
    line = _line(sheet, together[0][0], across)
    for other_sheet, other in tables:
        below = _line(other_sheet, other[0][0], across)
        is_below = other_sheet is sheet and position(below) == position(line) and below.first > line.first
        if is_below and not (kinds_of(line.cut(0, below.first - line.first)) == Kind.NUMBER).any():
            return True
    return False


def _is_derived(sheet: Block, together: Sequence[Sequence[Place]], across: bool) -> bool:
    """Whether it is a table of correlations, or of statistics such as a t-Test's, which repeats the data's headings."""
    column, row = min(place for each in together for place in each)
    if across:
        return False
    headings = sheet.line(row, across=True)
    left = next((at for at in range(column - 1, -1, -1) if kind_of(headings.value(at)) is not Kind.TEXT), None)
    if left is None:
        return False
    labels = [name_key(value) for at in (row + 1, row + 2) if (value := sheet.line(left).cut(at, at + 1).value(0))]
    first = headings.value(left + 1)
    is_square = bool(labels) and labels[0] == name_key(first)
    return is_square or (len(labels) == 2 and any(map(is_bare, labels)) and (labels[0] != labels[1]))


def _has_headings_below(sheet: Block, columns: Iterable[int], row: int) -> bool:
    """Then these are only the upper of two rows of headings."""
    below = (kinds_of(sheet.line(column).cut(row + 1, row + 2))[0] for column in columns)
    return all(kind == Kind.TEXT for kind in below)


def _is_in(sheet: Block, place: Place, areas: Sequence[Area]) -> bool:
    return any(area.overlaps(sheet.address(*place)) for area in areas)


def _together(found: Sequence[Sequence[Place]], across: bool) -> list[list[list[Place]]]:
    """For each row (column, if across) that holds every heading, the places of each in it."""
    axis = 0 if across else 1
    shared = sorted(set.intersection(*({place[axis] for place in each} for each in found)))[:LOOK_AHEAD]
    return [[[place for place in each if place[axis] == index] for each in found] for index in shared]


def _line(sheet: Block, place: Place, across: bool) -> Line:
    index, at = place[::-1] if across else place
    whole = sheet.line(index, across)
    heading = whole.value(at)
    assert isinstance(heading, float | str)
    origin = f"{quote(shown(heading))} at {sheet.address(*place)}"
    return replace(whole.cut(at + 1, len(whole)), heading=heading, origin=origin)


def starts_with_numbers(line: Line) -> bool:
    kinds = kinds_of(line.cut(0, LOOK_AHEAD))
    is_number = (kinds[kinds > Kind.MISSING] != Kind.TEXT)[: 2 * MOST_SUBHEADINGS + 1]
    # Either at once, or under a few further headings.
    return any(2 * first.sum() > len(first) for first in (is_number[:3], is_number))


def _only(sheet: Block, text: str, places: Sequence[Place]) -> Place:
    exact = [place for place in places if shown(sheet.line(place[0]).value(place[1])).strip() == text.strip()]
    if len(exact or places) > 1:
        raise InputError(
            f"The heading {quote(text)} stands in {listed(sheet.address(*place) for place in places)}. "
            "Say which one is meant by giving its range, or rename one."
        )
    return (exact or places)[0]


def _not_found(sheets: Mapping[str, Block], text: str) -> InputError:
    known = list(dict.fromkeys(heading for sheet in sheets.values() for heading in guess_headings(sheet)))
    hint = suggestion(text, known) or (f" The headings are {listed(map(quote, known))}." if known else "")
    if re.fullmatch(r"(?:ln|log\d*|sqrt|exp|lag|diff)\(.+\)|.+\^\d", text.strip(), re.IGNORECASE):
        hint = ' To transform a column, write a formula such as --model "ln(y) ~ x + x^2".'
    elif "," in text:
        hint += " For several columns, repeat -x."
    elif text.isascii() and text.isalpha() and len(text) <= 2:
        hint += f" For the whole column {text.upper()}, write {text.upper()}:{text.upper()}."
    elif not known:
        hint += " Give a range such as B1:B24."
    if any(sheet.traits.is_text_file for sheet in sheets.values()) and not "".join([text, *known]).isascii():
        hint += " If letters look wrong, name the file's encoding with --encoding."
    return InputError(f"{quote(text)} is not a heading, a range or a name in this file.{hint}")
