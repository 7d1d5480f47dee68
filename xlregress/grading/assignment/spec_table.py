"""One table of a spec's TOML, whose every message names the key."""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xlregress.data.cells.name_keys import name_key
from xlregress.options import OPTIONS, Options, flag
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, printable, quote, suggestion

REQUIRED: Any = object()
_SYNTAX = 'Put text, and any name with a space, in straight quotes like "these". Write true and false in small letters.'


@dataclass(frozen=True)
class SpecTable:
    values: Mapping[str, Any]
    file: str
    path: str

    @classmethod
    def read(cls, path: Path) -> "SpecTable":
        try:
            text = path.read_text(encoding="utf-8-sig")
            return cls(tomllib.loads(text), path.name, "")
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error
        except UnicodeError as error:
            raise InputError(f"{path.name} is not plain text in UTF-8. Save it so in a text editor.") from error
        except ValueError as error:
            place = re.search(r"at line (\d+)", str(error))
            line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
            found = f" That line is: {printable(line[:120])}" if line else ""
            raise InputError(f"{path.name} is not TOML: {error}. {_SYNTAX}{found}") from error

    def error(self, key: str, problem: str, hint: str = "") -> InputError:
        return InputError(f"In {self.file}, {self.path}{key} {problem}.{hint}")

    def whole_error(self, problem: str, cause: InputError) -> InputError:
        return InputError(f"In {self.file}, {self.path.rstrip('.')} {problem}. {cause}")

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, "is not a key here", suggestion(key, keys) or f" There are {', '.join(keys)}.")

    def get(self, key: str, kinds: tuple[type, ...], what: str, default: Any = REQUIRED) -> Any:
        if key not in self.values and default is REQUIRED:
            raise self.error(key, f"is missing; it must be {what}")
        if key in self.values and type(self.values[key]) not in kinds:
            raise self.error(key, f"must be {what}")
        return self.values.get(key, default)

    def text(self, key: str, default: str = REQUIRED) -> str:
        text = str(self.get(key, (str, int), "text in quotes", default)).strip()
        if not text and default is REQUIRED:
            raise self.error(key, "must not be empty")
        return text

    def texts(self, key: str, default: list[str] = REQUIRED) -> list[str]:
        values = self.get(key, (list, str), "a list of names", default)
        if not values:
            raise self.error(key, "must not be empty")
        return [values] if isinstance(values, str) else list(map(str, values))

    def number(self, key: str, low: float = -1e15, high: float = 1e15, default: Any = REQUIRED) -> float:
        value = self.get(key, (int, float), "a number", default)
        if not low <= value <= high:
            raise self.error(key, f"must be at most {high:g}" if value > high else f"must be at least {low:g}")
        return value

    def share(self, key: str, default: float) -> float:
        what = "a share from 0 to 1, such as 0.1 for 10%"
        if not 0 <= (value := self.get(key, (int, float), what, default)) <= 1:
            raise self.error(key, f"must be {what}")
        return value

    def whole(self, key: str, low: int, high: int, default: Any = REQUIRED) -> int:
        self.get(key, (int,), "a whole number", default)
        return int(self.number(key, low, high, default))

    def choose(self, key: str, text: str, choices: Collection[str]) -> str:
        for choice in choices:
            if name_key(choice) == name_key(text):
                return choice
        raise self.error(key, f"must be {listed(map(quote, choices), 'or')}, not {quote(text)}")

    def table(self, key: str) -> "SpecTable":
        return SpecTable(self.get(key, (dict,), f"a [{key}] table", {}), self.file, f"{self.path}{key}.")

    def tables(self, key: str) -> list["SpecTable"]:
        what = f"one or more [[{self.path}{key}]] tables"
        values = self.get(key, (list,), what)
        if not values or not all(isinstance(each, dict) for each in values):
            raise self.error(key, f"must be {what}")
        return [SpecTable(each, self.file, f"{self.path}{key}[{number}].") for number, each in enumerate(values, 1)]

    def options(self, others: Collection[str]) -> Options:
        settings = {key: value for key, value in self.values.items() if key not in others}
        for key in (key for key in settings if key in OPTIONS):
            try:
                OPTIONS[key].takes.read(flag(key), settings[key])
            except InputError as error:
                raise self.error(key, "is not valid", f" {error}") from error
        try:
            return Options.of(settings)
        except InputError as error:
            raise self.whole_error("has keys that do not go together", error) from error
