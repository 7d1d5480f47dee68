"""The dialog's controls on a UserForm."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from xlregress.excel.dialog_fields import Field, description, fields

if TYPE_CHECKING:
    from pyopenvba.forms import VBAForm

NAME = "RegressionDialog"
_CLASSES = {
    "range": "TextBox",
    "text": "TextBox",
    "list": "TextBox",
    "percent": "TextBox",
    "choice": "ComboBox",
    "check": "CheckBox",
    "radio": "OptionButton",
    "toggle": "ToggleButton",
    "button": "CommandButton",
}
_PADDING, _PICKER, _HEIGHT, _BUTTON_WIDTH, _PITCH = 6, 18, 17, 66, 22
_PAGES_WIDTH, _LABEL_WIDTH, _SCROLL_BAR, _NOTICE_HEIGHT = 68, 126, 14, 22
_HINT_LINE, _HINT_LETTERS = 11, 84  # a line's height, and how many characters it surely holds
_GREY = 0x505050
_PROPERTIES = {
    "ComboBox": {"DisplayStyle": 7, "ListRows": 20},  # it takes no typing
    "ticks_y": {"ListStyle": 1},
    "ticks_x": {"ListStyle": 1, "MultiSelect": 1},
    "hint": {"ForeColor": _GREY},
}


class Control(NamedTuple):
    kind: str
    name: str
    caption: str
    left: float
    width: float


def lay_out(form: "VBAForm") -> None:
    """In the order of Tab: the first view, the buttons, then the More view."""
    for frame in description()["frames"]:
        _add_frame(form, frame)
    _add_headings(form, *description()["frames"][1]["place"])
    for name, kind, caption, left, top in description()["buttons"]:
        name = f"button_{name}" if kind == "button" else f"f_{name}"
        _add(form, Control(_CLASSES[kind], name, caption, left, _BUTTON_WIDTH), None, top, 21)
    _add_more(form)


def picker_code() -> str:
    """VBA finds a control's handler by its name, so each button needs its own."""
    names = (field.name for field in fields().values() if field.kind == "range")
    return "".join(f'\nPrivate Sub pick_{name}_Click()\n    Press "{name}"\nEnd Sub\n' for name in names)


def hint_height(hint: str) -> int:
    return _HINT_LINE * (1 + len(hint) // _HINT_LETTERS)


def _add_frame(form: "VBAForm", frame: dict[str, Any]) -> None:
    lines: list[list[list[str]]] = []
    for name, kind, caption in frame["fields"]:
        if caption and not kind.endswith(" beside"):
            lines.append([])
        lines[-1].append([name, kind.removesuffix(" beside"), caption])
    (left, top, width), name = frame["place"], f"frame_{frame['name']}"
    _add(form, Control("Frame", name, frame["caption"], left, width), None, top, len(lines) * _PITCH + 16)
    for number, line in enumerate(lines):
        for control in _line(line, width - 2 * _PADDING - 2, 100):
            drop = 3 if control.kind == "Label" else 0  # its text is at its top, and that of a box in its middle
            _add(form, control, name, 5 + number * _PITCH + drop, _height(control))


def _add_headings(form: "VBAForm", left: float, top: float, width: float) -> None:
    frame, height, half = "frame_headings", description()["height"] - top - _PADDING, width / 2 - 2 * _PADDING
    _add(form, Control("Frame", frame, "Tick the columns", left, width), None, top, height)
    for role, caption, start in (("y", "Y, to explain:", _PADDING), ("x", "X, to explain it with:", width / 2)):
        _add(form, Control("Label", f"label_ticks_{role}", caption, start, half), frame, 5, 12)
        _add(form, Control("ListBox", f"ticks_{role}", "", start, half), frame, 18, height - 60)
    done = Control("CommandButton", "button_done", "Done", width / 2 + half - _BUTTON_WIDTH, _BUTTON_WIDTH)
    _add(form, done, frame, height - 37, 21)


def _add_more(form: "VBAForm") -> None:
    """The rows lie on top of each other until addin/DialogPages.bas stacks those of a page."""
    start, bottom = description()["first_width"] + 2, description()["height"] - _NOTICE_HEIGHT - _PADDING
    left = start + _PAGES_WIDTH + _PADDING
    width = description()["more_width"] - left - _PADDING
    _add(form, Control("ListBox", "more_pages", "", start, _PAGES_WIDTH), None, 12, bottom - 12)
    _add(form, Control("Frame", "more_rows", "More", left, width), None, _PADDING, bottom - _PADDING)
    _add(form, Control("Label", "more_elsewhere", "", start, left + width - start), None, bottom + 3, _NOTICE_HEIGHT)
    for field in fields().values():
        if field.page:
            _add_row(form, field, width - 2 * _PADDING - _SCROLL_BAR)


def _add_row(form: "VBAForm", field: Field, width: float) -> None:
    hint = Control("Label", f"hint_{field.name}", "", _PADDING, width)
    for control in (*_line([[field.name, field.kind, field.caption]], width, _LABEL_WIDTH), hint):
        _add(form, control, "more_rows", 0, _height(control))


def _height(control: Control) -> int:
    return _HEIGHT - 4 if control.kind == "Label" else _HEIGHT


def _line(line: list[list[str]], width: float, label_width: float) -> Iterator[Control]:
    share = width / len(line)
    for place, (name, kind, caption) in enumerate(line):
        left, room = _PADDING + place * share, share - 4 if place + 1 < len(line) else share
        if kind in ("check", "radio"):
            yield Control(_CLASSES[kind], f"f_{name}", caption, left, room)
            continue
        if caption:
            yield Control("Label", f"label_{name}", caption, left, label_width)
            left, room = left + label_width, room - label_width
        room = {"range": room - _PICKER, "percent": 40}.get(kind, room)
        yield Control(_CLASSES[kind], f"f_{name}", "", left, room)
        if kind == "range":
            yield Control("CommandButton", f"pick_{name}", "...", left + room, _PICKER)
        if kind == "percent":
            yield Control("Label", f"label_{name}", "%", left + room + 4, 14)


def _add(form: "VBAForm", control: Control, frame: str | None, top: float, height: float) -> None:
    kind, name, caption, left, width = control
    added = form.add_control(kind, name, container=frame, left=left, top=top, width=width, height=height)
    if caption:
        added.set_property("Caption", caption.replace("&", ""))
    if "&" in caption:
        added.set_property("Accelerator", ord(caption[caption.index("&") + 1]))
    for each in (kind, name, name.partition("_")[0]):
        for key, value in _PROPERTIES.get(each, {}).items():
            added.set_property(key, value)
