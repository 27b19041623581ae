"""Traditional characters -> Simplified ones, character for character."""

from collections.abc import Sequence
from functools import cache
from typing import Any

# Everyday forms in Taiwan and Hong Kong that OpenCC's standard table leaves alone.
_VARIANTS = {"妳": "你", "牠": "它", "痺": "痹", "睪": "睾", "簷": "檐"}


@cache
def _opencc(table: str) -> Any:
    from opencc import OpenCC

    return OpenCC(table)


def simplified(run: str) -> str:
    return simplified_runs([run])[0]


def simplified_runs(runs: Sequence[str]) -> list[str]:
    if not runs:
        return []
    lines = _opencc("t2s").convert("\n".join(runs))
    for variant, usual in _VARIANTS.items():
        lines = lines.replace(variant, usual)
    return [_with_particles(run) if "著" in run else run for run in lines.split("\n")]


def _with_particles(run: str) -> str:
    """看著 -> 看着, but 显著 stays. OpenCC tells the two apart only in Traditional text."""
    converted = _opencc("tw2s").convert(_opencc("s2t").convert(run))
    return "".join(new if old == "著" else old for old, new in zip(run, converted, strict=True))
