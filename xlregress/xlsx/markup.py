"""XML that is edited in place, so that all but the edit keeps its bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat

from xlregress.support.patterns import compiled

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONSHIP = f"{SCHEMAS}/officeDocument/2006/relationships"

SMALL_PART_BYTES = 20_000
_START_TAG = compiled(rb"""<[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>""")
_UNWRITABLE = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    """For attributes and chart text. A character that XML cannot hold becomes a space."""
    return _with_entities(text if text.isprintable() else re.sub(_UNWRITABLE, " ", text))


@lru_cache(maxsize=1024)
def escape_cell_text(text: str) -> str:
    """Cells spell such characters as _x000D_, so text that looks like that needs its underscore spelled."""
    spelled = re.sub(rf"{_UNWRITABLE}|_(?=x[0-9A-Fa-f]{{4}}_)", lambda found: f"_x{ord(found[0]):04X}_", text)
    return _with_entities(spelled)


def _with_entities(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def unescape_cell_text(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def attribute(xml: bytes, name: str) -> str | None:
    """From the first tag, with no entities resolved."""
    match = re.match(rb"[^>]*?\s" + name.encode() + rb"""\s*=\s*["']([^"']*)""", xml)
    return match[1].decode() if match else None


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


@dataclass
class Element:
    """Tags have no prefix here. Offsets are where the tag starts, the content lies, and the element ends.

    Small parts' trees are cached across workbooks, so an element is never changed: edits go through `Markup`.
    """

    tag: str
    attributes: dict[str, str]
    start: int
    opened: int
    closed: int = 0
    end: int = 0
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def child(self, tag: str) -> "Element | None":
        return next((each for each in self.children if each.tag == tag), None)

    def items(self, tag: str) -> list["Element"]:
        """The children of that child, if there is one."""
        return child.children if (child := self.child(tag)) else []

    def descendants(self, tag: str) -> Iterator["Element"]:
        for child in self.children:
            if child.tag == tag:
                yield child
            yield from child.descendants(tag)

    @property
    def relationship_id(self) -> str:
        return next((value for name, value in self.attributes.items() if name.endswith(":id")), "")


class Markup:
    """Each edit makes the elements found before it stale."""

    def __init__(self, xml: bytes) -> None:
        self.xml = xml
        self._root: Element | None = None

    @property
    def root(self) -> Element:
        self._root = self._root or (_parse_small if len(self.xml) < SMALL_PART_BYTES else _parse)(self.xml)
        return self._root

    @property
    def prefix(self) -> bytes:
        """That of the root's own tags, with its colon."""
        match = re.compile(rb"<(\w+:)?").match(self.xml, self.root.start)
        return match[1] or b"" if match else b""

    def source(self, element: Element) -> bytes:
        return self.xml[element.start : element.end]

    def prefixed(self, fragment: bytes) -> bytes:
        return re.sub(rb"<(/?)(?=\w+[\s/>])", rb"<\1" + self.prefix, fragment) if self.prefix else fragment

    def replace(self, start: int, end: int, fragment: bytes) -> None:
        self.xml, self._root = self.xml[:start] + fragment + self.xml[end:], None

    def remove(self, elements: Sequence[Element]) -> None:
        for element in sorted(elements, key=lambda each: -each.start):
            self.replace(element.start, element.end, b"")

    def append(self, parent: Element, fragment: str | bytes) -> None:
        content = self.prefixed(fragment.encode() if isinstance(fragment, str) else fragment)
        if parent.opened == parent.end:
            name = re.split(rb"[\s/]", self.source(parent)[1:])[0]
            self.replace(parent.end - 2, parent.end, b">" + content + b"</" + name + b">")
        else:
            self.replace(parent.closed, parent.closed, content)

    def append_to_root(self, fragment: str) -> None:
        """Without parsing, where the last tag is plainly the root's end."""
        if end := re.compile(rb"</\w+>\s*").fullmatch(self.xml, self.xml.rfind(b"<")):
            self.replace(end.start(), end.start(), fragment.encode())
        else:
            self.append(self.root, fragment)

    def ensure(self, tag: str, before: Sequence[str]) -> Element:
        """The root's child of that name, added if need be ahead of those that the schema puts after it."""
        if not self.root.child(tag):
            self.insert(f"<{tag}/>", before)
        child = self.root.child(tag)
        assert child
        return child

    def insert(self, fragment: str, before: Sequence[str]) -> None:
        if later := next((each for each in self.root.children if each.tag in before), None):
            self.replace(later.start, later.start, self.prefixed(fragment.encode()))
        else:
            self.append_to_root(fragment)

    def set(self, element: Element, name: str, value: object) -> None:
        tag = self.xml[element.start : element.opened]
        setting = f' {name}="{value}"'.encode()
        if name in element.attributes:
            tag = re.sub(rb"\s" + name.encode() + rb"""\s*=\s*("[^"]*"|'[^']*')""", setting, tag, count=1)
        else:
            tag = re.sub(rb"(?=/?>$)", setting, tag, count=1)
        self.replace(element.start, element.opened, tag)


def _parse(xml: bytes) -> Element:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    stack = [Element("", {}, 0, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = _START_TAG.match(xml, parser.CurrentByteIndex)
        if not tag:
            raise ValueError("the part is not in UTF-8")
        element = Element(name.rpartition(":")[2], attributes, tag.start(), tag.end())
        stack[-1].children.append(element)
        stack.append(element)

    def end(_name: str) -> None:
        element = stack.pop()
        if xml[element.opened - 2] == ord("/"):
            element.closed = element.end = element.opened
        else:
            element.closed = parser.CurrentByteIndex
            element.end = xml.index(b">", element.closed) + 1

    def text(data: str) -> None:
        stack[-1].text += data

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.Parse(xml, True)
    return stack[0].children[0]


# A class's workbooks all go through the same few states of their small parts.
_parse_small = lru_cache(maxsize=128)(_parse)
