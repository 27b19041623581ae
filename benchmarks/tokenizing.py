"""Bulk tokenizing: Chinese, and English up to a million texts.

    python -m benchmarks.tokenizing [--chinese 200000] [--english 1000000]

Needs thucnews and mr (`textcnn fetch thucnews mr`).
"""

import argparse
import random
import time
import tracemalloc
from collections.abc import Callable

from textcnn.config import RunConfig
from textcnn.data import catalogue
from textcnn.text.tokenizer import Tokenizer


def spliced(texts: list[str], count: int) -> list[str]:
    """Distinct texts, each the start of one and the end of another: copies would cost nothing."""
    chance, made = random.Random(0), dict.fromkeys(texts)
    while len(made) < count:
        first, second = chance.choices(texts, k=2)
        made[first[: cut_point(first, chance)] + second[cut_point(second, chance) :]] = None
    return list(made)[:count]


def cut_point(text: str, chance: random.Random) -> int:
    """Anywhere in Chinese; at a space in English, so that no words are invented."""
    place = chance.randrange(len(text))
    return max(text.rfind(" ", 0, place), 0) if text.isascii() else place


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def chinese(count: int) -> None:
    texts, tokenizer = spliced(catalogue.load("thucnews").texts, count), Tokenizer(RunConfig())
    first = seconds(lambda: tokenizer.tokens(texts[0]))
    bulk = seconds(lambda: tokenizer.corpus(texts))
    print(f"First Chinese sentence: {first:.2f} s")
    print(f"{count:,} Chinese texts: {bulk:.2f} s, {count / bulk:,.0f} a second")


def english(count: int) -> None:
    texts, tokenizer = spliced(catalogue.load("mr").texts, count), Tokenizer(RunConfig())
    for part in (texts[: count // 100], texts[: count // 10], texts):
        ours = seconds(lambda part=part: tokenizer.corpus(part))
        split = seconds(lambda part=part: sum(map(len, map(str.split, part))))
        print(
            f"{len(part):,} English texts: {ours:.3f} s, {len(part) / ours:,.0f} a second; "
            f"str.split alone: {split:.3f} s"
        )
    tracemalloc.start()
    tokens = len(tokenizer.corpus(texts).ids)
    peak = tracemalloc.get_traced_memory()[1]
    print(f"Peak of Python's and numpy's memory for {tokens:,} tokens: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chinese", type=int, default=200_000)
    parser.add_argument("--english", type=int, default=1_000_000)
    arguments = parser.parse_args()
    chinese(arguments.chinese)
    english(arguments.english)
