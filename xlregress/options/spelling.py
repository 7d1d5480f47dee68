"""Messages name an option by its flag. A sheet spells that as the dialog's field, and a formula or Python as its key.

A sentence for a reader says it in words, with the flag after them in brackets, and a sheet leaves those out.
"""

import re

from xlregress.options import OPTIONS, flag
from xlregress.options.declaring import SWITCH
from xlregress.options.roles import ROLES
from xlregress.support.patterns import compiled

_CAPTIONS = {flag(name): each.caption for name, each in reversed(OPTIONS.items())}
_CAPTIONS |= {each.flag: each.caption for each in ROLES.values()}
_CAPTIONS |= {"--no-labels": "Labels unticked", "--each-x": "Each X on its own"}
_NAMED = r'(?P<say>\b[Ss]ay )?(?<![\w"-])(?P<flag>--time rows|--[a-z][a-z0-9-]*[a-z]|-[xy](?= ))'
_FLAG = compiled(rf"{_NAMED}(?P<gap>[ =])?")
# What follows a flag is its value, unless the sentence just goes on.
_PROSE = compiled(
    r"(?:is|has|and|or|to|if|for|in|it|one|can\w*|does|must|needs|takes|says|names|could|"
    r"tries|leaves|would|suits|rows have)\b|[(.,;]|$"
)
_VALUE = r'"[^"]*"|[^\s"()]*[^\s"().,;:]'
_HINT = compiled(rf"\s\(--[a-z][a-z-]*(?:\s+(?:{_VALUE}))?\)")
_WITH_VALUE = compiled(rf"{_NAMED}(?:(?P<gap>=|\s+)(?!--)(?P<value>{_VALUE})?)?")
_NAMES = {flag(name): name for name in (*reversed(OPTIONS), *ROLES)}
_WHOLE_KEYWORDS = {"--time rows": 'time="rows"', "--no-labels": "labels=False"}
_LITERAL = compiled(r'".*"|-?[0-9.]+(?:e[-+]?[0-9]+)?')


def as_fields(message: str) -> str:
    def spell(found: re.Match[str]) -> str:
        caption = _CAPTIONS.get(found["flag"], found["flag"].strip("-").replace("-", " ").capitalize())
        return _phrase(found, f"“{caption.replace('&', '')}”", " to " if found["say"] else " = ")

    return _FLAG.sub(spell, _HINT.sub("", message)) if "-" in message else message


def as_keys(message: str) -> str:
    def spell(found: re.Match[str]) -> str:
        return _phrase(found, found["flag"].strip("-").replace("-", "_").replace(" ", "="), "=")

    return _FLAG.sub(spell, message)


def as_keywords(message: str) -> str:
    """As Python's functions take them."""

    def spell(found: re.Match[str]) -> str:
        typed, gap, value = found["flag"], found["gap"] or "", found["value"] or ""
        name = _NAMES.get(typed, typed.strip("-").replace("-", "_"))
        if typed in _WHOLE_KEYWORDS or (name in OPTIONS and OPTIONS[name].takes is SWITCH):
            keyword = _WHOLE_KEYWORDS.get(typed, f"{name}=True") + gap + value
        elif gap and value and not _PROSE.match(value):
            keyword = f"{name}={value}" if _LITERAL.fullmatch(value) else f'{name}="{value}"'
        else:
            keyword = name + gap + value
        return (found["say"] or "") + keyword

    return _WITH_VALUE.sub(spell, message) if "-" in message else message


def _phrase(found: re.Match[str], name: str, equals: str) -> str:
    verb = found["say"].replace("ay", "et") if found["say"] else ""
    has_value = found["gap"] == "=" or (found["gap"] and not _PROSE.match(found.string, found.end()))
    return f"{verb}{name}{equals if has_value and ' ' not in found['flag'] else found['gap'] or ''}"
