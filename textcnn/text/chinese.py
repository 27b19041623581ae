"""Runs of Han characters -> Simplified words."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplified(run: str) -> str:
    return _converter().convert(run)


def cut_runs(runs: Sequence[str]) -> Iterator[list[str]]:
    import jieba

    return (jieba.lcut(simplified(run)) for run in runs)
