"""Whether a report's label names a column, also after either was annotated, as in "Area (m²)"."""

import re
from collections.abc import Sequence

from xlregress.data.cells.name_keys import name_key


def is_called(heading: object, label: object) -> bool:
    if heading is None or label is None:
        return False
    short, long = sorted((name_key(heading), name_key(label)), key=len)
    if short == long:
        return True
    is_word = any(map(str.isalpha, short))
    return is_word and short in long and bool(re.search(rf"(?<!\w){re.escape(short)}(?!\w)", long))


def label_places(labels: Sequence[object], headings: Sequence[object]) -> list[int] | None:
    """The place of each label among the headings. None unless each has one of its own."""
    places = []
    for label in labels:
        called = [place for place, heading in enumerate(headings) if is_called(heading, label)]
        if not called:
            return None
        # "Area squared (x2)" is the column "Area squared" rather than "Area".
        places.append(min(called, key=lambda place: abs(len(name_key(headings[place])) - len(name_key(label)))))
    return places if places and len(set(places)) == len(places) else None
