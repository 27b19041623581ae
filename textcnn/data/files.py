"""Paths, uploads and folders -> named bytes, and bytes -> text."""

import codecs
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa

from textcnn.data import archives, limits
from textcnn.data.options import Answer, Question, Source, Upload
from textcnn.messages import Message, UserError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252"]
ENCODING_TITLES = {
    "utf-8": "UTF-8",
    "gb18030": "GBK",
    "big5": "Big5",
    "cp1252": "Windows-1252",
    "utf-16": "UTF-16",
}
DAMAGE = "\ufffd"


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path, from the folder or archive that was given
    content: bytes = field(repr=False)
    encoding: str | None = None  # its own, whatever is said of the other files
    sheet: str | None = None  # where a workbook's sheets count as files

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.parts[-1]).suffix.lower()


class Decoded(NamedTuple):
    text: bytes  # UTF-8, since one emoji makes Python store a whole file at four bytes a letter
    encoding: str
    is_damaged: bool  # DAMAGE stands for the bytes that the encoding does not allow


def gather(sources: Source | Sequence[Source] | None) -> list[File]:
    """Every file in `sources`, with folders and archives opened."""
    if isinstance(sources, Source):
        sources = [sources]
    files: list[File] = []
    total = 0
    for source in sources or ():
        before = len(files)
        for parts, content in _open(source):
            files.append(File(parts, content))
            limits.check_bytes(files[-1].name, total := total + len(content))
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
    return as_utf8(file, encoding).text.decode()


def as_utf8(file: File, encoding: str | None = None) -> Decoded:
    """The file's text, with every line end as a line feed."""
    text, is_damaged = file.content, False
    encoding = file.encoding or encoding or detect_encoding(file)
    try:
        if not (codecs.lookup(encoding).name in ("utf-8", "utf-8-sig") and is_utf8(text)):
            text = text.decode(encoding).encode()
    except UnicodeDecodeError:
        text, is_damaged = text.decode(encoding, "replace").encode(), True
    except (LookupError, ValueError) as error:
        raise UserError(
            'There is no encoding "{encoding}". Usual ones are: {names}.',
            encoding=encoding,
            names=", ".join(ENCODINGS),
        ) from error
    # Files that were pasted together have byte-order marks in the middle too.
    if b"\xef" in text:
        text = text.replace(codecs.BOM_UTF8, b"")
    return Decoded(_with_line_feeds(text.replace(b"\0", b"")), encoding, is_damaged)


def detect_encoding(file: File) -> str:
    raw = file.content
    if raw.isascii() and b"\0" not in raw:
        return "utf-8"
    found = chardet.detect(raw, max_bytes=len(raw), include_encodings=ENCODINGS)["encoding"]
    if found is None and b"\0" in raw:
        raise UserError(
            "{name} is not text, a workbook or a Parquet file. Save it as CSV in UTF-8.",
            name=file.name,
        )
    found = found and codecs.lookup(found).name
    if found is None or (found == "cp1252" and _is_garbled(raw)):
        asked = Message("The encoding of {name} is unclear. Which line is right?", name=file.name)
        raise encoding_question(asked, raw)
    return str(found)


def encoding_title(encoding: str) -> str:
    return ENCODING_TITLES.get(encoding.removesuffix("-sig"), encoding)


def encoding_question(asked: Message, raw: bytes) -> Question:
    """Shows the first line beyond ASCII as each encoding reads it, the likeliest first."""
    first = int((np.frombuffer(raw, np.uint8) > 127).argmax())
    rest = raw[max(raw.rfind(b"\n", 0, first) + 1, first - 30) :][:100_000]
    readings = {each: rest.decode(each, "replace") for each in ("utf-8", "gb18030", "big5")}
    readings = dict(sorted(readings.items(), key=lambda each: each[1].count(DAMAGE)))
    readings["cp1252"] = rest.decode("cp1252", "replace")  # it reads anything, so it comes last
    answers = (
        Answer(encoding_title(each), each, text.partition("\n")[0])
        for each, text in readings.items()
    )
    return Question(asked, "encoding", answers)


def is_utf8(raw: bytes) -> bool:
    """Arrow checks it many times faster than decoding would, and makes no copy."""
    if raw.isascii():
        return True
    buffers = [None, pa.py_buffer(np.array([0, len(raw)], np.int64)), pa.py_buffer(raw)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _is_garbled(raw: bytes) -> bool:
    """In Western text most characters beyond ASCII stand alone; in garbled text they do not."""
    beyond = np.pad(np.frombuffer(raw, np.uint8) > 127, 1)
    in_company = beyond[1:-1] & (beyond[:-2] | beyond[2:])
    return bool(2 * np.count_nonzero(in_company) > np.count_nonzero(beyond))


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    codes = np.frombuffer(text, np.uint8)
    if (codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1] == ord("\n")).all():
        return text.replace(b"\r", b"")
    # A lone carriage return ends lines in an old Mac file; elsewhere it is inside a text.
    text = text.replace(b"\r\n", b"\n")
    return text.replace(b"\r", b"\n" if text.count(b"\r") >= text.count(b"\n") else b" ")


def _open(source: Source) -> Iterator[archives.Member]:
    name = name_of(source)
    if isinstance(source, Upload):
        limits.check_bytes(name, len(source.content))
        yield from archives.unpack((name,), source.content)
        return
    path = Path(source)
    try:
        if not path.is_dir():
            limits.check_bytes(name, path.stat().st_size)
            content = _read(path)
            limits.check_bytes(name, len(content))
            yield from archives.unpack((name,), content)
            return
        members = list(_walk(path))
        limits.check_bytes(name, sum(member.stat().st_size for member in members))
        for member in members:
            found = (name, *map(valid, member.relative_to(path).parts)), _read(member)
            yield from archives.unpack(*found) if archives.is_packed(member.name) else [found]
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
    is_clutter = archives.CLUTTER.fullmatch
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(folder, name) for name in sorted(names) if not is_clutter(name))
        yield from filter(Path.is_file, paths)
