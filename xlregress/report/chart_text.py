"""Long names in a chart: on two lines where there is room, and else without some of their words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from xlregress.sheet.lettering import shortened, text_width, wrapped
from xlregress.support.patterns import compiled

_LEVEL = compiled(r"([^\[]+)\[([^\[]{3,})\]")  # a shorter one says too little alone


def on_lines(text: str, room: float, most: int = 2) -> str:
    """With a line feed between its lines, of which the last may be shortened."""
    if text_width(text) <= room or not text.strip():
        return text
    lines = wrapped(text, room, indent="")
    even = wrapped(text, min(text_width(text) / len(lines) + 5, room), indent="")
    lines = even if len(even) == len(lines) <= most else lines
    return "\n".join([*lines[: most - 1], shortened(" ".join(lines[most - 1 :]), room)]).rstrip()


def widest_line(text: str) -> float:
    return max(map(text_width, text.split("\n")))


def told_apart(names: Sequence[str], room: float, most_lines: int = 1) -> list[str]:
    """A long X[level] is named by its level. Names that would then be alike lose the words that they start with."""
    parts = {name: found.groups() for name in names if (found := _LEVEL.fullmatch(name))}
    long = {x for name, (x, _) in parts.items() if text_width(name) > room}
    levels = {name: level for name, (x, level) in parts.items() if x in long}
    short = [_in_whole_words(levels.get(name, name), room, most_lines) for name in names]

    def distinct(name: str, form: str) -> str:
        alike = {other for other, its in zip(names, short) if its == form}
        if len(alike) == 1:
            return form
        words = [re.findall(r"[^ \[]*[ \[]?", each) for each in alike]
        shared = "".join(first for first, *_ in takewhile(lambda each: len(set(each)) == 1, zip(*words)))
        return on_lines("…" + name.removeprefix(shared), room, most_lines) if shared else shortened(name, room)

    return list(map(distinct, names, short))


def _in_whole_words(name: str, room: float, most_lines: int) -> str:
    """Its first words say more than scraps of its two ends."""
    short = on_lines(name, room, most_lines)
    if most_lines > 1 or short == name or " … " in short or not name.strip():
        return short
    start = wrapped(name, room - text_width(" …"), indent="")[0]
    return f"{start} …" if name.startswith(f"{start} ") and text_width(start) > room / 2 else short


def title_within(title: str, x_name: str, y_name: str, room: float) -> str:
    """A Y that does not fit is left to its axis. Other names share what room is left, so that none of them is lost."""
    if text_width(title) > room and title.startswith(f"{y_name} by "):
        title = "Fit" + title.removeprefix(y_name)
    inside = sorted((name for name in (x_name, y_name) if name.strip() and name in title), key=text_width)
    for done, name in enumerate(inside):
        others = text_width(title) - sum(map(text_width, inside[done:]))
        title = title.replace(name, shortened(name, max((room - others) / (len(inside) - done), 12)), 1)
    return shortened(title, room)
