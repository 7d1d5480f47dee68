"""How an option is declared. One declaration gives its flag, its keyword, its field of the dialog and its checks."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field, fields
from typing import Any, NamedTuple, TypeVar

from xlregress.sheet.address import SHEET_ROWS
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

Default = TypeVar("Default")
EVERY_TOOL = "fit each_x each_y compare describe curves"
MODELLING_TOOLS = "fit each_x each_y compare"


class Takes(NamedTuple):
    """What an option accepts. `read` gets its flag, for messages, and a value as people type it."""

    read: Callable[[str, Any], Any]
    metavar: str | None = None  # None for a switch
    repeats: bool = False
    choices: Sequence[str] = ()
    is_list: bool = False  # of texts, which one box or one cell parts with semicolons


class Option(NamedTuple):
    takes: Takes
    caption: str  # in the dialog and on sheets, with & before its accelerator; none if users never give it
    help: str
    group: str  # its section of --help, and its page of the dialog
    tools: str = "fit"
    flag: str = ""  # where that is not its name


def option(
    default: Default,
    takes: Takes,
    caption: str,
    help: str,
    group: str = "Method",
    tools: str = "fit",
    flag: str = "",
) -> Default:
    """A field of `Options`, or of an estimator."""
    return field(default=default, metadata={"option": Option(takes, caption, help, group, tools, flag)})


def declared_in(dataclass: Any) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(dataclass) if each.metadata}


def flag_of(name: str, declared: Option | None = None) -> str:
    return (declared and declared.flag) or "--" + name.replace("_", "-")


def as_number(value: object) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return math.nan


def _truth(flag: str, value: object) -> bool:
    truth = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}.get(str(value).lower())
    if truth is None and value not in (True, False):
        raise InputError(f"{flag} must be true or false, not {quote(value)}.")
    return bool(value) if truth is None else truth


def _row_numbers(flag: str, value: object) -> tuple[int, ...]:
    parts = map(str, value) if isinstance(value, Iterable) and not isinstance(value, str) else [str(value)]
    rows: set[int] = set()
    for part in filter(str.strip, re.split("[,;]", ",".join(parts))):
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-:]\s*([0-9]{1,9})\s*)?", part)
        if not match or not 0 <= int(match[2] or match[1]) - int(match[1]) <= 20 * SHEET_ROWS:
            raise InputError(f"{flag} takes row numbers such as 7,12 or 20-25; {quote(part)} is not one.")
        rows.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(rows))


SWITCH = Takes(_truth)
ROWS = Takes(_row_numbers, "ROWS", repeats=True)


def text(metavar: str) -> Takes:
    return Takes(lambda _, value: str(value), metavar)


def pairs_of(mapping: Mapping[Any, Any]) -> tuple[str, ...]:
    """As they are typed: NAME=VALUE."""
    return tuple(f"{key}={each}" for key, each in mapping.items())


def texts(metavar: str) -> Takes:
    def read(_: str, value: Any) -> tuple[str, ...]:
        if isinstance(value, Mapping):
            return pairs_of(value)
        return tuple(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else (str(value),)

    return Takes(read, metavar, repeats=True, is_list=True)


def choice(*choices: str) -> Takes:
    def read(flag: str, value: object) -> str:
        typed = str(value).strip().casefold().replace("_", "-").replace(" ", "-")
        for each in choices:
            if typed in (each.casefold(), each.removesuffix("-BR")):
                return each
        raise InputError(f"{flag} must be {listed(map(quote, choices), 'or', len(choices))}, not {quote(value)}.")

    return Takes(read, "|".join(choices), choices=choices)


def number(lowest: float, highest: float, metavar: str = "X", kind: type = float) -> Takes:
    def read(flag: str, value: object) -> float:
        found = as_number(value)
        if re.fullmatch(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+", str(value).strip()) and highest >= 1000:
            if kind is not int:
                raise InputError(
                    f"{flag} is {quote(value)}, whose comma may be a decimal mark. Write it with no comma."
                )
            found = as_number(str(value).replace(",", ""))
        if not lowest <= found <= highest or kind(found) != found:
            what = "a whole number" if kind is int else "a number"
            raise InputError(f"{flag} must be {what} from {lowest:,.10g} to {highest:,.10g}, not {quote(value)}.")
        return kind(found)

    return Takes(read, metavar)


def whole(lowest: float, highest: float, metavar: str = "N") -> Takes:
    return number(lowest, highest, metavar, int)
