"""The words that head a row of totals, averages or other statistics."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.name_keys import name_key
from xlregress.support.arrays import Floats
from xlregress.support.patterns import compiled

Statistic = Callable[[Floats], Any]

_SUM = (
    *("total", "totale", "totaal", "totalt", "sum", "summe", "summa", "somme", "suma", "soma"),
    *("итог", "итого", "всего", "сумма", "gesamt", "insgesamt", "toplam", "合計", "合计", "总计", "합계", "σ", "∑"),
)
_MEAN = (
    *("average", "avg", "mean", "среднее", "mittelwert", "moyenne", "promedio", "média", "ortalama", "平均", "평균"),
    "m13",  # the year's average, in American labour statistics
)
_WORDS = "|".join((*_SUM, *_MEAN))
_STEMS = [word for word in (*_SUM, *_MEAN) if sum(each in word for each in (*_SUM, *_MEAN)) == 1]
_SUM_WORD = compiled(rf"(?<!\w)(?:sub-?)?(?:{'|'.join(_SUM)})s?(?!\w)")
_SUM_OR_MEAN = compiled(rf"(?<!\w)(?:sub-?)?(?:{_WORDS})s?(?!\w)")
_PLAIN = compiled(rf"\W*(?:(?:grand|overall|weighted|column|общий) )?(?:{_WORDS})s?(?!\w)(?P<rest>.*)")


def _quantiles(share: float) -> list[Statistic]:
    """As QUARTILE.INC and QUARTILE.EXC give them."""
    return [partial(np.quantile, q=share, method=method) for method in ("linear", "weibull")]


_OTHER_STATISTICS: dict[str, Sequence[Statistic]] = {
    "median": [np.median],
    "min|minimum|lowest|smallest": [np.min],
    "max|maximum|highest|largest": [np.max],
    "range": [np.ptp],
    "count|n": [len],
    r"(?:sd|std|st(?:d|andard)?\W*dev(?:iation)?)(?:\W+[sp])?": [partial(np.std, ddof=1), np.std],
    r"var(?:iance)?(?:\W+[sp])?": [partial(np.var, ddof=1), np.var],
    "q1|(?:lower|first|1st) quartile|quartile 1": _quantiles(0.25),
    "q3|(?:upper|third|3rd) quartile|quartile 3": _quantiles(0.75),
}
_OTHER_LABEL = compiled("(?:" + "|".join(f"({pattern})" for pattern in _OTHER_STATISTICS) + r")\W*")
_RATINGS = {"poor", "bad", "fair", "good", "excellent", "low", "high", "above average", "below average"}
_WORKING = compiled(
    r"(?:slope|intercept|r|r ?\^?2|r.?squared?|correl\w*|covar\w*|cagr|(?:% ?)?(?:change|growth|difference)\b.*|target"
    r"|budget|forecast|plan|goal|last year|points possible|possible points|max\w*\W* (?:points|score|marks?)|out of)\W*"
)
END_ROWS = 60  # those other statistics are looked for only so far above a column's end


def labels_in(line: Line) -> dict[int, str]:
    """By row, the cells that may head a summary, as keys."""
    if line.others is None or not len(gaps := line.gaps()):
        return {}
    keys, codes = line.others.vocabulary.keys, line.others.codes
    candidates = {code: key for stem in _STEMS for code, key in keys.containing(stem).items()}
    present = np.unique(codes[np.isin(codes, list(candidates))]).tolist() if candidates else []
    found = {code: key for code in present if len(key := candidates[code]) < 60 and _SUM_OR_MEAN.search(key)}
    if found and np.isin(codes, [code for rating in _RATINGS for code in keys.codes_of(rating)]).any():
        found = {code: key for code, key in found.items() if names_sum(key)}
    for cell in set(line.others[gaps[-END_ROWS:]].to_list()):
        if isinstance(cell, str) and other_statistics(key := name_key(cell)):
            same = codes[np.isin(codes, keys.codes_of(key))].tolist()
            found |= {same[0]: key} if len(same) == 1 else {}
    rows = np.isin(codes, list(found)).nonzero()[0] if found else gaps[:0]
    return {row: found[code] for row, code in zip(rows.tolist(), codes[rows].tolist())}


def names_sum_or_mean(label: str) -> bool:
    return bool(_SUM_OR_MEAN.search(label))


def names_sum(label: str) -> bool:
    return bool(_SUM_WORD.search(label))


def names_working(label: str) -> bool:
    """A figure that is worked out from the data or set beside them, and that their numbers cannot bear out."""
    return bool(_WORKING.fullmatch(label))


def is_plain(label: str) -> bool:
    """Such as "Total" or "Total sales", which speak of the whole table as "East total" and "Subtotal" do not."""
    return bool(_PLAIN.match(label) or other_statistics(label))


def is_bare(label: str) -> bool:
    """The word alone."""
    match = _PLAIN.match(label)
    return bool(match and not re.search(r"\w", match["rest"]))


def other_statistics(label: str) -> Sequence[Statistic]:
    """What the label can stand for, if that is no sum and no mean."""
    match = _OTHER_LABEL.fullmatch(label)
    return list(_OTHER_STATISTICS.values())[match.lastindex - 1] if match and match.lastindex else ()
