"""The message for cells that hold no number where one is needed, with advice that fits their number and kind."""

from collections.abc import Sequence

import numpy as np

from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.kinds import DASHES, Kind, kind_of
from xlregress.data.cells.name_keys import name_key
from xlregress.data.variable import Variable
from xlregress.sheet.values import UNCALCULATED
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import listed, quote

FEW_CELLS = 3  # up to so many are slips, which are named one by one
MOST_OUTCOMES = 12
_MEASUREMENT = compiled(r"[-+]?[\d.,]+ ?([^\d\s.,].*)")


def refuse_cells(variable: Variable, texts: Texts, kinds: Sequence[Kind], advice: str = "") -> None:
    """If any of the texts is of these kinds."""
    if UNCALCULATED in texts.values:
        raise InputError(
            f"{variable.holds({texts.first_row(UNCALCULATED): UNCALCULATED})}. The file must be recalculated: "
            "open it in Excel or LibreOffice, recalculate, and save it."
        )
    bad = texts.where(lambda value: kind_of(value) in kinds)
    if len(bad.rows):
        cells = variable.holds(bad.first(FEW_CELLS), len(bad.rows))
        raise InputError(f"{cells}, where {variable.name} needs a number. {_remedy(variable, bad)}{advice}")


def refuse_outcomes(y: Variable) -> None:
    """A Y of a few different words is no mistake in its cells, but needs another estimator."""
    if y.line.others is None or not np.isnan(y.values).all():
        return
    cells = set(y.texts(np.arange(min(len(y.values), 5000))))
    words = sorted({name_key(cell): cell for cell in cells if kind_of(cell) is Kind.TEXT}.values())
    if 2 <= len(words) <= min(MOST_OUTCOMES, len(y.values) - 1) and not any(word[:1].isdigit() for word in words):
        remedy = "logit" if len(words) == 2 else "multinomial-logit or, if they have an order, ordered-logit"
        raise InputError(
            f"{y.name} ({y.line.origin}) holds {listed(map(quote, words))}, and not numbers. To fit their "
            f"probabilities, say --estimator {remedy}."
        )


def _remedy(variable: Variable, bad: Texts) -> str:
    words, count = [str(value).strip() for value in bad.values], len(bad.rows)
    if all(name_key(word) in DASHES for word in words):
        return f"If a dash means missing, say --missing={quote(words[0])}. If it means 0, say --missing none."
    if count <= FEW_CELLS:
        rows = ",".join(str(variable.sheet_row(row)) for row in bad.rows)
        return f"Correct the {'cell' if count == 1 else 'cells'}, or leave such rows out with --exclude {rows}."
    measurements = list(map(_MEASUREMENT.fullmatch, words))
    if len(words) > 1 and all(measurements):
        endings = listed(dict.fromkeys(quote(each[1]) for each in measurements if each))
        return f"{count:,} cells have {endings} after the number. Remove that, and put the unit in the heading."
    if all(word.startswith(("<", ">", "≤", "≥")) for word in words):
        return f"{count:,} cells give a limit and not a value. Replace them with the numbers that you want fitted."
    if count == len(variable.values) and all(kind_of(value) is Kind.TEXT for value in bad.values):
        return f"All its {count:,} cells hold text. Choose a column of numbers, or code the values as numbers."
    if len(words) <= FEW_CELLS:
        options = " ".join(f"--missing {quote(word)}" for word in words)
        return f"If these {count:,} cells mean that the value is missing, say {options}."
    return f"Correct these {count:,} cells, or name each mark that means a missing value with --missing."
