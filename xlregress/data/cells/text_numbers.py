"""A column's numbers kept as text, read under the one decimal mark that all of them allow."""

from collections.abc import Mapping, Sequence

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.dates import EARLIEST_DATE
from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.moments import ORDERS
from xlregress.data.cells.name_keys import shown
from xlregress.data.cells.numerals import Numeral, are_dotted_months, proven_marks, read_numeral
from xlregress.data.cells.text_dates import settled_moments
from xlregress.data.variable import Variable
from xlregress.options import Options
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import MOST_LISTED, listed, quote

_MARK_OPTION, _ORDER_OPTION = '--decimal "." or --decimal ","', "--date-order dmy or mdy"


class TextNumbers:
    """`texts` are the variable's cells that read as numbers or dates. `used` are the lines of the other variables."""

    def __init__(self, variable: Variable, texts: Texts, used: Sequence[Line], options: Options) -> None:
        self._variable, self._texts, self._used, self._options = variable, texts, used, options
        self._numbers, self._traits = variable.values[~np.isnan(variable.values)], variable.line.traits
        spelled = [text.replace(".", "/") for text in texts.values] if are_dotted_months(texts.values) else texts.values
        numerals = (read_numeral(each, self._traits.date_1904) for each in spelled)
        self._numerals = {text: numeral for text, numeral in zip(texts.values, numerals) if numeral}
        self._units = {numeral.unit: text for text, numeral in reversed(self._numerals.items())}
        self.are_dates = "date" in self._units
        self._are_moments = self.are_dates or "time" in self._units

    def read(self, notes: list[str]) -> list[float]:
        """A number for each distinct text."""
        if _units_clash(set(self._units), self._numbers, self._variable.dates):
            raise InputError(
                f"{self._example(*self._units.values())}, so {self._variable.name} mixes units or kinds of value. "
                "Write them in one way."
            )
        numerals = self._numerals
        if self._are_moments:
            numerals = settled_moments(self._variable, self._texts, numerals, notes)
        conventions = self._conventions()
        doubts = [text for text, each in numerals.items() if len({each.readings[c] for c in conventions}) > 1]
        if doubts:
            conventions = self._settled(doubts)
        if conventions == [","]:
            self._check_not_lists()
        values = {text: numeral.readings[conventions[0]] for text, numeral in numerals.items()}
        if doubts or not self._traits.is_text_file or any(map(self._is_worth_a_note, numerals)):
            example = next(iter(doubts or filter(self._is_worth_a_note, numerals)), self._texts.values[0])
            notes.append(self._note(example, values[example]))
        return list(values.values())

    def _conventions(self) -> list[str]:
        """Those that every text allows, and the stated one if there is one."""
        area = self._variable.line.area
        stated = self._options.decimal or (self._traits.decimal_marks.get(area.left) if area else None)
        stated = self._options.date_order if self._are_moments else stated
        conventions, deciding = _allowed(self._numerals, [stated] if stated else self._all_conventions)
        if not conventions and stated == self._options.decimal == "," and _allowed(self._numerals, ["."])[0]:
            return ["."]  # 14.67 has one reading, whatever the other columns use
        if not conventions:
            raise InputError(
                f"{self._example(*deciding)}, so {self._variable.name} is not written in one way with the rest. "
                f"Correct the cell, or check the choice of {_ORDER_OPTION if self._are_moments else _MARK_OPTION}."
            )
        return conventions

    @property
    def _all_conventions(self) -> list[str]:
        return list(ORDERS) if self._are_moments else [".", ","]

    def _settled(self, doubts: Sequence[str]) -> list[str]:
        if self._are_moments:
            raise InputError(
                f"{self._example(doubts[0])}, which could mean day first or month first. "
                f"Say which with {_ORDER_OPTION}."
            )
        marks = self._marks_among_numbers(doubts)
        if len(marks) != 1:
            marks = list(self._marks_of(self._used))
        if not marks and self._traits.decimal:
            marks = [self._traits.decimal]
        if len(marks) != 1:
            meanings = listed(map(shown, self._numerals[doubts[0]].readings.values()), "or")
            raise InputError(f"{self._example(doubts[0])}, which could mean {meanings}. Say which with {_MARK_OPTION}.")
        return marks

    def _marks_among_numbers(self, doubts: Sequence[str]) -> list[str]:
        """The marks under which the doubtful texts lie among the column's real numbers."""
        if not len(self._numbers):
            return []
        low, high = np.abs(self._numbers).min(), np.abs(self._numbers).max()
        return [m for m in ".," if all(low <= abs(self._numerals[text].readings[m]) <= high for text in doubts)]

    def _check_not_lists(self) -> None:
        """Where other numbers have a decimal point, 1,3 may be the answers 1 and 3."""
        if not (area := self._variable.line.area):
            return
        others = [line for line in self._used if line.area != area]
        with_comma = next((text for text, each in self._numerals.items() if "." not in each.readings), None)
        if with_comma and not self._options.decimal and "." in (self._traits.decimal, *self._marks_of(others)):
            raise InputError(
                f"{self._example(with_comma)}, but other columns have a decimal point, so it may be a list of answers. "
                f'If so, say --categorical {quote(self._variable.name)}. If it is a number, say --decimal ",".'
            )

    def _marks_of(self, lines: Sequence[Line]) -> set[str]:
        """Those that these lines leave no doubt of."""
        marks: set[str] = set()
        for line in lines:
            texts = [text for text in Texts.at(line.others, line.gaps()).values if isinstance(text, str)]
            marks |= set() if are_dotted_months(texts) else proven_marks(texts)
            if line.area and (mark := line.traits.decimal_marks.get(line.area.left)):
                marks.add(mark)
        return marks

    def _is_worth_a_note(self, text: str) -> bool:
        """In a text file all dates are text, and so are numbers with thousands marks."""
        unit = self._numerals[text].unit
        return unit not in ("date", "time") and (bool(unit) or text.strip()[-1].isalpha())

    def _example(self, *chosen: str) -> str:
        return self._variable.holds(dict(sorted((self._texts.first_row(text), text) for text in chosen)))

    def _note(self, example: str, value: float) -> str:
        places = list(map(self._variable.where, self._texts.first(MOST_LISTED - 1)))
        if more := len(self._texts.rows) - len(places):
            places.append(f"{more:,} more cells")
        return (
            f"{self._variable.name} has {'dates' if self._are_moments else 'numbers'} kept as text in "
            f"{listed(places)}: {quote(example)} was read as {shown(value)}."
        )


def _allowed(numerals: Mapping[str, Numeral], conventions: list[str]) -> tuple[list[str], list[str]]:
    """The conventions that every text allows, and the texts that ruled the others out."""
    deciding = []
    for text, numeral in numerals.items():
        if (allowed := [each for each in conventions if each in numeral.readings]) != conventions:
            deciding.append(text)
            conventions = allowed
    return conventions, deciding


def _units_clash(units: set[str], numbers: Floats, are_dates: bool) -> bool:
    """A currency may be left off some cells; 12% beside 15, or a date beside 7, may not."""
    if len(units - {""}) > 1:
        return True
    if "date" in units:
        return "" in units or (not are_dates and bool((numbers < EARLIEST_DATE).any()))
    if units & {"%", "time"}:
        return "" in units or bool((np.abs(numbers) > 1).any())
    return False
