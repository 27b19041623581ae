"""Zip and tar archives, and gzip, bz2 and xz files -> the files in them."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import chardet

from textcnn.data import limits
from textcnn.messages import UserError

ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
CLUTTER = re.compile(r"\..*|~\$.*|__macosx|thumbs\.db|desktop\.ini", re.IGNORECASE)
_PACKED = re.compile(r".*\.(zip|gz|bz2|xz)", re.IGNORECASE)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_COMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}

Member = tuple[tuple[str, ...], bytes]  # its path and its content


def decompressor(start: bytes) -> Callable[..., Any] | None:
    """What opens a file that starts so, if it is compressed."""
    return next((each for mark, each in _COMPRESSORS.items() if re.match(mark, start)), None)


def is_packed(name: str) -> bool:
    return bool(_PACKED.fullmatch(name))


def unpack(path: tuple[str, ...], content: bytes) -> Iterator[Member]:
    """The file itself, or its members. Those may be packed once more, as in Kaggle's zips."""
    size = 0
    for inner, packed in _members(path, content):
        for member in _members(inner, packed) if is_packed(inner[-1]) else [(inner, packed)]:
            limits.check_unpacked(path[-1], len(content), size := size + len(member[1]))
            yield member


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into one message."""
    try:
        yield
    except (UserError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise UserError(
            "{name} cannot be opened: it is damaged, cut short or protected by a password. Save "
            "it again, without a password.",
            name=name,
        ) from error


def _members(path: tuple[str, ...], content: bytes) -> list[Member]:
    name, packed = path[-1], len(content)
    with unpacking(name):
        if opener := decompressor(content):
            with opener(io.BytesIO(content)) as stream:
                content = stream.read(limits.most_unpacked(packed) + 1)
            limits.check_unpacked(name, packed, len(content))
            path = (*path[:-1], re.sub(r"\.(gz|bz2|xz)$", "", name) or "data")
        if content[257:263] in (b"ustar\0", b"ustar "):
            found = _tar_members(name, content, packed)
        elif content.startswith(ZIP_MARKS) and not _is_workbook(name, content):
            found = _zip_members(name, content, packed)
        else:
            return [(path, content)]
    members = []
    for inner, data in sorted(found, key=lambda member: member[0]):
        parts = tuple(part for part in re.split(r"[/\\]", inner) if part not in ("", "."))
        if parts and not any(map(CLUTTER.fullmatch, parts)):
            members.append(((*path, *parts), data))
    return members


def _is_workbook(name: str, content: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = set(archive.namelist())
    if "[Content_Types].xml" in names and not _WORKBOOK_PARTS & names:
        raise UserError(
            "{name} is a document or a presentation, not a table. Copy its texts and labels "
            "into a spreadsheet.",
            name=name,
        )
    return bool(_WORKBOOK_PARTS & names)


def _zip_members(name: str, content: bytes, packed: int) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_unpacked(name, packed, sum(member.file_size for member in members))
        # zipfile takes a name in the local encoding, as Windows writes it, for code page 437.
        names = [m.filename.encode("utf-8" if m.flag_bits & 0x800 else "cp437") for m in members]
        contents = []
        for member in members:
            with archive.open(member) as stream:
                contents.append(stream.read(member.file_size))
        return list(zip(_decoded(names), contents, strict=True))


def _tar_members(name: str, content: bytes, packed: int) -> list[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:", encoding="utf-8") as archive:
        members = [member for member in archive if member.isfile()]
        limits.check_unpacked(name, packed, sum(member.size for member in members))
        names = [member.name.encode(errors="surrogateescape") for member in members]
        contents = [stream.read() for stream in map(archive.extractfile, members) if stream]
        return list(zip(_decoded(names), contents, strict=True))


def _decoded(names: list[bytes]) -> list[str]:
    found = chardet.detect(
        b"\n".join(name for name in names if not name.isascii()),
        include_encodings=["utf-8", "gb18030", "big5"],
        no_match_encoding="gb18030",
    )
    return [name.decode(found["encoding"] or "cp437", "replace") for name in names]
