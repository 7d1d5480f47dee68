"""Lists, dictionaries, numpy, pandas and polars as blocks. Neither of the last two is imported."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from xlregress.data.block import Block, block_of
from xlregress.data.cells.dates import epoch
from xlregress.data.vocabulary import Others
from xlregress.support.errors import InputError
from xlregress.support.parallel import shared_out

COPY_CELLS = 32_768


def blocks_of(values: Any, name: str) -> list[Block]:
    """A sequence is one column, a sequence of sequences is rows, and a table gives its named columns."""
    if isinstance(values, Block):
        return [values]
    check_collected(values)
    if isinstance(values, Mapping):
        return [_block(column, str(heading), heading) for heading, column in values.items()]
    if hasattr(values, "columns"):
        columns = values.iter_columns() if hasattr(values, "iter_columns") else (c for _, c in values.items())
        return [_block(column, name, column.name) for column in columns]
    if isinstance(values, list | tuple) and values and all(hasattr(item, "to_numpy") for item in values):
        return [block for item in values for block in blocks_of(item, name)]
    return [_block(values, name, getattr(values, "name", None))]


def check_same_index(inputs: Iterable[Any]) -> None:
    """Rows are paired by position, which would be wrong for pandas objects that are ordered differently."""
    indexes = [part.index for item in inputs for part in _parts(item) if hasattr(part, "iloc")]
    if any(len(index) == len(indexes[0]) and not index.equals(indexes[0]) for index in indexes[1:]):
        raise InputError(
            "The pandas inputs have different indexes, so their rows may not belong together. "
            "Align them, or pass .to_numpy() to pair the rows by position."
        )


def index_columns(table: Any) -> dict[str, Any]:
    """What a pandas index holds, unless that is just row numbers."""
    if not hasattr(table, "iloc"):
        return {}
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    return {str(level.name or "index"): level for level in levels if level.name or level.dtype.kind not in "iu"}


def check_collected(table: Any) -> None:
    if type(table).__name__ == "LazyFrame":
        raise InputError("A polars LazyFrame holds no data yet. Call .collect() on it, and pass the result.")


def _parts(item: Any) -> Iterable[Any]:
    if isinstance(item, Mapping):
        return item.values()
    return item if isinstance(item, list | tuple) and item and hasattr(item[0], "iloc") else [item]


def _levels(values: Any) -> list[object] | None:
    """Of a pandas or polars categorical, in its own order."""
    kind = type(getattr(values, "dtype", None)).__name__
    if kind == "CategoricalDtype":
        return [level if isinstance(level, float | int) else str(level) for level in values.dtype.categories.tolist()]
    return values.drop_nulls().unique().sort().to_list() if kind in ("Categorical", "Enum") else None


def _block(values: Any, name: str, heading: Any) -> Block:
    # polars names an unnamed Series "", and pandas numbers unnamed columns.
    headings = None if heading is None or heading == "" else [str(heading)]
    levels = _levels(values)
    if np.isscalar(values) or isinstance(values, datetime.date):
        values = [values]
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, Iterable) and not hasattr(values, "__len__"):
        values = list(values)
    array = np.asarray(values) if hasattr(values, "__array__") else np.array(values, dtype=object)
    if array.dtype == object and array.ndim == 1 and len(array) and isinstance(array[0], list | tuple | np.ndarray):
        raise InputError(f"The rows of {name} differ in length. Give each row one value for every column.")
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{name} must be a list of values, a list of rows or a table, with at least one value.")
    array = array.reshape(len(array), -1)
    if array.dtype.kind in "fiu":
        return Block(_transposed_copy(array), headings=headings, name=name, levels=levels)
    return replace(_block_of_objects(array), headings=headings, name=name, levels=levels)


def _block_of_objects(array: np.ndarray) -> Block:
    """A frame's columns of dates and of names may be long, and need no look at each cell."""
    if array.dtype.kind == "M":
        days = (array.T - np.datetime64(epoch(False))) / np.timedelta64(1, "D")
        if not (days < 61).any():
            return Block(days, dates=~np.isnan(days))
    if array.dtype.kind in "Mm":
        array = array.astype(array.dtype.kind + "8[us]")
    elif array.dtype.kind in "OU" and set(map(type, cells := array.T.ravel().tolist())) <= {str, type(None)}:
        return Block(np.full(array.T.shape, np.nan), Others.of(cells, array.T.shape))
    return block_of(array.tolist())


def _transposed_copy(array: np.ndarray) -> np.ndarray:
    """In pieces that fit the cache, which is several times faster. As a copy, later changes do not reach it."""
    copy = np.empty(array.shape[::-1])
    step = len(array) if array.flags.f_contiguous else COPY_CELLS // array.shape[1] + 1

    def fill(starts: range) -> None:
        for start in starts:
            copy[:, start : start + step] = array[start : start + step].T

    shared_out(fill, range(0, len(array), step), array.size)
    return copy
