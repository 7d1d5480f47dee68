"""The Python API's ways of naming data, turned into picks."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlregress.analyses.order import needs_order
from xlregress.data.block import Block, Line
from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.ranges.references import Reference, References, not_one_column
from xlregress.data.sample import find_name
from xlregress.data.sources.python_values import blocks_of, check_collected, check_same_index, index_columns
from xlregress.options import Options
from xlregress.options.roles import ASIDES, is_single
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote
from xlregress.support.safe_files import Origin

if TYPE_CHECKING:
    from xlregress.data.sources.book import Book

# Values (a list, a numpy array, a pandas or polars object, a dict of columns) or, with `data`, references.
Values = Any
# A file (a path, bytes or an open binary file), or a table whose columns have names.
Data = Any

MOST_BESIDE = 8


@dataclass(frozen=True, eq=False)
class Inputs:
    picks: References
    book: "Book | None" = None
    new_rows_origin: Origin = field(default_factory=Origin)
    index: Any = None  # that of the data, if they came from pandas

    @property
    def has_several_y(self) -> bool:
        y = self.picks.roles.get("y", ())
        return len(y) > 1 or any(isinstance(pick, Block) and min(pick.shape) > 1 for pick in y)


def gather(
    roles: Mapping[str, Values],
    data: Data,
    options: Options,
    sheet: str | None = None,
    encoding: str | None = None,
    needs_y: bool = True,
    is_from_model: bool = False,
) -> Inputs:
    """A role whose value is None is absent."""
    given = {role: value for role, value in roles.items() if value is not None}
    new_rows = given.pop("predict", None)
    if sheet is not None and not is_file(data):
        raise InputError("--sheet needs data that are a workbook. Leave it out.")
    if encoding is not None and not is_file(data) and not is_file(new_rows):
        raise InputError("--encoding needs data that are a file. Leave it out.")
    if options.row_order:
        given.pop("time", None)
    if needs_y and ("y" not in given or ("x" not in given and not (data is None and options.model))):
        raise InputError("Name Y and at least one X (-y and -x), or give a --model and the data.")
    inputs = (
        _gather_values(given, options) if data is None else _gather_references(given, data, options, sheet, encoding)
    )
    if (index := _index_of([data, *given.values()])) is not None:
        inputs = replace(inputs, index=index)
    if is_from_model:
        inputs = replace(inputs, picks=_without_repeats(inputs.picks))
    elif data is not None and not inputs.book:
        names = [str(pick) for role in ("y", "x") for pick in inputs.picks.roles.get(role, ())]
        if twice := next((name for name, count in Counter(names).items() if count > 1), None):
            raise InputError(f"The column {twice} is given twice. Give each only once, and leave Y out of X.")
    if new_rows is None:
        return inputs
    inputs = replace(inputs, new_rows_origin=Origin.of(new_rows))
    lead = inputs.picks.roles["y"][0].area
    if isinstance(new_rows, str):
        _check_is_no_row_number(new_rows, options)
    blocks = new_row_blocks(new_rows, options, inputs.book, lead.sheet if lead else None, encoding)
    return replace(inputs, picks=replace(inputs.picks, roles={**inputs.picks.roles, "predict": blocks}))


def new_row_blocks(
    new_rows: Values, options: Options, book: "Book | None", sheet: str | None, encoding: str | None = None
) -> list[Block]:
    """The rows to forecast: values, a range or name in the book, or a file of their own."""
    if hasattr(new_rows, "iloc") and new_rows.ndim == 1 and all(isinstance(name, str) for name in new_rows.index):
        new_rows = new_rows.to_dict()  # one row of a DataFrame
    if not is_file(new_rows):
        return blocks_of(new_rows, "the new rows")
    from xlregress.data.ranges.locate import locate_blocks
    from xlregress.data.sources.book import Book

    if book and isinstance(new_rows, str) and (blocks := locate_blocks(book, new_rows, sheet)):
        return blocks
    if isinstance(new_rows, str) and (typed := _typed_rows(new_rows)) and not Path(new_rows[:250]).exists():
        return blocks_of(typed, "the new row")
    other = Book(new_rows, encoding, options.decimal)
    # Without a sheet's name, messages give bare addresses and the cells are not taken for the input workbook's.
    sheets = (other.sheet(name) for name in other.data_sheet_names())
    return [replace(block, area=block.area._replace(sheet="")) for block in sheets if block.area]


def _check_is_no_row_number(text: str, options: Options) -> None:
    for number in (int(line) for line in text.split("\n") if re.fullmatch(r"\s*[0-9]{1,9}\s*", line)):
        if number in (*options.exclude, *options.holdout):
            raise InputError(
                f"--predict {number} could mean the row that is left out, or an X of {number}. For the row, say "
                f'--predict-rows {number}. For the value, name its X, as in --predict "X={number}".'
            )


def _without_repeats(picks: References) -> References:
    """A model may spell one column in two ways, or two columns alike but for case."""
    distinct: dict[object, Reference] = {}
    for pick in (*picks.roles["y"], *picks.roles["x"]):
        distinct.setdefault(pick.area or str(pick), pick)
    return replace(picks, roles={**picks.roles, "x": list(distinct.values())[len(picks.roles["y"]) :]})


def _index_of(inputs: Iterable[Values]) -> Any:
    parts = (part for each in inputs for part in (each.values() if isinstance(each, Mapping) else [each]))
    return next((part.index for part in parts if hasattr(part, "iloc")), None)


def _typed_rows(text: str) -> Values:
    """From lines such as "6" or "Area=100, Rating=7"; None for other text."""
    lines = text.split("\n")
    if all(map(read_numeral, lines)):
        return list(map(_typed_value, lines))
    named = [_typed_pairs(line) for line in lines if "=" in line]
    if len(named) == len(lines) and all(row.keys() == named[0].keys() for row in named):
        return {name: [row[name] for row in named] for name in named[0]}
    if all(map(read_numeral, re.split(r"[,;\s]+", text.strip()))):
        raise InputError(f'Name the X of each number in --predict {quote(text)}, as in --predict "a=1, b=2".')
    if len(lines) > 1:
        raise InputError('To repeat --predict, type one row each time, with the same names, such as "a=1, b=2".')
    return None


def _typed_pairs(line: str) -> dict[str, float | str]:
    """A name may have commas of its own. One that follows a number and precedes a space is taken to end the number."""
    pairs, (name, _, rest) = {}, line.partition("=")
    while parts := re.match(r"(\s*[-+.,\deE]*\d)[,;] ([^=]+)=|(.*?)[,;]([^=,;]*)=", rest):
        pairs[name.strip()] = _typed_value((parts[1] or parts[3]).strip())
        name, rest = parts[2] or parts[4], rest[parts.end() :]
    return pairs | {name.strip(): _typed_value(rest.strip())}


def _typed_value(text: str) -> float | str:
    return float(text) if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?", text) else text


def _gather_values(given: Mapping[str, Values], options: Options) -> Inputs:
    if any(isinstance(value, str) for value in given.values()):
        raise InputError("A heading or a range needs data= as well: the file or table that has it.")
    check_same_index(given.values())
    if needs_order(options) and not options.row_order:
        indexes = (level for value in given.values() for level in index_columns(value).values())
        dates = next((level for level in indexes if hasattr(level, "year")), None)
        given = given if dates is None else {"time": dates, **given}
    return Inputs(References({role: blocks_of(value, role) for role, value in given.items()}))


def _gather_references(
    given: Mapping[str, Values], data: Data, options: Options, sheet: str | None, encoding: str | None
) -> Inputs:
    references = {role: references_of(role, value) for role, value in given.items()}
    if not is_file(data):
        return Inputs(_pick_columns(data, references, needs_order(options)))
    from xlregress.data.ranges.locate import locate, numeric_headings

    book = opened(data, encoding, options)
    if "x" not in references:
        sheet, headings = numeric_headings(book, sheet)
        references["x"] = [text for text in headings if name_key(text) not in map(name_key, references.get("y", ()))]
    return Inputs(locate(book, references, sheet), book)


def opened(file: Data, encoding: str | None, options: Options) -> "Book":
    from xlregress.data.sources.book import Book

    return file if isinstance(file, Book) else Book(file, encoding, options.decimal)


def is_file(data: Data) -> bool:
    return isinstance(data, str | bytes | os.PathLike) or hasattr(type(data), "read") or type(data).__name__ == "Book"


def references_of(role: str, value: Values) -> list[str]:
    check_collected(value)
    texts = [value] if isinstance(value, str) else list(value)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"With data=, give {role} as headings or ranges, not as values.")
    if is_single(role) and role != "y" and len(texts) > 1:
        raise not_one_column(role, map(quote, texts))
    return texts


def column_keys(table: Data) -> list[Any]:
    check_collected(table)
    if not isinstance(table, Mapping) and not hasattr(table, "columns"):
        raise InputError("data must be a file, a pandas or polars DataFrame, or a dict of columns.")
    return list(table if isinstance(table, Mapping) else table.columns)


def _pick_columns(table: Data, references: Mapping[str, Sequence[str]], needs_all: bool) -> References:
    own = column_keys(table)
    index = {name: values for name, values in index_columns(table).items() if name not in own}
    keys = [*index, *own]
    names = list(map(str, keys))

    def columns(chosen: Iterable[Any]) -> list[Block]:
        return [
            block for key in chosen for block in blocks_of({key: index[key] if key in index else table[key]}, "data")
        ]

    chosen = {role: [keys[find_name(text, names, "column")] for text in texts] for role, texts in references.items()}
    if isinstance(table, Mapping):
        check_same_index(table[key] for each in chosen.values() for key in each)
    roles = {role: columns(each) for role, each in chosen.items()}
    others = [key for key in keys if not any(key in each for role, each in chosen.items() if role not in ASIDES)]
    if "x" not in roles:
        blocks = {key: columns([key])[0] for key in others if key not in index}
        numeric = {key: block for key, block in blocks.items() if not np.isnan(block.numbers).all()} or blocks
        roles["x"], others = list(numeric.values()), [key for key in others if key not in numeric]
    # The first few tell totals and keys. The time may be in any.
    last = max((keys.index(key) for each in chosen.values() for key in each), default=0)
    shape = next(block.shape for each in roles.values() for block in each)
    before: list[Line] = []
    after: list[Line] = []
    for key in others[: None if needs_all else MOST_BESIDE]:
        with suppress(InputError):
            side = after if keys.index(key) > last else before
            side.extend(block.line(0) for block in columns([key]) if block.shape == shape)
    return References(roles, beside=(before, after))
