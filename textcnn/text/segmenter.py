"""Cuts runs of Simplified characters into words, with jieba."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

_LOCK = threading.Lock()


def cut_runs(runs: Sequence[str]) -> Iterator[list[str]]:
    """The words of each run."""
    if not runs:
        return iter(())
    with _LOCK:
        tokenizer, unread = _jieba()
        lines = b"".join(unread.pop(each.encode(), b"") for each in set("".join(runs)))
        tokenizer.FREQ.update(tokenizer.gen_pfdict(io.BytesIO(lines))[0])
    # What `cut` calls for a run, though it would first break the run at 〇 and rare characters.
    return (list(tokenizer._Tokenizer__cut_DAG(run)) for run in runs)


@cache
def _jieba() -> tuple[Any, dict[bytes, bytes]]:
    """A tokenizer with no words yet, and the lines of its dictionary by their first character.

    jieba's own start takes a second, and trusts a cache file in the shared temporary folder.
    """
    with warnings.catch_warnings(action="ignore"):  # of old escapes and of pkg_resources
        import jieba

    tokenizer = jieba.Tokenizer()
    with tokenizer.get_dict_file() as file:
        lines = sorted(file)  # "word frequency tag"
    tokenizer.total = sum(int(line.split()[1]) for line in lines)
    tokenizer.initialized = True
    first_character = itemgetter(slice(3))
    return tokenizer, {first: b"".join(same) for first, same in groupby(lines, first_character)}
