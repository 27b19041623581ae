"""Compiled loops over a batch laid end to end. `packed.py` says how they fit together."""

import os
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numba import njit, prange

# Threads split `prange` loops only; numba would also split each small array assignment.
PRANGE_ONLY: Any = {"prange": True, "numpy": False, "setitem": False}
# GNU OpenMP does not survive a fork, and numba ends a forked child that tries it.
PROCESS = os.getpid()


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_loop(loop: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(loop)
        except RuntimeError:  # neither the package's folder nor the home folder can be written
            return njit(nogil=True, **options)(loop)

    return compile_loop


def use_torch_threads() -> int:
    """Run on as many threads as torch does, so that one setting shares out the cores."""
    wanted = torch.get_num_threads()
    threads = min(wanted, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    numba.set_num_threads(threads)
    if torch.get_num_threads() != wanted:  # starting numba's pool gave torch every core
        torch.set_num_threads(wanted)
    return threads


@compiled()
def pack(
    ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    distinct: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Number the distinct words of the texts at `rows`, and return how many there are.

    `places` is all zero before and after. Padding is always the first distinct word.
    """
    count, at = 1, 0
    distinct[0] = starts[0] = 0
    for text in range(len(rows)):
        for position in range(offsets[rows[text]], offsets[rows[text] + 1]):
            word = ids[position]
            if word != 0 and places[word] == 0:
                places[word] = count
                distinct[count] = word
                count += 1
            tokens[at] = places[word]
            at += 1
        starts[text + 1] = at
    for place in range(count):
        places[distinct[place]] = 0
    return count


@njit(inline="always")
def _keep_better(scores: np.ndarray, window: int, top: np.ndarray, where: np.ndarray) -> None:
    """Windows come in rising order. An `if` or a `max` of floats would compile to a masked store,
    which is slow on AMD processors."""
    for f in range(len(top)):
        score, before = scores[f], top[f]
        top[f] = np.maximum(score, before)
        where[f] = max(where[f], np.int32(window if score > before else 0))


@compiled(parallel=PRANGE_ONLY)
def best_windows(
    slot_scores: np.ndarray,  # [word, slot * filter]
    tokens: np.ndarray,  # [position]
    starts: np.ndarray,  # [text + 1]
    widths: np.ndarray,  # [bank]
    margins: np.ndarray,  # [bank]
    best: np.ndarray,  # out: [text, bank, filter]
    winners: np.ndarray,  # out: [text, bank, filter]
    sums: np.ndarray,  # zeros: [thread, 2, at least (1 + slot) * filter]
) -> None:
    """Reads each word's scores once, in the order in which they lie in memory.

    After a word, slot s holds the sum so far of the window that began s words earlier. The next
    word moves every sum one slot on and adds its scores, so a bank's last slot is a whole window.
    """
    size, filters, threads = slot_scores.shape[1], best.shape[2], len(sums)
    texts = len(starts) - 1
    for thread in prange(threads):
        for text in range(thread * texts // threads, (thread + 1) * texts // threads):
            start, length = starts[text], starts[text + 1] - starts[text]
            best[text], winners[text], sums[thread, 0] = -np.inf if length else 0, 0, 0
            for at in range(length):
                row = slot_scores[tokens[start + at]]
                before, after = sums[thread, at % 2], sums[thread, 1 - at % 2, filters:]
                for i in range(size):
                    after[i] = before[i] + row[i]
                end = 0
                for bank in range(len(widths)):
                    width, margin = widths[bank], margins[bank]
                    last_window = max(length + 2 * margin - width, 0)
                    end += width
                    # At the text's end, unfinished windows get only padding, so they are whole too.
                    for back in range(width if at == length - 1 else 1):
                        window = at - (width - 1 - back) + margin
                        if 0 <= window <= last_window:
                            whole = after[(end - 1 - back) * filters :]
                            _keep_better(whole, window, best[text, bank], winners[text, bank])
                    # This slot moves on into the next bank's first, which must start from zero.
                    spent = after[(end - 1) * filters :]
                    for f in range(filters):
                        spent[f] = 0


@compiled()
def winning_words(
    to_best: np.ndarray,  # [text, bank, filter]
    winners: np.ndarray,  # [text, bank, filter]
    tokens: np.ndarray,
    starts: np.ndarray,
    widths: np.ndarray,
    margins: np.ndarray,
    firsts: np.ndarray,  # out: [slot * filter + 1]
    words: np.ndarray,  # out
    amounts: np.ndarray,  # out
) -> None:
    """The gradient of the slot scores, as a sparse matrix [slot * filter, word].

    Only a winning window passes gradient, and where activation and dropout let it through.
    """
    texts, _, filters = to_best.shape
    row = at = 0
    for bank in range(len(widths)):
        for slot in range(widths[bank]):
            for f in range(filters):
                firsts[row] = at
                for text in range(texts):
                    # Without branches, since whether an entry stays is a matter of chance.
                    place = starts[text] + winners[text, bank, f] - margins[bank] + slot
                    inside = (place >= starts[text]) & (place < starts[text + 1])
                    word = tokens[np.uint64(place * inside)] * inside
                    amount = to_best[text, bank, f]
                    words[np.uint64(at)], amounts[np.uint64(at)] = word, amount
                    at += (word != 0) & (amount != 0)
                row += 1
    firsts[row] = at


@compiled()
def transpose(
    firsts: np.ndarray,
    columns: np.ndarray,
    amounts: np.ndarray,
    new_firsts: np.ndarray,  # zeros: [column + 2]; out, but for the last
    new_columns: np.ndarray,  # out
    new_amounts: np.ndarray,  # out
) -> None:
    for at in range(firsts[-1]):
        new_firsts[np.uint64(columns[at] + 2)] += 1
    for column in range(1, len(new_firsts)):
        new_firsts[column] += new_firsts[column - 1]
    for row in range(len(firsts) - 1):
        for at in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            cursor = np.uint64(columns[at] + 1)
            place = np.uint64(new_firsts[cursor])
            new_columns[place], new_amounts[place] = row, amounts[at]
            new_firsts[cursor] += 1


@compiled()
def add_windows(
    slot_scores: np.ndarray,  # [word, slot, filter]
    tokens: np.ndarray,
    starts: np.ndarray,
    widths: np.ndarray,
    margins: np.ndarray,
    firsts: np.ndarray,  # [text], where its windows begin in `scores`
    scores: np.ndarray,  # [window, bank, filter]
    backwards: bool,
) -> None:
    """Adds each slot's score to its window's; for the gradient, the other way round."""
    for text in range(len(starts) - 1):
        length, first_slot = starts[text + 1] - starts[text], 0
        for bank in range(len(widths)):
            width, margin = widths[bank], margins[bank]
            for window in range(max(length + 2 * margin - width, 0) + 1):
                first, whole = window - margin, scores[firsts[text] + window, bank]
                for slot in range(max(-first, 0), min(length - first, width)):
                    part = slot_scores[tokens[starts[text] + first + slot], first_slot + slot]
                    if backwards:
                        for f in range(len(whole)):
                            part[f] += whole[f]
                    else:
                        for f in range(len(whole)):
                            whole[f] += part[f]
            first_slot += width
