"""A line of cells read as numbers or as categories, or refused with the cells named."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.categories import as_categories, looks_like_a_code
from xlregress.data.cells.dates import EARLIEST_DATE
from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.faults import FEW_CELLS, refuse_cells
from xlregress.data.cells.kinds import DASHES, TRUTH_WORDS, Kind, kind_of
from xlregress.data.cells.missing_codes import likely_codes
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.cells.text_numbers import TextNumbers
from xlregress.data.variable import Variable
from xlregress.options import Options
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError
from xlregress.support.limits import LARGEST_NUMBER, SMALLEST_SCALE
from xlregress.support.phrases import quote


class VariableReader:
    """`used` are all the run's lines. In rows that are `ignored`, a bad cell is only missing.

    A doubt stops the run. Where the user gave the exact cells, it gets a note instead.
    """

    def __init__(self, used: Sequence[Line], ignored: Mask | None, options: Options, is_exact: bool = True) -> None:
        self._used, self._ignored, self._options, self._is_exact = used, ignored, options, is_exact
        self._marks = set(map(name_key, options.missing)) - {"none"}
        self._takes_all_as_real = "none" in map(name_key, options.missing)
        self.notes: list[str] = []

    def numbers(self, cells: Variable, advice: str = "") -> Variable:
        variable = self._without_marked_numbers(cells)
        if not _is_clean(variable.values):
            variable = self._with_texts_read(variable, advice)
        return self._check_codes(self._check_dates(variable))

    def numbers_or_categories(self, cells: Variable, is_limited: bool = True) -> Variable:
        if cells.line.levels is not None:
            return self.categories(cells, is_declared=True, is_limited=is_limited)
        if _is_clean(cells.values):
            return self.numbers(cells) if self._marks else self._check_codes(self._check_dates(cells))
        texts = self._texts(cells)
        words = texts.where(lambda value: kind_of(value) is Kind.TEXT)
        advice = f" If {cells.name} holds categories, say --categorical {quote(cells.name)}."
        has_numbers = not np.isnan(cells.values).all() or Kind.NUMBER in map(kind_of, texts.values)
        # Text such as "12 kg" is a measurement with its unit far more often than a category.
        if has_numbers or all(word.lstrip(" -+~<>$")[:1].isdigit() for word in words.values):
            return self.numbers(cells, advice if 4 * len(words.rows) >= len(cells.values) else "")
        categories = self.categories(cells, is_limited=is_limited)
        counts = np.bincount(categories.values[~np.isnan(categories.values)].astype(int))
        if 2 * (counts == 1).sum() > counts.sum():
            raise InputError(
                f"{cells.name} ({cells.line.origin}) looks like names or identifiers: most of its values, such as "
                f"{quote(words.values[0])}, occur only once. Leave it out of X.{advice}"
            )
        return categories

    def categories(self, cells: Variable, is_declared: bool = False, is_limited: bool = True) -> Variable:
        """`is_declared` if the user said that these are categories."""
        filled = Variable.of(cells.line.with_merged_cells_filled(), cells.label, cells.positions)
        variable = self._without_marked_numbers(filled)
        texts = self._texts(variable)
        refuse_cells(variable, texts, (Kind.ERROR,))
        na_is_level = is_declared or self._takes_all_as_real
        if not na_is_level and (na := next((text for text in texts.values if name_key(text) == "na"), None)):
            finding = variable.holds({texts.first_row(na): na})
            if looks_like_a_code(na, texts.values):
                self._doubt(
                    f"{finding}, which among such levels may be one of them, as North America and Namibia are.",
                    f"If it is a level, say --missing none. If it means missing, say --missing {na.strip()}.",
                )
            self.notes.append(f"In {variable.name}, NA was taken as missing. If it is a level, say --missing none.")
        return as_categories(variable, texts, na_is_level, is_limited, self.notes)

    def _doubt(self, finding: str, remedy: str) -> None:
        if not self._is_exact:
            raise InputError(f"{finding} {remedy}")
        self.notes.append(f"{finding} {remedy}")

    def _texts(self, variable: Variable) -> Texts:
        others, positions = variable.line.others, variable.positions
        others = others if others is None or positions is None else others[positions]
        texts = Texts.at(others, np.isnan(variable.values).nonzero()[0])
        if self._marks:
            texts = texts.where(lambda value: value is None or name_key(value) not in self._marks)
        if self._ignored is None:
            return texts
        kinds = texts.spread(list(map(kind_of, texts.values)), np.int8)
        worst_readable = Kind.TEXT if 2 * (kinds == Kind.TEXT).sum() > len(variable.values) else Kind.NUMBER
        return texts.among(~self._ignored[texts.rows] | (kinds <= worst_readable))

    def _without_marked_numbers(self, variable: Variable) -> Variable:
        numerals = filter(None, map(read_numeral, self._marks))
        marked = [next(iter(numeral.readings.values())) for numeral in numerals]
        if not marked or not (is_marked := np.isin(variable.values, marked)).any():
            return variable
        return replace(variable, values=np.where(is_marked, np.nan, variable.values), has_missing=True)

    def _with_texts_read(self, variable: Variable, advice: str) -> Variable:
        texts, values = self._texts(variable), variable.values.copy()
        if self._takes_all_as_real and len((dashes := texts.where(lambda value: name_key(value) in DASHES)).rows):
            values[dashes.rows], texts = 0, texts.where(lambda value: name_key(value) not in DASHES)
            variable = replace(variable, stored_as_numbers=False)
            self.notes.append(f"In {variable.name}, a dash was read as 0.")
        kinds = texts.spread(list(map(kind_of, texts.values)), np.int8)
        refuse_cells(variable, texts.among(kinds > Kind.NUMBER), (Kind.ERROR, Kind.TEXT), advice)
        if len((typed := texts.among(kinds == Kind.NUMBER)).rows):
            if any(name_key(value) in TRUTH_WORDS for value in typed.values):
                numbers, are_dates = _truths(variable, typed), False
            else:
                column = TextNumbers(variable, typed, self._used, self._options)
                numbers, are_dates = column.read(self.notes), column.are_dates
            values[typed.rows] = typed.spread(numbers, float)
            variable = replace(variable, stored_as_numbers=False, dates=variable.dates or are_dates)
        self._check_sizes(variable, values)
        return self._without_marked_numbers(replace(variable, values=values, has_missing=bool(np.isnan(values).any())))

    def _check_sizes(self, variable: Variable, values: Floats) -> None:
        huge = np.abs(values) > LARGEST_NUMBER
        if len(rows := self._not_ignored(huge).nonzero()[0]):
            raise InputError(
                f"{variable.holds({int(rows[0]): float(values[rows[0]])}, len(rows))}, which cannot be fitted. "
                f"Correct it, clear it to leave the row out, or rescale the column to stay below {LARGEST_NUMBER:.0e}."
            )
        values[huge] = np.nan
        if 0 < np.fmax.reduce(np.abs(values)) < SMALLEST_SCALE:
            raise InputError(
                f"All of {variable.name} ({variable.line.origin}) is below {SMALLEST_SCALE:.0e}. Rescale it."
            )

    def _check_dates(self, variable: Variable) -> Variable:
        """Excel turns a typed 1.5 or 3-4 into a date, which then lies tens of thousands from the other numbers."""
        if not variable.dates or variable.line.dates is None:
            return variable
        values = variable.values
        is_date = variable.line.dates if variable.positions is None else variable.line.dates[variable.positions]
        dates = self._not_ignored(is_date & (values >= EARLIEST_DATE)).nonzero()[0]
        plain = self._not_ignored(~is_date & (values < EARLIEST_DATE)).nonzero()[0]
        if len(dates) and len(plain):
            odd, what = (dates, "a date among plain numbers") if len(dates) <= len(plain) else (plain, "no date")
            cells = {int(row): variable.readable(float(values[row])) for row in odd[:FEW_CELLS]}
            self._doubt(
                f"{variable.holds(cells, len(odd))}, which is {what}. Excel may have made a date of a typed number.",
                "Type such cells again, or give the ranges to use Excel's numbers as they are.",
            )
        return replace(variable, dates=False) if len(plain) > is_date.sum() else variable

    def _check_codes(self, variable: Variable) -> Variable:
        values = variable.values if self._ignored is None else np.where(self._ignored, np.nan, variable.values)
        if not self._takes_all_as_real and (codes := likely_codes(values)):
            rows = np.isin(values, codes).nonzero()[0]
            cells = variable.holds({int(row): float(values[row]) for row in rows[:FEW_CELLS]}, len(rows))
            options = " ".join(f"--missing={shown(code)}" for code in codes)
            place = "alone below 0 in" if codes == [-1] else "far outside the rest of"
            self._doubt(
                f"{cells}, {place} {variable.name}, as a code for a missing value would be.",
                f"If it is one, say {options}. If it is a real value, say --missing none.",
            )
        return variable

    def _not_ignored(self, rows: Mask) -> Mask:
        return rows if self._ignored is None else rows & ~self._ignored


def _is_clean(values: Floats) -> bool:
    """Whether all are numbers of a usable size, which one pass over their squares shows."""
    return bool(len(values) * SMALLEST_SCALE**2 <= np.einsum("i,i", values, values) <= LARGEST_NUMBER**2)


def _truths(variable: Variable, typed: Texts) -> list[float]:
    truths = typed.where(lambda value: name_key(value) in TRUTH_WORDS)
    numbers = variable.values[~np.isnan(variable.values)]
    if len(truths.rows) < len(typed.rows) or not np.isin(numbers, (0, 1)).all():
        raise InputError(
            f"{variable.holds(truths.first(1))}, among numbers. Make {variable.name} all numbers or all TRUE and FALSE."
        )
    return [float(TRUTH_WORDS[name_key(value)]) for value in typed.values]
