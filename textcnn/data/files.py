"""Paths, uploads, folders and archives -> named bytes, and bytes -> text."""

import codecs
import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import chardet
import numpy as np
import pyarrow as pa

from textcnn.data import limits
from textcnn.data.options import Source, Upload
from textcnn.messages import UserError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252"]
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_CLUTTER = re.compile(
    r"\..*|~\$.*|__macosx|thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.\w+)*", re.IGNORECASE
)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path, from the folder or archive that was given
    content: bytes = field(repr=False)

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.parts[-1]).suffix.lower()


def gather(sources: Source | Sequence[Source] | None) -> list[File]:
    """Every file in `sources`, with folders and archives opened."""
    if isinstance(sources, Source):
        sources = [sources]
    files: list[File] = []
    total = 0
    for source in sources or ():
        before = len(files)
        for file in _open(source):
            total += len(file.content)
            limits.check_bytes(file.name, total)
            files.append(file)
        if len(files) == before:
            raise UserError("{name} is empty: it has no files in it.", name=name_of(source))
    return files


def name_of(source: Source) -> str:
    name = source.name if isinstance(source, Upload) else Path(source).resolve().name
    return valid(name) or "data"


def valid(text: str) -> str:
    """The text without the lone surrogates that JSON and file names can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def decode(file: File, encoding: str | None = None) -> str:
    return as_utf8(file, encoding).decode()


def as_utf8(file: File, encoding: str | None = None) -> bytes:
    """The file's text, with every line end as a line feed.

    It stays bytes, since one emoji makes Python store a whole file at four bytes a letter.
    """
    raw = file.content
    if not raw:
        return b""
    encoding = (
        encoding or chardet.detect(raw, max_bytes=len(raw), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise UserError(
            "{name} is not text, a workbook or a Parquet file. Save it as CSV in UTF-8, or name "
            "its encoding with --encoding.",
            name=file.name,
        )
    try:
        text = _recoded(raw, encoding)
    except UnicodeDecodeError as error:
        raise UserError(
            "Line {line} of {name} is not valid {encoding}. Save the file as UTF-8, or name its "
            "encoding with --encoding.",
            line=raw.count(b"\n", 0, error.start) + 1,
            name=file.name,
            encoding=encoding,
        ) from error
    except (LookupError, ValueError) as error:
        raise UserError(
            'There is no encoding "{encoding}". Usual ones are: {names}.',
            encoding=encoding,
            names=", ".join(ENCODINGS),
        ) from error
    # Files that were pasted together have byte-order marks in the middle too.
    if b"\xef" in text:
        text = text.replace(codecs.BOM_UTF8, b"")
    return _with_line_feeds(text.replace(b"\0", b""))


def _recoded(raw: bytes, encoding: str) -> bytes:
    """UTF-8 that is valid needs no copy; Arrow checks it many times faster than decoding would."""
    if codecs.lookup(encoding).name == "utf-8" or encoding == "utf-8-sig":
        with suppress(pa.ArrowInvalid):
            offsets = pa.py_buffer(np.array([0, len(raw)], np.int64))
            whole = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(raw)])
            whole.validate(full=True)
            return raw
    return raw.decode(encoding).encode()


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    codes = np.frombuffer(text, np.uint8)
    if (codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1] == ord("\n")).all():
        return text.replace(b"\r", b"")
    # A lone carriage return ends lines in an old Mac file; elsewhere it is inside a text.
    text = text.replace(b"\r\n", b"\n")
    return text.replace(b"\r", b"\n" if text.count(b"\r") >= text.count(b"\n") else b" ")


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


def _open(source: Source) -> Iterator[File]:
    name = name_of(source)
    if isinstance(source, Upload):
        yield from _unpack(File((name,), source.content))
        return
    path = Path(source)
    try:
        if not path.is_dir():
            limits.check_bytes(name, path.stat().st_size)
            yield from _unpack(File((name,), _read(path)))
            return
        members = list(_walk(path))
        limits.check_bytes(name, sum(member.stat().st_size for member in members))
        for member in members:
            parts = (name, *map(valid, member.relative_to(path).parts))
            yield _gunzip(File(parts, _read(member)))
    except FileNotFoundError as error:
        raise UserError(
            "There is no file {path}. Check its name and folder.", path=valid(str(path))
        ) from error
    except OSError as error:
        raise UserError(
            "{path} cannot be read: {cause}.", path=valid(str(path)), cause=error.strerror
        ) from error


def _read(path: Path) -> bytes:
    # A pipe has no size to check beforehand.
    with path.open("rb") as stream:
        return stream.read(None if path.is_file() else limits.MAX_BYTES + 1)


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        paths = (Path(folder, name) for name in sorted(names) if not _CLUTTER.fullmatch(name))
        yield from filter(Path.is_file, paths)


def _unpack(file: File) -> list[File]:
    if not file.content.startswith(ZIP_MARKS):
        return [_gunzip(file)]
    with unpacking(file.name), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return [file]
        if "[Content_Types].xml" in archive.namelist():
            raise UserError(
                "{name} is a document or a presentation, not a table. Copy its texts and labels "
                "into a spreadsheet.",
                name=file.name,
            )
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_unpacked(file.name, len(file.content), sum(m.file_size for m in members))
        files = []
        for name, member in sorted(zip(_names(members), members, strict=True), key=lambda p: p[0]):
            parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
            if parts and not any(map(_CLUTTER.fullmatch, parts)):
                with archive.open(member) as stream:
                    files.append(File((file.name, *parts), stream.read(member.file_size)))
        return files


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in the local encoding, which zipfile takes for code page 437."""
    old = [m.filename for m in members if not m.flag_bits & 0x800 and not m.filename.isascii()]
    raw = "\n".join(old).encode("cp437")
    found = chardet.detect(
        raw, include_encodings=["utf-8", "gb18030", "big5"], no_match_encoding="gb18030"
    )
    encoding = found["encoding"] or "cp437"
    proper = dict(zip(old, raw.decode(encoding, "replace").split("\n"), strict=False))
    return [proper.get(member.filename, member.filename) for member in members]


def _gunzip(file: File) -> File:
    if not file.content.startswith(b"\x1f\x8b"):
        return file
    with unpacking(file.name), gzip.open(io.BytesIO(file.content)) as stream:
        content = stream.read(limits.most_unpacked(len(file.content)) + 1)
    limits.check_unpacked(file.name, len(file.content), len(content))
    return File((*file.parts[:-1], file.parts[-1].removesuffix(".gz") or "data"), content)
