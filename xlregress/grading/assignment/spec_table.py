"""One table of a spec's TOML, whose every message names the key."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from xlregress.data.cells.name_keys import name_key
from xlregress.options import OPTIONS, Options, flag
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, suggestion

REQUIRED: Any = object()


@dataclass(frozen=True)
class SpecTable:
    values: Mapping[str, Any]
    file: str
    path: str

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
            raise self.error(
                key, f"must be {'at most' if value > high else 'at least'} {high if value > high else low:g}"
            )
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
