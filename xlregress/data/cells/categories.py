"""A variable's cells as levels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.kinds import MISSING_AMONG_NUMBERS, Kind, kind_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.variable import Variable
from xlregress.support.errors import InputError
from xlregress.support.limits import MOST_X_COLUMNS
from xlregress.support.phrases import listed, quote

_REGIONS = {"emea", "apac", "latam", "europe", "asia", "africa", "oceania", "asia pacific"}


def level_key(level: object) -> str:
    """Equal for spellings that differ only in case, spaces or a full stop at the end."""
    return name_key(level).removesuffix(".")


def looks_like_a_code(na: str, values: Sequence[object]) -> bool:
    """Whether "NA" stands among codes such as EU and APAC, or among the world's regions."""
    others = {value.strip() for value in values if isinstance(value, str) and kind_of(value) is Kind.TEXT}
    are_codes = all(re.fullmatch(r"[A-Z]{2,5}", each) for each in others) and not others <= {"YES", "NO"}
    return na.strip() == "NA" and bool(others) and (are_codes or bool(_REGIONS & set(map(name_key, others))))


def as_categories(variable: Variable, texts: Texts, na_is_level: bool, is_limited: bool, notes: list[str]) -> Variable:
    is_number = ~np.isnan(variable.values)
    numbers, of_numbers = np.unique(variable.values[is_number], return_inverse=True)
    distinct = [None, *numbers.tolist(), *texts.values]
    places = np.zeros(len(is_number), np.int64)
    places[is_number], places[texts.rows] = 1 + of_numbers, 1 + len(numbers) + texts.codes
    # "None" is an answer like "Low" and "High", and "NA" can be a region.
    words = {*MISSING_AMONG_NUMBERS, "na"} if na_is_level else MISSING_AMONG_NUMBERS
    spellings: dict[str, Counter[str]] = {}
    keys: dict[object, str] = {}
    for value, count in zip(distinct, np.bincount(places, minlength=len(distinct)).tolist()):
        if not count:
            continue
        if kind_of(value) > Kind.MISSING or (isinstance(value, str) and name_key(value) in words):
            text = shown(variable.readable(value) if isinstance(value, float) else value)
            keys[value] = level_key(text)
            spellings.setdefault(keys[value], Counter())[text] += count
    if is_limited and len(spellings) > MOST_X_COLUMNS:
        raise InputError(
            f"{variable.name} ({variable.line.origin}) has {len(spellings):,} different values, too many for "
            f"categories (the limit is {MOST_X_COLUMNS:,}). If they are names or identifiers, leave it out of X. "
            "If they are groups such as firms, --estimator fixed-effects takes any number."
        )
    stated = {level_key(level): place for place, level in enumerate(variable.line.levels or ())}
    order = sorted(spellings, key=lambda key: (stated.get(key, len(stated)), _numbers_first(key)))
    levels = tuple(spellings[key].most_common(1)[0][0].strip() for key in order)
    if merged := [quote(level) for key, level in zip(order, levels) if len(spellings[key]) > 1]:
        notes.append(
            f"In {variable.name}, spellings of {listed(merged)} that differ only in case or spaces count as one level."
        )
    codes = {key: code for code, key in enumerate(order)}
    values = np.array([codes[keys[value]] if value in keys else np.nan for value in distinct])[places]
    missing = bool(np.isnan(values).any())
    return replace(variable, values=values, levels=levels, dates=False, stored_as_numbers=False, has_missing=missing)


def _numbers_first(key: str) -> tuple[bool, float, str]:
    is_number = key.removeprefix("-").replace(".", "", 1).isdecimal()
    return not is_number, float(key) if is_number else 0.0, key
