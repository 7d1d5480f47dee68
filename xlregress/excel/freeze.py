"""The Freeze formulas button: our worksheet formulas become the values that they show."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xlregress.excel.conversation import NO_UNDO, Excel, Step, as_one_change
from xlregress.excel.functions import FORMULAS
from xlregress.excel.live_workbook import area_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, quote

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_CALL = re.compile(rf"(?<![\w.])(?:_xludf\.)?(?:{'|'.join(FORMULAS)})\(", re.IGNORECASE)


class _Found(NamedTuple):
    sheet: str
    address: str  # of all the cells that it fills
    formula: str
    is_error: bool
    is_protected: bool
    filtered_rows: str


def freeze(excel: Excel, _: None) -> list[Step]:
    ((cells, unread_sheets, names, formats),) = excel.ask(("find formulas", "=*REGRESS*(*"))
    calls = [each for each in map(_Found._make, cells or ()) if _is_call(each.formula)]
    found = [each for each in calls if not each.is_protected]
    left = "".join(f"\n\n{each}" for each in _left_over(calls, unread_sheets or (), names or (), formats or ()))
    if not found and left:
        return [("tell", f"Nothing was frozen.{left}")]
    if not found:
        return [("tell", "This workbook has no REGRESS formulas. Reports from the dialog are plain values already.")]
    if filtered := next((each.sheet for each in found if "1" in each.filtered_rows), None):
        raise InputError(f"A filter hides rows of a formula on {quote(filtered)}. Show all rows, then freeze.")
    question = f"Replace {counted(len(found), 'formula')} with values, in {listed(_place(each) for each in found)}?"
    if errors := [_place(each) for each in found if each.is_error]:
        question += f" The errors in {listed(errors)} would stay errors."
    question += f" References to a spill, such as D2#, will need plain ranges. {NO_UNDO}{left}"
    steps = (step for each in found for step in (("sheet", each.sheet), ("freeze", each.address)))
    return as_one_change([("confirm", question), *steps])


def _is_call(formula: str) -> bool:
    return bool(_CALL.search(_QUOTED.sub("", formula)))


def _left_over(
    calls: Sequence[_Found], unread_sheets: Sequence[str], names: Sequence[Any], formats: Sequence[Any]
) -> Iterator[str]:
    """What will still need the add-in, or may."""
    if protected := dict.fromkeys(each.sheet for each in calls if each.is_protected):
        yield f"Formulas stay on protected sheets: {listed(map(quote, protected))}. Unprotect those to freeze them."
    if unread := [sheet for sheet in unread_sheets if sheet not in protected]:
        yield f"Hidden formulas on protected sheets were not searched: {listed(map(quote, unread))}."
    places = [f"the name {name}" for name, formula in names if _is_call(formula)]
    places += [f"the conditional format of {sheet}!{cells}" for sheet, cells, formula in formats if _is_call(formula)]
    if places:
        yield (
            f"Only cells can be frozen, and there are calls in {listed(dict.fromkeys(places))}. Move each call to "
            "cells, refer to those instead, and freeze again."
        )


def _place(found: _Found) -> str:
    return str(area_of(found.address, found.sheet))
