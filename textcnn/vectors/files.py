"""Streams word2vec (text or binary), GloVe and fastText files, packed or not."""

import codecs
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np

from textcnn.data import archives
from textcnn.data.options import quoted
from textcnn.messages import UserError

MAX_DIM = 4096
_BLOCK = 1 << 20
_NOTE = re.compile(r"readme|licen[cs]e|meta\.json", re.IGNORECASE)
_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")

Records = Iterator[tuple[bytes, bytes]]  # each word, and its numbers as they are in the file


class VectorFile:
    """Numbers are parsed only for the words that the reader asks for."""

    def __init__(self, stream: BufferedIOBase) -> None:
        first = stream.readline(_BLOCK).removeprefix(codecs.BOM_UTF8)
        header = _HEADER.fullmatch(first)
        self.parse: Callable[[bytes], np.ndarray] = _parse_text
        if header is None:
            self.dim = _count_numbers(first)
            self.records = _text_records(chain([first], _lines(stream)), self.dim)
        else:
            self.dim, body = int(header[2]), stream.tell()
            sample = stream.readline(_BLOCK)
            stream.seek(body)
            if _count_numbers(sample) >= self.dim:
                records = _text_records(_lines(stream), self.dim)
            else:
                records, self.parse = _binary_records(stream, self.dim), _parse_binary
            self.records = _counted(records, int(header[1]))
        if not 1 <= self.dim <= MAX_DIM:
            raise ValueError("no vectors of a usable size")


@contextmanager
def open_vectors(path: Path) -> Iterator[VectorFile]:
    """Whatever goes wrong while the file is read becomes a UserError that names it."""
    try:
        with _unpacked(path) as stream:
            yield VectorFile(stream)
    except EOFError as error:
        raise UserError(
            "{name} ends before its last vector. Download or copy it again.", name=path.name
        ) from error
    except (OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.errno:  # gzip and bz2 raise theirs without one
            raise UserError(
                "{name} cannot be opened: {reason}.", name=path.name, reason=error.strerror
            ) from error
        raise UserError(
            "{name} cannot be read as word vectors. Give a word2vec file (text or binary), a GloVe "
            "file or a fastText .vec file, plain or packed as zip, gz, bz2 or xz.",
            name=path.name,
        ) from error


@contextmanager
def _unpacked(path: Path) -> Iterator[BufferedIOBase]:
    with path.open("rb") as plain:
        start = plain.peek(10)
        if not start.startswith(archives.ZIP_MARKS):
            opener = archives.decompressor(start)
            yield opener(plain) if opener else plain
            return
        with archives.unpacking(path.name):
            archive = zipfile.ZipFile(plain)
            member = archive.open(_vectors_in(archive, path.name))
        with archive, member:
            yield BufferedReader(member)  # type: ignore[type-var]


def _vectors_in(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    """Notes are small beside vectors. glove.6B.zip has four sizes, which are the user's choice."""
    members = [each for each in archive.infolist() if not archives.CLUTTER.match(each.filename)]
    largest = max(members, key=lambda each: each.file_size)
    rivals = [each.filename for each in members if 20 * each.file_size > largest.file_size]
    if len(rivals := [each for each in rivals if not _NOTE.search(each)]) > 1:
        raise UserError(
            "{name} holds several files: {files}. Unzip it, and give the one that you want.",
            name=name,
            files=quoted(rivals, 6),
        )
    return archive.getinfo(rivals[0]) if rivals else largest


def _lines(stream: BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.readline(_BLOCK), b"")


def _count_numbers(line: bytes) -> int:
    """How many numbers end the line, after a word that may hold spaces."""
    fields = line.split()[not line[:1].isspace() :]  # the word may be a space
    for count, field in enumerate(reversed(fields)):
        try:
            float(field)
        except ValueError:
            return count
    return len(fields)


def _text_records(lines: Iterator[bytes], dim: int) -> Records:
    for line in filter(None, map(bytes.rstrip, lines)):
        if line.count(b" ") == dim:  # the usual line, without making a string of each number
            word, _, numbers = line.partition(b" ")
            yield word, numbers
            continue
        fields = line.split()
        word_is_blank = line[:1].isspace()
        if len(fields) + word_is_blank <= dim:
            raise ValueError("a line with too few numbers")
        yield b" ".join(fields[:-dim]), b" ".join(fields[-dim:])


def _binary_records(stream: BufferedIOBase, dim: int) -> Records:
    rest = b""
    while block := stream.read(_BLOCK):
        data, at = rest + block, 0
        while (space := data.find(b" ", at)) >= 0 and (end := space + 1 + 4 * dim) <= len(data):
            yield data[at:space].lstrip(b"\n"), data[space + 1 : end]
            at = end
        rest = data[at:]
        if len(rest) > _BLOCK:
            raise ValueError("a word without an end")
    if rest.strip():
        raise EOFError


def _counted(records: Records, promised: int) -> Records:
    for record in records:
        promised -= 1
        yield record
    if promised > 0:
        raise EOFError


def _parse_text(numbers: bytes) -> np.ndarray:
    with np.errstate(over="ignore"):  # the caller refuses what is not finite
        return np.array(numbers.split(), np.float32)


def _parse_binary(numbers: bytes) -> np.ndarray:
    return np.frombuffer(numbers, "<f4")
