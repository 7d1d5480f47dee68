"""Where a table starts in whole columns."""

from collections.abc import Sequence

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.kinds import Kind, kinds_of
from xlregress.support.patterns import compiled

_UNIT = compiled(r"\s*(?:[(\[].*[)\]]|[$€£%'’,\s0]+[kKmM]?)\s*")


def find_first_row(lines: Sequence[Line]) -> int:
    """At its headings if it has them, below any title."""
    lines = numbers_first(lines)
    kinds = np.array([kinds_of(line) for line in lines])
    filled = kinds != Kind.BLANK
    complete = (kinds[0] == Kind.NUMBER) & filled.all(axis=0)
    in_pairs = (complete[:-1] & complete[1:]).nonzero()[0]  # a lone number may belong to the title
    data = in_pairs if len(in_pairs) else complete.nonzero()[0]
    if not len(data):
        return int(filled.any(axis=0).argmax()) if filled.size else 0
    above = kinds[:, : data[0]]
    headings = ((above[0] == Kind.TEXT) & (2 * filled[:, : data[0]].sum(axis=0) > len(lines))).nonzero()[0]
    if len(headings):
        # The nearest row that has no numbers is preferred to a data row with a typo in Y.
        wordy = headings[~(above[:, headings] == Kind.NUMBER).any(axis=0)]
        names = [row for row in wordy.tolist() if not _holds_units(lines, row)] or wordy.tolist()
        return int(names[-1] if names else headings[0])
    return int((kinds == Kind.NUMBER).any(axis=0).argmax())


def numbers_first(lines: Sequence[Line]) -> list[Line]:
    """Only over numbers does text show itself to be a heading, and Y may be text."""

    def is_text(line: Line) -> bool:
        kinds = kinds_of(line.cut(1, min(len(line), 200)))
        return bool((kinds == Kind.TEXT).sum() > (kinds == Kind.NUMBER).sum())

    return sorted(lines, key=is_text) if len(lines[0]) > 1 and is_text(lines[0]) else list(lines)


def _holds_units(lines: Sequence[Line], row: int) -> bool:
    """Or one ticker or unit that all the columns share."""
    texts = [str(line.value(row)) for line in lines]
    return any(map(_UNIT.fullmatch, texts)) or len(set(texts)) == 1 < len(texts)
