"""Splits many texts at their spaces and numbers the chunks, without a string for each chunk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from textcnn.text.corpus import Corpus

_CHARACTERS_PER_SLAB = 1 << 22


def in_slabs(texts: Sequence[str]) -> Iterator[list[str]]:
    """So many texts at a time that the arrays made for them stay small."""
    slabs = (np.fromiter(map(len, texts), np.int64) + 1).cumsum() // _CHARACTERS_PER_SLAB
    for first, end in pairwise([*np.flatnonzero(np.diff(slabs, prepend=-1)), len(texts)]):
        yield list(texts[first:end])


def split_at_spaces(slabs: Iterable[list[str]]) -> Corpus:
    """A corpus whose "words" are what `text.split(" ")` gives, each with a space at its end."""
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    ids, offsets = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
    for slab in slabs:
        data = " ".join([*slab, ""]).encode("utf-8", "surrogatepass")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(" ")) + 1
        distinct, places = _distinct(data, ends)
        ids.append(np.fromiter(map(numbers.__getitem__, distinct), np.int32).take(places))
        lengths = np.fromiter(map(len, slab), np.int64)
        for row in np.flatnonzero(~np.fromiter(map(str.isascii, slab), bool)).tolist():
            lengths[row] = len(slab[row].encode("utf-8", "surrogatepass"))
        offsets.append(offsets[-1][-1] + ends.searchsorted((lengths + 1).cumsum(), side="right"))
    chunks = [chunk.decode("utf-8", "surrogatepass") for chunk in numbers]
    return Corpus(chunks, np.concatenate(ids), np.concatenate(offsets))


def _distinct(data: bytes, ends: np.ndarray) -> tuple[list[bytes], np.ndarray]:
    """The distinct chunks of `data`, and the place of each chunk among them."""
    import pyarrow as pa

    # Through buffers both ways, as pyarrow's own conversions import pandas.
    buffers = [None, pa.py_buffer(np.concatenate([[0], ends])), pa.py_buffer(data)]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(ends), buffers).dictionary_encode()
    places = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(ends))
    return encoded.dictionary.to_pylist(), places
