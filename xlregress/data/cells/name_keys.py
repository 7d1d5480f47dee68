"""When two pieces of text are the same name, and finding a name among a million without a loop in Python."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad\u0307"))
_ODD_SPACES = ("  ", *"\t\n\r\v\f\x1c\x1d\x1e\x1f")


def name_key(name: object) -> str:
    """Equal for headings or levels that differ only in case, spacing or Unicode form."""
    text = name if type(name) is str else shown(name)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).casefold().translate(_INVISIBLE)
    return " ".join(text.lower().split())


def shown(value: object) -> str:
    """A cell's value as the General format shows it."""
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


class NameKeys:
    """The keys of a vocabulary's values, as one string. What is no text has the key ""."""

    def __init__(self, values: list[Any]) -> None:
        # In batches, so that one odd value does not slow the million others.
        self._text = "".join(_keys(values[at : at + 5000]) for at in range(0, len(values), 5000)) + "\0"
        self._found: dict[str, dict[int, str]] = {}

    def codes_of(self, key: str) -> list[int]:
        return list(self.containing(f"\0{key}\0"))

    def containing(self, part: str) -> dict[int, str]:
        """The keys that have it, by code."""
        if part not in self._found:
            self._found[part] = dict(self._search(part))
        return self._found[part]

    def _search(self, part: str) -> Iterator[tuple[int, str]]:
        text, code, start = self._text, -1, 0
        while (found := text.find(part, start)) >= 0:
            code += text.count("\0", start, found + 1)
            start = text.index("\0", found + 1)
            yield code, text[text.rindex("\0", 0, found + 1) + 1 : start]


def _keys(values: list[Any]) -> str:
    """Each after a NUL."""
    text = f"\0{_joined(values)}"
    is_tidy = text.isascii() and not any(space in text for space in _ODD_SPACES)
    return (text.lower() if is_tidy else name_key(text)).replace(" \0", "\0").replace("\0 ", "\0").rstrip(" ")


def _joined(values: list[Any]) -> str:
    with suppress(TypeError):
        if (text := "\0".join(values)).count("\0") == len(values) - 1:
            return text
    return "\0".join([value if type(value) is str and "\0" not in value else "" for value in values])
