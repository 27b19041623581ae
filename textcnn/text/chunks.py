"""Splits many texts at their spaces and numbers the chunks, without a string for each chunk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, repeat

import numpy as np

from textcnn.text.corpus import Corpus

_BYTES_PER_SLAB = 1 << 23


def split_at_spaces(texts: Iterable[str]) -> Corpus:
    """A corpus whose "words" are what `text.split(" ")` gives, each with a space at its end."""
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    ids, offsets = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
    for slab in _slabs(texts):
        data = b" ".join([*slab, b""])
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(" ")) + 1
        distinct, places = _distinct(data, ends)
        ids.append(np.fromiter(map(numbers.__getitem__, distinct), np.int32).take(places))
        text_ends = np.cumsum(np.fromiter(map(len, slab), np.int64) + 1)
        offsets.append(offsets[-1][-1] + np.searchsorted(ends, text_ends, side="right"))
    chunks = [chunk.decode("utf-8", "surrogatepass") for chunk in numbers]
    return Corpus(chunks, np.concatenate(ids), np.concatenate(offsets))


def _slabs(texts: Iterable[str]) -> Iterator[list[bytes]]:
    slab, size = [], 0
    for encoded in map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass")):
        slab.append(encoded)
        size += len(encoded)
        if size >= _BYTES_PER_SLAB:
            yield slab
            slab, size = [], 0
    if slab:
        yield slab


def _distinct(data: bytes, ends: np.ndarray) -> tuple[list[bytes], np.ndarray]:
    """The distinct chunks of `data`, and the place of each chunk among them."""
    import pyarrow as pa

    # Through buffers both ways, as pyarrow's own conversions import pandas.
    buffers = [None, pa.py_buffer(np.concatenate([[0], ends])), pa.py_buffer(data)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(ends), buffers).dictionary_encode()
    places = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(ends))
    return encoded.dictionary.to_pylist(), places
