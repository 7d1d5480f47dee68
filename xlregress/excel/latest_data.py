"""The Y and X that a formula sent last, so that the next can send their key alone. See addin/LatestData.bas."""

import hashlib
import pickle
from collections.abc import Sequence
from typing import Any

YAndX = tuple[Sequence[Any], Sequence[Any]]

_key = ""
_data: YAndX = ((), ())


def key_of(y: Sequence[Any], x: Sequence[Any]) -> str:
    """These become the latest. The key is made from their contents, so it can never stand for other data."""
    global _key, _data
    if y is not _data[0] or x is not _data[1] or not _key:
        # Unlike `==`, a pickle tells TRUE from 1.
        _key, _data = hashlib.blake2b(pickle.dumps((y, x))).hexdigest(), (y, x)
    return _key


def recall(key: str) -> YAndX | None:
    """None if the key is not the latest, as when Python has been started again."""
    return _data if key == _key else None
