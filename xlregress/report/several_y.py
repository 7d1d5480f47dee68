"""The report of several Y: one table with a row for each. A few Y with many terms get a list of those each."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from xlregress.analyses.several_y import SeveralY
from xlregress.report.labels import limit_headings
from xlregress.report.page import Page, as_cells
from xlregress.report.precision import table_formats
from xlregress.sheet.layout import Column, Formats, Placement, Report
from xlregress.sheet.values import Value
from xlregress.support.phrases import listed

MOST_Y_WITH_LISTS, LONGEST_LIST = 10, 90
_OF_TERMS = {"coefficient": "{}", "standard_error": "Error of {}", "p_value": "P-value of {}"}
_LEFT_OUT = ("adjusted_r_square", "f")  # they would only widen the table


def each_y_report(several: SeveralY, placement: Placement | None) -> Report:
    page, fits = Page("Each Y", placement, several.sample, several.notes, several.fit), several.fits
    terms = [{":".join(filter(None, (term.get("level"), term["name"]))): term for term in each.terms} for each in fits]
    term_names = list(dict.fromkeys(name for each in terms for name in each))
    of_fit = {key: page.label(key) for key in several.fit.headline if key not in _LEFT_OUT}
    # A long table stays whole, so that it can be sorted.
    is_too_wide = 1 + len(_OF_TERMS) * len(term_names) + len(of_fit) > page.grid.columns
    lists_terms = page.is_printed and is_too_wide and len(fits) <= MOST_Y_WITH_LISTS
    header: list[Value] = ["Y"]
    names = [each.name for each in fits]
    columns: list[Column] = [names]
    formats: list[Formats] = [None]

    def add(records: Sequence[Mapping[str, Any]], headings: Mapping[str, str]) -> None:
        found = _columns(records, headings)
        header.extend(headings[key] for key in found)
        columns.extend(found.values())
        formats.extend(list(table_formats({"name": names, **found}).values())[1:])

    for name in () if lists_terms else term_names:
        add([each.get(name, {}) for each in terms], {key: text.format(name) for key, text in _OF_TERMS.items()})
    add([each.model for each in fits], of_fit)
    response = "EACH Y" if several.response == "each Y" else several.response
    x = listed(several.read.x) or "A CONSTANT"
    title = f"REGRESSIONS OF {response} ON {x if len(x) <= LONGEST_LIST else f'{len(several.read.x)} X'}"
    page.add_table(title, header, columns, formats, whole=True)
    for name, own in zip(names, terms) if lists_terms else ():
        if own:
            found = _columns(list(own.values()), several.fit.keys("terms", diagnostics=False))
            limits = limit_headings(several.options.confidence)
            page.add_columns(f"COEFFICIENTS FOR {name}", {"name": list(own), **found}, **limits)
    page.add_notes()
    return page.finish()


def _columns(records: Sequence[Mapping[str, Any]], keys: Iterable[str]) -> dict[str, Column]:
    present = [key for key in keys if any(key in each for each in records)]
    return {key: as_cells([math.nan if each.get(key) is None else each[key] for each in records]) for key in present}
