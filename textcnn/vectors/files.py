"""Streams word2vec (text or binary), GloVe and fastText files, gzipped or not."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from textcnn.messages import UserError

MAX_DIM = 4096
_BLOCK = 1 << 20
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
        with path.open("rb") as plain:
            zipped = plain.peek(2)[:2] == b"\x1f\x8b"
            yield VectorFile(gzip.GzipFile(fileobj=plain) if zipped else plain)
    except EOFError as error:
        raise UserError(
            "{name} ends before its last vector. Download or copy it again.", name=path.name
        ) from error
    except (ValueError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(
            "{name} cannot be read as word vectors. Give a word2vec file (text or binary), a GloVe "
            "file or a fastText .vec file, plain or gzipped.",
            name=path.name,
        ) from error
    except OSError as error:
        raise UserError(
            "{name} cannot be opened: {reason}.", name=path.name, reason=error.strerror
        ) from error


def _lines(stream: BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.readline(_BLOCK), b"")


def _count_numbers(line: bytes) -> int:
    """How many numbers end the line, after a word that may hold spaces."""
    fields = line.split()[1:]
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
