"""A zip package whose untouched parts are copied as they are, without being unpacked."""

import copy
import io
import posixpath
import struct
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.parsers.expat import ExpatError

from xlregress.support.errors import InputError
from xlregress.support.limits import MOST_UNPACKED_BYTES
from xlregress.support.parallel import Workers
from xlregress.xlsx.markup import DECLARATION, RELATIONSHIP, SCHEMAS, Element, Markup, escape

if TYPE_CHECKING:
    from concurrent.futures import Future

try:
    from isal import isal_zlib as deflate
except ImportError:  # isal has no wheel for this processor
    deflate = zlib  # type: ignore[misc]

# What reading a damaged package can raise.
DAMAGE: tuple[type[Exception], ...] = (
    zipfile.BadZipFile,
    deflate.error,  # type: ignore[assignment]
    ExpatError,
    SyntaxError,  # ElementTree's
    struct.error,
    LookupError,
    ValueError,
    NotImplementedError,
)
CONTENT_TYPES = "[Content_Types].xml"
CHUNK_BYTES = 1 << 20
BATCH_BYTES, BATCHES_AHEAD = 1 << 19, 6
MOST_MARKUP_BYTES = 64 << 20


class Relationship(NamedTuple):
    id: str
    kind: str  # the last word of its type, such as "worksheet"
    part: str
    is_external: bool = False


def encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted with a password: save a copy without the password and use that.")


class Package:
    def __init__(self, data: bytes | None = None, name: str = "") -> None:
        self.name = name
        self._data = memoryview(data or b"")
        stored = zipfile.ZipFile(io.BytesIO(data)).infolist() if data else []
        # Some programs write backslashes, which zipfile puts right only on Windows.
        self.has_backslashes = any("\\" in info.orig_filename for info in stored)
        for info in stored:
            info.filename = info.filename.replace("\\", "/").lstrip("/")
        # Part names ignore case, and may have escapes.
        self._stored = {unquote(info.filename).lower(): info for info in stored}
        self._changed: dict[str, tuple[str, Markup | Iterable[bytes]]] = {}
        self._parsed: dict[str, Markup] = {}
        self._reserved: set[str] = set()
        if any(info.flag_bits & 1 for info in stored):
            raise encrypted(name)
        if (size := sum(info.file_size for info in stored)) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to {size >> 20:,} MB, and the limit is {MOST_UNPACKED_BYTES >> 20:,} MB. "
                "Copy the data to a smaller workbook."
            )

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._stored or part.lower() in self._changed

    def parts(self) -> list[str]:
        return list(self._stored)

    def size(self, part: str) -> int:
        return self._stored[part.lower()].file_size

    def chunks(self, part: str) -> Iterator[bytes]:
        """A stored part, a piece at a time."""
        info = self._stored[part.lower()]
        packed = self._packed(info)
        if info.compress_type == zipfile.ZIP_STORED:
            yield from (bytes(packed[at : at + CHUNK_BYTES]) for at in range(0, len(packed), CHUNK_BYTES))
            return
        inflater, size, checksum = deflate.decompressobj(-15), 0, 0
        for at in range(0, len(packed), CHUNK_BYTES // 8):
            chunk = inflater.decompress(packed[at : at + CHUNK_BYTES // 8])
            if (size := size + len(chunk)) > info.file_size:
                break
            checksum = deflate.crc32(chunk, checksum)
            yield chunk
        if (size, checksum) != (info.file_size, info.CRC):
            raise zipfile.BadZipFile(f"{part} does not have its stated size and checksum")

    def read(self, part: str) -> bytes:
        return b"".join(self.chunks(part))

    def markup(self, part: str) -> Markup:
        """The part as parsed XML. Changes to it are saved only if it came from `edit`."""
        if part.lower() not in self._parsed:
            if self.size(part) > MOST_MARKUP_BYTES:
                raise InputError(f"{self.name} has an oversized part, {part}. Copy the data to a new workbook.")
            self._parsed[part.lower()] = Markup(self.read(part))
        return self._parsed[part.lower()]

    def edit(self, part: str) -> Markup:
        self.put(part, markup := self.markup(part))
        return markup

    def put(self, part: str, content: Markup | Iterable[bytes], content_type: str | None = None) -> None:
        """An iterable is consumed while saving, so a large part is never whole in memory."""
        self._changed[part.lower()] = part, content
        if isinstance(content, Markup):
            self._parsed[part.lower()] = content
        if content_type:
            self._unlist(part)
            self.edit(CONTENT_TYPES).append_to_root(f'<Override PartName="/{part}" ContentType="{content_type}"/>')

    def remove(self, part: str, owner: str) -> None:
        """With the parts that only it links to, such as a chart's styles."""
        for link in self.relationships(part):
            if link.kind in ("chartStyle", "chartColorStyle"):
                self.remove(link.part, part)
        for gone in (part.lower(), _relationships_part(part).lower()):
            for parts in (self._stored, self._changed, self._parsed):
                parts.pop(gone, None)
        self._unlist(part)
        self.unlink(owner, {link.id for link in self.relationships(owner) if link.part == part})

    def unlink(self, owner: str, ids: set[str]) -> None:
        links = self.edit(_relationships_part(owner))
        links.remove([each for each in links.root.children if each.attributes["Id"] in ids])

    def reserve(self, part: str) -> None:
        self._reserved.add(part.lower())

    def free_name(self, pattern: str) -> str:
        names = (name for name in map(pattern.format, count(1)) if name.lower() not in self._reserved)
        return next(name for name in names if name not in self and _relationships_part(name) not in self)

    def relationships(self, owner: str) -> list[Relationship]:
        if _relationships_part(owner) not in self:
            return []
        links = [each.attributes for each in self.markup(_relationships_part(owner)).root.children]
        return [
            Relationship(
                link["Id"],
                link["Type"].rpartition("/")[2],
                _part(owner, link["Target"]),
                link.get("TargetMode") == "External",
            )
            for link in links
        ]

    def related(self, owner: str, kind: str) -> list[str]:
        return [link.part for link in self.relationships(owner) if link.kind == kind and link.part in self]

    def related_by_id(self, owner: str) -> dict[str, str]:
        return {link.id: link.part for link in self.relationships(owner)}

    def relate(self, owner: str, kind: str, *parts: str) -> list[str]:
        """Link the owner to these parts, and return the links' ids. A `kind` with a colon is a whole type."""
        taken = set(self.related_by_id(owner))
        if _relationships_part(owner) not in self:
            empty = f'{DECLARATION}<Relationships xmlns="{SCHEMAS}/package/2006/relationships"></Relationships>'
            self.put(_relationships_part(owner), Markup(empty.encode()))
        free = (name for name in map("rId{}".format, count(1)) if name not in taken)
        ids, kind = [next(free) for _ in parts], kind if ":" in kind else f"{RELATIONSHIP}/{kind}"
        targets = (_target(owner, part) for part in parts)
        links = (f'<Relationship Id="{id_}" Type="{kind}" Target="{escape(to)}"/>' for id_, to in zip(ids, targets))
        self.edit(_relationships_part(owner)).append_to_root("".join(links))
        return ids

    def save(self, file: BinaryIO) -> None:
        with zipfile.ZipFile(file, "w") as archive, Workers(1) as packer:
            for key in {**self._stored, **self._changed}:
                if key in self._changed:
                    part, content = self._changed[key]
                    name = self._stored[key].filename if key in self._stored else part
                    info, pieces = _pack(name, [content.xml] if isinstance(content, Markup) else content, packer)
                else:
                    info = copy.copy(self._stored[key])
                    pieces = [self._packed(info)]
                    info.flag_bits &= ~8  # the sizes are in the header now, not after the data
                    info.extra = b""
                # zipfile has no call for data that are packed already.
                info.header_offset = file.tell()
                file.writelines([info.FileHeader(), *pieces])
                archive.filelist.append(info)
                archive.start_dir = file.tell()

    def to_bytes(self) -> bytes:
        self.save(file := io.BytesIO())
        return file.getvalue()

    def _unlist(self, part: str) -> None:
        """Microsoft's reader rejects a package that gives a part's content type twice."""
        types = self.markup(CONTENT_TYPES)
        if posixpath.basename(part).lower().encode() in types.xml.lower():
            self.edit(CONTENT_TYPES).remove([each for each in types.root.children if listed_part(each) == part.lower()])

    def _packed(self, info: zipfile.ZipInfo) -> memoryview:
        start = info.header_offset + 30 + sum(struct.unpack_from("<HH", self._data, info.header_offset + 26))
        return self._data[start : start + info.compress_size]


def listed_part(content_type: Element) -> str:
    """The part that an Override is for, in lower case."""
    return _part("", content_type.attributes.get("PartName", "")).lower()


@lru_cache(maxsize=256)
def _part(owner: str, target: str) -> str:
    path = unquote(target).replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), path)).lstrip("/")


@lru_cache(maxsize=256)
def _target(owner: str, part: str) -> str:
    return posixpath.relpath(f"/{part}", posixpath.dirname(f"/{owner}"))


@lru_cache(maxsize=256)
def _relationships_part(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _pack(name: str, chunks: Iterable[bytes], packer: Workers) -> tuple[zipfile.ZipInfo, list[bytes | memoryview]]:
    """Each batch of chunks is compressed on the second core while the next are being made."""
    info = zipfile.ZipInfo(name)
    info.compress_type, info.create_system, info.CRC = zipfile.ZIP_DEFLATED, 0, 0
    compressor = deflate.compressobj(1, zlib.DEFLATED, -15)
    pieces: list[bytes | memoryview] = []

    def add(chunk: bytes) -> None:
        info.CRC, info.file_size = deflate.crc32(chunk, info.CRC), info.file_size + len(chunk)
        pieces.append(compressor.compress(chunk))

    pending: deque[Future[None]] = deque()
    batch: list[bytes] = []
    size = 0
    for chunk in chunks:
        batch.append(chunk)
        if (size := size + len(chunk)) > BATCH_BYTES:
            pending.append(packer.submit(add, b"".join(batch)))
            batch, size = [], 0
        if len(pending) > BATCHES_AHEAD:
            pending.popleft().result()
    for each in pending:
        each.result()
    add(b"".join(batch))
    pieces.append(compressor.flush())
    info.compress_size = sum(map(len, pieces))
    return info, pieces
